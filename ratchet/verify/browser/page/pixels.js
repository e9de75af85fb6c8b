// Judges pictures, which are ImageData with no transparency.

const NOTICEABLE = 10; // Of 255, in any one channel.
const FEWEST_PIXELS = 3; // The smallest dot.
const NEAR = [-1, 0, 1];

// The largest difference in any channel between two packed colours.
function distance(one, other) {
  return Math.max(
    Math.abs((one & 255) - (other & 255)),
    Math.abs(((one >> 8) & 255) - ((other >> 8) & 255)),
    Math.abs(((one >> 16) & 255) - ((other >> 16) & 255)),
  );
}

const colours = (picture) => new Int32Array(picture.data.buffer);

function paint(images, width, height, background = "#fff") {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  context.fillStyle = background;
  context.fillRect(0, 0, width, height);
  for (const image of images) context.drawImage(image, 0, 0, width, height);
  return context.getImageData(0, 0, width, height);
}

function crop(picture, { left, top, right, bottom }) {
  const part = new ImageData(right - left, bottom - top);
  const [from, to] = [colours(picture), colours(part)];
  for (let y = top; y < bottom; y++) {
    const start = y * picture.width + left;
    to.set(from.subarray(start, start + part.width), (y - top) * part.width);
  }
  return part;
}

async function decode(png) {
  const text = atob(png);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const image = await createImageBitmap(new Blob([bytes]));
  return paint([image], image.width, image.height);
}

// Whether the marks add ink. A pixel counts if it stands out from its surroundings more than it
// did without them, so a white bar that only covers a grid line does not.
function addsInk(withMarks, withoutMarks) {
  const [shown, hidden] = [colours(withMarks), colours(withoutMarks)];
  const { width, height } = withMarks;
  const around = [-3 * width - 3, -3 * width + 3, 3 * width - 3, 3 * width + 3];
  let found = 0;
  // Rows are taken far apart first, which finds most marks at once.
  for (let first = 0; first < 16; first++) {
    for (let row = first; row < height; row += 16) {
      for (let at = row * width, end = at + width; at < end; at++) {
        if (shown[at] !== hidden[at] && standsOut(at) && ++found >= FEWEST_PIXELS) return true;
      }
    }
  }
  return false;

  function standsOut(at) {
    return around.every((offset) => {
      const ground = hidden[at + offset] ?? hidden[at];
      return distance(shown[at], ground) > distance(hidden[at], ground) + NOTICEABLE;
    });
  }
}

function isFlat(picture) {
  const all = colours(picture);
  for (let at = 1; at < all.length; at++) {
    if (all[at] !== all[0] && distance(all[at], all[0]) > NOTICEABLE) return false;
  }
  return true;
}

// Whether a part of a picture holds nothing but the colour that it has without its marks.
function isBare(withMarks, withoutMarks, { left, top, right, bottom }) {
  const all = colours(withMarks);
  const ground = colours(withoutMarks)[(top + 1) * withMarks.width + left + 1];
  for (let y = top + 1; y < bottom - 1; y++) {
    const row = all.subarray(y * withMarks.width + left + 1, y * withMarks.width + right - 1);
    if (row.some((colour) => distance(colour, ground) > NOTICEABLE)) return false;
  }
  return true;
}

// Whether a part of a picture is axes or grid lines with nothing between them. Dashed lines
// cannot be told from their pixels, so `dashed` has the boxes of those that are known.
function isEmptyPlot(picture, { left, top, right, bottom }, dashed) {
  const all = colours(picture);
  const at = (x, y) => all[y * picture.width + x];
  const tally = new Map();
  for (let y = top; y < bottom; y += 7) {
    for (let x = left; x < right; x += 7) tally.set(at(x, y), (tally.get(at(x, y)) ?? 0) + 1);
  }
  const [ground] = [...tally].reduce((most, each) => (each[1] > most[1] ? each : most));
  const inked = (x, y) => at(x, y) !== ground && distance(at(x, y), ground) > NOTICEABLE;
  const rows = rules(top, bottom, left, right, (y, x) => inked(x, y));
  const columns = rules(left, right, top, bottom, inked);
  if (!rows.size || (!columns.size && rows.size < 3)) return false;

  const xs = [...columns.keys(), ...[...rows.values()].flat()];
  const ys = [...rows.keys(), ...[...columns.values()].flat()];
  const [x0, x1, y0, y1] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
  const TICK = 10; // Ticks and the ends of labels reach so far in.
  const isDash = (x, y) =>
    dashed.some((l) => x >= l.left - 1 && x <= l.right + 1 && y >= l.top - 1 && y <= l.bottom + 1);
  // Ticks and letters are thinner than a dot that sits on an axis.
  const isSolid = (x, y) => NEAR.every((i) => NEAR.every((j) => at(x + i, y + j) === at(x, y)));
  let found = 0;
  for (let y = y0; y <= y1; y++) {
    for (let x = x0; x <= x1; x++) {
      if (!inked(x, y)) continue;
      const atEdge = x < x0 + TICK || x > x1 - TICK || y < y0 + TICK || y > y1 - TICK;
      const onRule = rows.has(y) || columns.has(x);
      if (!onRule && isSolid(x, y)) return false;
      const isGuide = onRule || atEdge || isDash(x, y);
      if ((!isGuide || isColourful(at(x, y))) && ++found >= FEWEST_PIXELS) return false;
    }
  }
  return true;
}

// A coloured hairline that falls between two rows of pixels keeps only half its colour.
const isColourful = (colour) => distance(colour, (colour & 255) * 0x010101) > 40;

// The thin straight lines that cross over half of an area: where each lies, and its two ends.
function rules(from, to, start, end, inked) {
  const found = new Map();
  for (let line = from; line < to; line++) {
    for (let along = start, since = start; along <= end; along++) {
      if (along < end && inked(line, along)) continue;
      if (along - since > (end - start) / 2) found.set(line, [since, along - 1]);
      since = along + 1;
    }
  }
  const thick = [...found.keys()].some((line) => [1, 2, 3, 4].every((n) => found.has(line + n)));
  return thick ? new Map() : found;
}
