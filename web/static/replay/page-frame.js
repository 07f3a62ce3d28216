// Runs a game's own HTML page, in a frame inside the viewer's. pages.js makes that frame, and sends the page here.
// The frame's policy blocks every script that stands in markup, so this one starts the page's scripts itself.
// It isolates nothing: web/replay/viewer_frame.py says what does. It is no module, since an import map must come before any.

(() => {
  "use strict";

  const ROOT = "https://page.invalid/"; // stands for the game's folder
  const PAGE = "viewer.html";
  const PLAYER_KEYS = ["ArrowLeft", "ArrowRight", " "];
  const CLASSIC_SCRIPT = /^((text|application)\/(x-)?(java|ecma)script)?$/i;
  const IMPORT = /(\b(?:from|import)\s*\(?\s*)(["'])(\.{0,2}\/[^"'\n]+)\2/g;
  const STYLE_URL = /url\(\s*(["']?)(?!data:|#)([^"')\n]+)\1\s*\)/g;
  const SHAPES = "svg, canvas, img, video, input, button, select, textarea, table, progress";
  const MEASURED_NODES = 20_000;
  const MEASURE_AFTER_MS = 100;

  let viewer; // the port to the viewer's frame
  let files; // by each file's path in the game's folder, a data address

  // The game's files

  /** The path of the file that an address in the file `from` means, if the game has it. */
  function pathOf(address, from = PAGE) {
    if (!files.size || /^(data|blob):/.test(address)) return undefined;
    try {
      const url = new URL(address, ROOT + from);
      const path = decodeURIComponent(url.pathname.slice(1));
      return url.href.startsWith(ROOT) && files.has(path) ? path : undefined;
    } catch {
      return undefined; // it is no address
    }
  }

  const localAddress = (address, from) => files.get(pathOf(address, from)) ?? address;
  const readFile = async (path) => (await fetch(files.get(path))).text();
  const scriptAddress = (text) => `data:text/javascript;charset=utf-8,${encodeURIComponent(text.toWellFormed())}`;

  function localStyle(text, from) {
    return text.replace(STYLE_URL, (whole, _, address) => pathOf(address, from) ? `url("${localAddress(address, from)}")` : whole);
  }

  /** A module's text with its imports as the import map has them. */
  function localModule(text, from) {
    return text.replace(IMPORT, (whole, before, _, address) => {
      const path = pathOf(address, from);
      return path ? before + JSON.stringify(ROOT + path) : whole;
    });
  }

  async function mapModules() {
    const imports = {};
    for (const path of files.keys()) {
      if (!/\.m?js$/.test(path)) continue;
      imports[ROOT + path] = scriptAddress(`${localModule(await readFile(path), path)}\n//# sourceURL=${encodeURI(path)}`);
    }
    addScript({ type: "importmap", text: JSON.stringify({ imports }) });
  }

  /** Answers the page's own requests from the game's files. */
  function serveFiles() {
    const realFetch = fetch;
    window.fetch = (address, options) => realFetch(localAddress(address), options);
    const realOpen = XMLHttpRequest.prototype.open;
    XMLHttpRequest.prototype.open = function (method, address, ...rest) {
      return realOpen.call(this, method, localAddress(address), ...rest);
    };
    for (const { prototype } of [HTMLImageElement, HTMLMediaElement, HTMLScriptElement]) {
      const real = Object.getOwnPropertyDescriptor(prototype, "src");
      Object.defineProperty(prototype, "src", {
        ...real,
        set(address) {
          real.set.call(this, localAddress(address));
        },
      });
    }
  }

  /** The browser's storage throws in a frame with no origin. This one forgets with the frame. */
  function pretendStorage(name) {
    const items = new Map();
    const value = {
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, text) => void items.set(String(key), String(text)),
      removeItem: (key) => void items.delete(String(key)),
      clear: () => items.clear(),
    };
    Object.defineProperty(window, name, { value });
  }

  // The page's markup and scripts

  /** Gives nodes the game's files, and takes their handlers, such as `onclick="…"`. Returns a function that sets those. */
  function adapt(top) {
    const handlers = [];
    for (const node of [top, ...top.querySelectorAll("*")]) {
      for (const { name, value } of [...node.attributes]) {
        if (name.startsWith("on") && name in node) {
          node.removeAttribute(name);
          handlers.push({ node, name, code: value });
        } else if (name === "style" && files.size) {
          node.setAttribute(name, localStyle(value));
        } else if (/^(src|poster|(xlink:)?href)$/.test(name) && !node.matches("script, a") && pathOf(value)) {
          node.setAttribute(name, localAddress(value));
        }
      }
    }
    return () => {
      for (const { node, name, code } of handlers) {
        node[name] = function (event) {
          return new Function("event", `with (document) with (this.form ?? {}) with (this) {${code}\n}`).call(this, event);
        };
      }
    };
  }

  async function readPage(html) {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const style of page.querySelectorAll("style")) style.textContent = localStyle(style.textContent);
    for (const link of page.querySelectorAll("link[rel~=stylesheet][href]")) {
      const path = pathOf(link.getAttribute("href"));
      if (!path) continue;
      const textContent = localStyle(await readFile(path), path);
      link.replaceWith(Object.assign(page.createElement("style"), { textContent, media: link.media }));
    }
    for (const node of page.querySelectorAll("link:not([href^='data:']), base, meta[http-equiv]")) node.remove();
    return page;
  }

  function addScript(properties, after) {
    const script = Object.assign(document.createElement("script"), { async: false }, properties);
    if (after?.isConnected) after.after(script);
    else document.head.append(script);
    return script;
  }

  const hasRun = (script) => new Promise((resolve) => (script.onload = script.onerror = resolve));
  const typeOf = (script) => script.getAttribute("type")?.trim() ?? "";

  async function runScript(written) {
    const address = written.getAttribute("src");
    const path = address && pathOf(address);
    if (address && !path && !address.startsWith("data:")) {
      viewer.postMessage({ missing: address });
    } else if (typeOf(written) === "module") {
      const text = address ? `import ${JSON.stringify(path ? ROOT + path : address)};` : localModule(written.textContent);
      addScript({ type: "module", text }, written);
      await hasRun(addScript({ src: scriptAddress("") })); // a module without an address has no event of its own
    } else if (address) {
      await hasRun(addScript({ src: path ? scriptAddress(await readFile(path)) : address }, written));
    } else {
      addScript({ text: written.textContent }, written);
    }
  }

  /** Runs the page's scripts in the order that a browser would, and tells them that the page has loaded. */
  async function runScripts() {
    const isModule = (script) => typeOf(script) === "module";
    const isLate = (script) => isModule(script) || (script.hasAttribute("defer") && script.hasAttribute("src"));
    const scripts = [...document.querySelectorAll("script:not([nomodule])")].filter((script) =>
      isModule(script) || CLASSIC_SCRIPT.test(typeOf(script))
    );
    document.write = (...texts) => document.currentScript?.insertAdjacentHTML("beforebegin", texts.join(""));
    if (files.size) await mapModules();
    for (const script of scripts.filter((each) => !isLate(each))) await runScript(script);
    for (const script of scripts.filter(isLate)) await runScript(script);
    document.dispatchEvent(new Event("DOMContentLoaded", { bubbles: true }));
    dispatchEvent(new Event("load"));
  }

  // What the viewer's frame is told

  /** The box around all that the page shows. Empty room is left out, so that a small picture can be enlarged. */
  function extent() {
    const box = { left: Infinity, top: Infinity, right: 0, bottom: 0 };
    const text = new Range();
    let count = 0;
    function include({ left, top, right, bottom, width, height }) {
      if (!width || !height) return;
      box.left = Math.min(box.left, left + scrollX);
      box.top = Math.min(box.top, top + scrollY);
      box.right = Math.max(box.right, right + scrollX);
      box.bottom = Math.max(box.bottom, bottom + scrollY);
    }
    function visit(node) {
      if (++count > MEASURED_NODES) return;
      if (node instanceof Text) {
        text.selectNode(node);
        include(text.getBoundingClientRect());
      } else if (node instanceof Element) {
        const isShape = node.matches(SHAPES);
        const { backgroundColor, backgroundImage, overflow } = getComputedStyle(node);
        const isPainted = backgroundColor !== "rgba(0, 0, 0, 0)" || backgroundImage !== "none";
        const holdsAll = isShape || overflow !== "visible";
        if (holdsAll || isPainted) include(node.getBoundingClientRect());
        if (!holdsAll) node.childNodes.forEach(visit);
      }
    }
    document.body?.childNodes.forEach(visit);
    return box;
  }

  function reportExtent() {
    let timer;
    function report() {
      timer = undefined;
      viewer.postMessage({ extent: extent() });
    }
    const soon = () => (timer ??= setTimeout(report, MEASURE_AFTER_MS));
    new MutationObserver(soon).observe(document, { subtree: true, childList: true, attributes: true });
    document.addEventListener("load", soon, true);
    addEventListener("resize", soon);
    report();
  }

  function passKey(event) {
    if (!PLAYER_KEYS.includes(event.key) || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.closest("input, select, textarea, button, a, summary")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    viewer.postMessage({ key: event.key });
  }

  async function start({ html, globals, style, isMeasured, passesKeys, ...given }) {
    files = new Map(Object.entries(given.files));
    if (files.size) serveFiles();
    ["localStorage", "sessionStorage"].forEach(pretendStorage);
    if (passesKeys) addEventListener("keydown", passKey, true);
    // A link would only replace the page with an error.
    addEventListener("click", (event) => event.target.closest?.("a[*|href]") && event.preventDefault());
    Object.assign(window, globals);
    const page = await readPage(html);
    page.head.append(Object.assign(page.createElement("style"), { textContent: style }));
    const setHandlers = adapt(page.documentElement);
    document.documentElement.replaceWith(page.documentElement);
    setHandlers();
    new MutationObserver((changes) => {
      for (const node of changes.flatMap((change) => [...change.addedNodes])) if (node instanceof Element) adapt(node)();
    }).observe(document, { subtree: true, childList: true });
    await runScripts();
    if (isMeasured) reportExtent();
    viewer.postMessage({ hasLoaded: true });
  }

  addEventListener("message", ({ source, data, ports }) => {
    if (viewer || source !== parent) return;
    viewer = ports[0];
    start(data);
  });
})();
