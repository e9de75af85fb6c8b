// What the verifier, the bundle and the probes can call.

const WATCHED_MS = 3000; // An error counts if it comes within so much of the program's own time.

let isPage = true;

function report(changed) {
  const found = charts();
  let showsData = false;
  try {
    showsData = changed && !isOver() && !chartsThatOweData().length && found.some(plainlyShowsData);
  } catch {
    // Screenshots decide.
  }
  return {
    fault: faults.first,
    console: faults.console,
    blocked: faults.blocked,
    shows_data: showsData,
    charts: found.length,
    leaves_traces: leavesTraces(),
    changed,
  };
}

async function run(code) {
  isPage = code === null;
  if (document.readyState !== "complete") {
    // A program's own page may never finish loading. Ours does, and nothing can run before that.
    if (isPage) holdUntil(window, "load");
    else await new Promise((done) => addEventListener("load", done));
    await catchUp();
  }
  if (!isPage && !isOver()) await runModule(code);
  await settle(WATCHED_MS);
  return report(true);
}

async function linger(until) {
  await nextTask();
  const earlier = strokes;
  // Room for the rare wait that `hold` does not know of.
  await new Promise((done) => realTimeout(done, 30));
  await twoRealFrames();
  await settle(until, FRAME_MS * 2); // It may be counting frames.
  return report(strokes > earlier);
}

Object.defineProperty(window, "__ratchet", {
  value: Object.freeze({
    run,
    linger,
    hideData,
    compare,
    area: () => (showData(), area()),
    stop: () => ((stopped = true), report(false)),
    release: () => holds.forEach((entry) => entry.release()),
    provide,
    provided,
    probe: (findCharts) => probes.push(findCharts),
    byStyle,
  }),
});
