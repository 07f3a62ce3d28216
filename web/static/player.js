// Plays any game's replay. The game's own viewer draws the frames; docs/games.md has its contract.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16];
const SEAT_COLORS = 6;
const CAPTIONS_READ = 5000, CAPTIONS_MEASURED = 8;
const SHOWN_CHARS = 1000, SHOWN_ANSWERS = 20; // of one argument, and of one frame

/** An element. Strings among the children become text, never markup. */
export function element(tag, className = "", ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Mounts a viewer in `stage`, and returns what it takes to move through the frames. `addresses` is the page's dataset. */
export function mountViewer(stage, viewer, replay, addresses) {
  const probe = element("span");
  probe.hidden = true;
  stage.append(probe);
  const color = (variable) => {
    probe.style.color = `var(${variable})`;
    return getComputedStyle(probe).color;
  };
  const folder = addresses.pictures ?? addresses.viewer.replace(/viewer\.js$/, "pictures");
  // A replay in a file of its own carries its pictures.
  const picture = (name) => (replay.pictures ? (replay.pictures[name] ?? "") : `${folder}/${name.split("/").map(encodeURIComponent).join("/")}`);
  const view = viewer.mount(stage, replay, { element, color, picture });
  return { view, last: replay.frames.length - 1, lasts: (index) => view.durationMs?.(index) ?? viewer.frameMs ?? 400 };
}

/** Whether each name stands in the stage's text as whole words. */
function hasNames(stage, names) {
  const walker = document.createTreeWalker(stage, NodeFilter.SHOW_TEXT), texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  const spaced = (text) => ` ${text.replace(/[\s:,.()]+/g, " ").trim()} `, all = spaced(texts.join(" "));
  return names.every((name) => all.includes(spaced(name)));
}

/** The seats' colours and names, hidden if the viewer names them itself. It must have drawn a frame. */
export function seatLegend(stage, view, names) {
  const legend = element("ol", "seat-legend", ...names.map((name, seat) => {
    const swatch = view.swatch?.(seat) ?? String(seat + 1);
    const node = element("li", "", element("span", swatch instanceof Node ? "" : "seat-number", swatch), element("bdi", "", name));
    node.style.setProperty("--own", `var(--seat-${(seat % SEAT_COLORS) + 1})`);
    return node;
  }));
  return Object.assign(legend, { ariaLabel: "The seats", hidden: view.namesSeats ?? hasNames(stage, names) });
}

/** A box for `caption` that is as tall as the longest captions need, so that nothing moves when one wraps. */
export function captionBox(caption, { view, last }) {
  const texts = new Set([view.caption?.(last) ?? ""]);
  for (let index = 0; index < last; index += Math.ceil(last / CAPTIONS_READ)) texts.add(view.caption?.(index) ?? "");
  const longest = [...texts].sort((one, other) => other.length - one.length).slice(0, CAPTIONS_MEASURED);
  const spacers = longest.map((text) => {
    const spacer = element("p", "caption-spacer");
    spacer.dataset.text = text;
    return spacer;
  });
  return element("div", "caption-box", caption, ...spacers);
}

/** Calls `step(index, tweenMs)` as time passes, until `stop()` or the last frame. */
export function run({ last, lasts }, from, speed, step, onEnd) {
  let index = from, due = performance.now() + lasts(from) / speed(), request;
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
    news.forEach(([start, items], at) => histories[at] && ((histories[at].length = start), items.forEach((item) => histories[at].push(item))));
  }
  const texts = [...question.args, ...histories].map((value, at) => {
    const text = JSON.stringify(value), isHistory = at >= question.args.length;
    const short = text.length <= SHOWN_CHARS ? text : isHistory ? `…${text.slice(-SHOWN_CHARS)}` : `${text.slice(0, SHOWN_CHARS)}…`;
    return `${names[at] ?? `argument ${at + 1}`} = ${short}`;
  });
  return texts.map((text, at) => (!at ? "" : text.length + texts[at - 1].length < 40 && at < question.args.length ? ", " : "\n") + text).join("");
}

/** One seat's private report, by frame. It also ties that seat's log on the page, if there is one, to the replay. */
function followReport(replay, view, seat, report, seek) {
  const firstFrames = [0]; // by answer
  replay.answered.forEach((counts, index) => {
    while (firstFrames.length <= counts[seat]) firstFrames.push(index);
  });
  const frameOf = (move) => firstFrames[move] ?? replay.frames.length - 1;
  const log = document.querySelector(`[data-log-of="${seat}"]`), pieces = new Map();
  for (const piece of log?.querySelectorAll("[data-move]") ?? []) {
    const move = Number(piece.dataset.move);
    pieces.set(move, piece);
    if (view.where && firstFrames[move] !== undefined) piece.dataset.where = view.where(frameOf(move));
    piece.addEventListener("click", () => getSelection().isCollapsed && seek(frameOf(move)));
  }
  let marked = [];
  return (index) => {
    const move = replay.answered[index][seat], first = Math.max((replay.answered[frameOf(move) - 1]?.[seat] ?? 0) + 1, move - SHOWN_ANSWERS);
    const moves = Array.from({ length: move && move - first + 1 }, (_, at) => first + at);
    for (const piece of marked) piece.classList.remove("is-current");
    marked = moves.flatMap((each) => pieces.get(each) ?? []);
    for (const piece of marked) piece.classList.add("is-current");
    if (marked.length && !log.matches(":hover, :focus")) log.scrollTop = marked[0].offsetTop - log.clientHeight / 3;
    const [cpu, wall] = report.times_ms[move - 1] ?? [];
    const fault = frameOf(move) === index && report.faults.find((each) => moves.includes(each.move));
    const facts = [cpu !== undefined && `${cpu} ms CPU, ${wall} ms wall`, report.notes[move], fault?.detail].filter(Boolean);
    const printed = moves.map((each) => report.printed?.[each] ?? "").join("").trimEnd();
    const asked = moves.map((each) => questionAt(replay.arguments, report.asked ?? [], each)).join("\n").trim();
    if (!facts.length && !printed && !asked) return [];
    const part = (title, text) => (text ? [element("b", "", title), `\n${text}\n`] : []);
    return [`${replay.names[seat]}, ${report.numbered_by} ${move}${facts.length ? ": " : ""}${facts.join(" · ")}\n`, ...part("It printed", printed), ...part("It was asked", asked)];
  };
}

function start(root, viewer, replay, { signal, autoplay }) {
  const stage = element("div", "player-stage");
  root.classList.add("player");
  root.replaceChildren(stage);
  const screen = mountViewer(stage, viewer, replay, root.dataset);
  const { view, last } = screen;
  const caption = element("p", "player-caption");
  const position = element("span", "player-position");
  const secrets = Object.assign(element("pre", "player-private"), { hidden: !Object.keys(replay.reports ?? {}).length, tabIndex: 0 });
  const slider = Object.assign(element("input"), { type: "range", min: 0, max: last, value: 0, ariaLabel: "Position" });
  const speed = element("select", "", ...SPEEDS.map((each) => new Option(`${each}×`, each, each === 1, each === 1)));
  speed.ariaLabel = "Speed";
  const marks = (view.marks ?? []).map(({ index, label }) => ({ index, node: button(label, "", () => seek(index)) }));
  const reports = Object.entries(replay.reports ?? {}).map(([seat, report]) => followReport(replay, view, seat, report, seek));
  let at = 0, stop, width = innerWidth;
  position.style.minWidth = `${2 * String(last).length + 2}ch`;

  function show(index, tweenMs = 0) {
    slider.value = at = Math.max(0, Math.min(index, last));
    view.show(at, tweenMs);
    slider.ariaValueText = caption.textContent = view.caption?.(at) ?? "";
    position.textContent = `${at} / ${last}`;
    secrets.replaceChildren(...reports.flatMap((textAt) => textAt(at)));
    for (const box of [stage, secrets]) box.style.minHeight = `${box.getBoundingClientRect().height}px`; // they may grow, but not bounce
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
    stop = run(screen, at, () => Number(speed.value), show, pause);
  }

  function seek(index) {
    pause();
    show(index, index === at + 1 ? 300 : 0);
  }

  const toggle = button("Play", "", () => (stop ? pause() : play()));
  toggle.className = "primary";
  const steps = [button("‹", "Step back", () => seek(at - 1)), button("›", "Step forward", () => seek(at + 1))];
  const controls = element("div", "player-controls", toggle, ...steps, speed, slider, position);
  root.append(captionBox(caption, screen), controls, element("div", "player-marks", ...marks.map((mark) => mark.node)), secrets);
  slider.addEventListener("input", () => seek(Number(slider.value)));
  // A button that kept the focus after a click would take the space bar for itself.
  root.addEventListener("click", (event) => event.detail && event.target.closest(".player-controls button, .player-marks button") && toggle.focus({ preventScroll: true }));
  document.addEventListener("keydown", (event) => {
    const isTyping = event.target !== slider && event.target.closest("input, select, textarea, [data-takes-keys]");
    if ((isTyping && !(event.target === speed && event.key === " ")) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowLeft") seek(at - 1);
    else if (event.key === "ArrowRight") seek(at + 1);
    else if (event.key === " " && !event.target.closest("button, a, summary")) toggle.click();
    else return;
    event.preventDefault();
  }, { signal });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show(at), { signal });
  addEventListener("resize", () => {
    if (width !== (width = innerWidth)) stage.style.minHeight = secrets.style.minHeight = "";
    show(at);
  }, { signal });
  signal?.addEventListener("abort", pause);
  pause();
  show(viewer.opensAtEnd ? last : 0);
  stage.before(seatLegend(stage, view, replay.names));
  if (autoplay && at < last) play();
}

async function fetchReplay(url) {
  const response = await fetch(url);
  if (response.redirected && new URL(response.url).pathname === "/signin") return { unplayable: "Your sign-in has ended. Sign in again to see this replay." };
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  if (response.headers.get("Content-Type") !== "application/gzip") return response.json();
  return new Response(response.body.pipeThrough(new DecompressionStream("gzip"))).json(); // in an archive
}

/** Loads the replay that `root` names. With the `signal` it lets go of the page again. */
export async function mountPlayer(root, options = {}) {
  const inline = root.querySelector("script");
  try {
    const [viewer, replay] = await Promise.all([import(root.dataset.viewer), inline ? JSON.parse(inline.textContent) : fetchReplay(root.dataset.replay)]);
    if (replay.unplayable) root.replaceChildren(element("p", "notice warn", replay.unplayable));
    else if (!options.signal?.aborted) start(root, viewer, replay, options);
  } catch (error) {
    root.replaceChildren(`The replay could not be shown: ${error.message}.`);
    throw error;
  }
}

for (const root of document.querySelectorAll("[data-player]:not([data-part] *)")) mountPlayer(root); // the studio mounts its own
