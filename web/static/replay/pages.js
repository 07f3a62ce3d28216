// Shows a game's own HTML page inside the viewer's frame, in a further frame that page-frame.js runs.
// A page may hold a bot's text, so what comes back from it is only ever used as text or as a number.

import { element } from "../core/element.js";

const USUAL_WINDOW = [800, 600]; // in pixels, for a page that is given no size
const MAX_SIDE_PX = 8000;
const MARGIN_PX = 8;
const MAX_ADDRESS = 200;

const asSide = (value) => (Number.isFinite(value) ? Math.max(0, Math.min(value, MAX_SIDE_PX)) : 0);

/** A new frame may run no script but the gate that this one began with, which then starts page-frame.js. */
const FRAME_SOURCE = (() => {
  const gate = document.querySelector("script[data-run]");
  const script = element("script", "", gate.text);
  script.dataset.run = gate.dataset.pageFrame;
  return `<!doctype html><meta charset="utf-8">${script.outerHTML}`;
})();

/** A frame in a box that shows one part of it, scaled to the box's width. */
class PageWindow {
  frame = element("iframe");
  node = element("div", "page-window", this.frame);
  #size;
  #part;
  #excess = [0, 0]; // how far the page last reached beyond its window

  constructor(size) {
    this.#size = [...size];
    this.#show({ left: 0, top: 0, width: size[0], height: size[1] });
    new ResizeObserver(() => this.#place()).observe(this.node);
  }

  /** Shows this much of the page. A page that grows with its window would grow for ever, so it is cut off instead. */
  fit(extent) {
    const ends = [extent.right, extent.bottom].map(asSide);
    if (!ends[0] || !ends[1]) return;
    ends.forEach((end, axis) => {
      const excess = Math.ceil(end + MARGIN_PX - this.#size[axis]);
      if (excess <= 0 || excess === this.#excess[axis]) return;
      this.#excess[axis] = excess;
      this.#size[axis] = asSide(this.#size[axis] + excess);
    });
    const [left, top] = [extent.left, extent.top].map((start) => asSide(start - MARGIN_PX));
    const [right, bottom] = ends.map((end, axis) => Math.min(end + MARGIN_PX, this.#size[axis]));
    if (right > left && bottom > top) this.#show({ left, top, width: right - left, height: bottom - top });
  }

  #show(part) {
    this.#part = part;
    [this.frame.width, this.frame.height] = this.#size;
    this.node.style.setProperty("--width", part.width);
    this.node.style.setProperty("--height", part.height);
    this.#place();
  }

  #place() {
    const { left, top, width } = this.#part;
    this.frame.style.transform = `scale(${this.node.getBoundingClientRect().width / width}) translate(${-left}px, ${-top}px)`;
  }
}

/** docs/games.md has the options, and what is returned. `onKey` takes the player's keys that are pressed in the page. */
export function openPage(parent, { html, files = {}, size, globals = {}, style = "", onLoad, onMessage, onKey }) {
  const shown = new PageWindow(size ?? USUAL_WINDOW);
  const { frame } = shown;
  const note = element("p", "page-note", "Loading…");
  const node = element("div", "page-box", shown.node, note);
  const channel = new MessageChannel();
  let hasLoaded = false;
  let waiting; // the latest message that was posted before the page had loaded

  function post(message) {
    if (hasLoaded) frame.contentWindow?.postMessage(message, "*");
    else waiting = { message };
  }

  let missing = "";
  channel.port1.onmessage = ({ data }) => {
    if (data?.extent && !size) shown.fit(data.extent);
    if (typeof data?.key === "string") onKey?.(data.key);
    if (typeof data?.missing === "string") missing = data.missing.slice(0, MAX_ADDRESS);
    if (!data?.hasLoaded || hasLoaded) return;
    hasLoaded = true;
    note.textContent = missing && `This page needs the script ${missing}, which is not part of the game.`;
    node.ariaBusy = "false";
    if (waiting) post(waiting.message);
    onLoad?.();
  };
  function listen({ source, data }) {
    if (!node.isConnected) removeEventListener("message", listen);
    else if (source === frame.contentWindow) onMessage(data);
  }
  if (onMessage) addEventListener("message", listen);

  const opening = {
    html,
    files,
    globals,
    style: `html { overflow: hidden; } ${style}`,
    isMeasured: !size,
    passesKeys: Boolean(onKey),
  };
  frame.addEventListener("load", () => frame.contentWindow.postMessage(opening, "*", [channel.port2]), { once: true });
  frame.setAttribute("sandbox", "allow-scripts");
  frame.title = "The game's own page";
  frame.srcdoc = FRAME_SOURCE;
  node.ariaBusy = "true";
  node.classList.toggle("is-measured", !size);
  parent.append(node);
  return { node, post };
}
