// Decides whether a person would see data, by looking at the page with and without it.
//
// A probe (see ../probes) returns its library's charts, each as `{ element, show(visible) }`, where
// `show` hides and restores the data marks. It adds `followsClock` if no layout is worked out frame
// by frame, and `hasRows()` if it can tell that there is something to draw. With no such chart, all
// but backgrounds counts as data.

const probes = [];
const BACKDROP_AREA = (800 * 500) / 2;
const LARGE_AREA = 200 * 150;

function charts() {
  return probes.flatMap((probe) => {
    try {
      return probe().filter((chart) => chart.element?.isConnected);
    } catch {
      return []; // Another version of the library, which gets the general test.
    }
  });
}

// The charts that may not rely on their neighbours' data. One with no rows may await a click.
function chartsThatOweData() {
  const found = charts();
  if (found.length < 2) return [];
  try {
    return found.filter((chart) => chart.hasRows?.() && isOnShow(chart.element));
  } catch {
    return []; // As in `charts`.
  }
}

// Whether an element is large, visible and not cut off by any box around it.
function isOnShow(element) {
  const own = element.getBoundingClientRect();
  for (let each = element.parentElement; each; each = each.parentElement) {
    const { left, top, right, bottom } = each.getBoundingClientRect();
    const fits = own.left >= left && own.top >= top && own.right <= right && own.bottom <= bottom;
    if (!fits && getComputedStyle(each).overflow !== "visible") return false;
  }
  const visible = element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  return visible && areaOf(element) > LARGE_AREA;
}

// A `show` that sets styles on elements to hide them.
function byStyle(elements, styles = { opacity: "0" }) {
  let saved = [];
  return (visible) => {
    if (!visible) saved = elements.map((element) => element.style.cssText);
    elements.forEach((element, n) => {
      if (visible) return void (element.style.cssText = saved[n]);
      for (const [name, value] of Object.entries({ ...styles, transition: "none" })) {
        element.style.setProperty(name, value, "important");
      }
    });
  };
}

function descendants(root) {
  const all = [...(root?.querySelectorAll("*") ?? [])];
  return all.concat(
    ...all.filter((each) => each.shadowRoot).map((each) => descendants(each.shadowRoot)),
  );
}

function areaOf(element) {
  const { width, height } = element.getBoundingClientRect();
  return width * height;
}

function isBackdrop(element) {
  if (element.localName === "canvas") {
    const { width, height } = element;
    return !width || !height || isFlat(paint([element], width, height));
  }
  if (element.matches("img, video, iframe, object, embed, image, use")) return false;
  if (element instanceof SVGGeometryElement && element.localName !== "rect") return false;
  if (getComputedStyle(element).backgroundImage.match(/url\(|conic-/)) return false;
  return element.id === "container" || areaOf(element) >= BACKDROP_AREA;
}

function wholePage() {
  const all = [document.body, ...descendants(document.body)].filter((each) => each?.style);
  const seen = all.filter((each) => each.checkVisibility({ visibilityProperty: true }));
  const backdrops = new Set(seen.filter((each) => each === document.body || isBackdrop(each)));
  const rest = seen.filter((each) => !backdrops.has(each));
  const noText = { visibility: "visible", "-webkit-text-fill-color": "transparent" };
  const parts = [byStyle([...backdrops], noText), byStyle(rest, { visibility: "hidden" })];
  return { show: (visible) => parts.forEach((show) => show(visible)) };
}

// The plain colour behind an element, or null if anything alters or covers its looks.
function groundOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  const hit = document.elementFromPoint(left + width / 2, top + height / 2);
  if (left < 0 || top < 0 || hit?.localName !== element.localName) return null;
  if (hit.parentNode !== element.parentNode) return null;
  let ground = null;
  for (let each = element; each; each = each.parentElement) {
    const style = getComputedStyle(each);
    if (style.opacity !== "1" || style.filter !== "none" || style.visibility !== "visible")
      return null;
    if (!ground && style.backgroundImage !== "none") return null;
    if (style.backgroundColor !== "rgba(0, 0, 0, 0)") ground ??= style.backgroundColor;
  }
  return ground ?? (getComputedStyle(element).colorScheme === "normal" ? "#fff" : null);
}

// A short cut for canvases that saves two screenshots. It can only confirm that there is data.
function plainlyShowsData({ element, show }) {
  const canvases =
    element.localName === "canvas" ? [element] : [...element.querySelectorAll("canvas")];
  const [first] = canvases;
  const ground = first?.width && first.height && groundOf(first);
  if (!ground) return false;
  const look = () =>
    paint(
      canvases.filter((each) => each.style.opacity !== "0"),
      first.width,
      first.height,
      ground,
    );
  const withMarks = look();
  show(false);
  const withoutMarks = look();
  restore = () => show(true);
  if (addsInk(withMarks, withoutMarks)) return true;
  showData();
  return false;
}

let restore = null;

function showData() {
  restore?.();
  restore = null;
}

function hideData() {
  let found = charts();
  try {
    found.forEach((chart) => chart.show(false));
  } catch {
    found = []; // As in `charts`.
  }
  if (!found.length) (found = [wholePage()])[0].show(false);
  restore = () => found.forEach((chart) => chart.show(true));
}

// What a screenshot covers: the content, up to a limit.
function area() {
  const {
    width: innerWidth,
    height: innerHeight,
    pageLeft: scrollX,
    pageTop: scrollY,
  } = visualViewport;
  let [width, height] = isPage ? [innerWidth, innerHeight] : [800, 500];
  const parts = [...(document.body?.children ?? []), ...document.querySelectorAll("canvas, svg")];
  for (const { right, bottom, width: own } of parts.map((each) => each.getBoundingClientRect())) {
    width = Math.max(width, own ? right + scrollX : 0);
    height = Math.max(height, own ? bottom + scrollY : 0);
  }
  const root = document.documentElement;
  if (root?.scrollWidth > innerWidth) width = Math.max(width, root.scrollWidth);
  height = Math.max(
    height,
    root?.scrollHeight > innerHeight ? root.scrollHeight : (document.body?.offsetHeight ?? 0),
  );
  [width, height] = [Math.ceil(Math.min(width, 2400)), Math.ceil(Math.min(height, 4000))];
  const beyond = width > innerWidth || height > innerHeight || scrollX + scrollY > 0;
  return { width, height, beyond };
}

// Where an element lies in a screenshot, cut to its edges.
function boxIn(picture, element) {
  const { left, top, right, bottom } = element.getBoundingClientRect();
  const x = (value) =>
    Math.round(Math.min(Math.max(value + visualViewport.pageLeft, 0), picture.width));
  const y = (value) =>
    Math.round(Math.min(Math.max(value + visualViewport.pageTop, 0), picture.height));
  return { left: x(left), right: x(right), top: y(top), bottom: y(bottom) };
}

// Whether a chart is wholly in the picture, and its marks add nothing there.
function isEmptyChart({ element }, withMarks, withoutMarks) {
  const box = boxIn(withMarks, element);
  const isWhole = (box.right - box.left + 1) * (box.bottom - box.top + 1) >= areaOf(element);
  return isWhole && !addsInk(crop(withMarks, box), crop(withoutMarks, box));
}

// Whether every large drawing of a library that has no probe is bare, or an empty plot.
function onlyEmptyPlots(picture, withoutMarks) {
  const drawings = [...document.querySelectorAll("canvas, svg")].filter(
    (each) => areaOf(each) > LARGE_AREA,
  );
  const boxOf = (element) => boxIn(picture, element);
  const inView = drawings.map(boxOf).filter((box) => box.right > box.left && box.bottom > box.top);
  const dashed = [...document.querySelectorAll("line")]
    .filter((line) => getComputedStyle(line).strokeDasharray !== "none")
    .map(boxOf)
    .filter((box) => box.left === box.right || box.top === box.bottom);
  const isEmpty = (box) => isBare(picture, withoutMarks, box) || isEmptyPlot(picture, box, dashed);
  return inView.length > 0 && inView.every(isEmpty);
}

async function compare(withPng, withoutPng) {
  const [withMarks, withoutMarks] = await Promise.all([decode(withPng), decode(withoutPng)]);
  showData();
  if (!addsInk(withMarks, withoutMarks)) return false;
  if (!charts().length) return !onlyEmptyPlots(withMarks, withoutMarks);
  return !chartsThatOweData().some((chart) => isEmptyChart(chart, withMarks, withoutMarks));
}
