// Runs a game's viewer inside its isolated frame, and answers the page's stage.js.
// web/replay/viewer_frame.py says what isolates the frame, and docs/games.md has the viewer's contract.

import { element } from "../core/element.js";
import { openPage as openAnyPage } from "./pages.js";

const SEAT_COLORS = 6;
const USUAL_FRAME_MS = 400;
const CAPTIONS_READ = 5000;
const CAPTIONS_MEASURED = 8;
const PLAYER_KEYS = ["ArrowLeft", "ArrowRight", " "];

const content = document.body.appendChild(element("div", "viewer-content"));
const probe = document.body.appendChild(Object.assign(element("span"), { hidden: true }));
let page;
let viewer;
let pictures;
let ownPage;
let takesKeys;
let root;
let view;
let shownIndex;
let cells;

// Loading the viewer

const moduleUrl = (text) => `data:text/javascript;charset=utf-8,${encodeURIComponent(text)}`;

async function load(files) {
  pictures = new Map(Object.entries(files.pictures));
  ownPage = files.page;
  document.head.append(element("style", "", files.style));
  viewer = await import(moduleUrl(`${files.script}\n//# sourceURL=viewer.js`)).catch((error) => {
    throw new Error(`the game's viewer.js cannot be loaded (${error})`);
  });
}

// What the viewer is given

function color(variable) {
  probe.style.color = `var(${variable})`;
  return getComputedStyle(probe).color;
}

const picture = (name) => pictures.get(name) ?? "";

/** Opens the given `html`, whose keys are its own, or else the game's viewer.html, which passes on the player's keys. */
function openPage(parent, options = {}) {
  if (options.html !== undefined) return openAnyPage(parent, options);
  if (ownPage.error) throw new Error(ownPage.error);
  const onKey = (key) => takesKeys && page.postMessage({ key });
  return openAnyPage(parent, { ...options, ...ownPage, onKey });
}

// Drawing

const captionAt = (index) => String(view.caption?.(index) ?? "");

/** Whether each name stands in the viewer's text as whole words. */
function hasNames(names) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(walker.currentNode.data);
  const spaced = (text) => ` ${text.replace(/[\s:,.()]+/g, " ").trim()} `;
  const all = spaced(texts.join(" "));
  return names.every((name) => all.includes(spaced(name)));
}

/** The seats' colours and names, hidden if the viewer names them itself. It must have drawn a frame. */
function seatLegend(names) {
  const legend = element(
    "ol",
    "seat-legend",
    ...names.map((name, seat) => {
      const swatch = view.swatch?.(seat) ?? String(seat + 1);
      const node = element(
        "li",
        "",
        element("span", swatch instanceof Node ? "" : "seat-number", swatch),
        element("bdi", "", name),
      );
      node.style.setProperty("--own", `var(--seat-${(seat % SEAT_COLORS) + 1})`);
      return node;
    }),
  );
  return Object.assign(legend, { ariaLabel: "The seats", hidden: view.namesSeats ?? hasNames(names) });
}

function longestCaptions(last) {
  const texts = new Set([captionAt(last)]);
  for (let index = 0; index < last; index += Math.ceil(last / CAPTIONS_READ)) texts.add(captionAt(index));
  return [...texts].sort((one, other) => other.length - one.length).slice(0, CAPTIONS_MEASURED);
}

function markCells() {
  for (const node of root.querySelectorAll("[data-cell]")) {
    const own = node.dataset.cell.split(" ");
    node.classList.toggle("is-offered", own.some((cell) => cells.offered.includes(cell)));
    node.classList.toggle("is-picked", own.some((cell) => cells.picked.includes(cell)));
  }
}

function draw(index, tweenMs = 0) {
  shownIndex = index;
  view.show(index, tweenMs);
  if (cells) markCells();
}

const redraw = () => view && draw(shownIndex);

let measured = { window: Infinity, content: 0 };
let followsWindow = false;

/** The height to ask the page for. A viewer that grows as fast as its window would grow for ever, so it scrolls instead. */
function wantedHeight() {
  const now = { window: innerHeight, content: content.getBoundingClientRect().height };
  const windowGrowth = now.window - measured.window;
  if (windowGrowth > 0 && measured.content > 0) followsWindow = now.content - measured.content >= windowGrowth;
  measured = now;
  return followsWindow ? Math.min(now.content, now.window - 2 * content.offsetTop) : now.content;
}

// What the page may ask

const REQUESTS = {
  /** Takes on the width, type and colours of the frame's place on the page. */
  look({ width, inherited, variables }) {
    content.style.width = width;
    Object.assign(document.body.style, inherited);
    for (const [name, value] of Object.entries(variables)) document.documentElement.style.setProperty(name, value);
    followsWindow = false;
    redraw();
  },
  async start({ files, wantsKeys }) {
    takesKeys = wantsKeys;
    await load(files);
  },
  mount({ replay, index }) {
    const last = replay.frames.length - 1;
    view = cells = undefined;
    root = element("div", "viewer-root");
    content.replaceChildren(root);
    view = viewer.mount(root, replay, { element, color, picture, openPage });
    const durationsMs = Float64Array.from(
      { length: last + 1 },
      (_, at) => view.durationMs?.(at) ?? viewer.frameMs ?? USUAL_FRAME_MS,
    );
    const marks = Array.from(view.marks ?? [], (mark) => ({ index: Number(mark.index), label: String(mark.label) }));
    const captions = longestCaptions(last);
    const opensAtEnd = Boolean(view.opensAtEnd ?? viewer.opensAtEnd);
    draw(index ?? (opensAtEnd ? Math.max(last, 0) : 0));
    const legend = seatLegend(replay.names);
    root.before(legend);
    return { durationsMs, marks, captions, opensAtEnd, namesSeats: legend.hidden, caption: captionAt(shownIndex) };
  },
  show({ index, tweenMs }) {
    draw(index, tweenMs);
    return { caption: captionAt(index) };
  },
  where: ({ indices }) => ({ places: view.where ? indices.map((index) => String(view.where(index))) : [] }),
  offer(wanted) {
    cells = wanted;
    markCells();
    return { isClickable: Boolean(root.querySelector(".is-offered")) };
  },
};

async function answer({ data: { id, request, values } }) {
  try {
    page.postMessage({ id, ...(await REQUESTS[request](values)), height: wantedHeight() });
  } catch (error) {
    console.error(error);
    page.postMessage({ id, error: String(error?.message ?? error) });
  }
}

// What the page is told

/**
 * Reports the cell of each real click, since that may make a person's move. The viewer can change all else in this frame,
 * but it cannot forge `isTrusted`, nor reach this port: it is bound before the viewer runs, and no event ever comes from it.
 */
function reportClicks(port) {
  const send = port.postMessage.bind(port);
  let isPressed = false;
  const onReal = (type, action) => addEventListener(type, (event) => event.isTrusted && action(event), true);
  onReal("pointerdown", () => (isPressed = true));
  onReal("pointercancel", () => (isPressed = false));
  onReal("click", (event) => {
    if (!isPressed) return;
    isPressed = false;
    send(event.target.closest("[data-cell]")?.dataset.cell);
  });
}

function reportKey(event) {
  if (!takesKeys || !PLAYER_KEYS.includes(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
  if (event.target.closest("input, select, textarea, [data-takes-keys]")) return;
  if (event.key === " " && event.target.closest("button, a, summary")) return;
  event.preventDefault();
  page.postMessage({ key: event.key });
}

addEventListener("message", ({ source, ports }) => {
  if (page || source !== parent.parent) return;
  page = ports[0];
  page.onmessage = answer;
  reportClicks(ports[1]);
  new ResizeObserver(() => page.postMessage({ height: wantedHeight() })).observe(content);
  addEventListener("keydown", reportKey);
  addEventListener("resize", redraw);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
});
