// The parts of the plain viewer. Each is as large as its largest frame needs, so that nothing below it moves.

import { CELL, seatClass, shape } from "./shapes.js";
import { greatest } from "./values.js";

const MAX_UNWRAPPED = 120; // characters. A longer line is taken for a list, and not for part of a drawing
export const TEXT_DRAWINGS = ["text/html", "image/svg+xml"];

/** For frames that each have a `picture`: a grid, a table of cards or a track. */
export function boardPanel(boards, names, isPlayed) {
  const node = shape("svg", "", { role: "img" });
  const pictures = new Set(boards.map((board) => board.picture));
  const layOuts = new Map(
    [...pictures].map((each) => [each, each.layOuts(boards.filter((board) => board.picture === each))]),
  );
  const layOut = (board) => layOuts.get(board.picture)(board);
  const sizeOf = (board) => layOut(board).box.slice(2);
  const tallness = greatest(boards, (board) => sizeOf(board).reduce((width, height) => height / width)).size;
  node.style.setProperty("--ratio", 1 / tallness);
  node.style.setProperty("--cells", greatest(boards, (board) => sizeOf(board)[0]).size / CELL);
  return {
    node,
    show(board, before, tweenMs) {
      const layout = layOut(board);
      node.setAttribute("class", `plain-board ${board.picture.className(board)}`);
      node.setAttribute("viewBox", layout.box.join(" "));
      node.setAttribute("aria-label", board.picture.inWords(board, names));
      node.style.setProperty("--tween", `${Math.min(0.6 * tweenMs, 350)}ms`);
      node.replaceChildren(
        ...board.picture.draw(board, layout, { before: tweenMs ? before : undefined, names, isPlayed }),
      );
    },
  };
}

/** Each seat's name, with its note. */
export function notesPanel(element, names, swatchOf) {
  const notes = names.map(() => element("span", "plain-note"));
  const seats = names.map((name, seat) =>
    element("div", seatClass(seat), element("p", "", swatchOf(seat), element("bdi", "", name)), notes[seat])
  );
  return {
    node: element("div", "plain-notes", ...seats),
    show: (texts = []) => notes.forEach((note, seat) => (note.textContent = texts[seat] ?? "")),
  };
}

function pictureAddress({ type, text, base64 }) {
  if (!TEXT_DRAWINGS.includes(type)) return `data:${type};base64,${base64}`;
  return `data:${type};charset=utf-8,${encodeURIComponent(text.toWellFormed())}`;
}

/** A drawing may hold a bot's text. As a picture it runs no script, and as a page it has a frame of its own. */
export function drawingPanel(element, openPage) {
  const node = element("div", "plain-drawing");
  let wanted;

  /** Only the shown drawing stays. Until it is ready, the one before does. */
  function keepOnly(shown) {
    for (const other of [...node.children]) if (other !== shown) other.remove();
  }

  function showPage(html) {
    const page = openPage(node, { html, onLoad: () => page.node.isConnected && keepOnly(page.node) });
  }

  function showPicture(drawing) {
    const picture = Object.assign(element("img"), { alt: "The game's drawing", src: pictureAddress(drawing) });
    picture.onload = () => {
      if (drawing !== wanted) return;
      picture.style.setProperty("--ratio", picture.naturalWidth / picture.naturalHeight || 1);
      picture.classList.toggle("is-tiny", drawing.type !== "image/svg+xml" && picture.naturalWidth < 300);
      node.replaceChildren(picture);
    };
    picture.onerror = () => {
      if (drawing !== wanted) return;
      if (drawing.type === "image/svg+xml") showPage(drawing.text); // a page forgives what is not quite XML
      else node.replaceChildren(element("p", "page-note", "This picture is damaged."));
    };
  }

  return {
    node,
    show(drawing) {
      if (drawing === wanted) return;
      wanted = drawing;
      for (const loading of node.querySelectorAll("[aria-busy=true]")) loading.remove();
      if (!drawing) node.replaceChildren();
      else if (drawing.type === "text/html") showPage(drawing.text);
      else showPicture(drawing);
    },
  };
}

export function textPanel(element, allTexts) {
  const texts = [...new Set(allTexts)].map((text) => ({ text, lengths: text.split("\n").map((line) => line.length) }));
  const tallest = (width) =>
    greatest(
      texts,
      ({ lengths }) =>
        lengths.reduce(
          (rows, length) => rows + Math.ceil(length / (length > MAX_UNWRAPPED ? width : Infinity) || 1),
          0,
        ),
    );
  const widest = (limit) =>
    greatest(texts, ({ lengths }) => greatest(lengths, (length) => (length > limit ? 0 : length)).size).size;
  // Only the browser knows where lines wrap, so the tallest texts on a phone and on a wide screen hold the room, unseen.
  const spacers = [...new Set([tallest(40).item, tallest(100).item])].map(({ text }) =>
    element("pre", "plain-spacer", `${text}\n`) // so that an empty text has its line too
  );
  const screen = Object.assign(element("pre", "plain-screen"), { tabIndex: 0 });
  const node = element("div", `plain-text${widest(Infinity) > MAX_UNWRAPPED ? " is-wrapped" : ""}`, ...spacers, screen);
  node.style.setProperty("--columns", Math.max(widest(MAX_UNWRAPPED), 1));
  node.style.setProperty("--rows", tallest(100).size);
  const lines = element("span");
  screen.append(lines);
  return { node, show: (text) => (lines.textContent = text) };
}
