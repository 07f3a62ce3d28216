// Plays any game's replay. The game's own viewer draws the frames; docs/games.md has its contract.

import { element } from "../core/element.js";
import { loadViewer, Stage } from "./stage.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const SHOWN_CHARS = 1000; // of one argument
const SHOWN_ANSWERS = 20; // of one frame

/** A box for `caption` that is as tall as the longest captions need, so that nothing moves when one wraps. */
export function captionBox(caption, longestCaptions) {
  const spacers = longestCaptions.map((text) => {
    const spacer = element("p", "caption-spacer");
    spacer.dataset.text = text;
    return spacer;
  });
  return element("div", "caption-box", caption, ...spacers);
}

/** Calls `step(index, tweenMs)` as time passes, until `stop()` or the last frame. */
export function run({ last, lasts }, from, speed, step, onEnd) {
  let index = from;
  let due = performance.now() + lasts(from) / speed();
  let request;
  const tick = (now) => {
    const before = index;
    due = Math.max(due, now - 250); // a tab that was hidden carries on where it was
    while (index < last && now >= due) due += lasts(++index) / speed();
    if (index !== before) step(index, index === before + 1 ? lasts(index) / speed() : 0);
    if (index < last) request = requestAnimationFrame(tick);
    else onEnd();
  };
  request = requestAnimationFrame(tick);
  return () => cancelAnimationFrame(request);
}

function button(label, title, action) {
  const node = element("button", "", label);
  node.type = "button";
  if (title) node.ariaLabel = node.title = title;
  node.addEventListener("click", action);
  return node;
}

/** What a seat was asked for its answer with this number. `asked` has each history only as it grew. */
function questionAt(names, asked, move) {
  const question = asked[move - 1];
  if (!question?.args) return question ?? "";
  const histories = question.news.map(() => []);
  for (const { news = [] } of asked.slice(0, move)) {
    news.forEach(([start, items], at) => {
      if (!histories[at]) return;
      histories[at].length = start;
      for (const item of items) histories[at].push(item);
    });
  }
  const texts = [...question.args, ...histories].map((value, at) => {
    const text = JSON.stringify(value);
    const isHistory = at >= question.args.length;
    let short = text;
    if (text.length > SHOWN_CHARS) {
      short = isHistory ? `…${text.slice(-SHOWN_CHARS)}` : `${text.slice(0, SHOWN_CHARS)}…`;
    }
    return `${names[at] ?? `argument ${at + 1}`} = ${short}`;
  });
  return texts.map((text, at) => {
    if (!at) return text;
    const fitsBeside = text.length + texts[at - 1].length < 40 && at < question.args.length;
    return (fitsBeside ? ", " : "\n") + text;
  }).join("");
}

/** One seat's private report, by frame. It also ties that seat's log on the page, if there is one, to the replay. */
function followReport(replay, stage, seat, report, seek) {
  const firstFrames = [0]; // by answer
  replay.answered.forEach((counts, index) => {
    while (firstFrames.length <= counts[seat]) firstFrames.push(index);
  });
  const frameOf = (move) => firstFrames[move] ?? replay.frames.length - 1;
  const log = document.querySelector(`[data-log-of="${seat}"]`);
  const pieces = new Map();
  for (const piece of log?.querySelectorAll("[data-move]") ?? []) {
    const move = Number(piece.dataset.move);
    pieces.set(move, piece);
    piece.addEventListener("click", () => getSelection().isCollapsed && seek(frameOf(move)));
  }
  const played = [...pieces.keys()].filter((move) => firstFrames[move] !== undefined);
  stage.where(played.map(frameOf)).then((places) =>
    places.forEach((place, at) => (pieces.get(played[at]).dataset.where = place))
  );
  let marked = [];
  return (index) => {
    const move = replay.answered[index][seat];
    const first = Math.max((replay.answered[frameOf(move) - 1]?.[seat] ?? 0) + 1, move - SHOWN_ANSWERS);
    const moves = Array.from({ length: move && move - first + 1 }, (_, at) => first + at);
    for (const piece of marked) piece.classList.remove("is-current");
    marked = moves.flatMap((each) => pieces.get(each) ?? []);
    for (const piece of marked) piece.classList.add("is-current");
    if (marked.length && !log.matches(":hover, :focus")) log.scrollTop = marked[0].offsetTop - log.clientHeight / 3;
    const [cpu, wall] = report.times_ms[move - 1] ?? [];
    const fault = frameOf(move) === index && report.faults.find((each) => moves.includes(each.move));
    const facts = [cpu !== undefined && `${cpu} ms CPU, ${wall} ms wall`, report.notes[move], fault?.detail].filter(
      Boolean,
    );
    const printed = moves.map((each) => report.printed?.[each] ?? "").join("").trimEnd();
    const asked = moves.map((each) => questionAt(replay.arguments, report.asked ?? [], each)).join("\n").trim();
    if (!facts.length && !printed && !asked) return [];
    const part = (title, text) => (text ? [element("b", "", title), `\n${text}\n`] : []);
    return [
      `${replay.names[seat]}, ${report.numbered_by} ${move}${facts.length ? ": " : ""}${facts.join(" · ")}\n`,
      ...part("It printed", printed),
      ...part("It was asked", asked),
    ];
  };
}

async function start(root, viewer, replay, { signal, autoplay }) {
  const caption = element("p", "player-caption");
  const slider = Object.assign(element("input"), {
    type: "range",
    min: 0,
    max: replay.frames.length - 1,
    value: 0,
    ariaLabel: "Position",
  });
  let isReady = false;
  const stage = new Stage(viewer, "player-stage", {
    onCaption: (text) => (slider.ariaValueText = caption.textContent = text),
    onKey: (key) => isReady && obey(key),
  });
  root.classList.add("player");
  root.prepend(stage.node);
  const mounted = await stage.mount(replay);
  const { last } = mounted;
  if (signal?.aborted) return;
  const position = element("span", "player-position");
  const secrets = Object.assign(element("pre", "player-private"), {
    hidden: !Object.keys(replay.reports ?? {}).length,
    tabIndex: 0,
  });
  const speed = element("select", "", ...SPEEDS.map((each) => new Option(`${each}×`, each, each === 1, each === 1)));
  speed.ariaLabel = "Speed";
  const marks = mounted.marks.map(({ index, label }) => ({ index, node: button(label, "", () => seek(index)) }));
  const reports = Object.entries(replay.reports ?? {}).map(([seat, report]) =>
    followReport(replay, stage, seat, report, seek)
  );
  let at = 0;
  let stop;
  let width = innerWidth;
  position.style.minWidth = `${2 * String(last).length + 2}ch`;

  function show(index, tweenMs = 0) {
    slider.value = at = Math.max(0, Math.min(index, last));
    stage.show(at, tweenMs);
    position.textContent = `${at} / ${last}`;
    secrets.replaceChildren(...reports.flatMap((textAt) => textAt(at)));
    secrets.style.minHeight = `${secrets.getBoundingClientRect().height}px`; // it may grow, but not bounce
    const current = marks.findLast((mark) => mark.index <= at);
    for (const mark of marks) mark.node.ariaCurrent = String(mark === current);
  }

  function pause() {
    stop?.();
    stop = undefined;
    toggle.textContent = "Play";
    caption.ariaLive = "polite";
  }

  function play() {
    if (at === last) show(0);
    toggle.textContent = "Pause";
    caption.ariaLive = "off"; // too fast to be read aloud
    stop = run(mounted, at, () => Number(speed.value), show, pause);
  }

  function seek(index) {
    pause();
    show(index, index === at + 1 ? 300 : 0);
  }

  /** Returns whether the key is one of the player's. */
  function obey(key) {
    if (key === "ArrowLeft") seek(at - 1);
    else if (key === "ArrowRight") seek(at + 1);
    else if (key === " ") toggle.click();
    else return false;
    return true;
  }

  const toggle = button("Play", "", () => (stop ? pause() : play()));
  toggle.className = "primary";
  const steps = [button("‹", "Step back", () => seek(at - 1)), button("›", "Step forward", () => seek(at + 1))];
  const controls = element("div", "player-controls", toggle, ...steps, speed, slider, position);
  controls.hidden = last === 0; // there is nothing to play, and a drawing may have controls of its own
  while (stage.node.nextSibling) stage.node.nextSibling.remove(); // the words about loading
  root.append(
    captionBox(caption, mounted.longestCaptions),
    controls,
    element("div", "player-marks", ...marks.map((mark) => mark.node)),
    secrets,
  );
  slider.addEventListener("input", () => seek(Number(slider.value)));
  // A button that kept the focus after a click would take the space bar for itself.
  root.addEventListener(
    "click",
    (event) =>
      event.detail && event.target.closest(".player-controls button, .player-marks button") &&
      toggle.focus({ preventScroll: true }),
  );
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target !== slider && event.target.closest("input, select, textarea, [data-takes-keys]");
    if (
      (isTyping && !(event.target === speed && event.key === " ")) || event.altKey || event.ctrlKey || event.metaKey
    ) return;
    if (event.key === " " && event.target.closest("button, a, summary")) return;
    if (obey(event.key)) event.preventDefault();
  }, { signal });
  addEventListener("resize", () => {
    if (width === innerWidth) return;
    width = innerWidth;
    secrets.style.minHeight = "";
  }, { signal });
  signal?.addEventListener("abort", pause);
  isReady = true;
  pause();
  show(mounted.opensAtEnd ? last : 0);
  if (autoplay && at < last) play();
}

async function fetchReplay(url) {
  const response = await fetch(url);
  if (response.redirected && new URL(response.url).pathname === "/signin") {
    return { unplayable: "Your sign-in has ended. Sign in again to see this replay." };
  }
  if (response.status === 404) {
    return { unplayable: "This replay is gone, or your sign-in has ended. Please reload the page." };
  }
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("Content-Type") !== "application/gzip") return response.json();
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json(); // in an archive
}

/** Loads the replay that `root` names. With the `signal` it lets go of the page again. A page away from the site brings its `viewer`. */
export async function mountPlayer(root, options = {}) {
  const inline = root.querySelector("script");
  try {
    const loading = Promise.resolve(options.viewer ?? loadViewer(root.dataset.viewer));
    loading.catch(() => {}); // the replay's own refusal says more, so it is awaited first
    const replay = inline ? JSON.parse(inline.textContent) : await fetchReplay(root.dataset.replay);
    if (replay.unplayable) return root.replaceChildren(element("p", "notice warn", replay.unplayable));
    const viewer = await loading;
    if (!options.signal?.aborted) await start(root, viewer, replay, options);
  } catch (error) {
    root.replaceChildren(`The replay could not be shown: ${error.message}.`);
    if (!options.signal?.aborted) throw error;
  }
}

// The studio mounts its own players.
for (const root of document.querySelectorAll("[data-player][data-viewer]:not([data-part] *)")) mountPlayer(root);
