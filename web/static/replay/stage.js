// A stage is the place on a page where a game's viewer draws. The viewer runs in an isolated frame, with viewer-frame.js.
// All that comes back from there is the game's own word: it is checked here, and is only ever used as text or as a number.

import { element } from "../core/element.js";

const FRAME_ADDRESS = "/viewer-frame";
const PATIENCE_MS = 60_000;
const MAX_HEIGHT_PX = 4000;
const MAX_FRAME_MS = 60_000;
const MAX_CAPTION = 2000;
const MAX_LABEL = 100;
const MAX_MARKS = 500;
const MAX_CAPTIONS = 8;
const SMALLEST_SCALE = 0.4;
// What the viewer takes from its place on the page.
const INHERITED = ["colorScheme", "fontSize"];
const VARIABLES = [
  "--accent",
  "--on-accent",
  "--glow",
  "--viewer-height",
  "--viewer-text",
  "--legend-size",
  "--legend-gap",
];

const asText = (value, limit) => (typeof value === "string" ? value.slice(0, limit) : "");
const asList = (value, limit) => (Array.isArray(value) ? value.slice(0, limit) : []);
const asNumber = (value, limit) => (Number.isFinite(value) ? Math.max(0, Math.min(value, limit)) : 0);

const loaded = new Map();

/** The files of the viewer whose viewer.js is at this address of the site. */
export async function loadViewer(address) {
  const read = async (name) => {
    const response = await fetch(address.replace(/viewer\.js$/, name));
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return response.text();
  };
  if (!loaded.has(address)) {
    const names = ["viewer.js", "viewer.css", "pictures.json", "page.json"];
    const [script, style, pictures, page] = await Promise.all(names.map(read));
    loaded.set(address, { files: { script, style, pictures: JSON.parse(pictures), page: JSON.parse(page) } });
  }
  return loaded.get(address);
}

export class Stage {
  #viewer;
  #handlers;
  #frame = element("iframe");
  #requests = new MessageChannel();
  #clicks = new MessageChannel();
  #waiting = new Map(); // for each request's id, the function that takes its answer
  #lastId = 0;
  #started;
  #width;
  #height = 0;
  #nextDrawing;

  /**
   * `viewer` has its `files` and, away from the site, the `frame` to run them in. Put `node` on the page, and then never move it.
   * The handlers are `onCaption(text)` and perhaps `onResize()`, `onKey(key)` and `onClick(cells)`.
   */
  constructor(viewer, className, handlers) {
    this.#viewer = viewer;
    this.#handlers = handlers;
    this.#frame.setAttribute("sandbox", "allow-scripts");
    this.#frame.title = "The game";
    if (viewer.frame) this.#frame.srcdoc = viewer.frame;
    else this.#frame.src = FRAME_ADDRESS;
    this.#frame.addEventListener("load", () => this.#connect(), { once: true });
    this.node = element("div", `viewer-stage ${className}`, element("div", "", this.#frame));
    this.#requests.port1.onmessage = ({ data }) => this.#receive(data ?? {});
    this.#clicks.port1.onmessage = ({ data }) =>
      asText(data, MAX_CAPTION) && handlers.onClick?.(asText(data, MAX_CAPTION).split(" "));
  }

  /** Gives the viewer a replay, in place of any before, and draws the frame at `index` or else the one that the viewer opens at. */
  async mount({ game, names, settings, frames, scores, ranks, partial, seat }, index) {
    this.#nextDrawing = undefined;
    await (this.#started ??= this.#start());
    const replay = { game, names, settings, frames, scores, ranks, partial, seat }; // and no private report
    const answer = await this.#ask("mount", { replay, index });
    const last = frames.length - 1;
    this.#handlers.onCaption(asText(answer.caption, MAX_CAPTION));
    return {
      last,
      lasts: (at) => asNumber(answer.durationsMs?.[at], MAX_FRAME_MS),
      marks: asList(answer.marks, MAX_MARKS).map((mark) => ({
        index: Math.floor(asNumber(mark?.index, last)),
        label: asText(mark?.label, MAX_LABEL),
      })),
      longestCaptions: asList(answer.captions, MAX_CAPTIONS).map((text) => asText(text, MAX_CAPTION)),
      opensAtEnd: answer.opensAtEnd === true,
      namesSeats: answer.namesSeats === true,
    };
  }

  /** Draws a frame. A viewer that falls behind skips to the latest. */
  async show(index, tweenMs = 0) {
    this.#nextDrawing = { index, tweenMs: this.#nextDrawing ? 0 : tweenMs };
    if (this.node.ariaBusy === "true") return;
    this.node.ariaBusy = "true";
    while (this.#nextDrawing) {
      const drawing = this.#nextDrawing;
      this.#nextDrawing = undefined;
      const answer = await this.#ask("show", drawing).catch((error) => ({
        caption: `This frame could not be drawn: ${error.message}.`,
      }));
      this.#handlers.onCaption(asText(answer.caption, MAX_CAPTION));
    }
    this.node.ariaBusy = "false";
  }

  /** The viewer's words for where each of these frames is in the game, or no words at all. */
  async where(indices) {
    const { places } = await this.#ask("where", { indices });
    return asList(places, indices.length).map((text) => asText(text, MAX_LABEL));
  }

  /** Marks cells for a person. Returns whether the viewer has any of those that are offered. */
  async offer(offered, picked) {
    return (await this.#ask("offer", { offered, picked })).isClickable === true;
  }

  /** Scales the stage down until `box`, which holds it, no longer scrolls. */
  fitInto(box) {
    const { style, offsetHeight: height } = this.node;
    style.scale = style.marginBlock = "";
    const excess = Math.min(box.scrollHeight - box.clientHeight, (1 - SMALLEST_SCALE) * height);
    if (excess <= 0) return;
    style.scale = 1 - excess / height;
    style.marginBlock = `${-Math.ceil(excess / 2)}px`;
  }

  #connect() {
    // The viewer's frame is inside another. Having no origin, it can only be addressed as "*".
    this.#frame.contentWindow[0]?.postMessage(null, "*", [this.#requests.port2, this.#clicks.port2]);
  }

  async #start() {
    const observer = new ResizeObserver(() => {
      if (this.node.isConnected) return this.#followPage();
      observer.disconnect();
      this.#requests.port1.close();
      this.#clicks.port1.close();
    });
    observer.observe(this.node);
    this.#followPage();
    await this.#ask("start", { files: this.#viewer.files, wantsKeys: Boolean(this.#handlers.onKey) });
  }

  #followPage() {
    const style = getComputedStyle(this.node);
    if (style.width === this.#width) return;
    this.#width = style.width;
    this.#height = 0;
    const inherited = Object.fromEntries(INHERITED.map((name) => [name, style[name]]));
    const variables = Object.fromEntries(VARIABLES.map((name) => [name, style.getPropertyValue(name)]));
    this.#ask("look", { width: style.width, inherited, variables }).catch(() => {}); // the next drawing will tell of it
  }

  #ask(request, values) {
    const id = ++this.#lastId;
    return new Promise((resolve, reject) => {
      const take = (answer) => {
        clearTimeout(timer);
        this.#waiting.delete(id);
        if (answer.error === undefined) resolve(answer);
        else reject(new Error(asText(answer.error, MAX_CAPTION)));
      };
      const timer = setTimeout(take, PATIENCE_MS, { error: "the game's viewer does not answer" });
      this.#waiting.set(id, take);
      this.#requests.port1.postMessage({ id, request, values });
    });
  }

  #receive(message) {
    const height = Math.ceil(asNumber(message.height, MAX_HEIGHT_PX));
    if (height > this.#height) { // at one width it may grow, but not bounce
      this.#height = height;
      this.node.style.height = `${height}px`;
      this.#handlers.onResize?.();
    }
    if (typeof message.key === "string") this.#handlers.onKey?.(message.key);
    this.#waiting.get(message.id)?.(message);
  }
}
