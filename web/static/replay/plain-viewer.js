// For a game with no viewer of its own: each frame as a picture, a drawing or text.
// docs/pictures-of-games.md has the frames' format.

import { cardsPicture, withoutControls } from "./plain/cards.js";
import { gridPicture, pieceSwatch } from "./plain/grid.js";
import { boardPanel, drawingPanel, notesPanel, TEXT_DRAWINGS, textPanel } from "./plain/panels.js";
import { trackPicture } from "./plain/track.js";
import { greatest, isCount, isRow, isString, isWords, listOf, signsOf } from "./plain/values.js";

const MAX_CAPTION = 1000;
const MAX_TEXT = 100_000;
const PICTURE_DRAWINGS = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const STORY_LINES = 6;
const MOST_HEADING_LINES = 4;
const SHORT_HEADING = 33; // characters, which fit on one line of a phone
const PICTURES = { grid: gridPicture, table: cardsPicture, track: trackPicture }; // by the key that asks for each
// A game may use these plain words for values of its own, which are then shown as text, like any other key.
const OWN_OR_OURS = ["heading", "notes", "ms", "lines", "areas", "kings", "dice"];

export const frameMs = 600;

const isDrawing = ({ type, text, base64 }) =>
  TEXT_DRAWINGS.includes(type) ? isString(text) : PICTURE_DRAWINGS.includes(type) && isString(base64);
const isSentence = (value) => isString(value) && value.length <= MAX_CAPTION;
const COMMON_KEYS = {
  seats: isRow,
  text: isString,
  caption: isSentence,
  heading: isSentence,
  notes: listOf((note) => note === null || isWords(note)),
  ms: isCount,
};

const asJson = (value) => JSON.stringify(value, null, 2);
const shortened = (text) => (text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text.trimEnd());

/** A frame's keys, with its `text` always there. One that is no picture, drawing or captioned text has only that. */
function read(frame) {
  if (isString(frame)) return { text: shortened(frame) };
  const given = Object.entries(frame).filter(([, value]) => value !== null);
  const [, picture] = Object.entries(PICTURES).find(([key, { keys }]) => frame[key] && keys[key](frame[key])) ?? [];
  const tests = { ...COMMON_KEYS, ...(picture?.keys ?? { drawing: isDrawing }) };
  const fits = ([key, value]) => Object.hasOwn(tests, key) && tests[key](value);
  const known = given.filter(fits);
  const others = given.filter((entry) => !fits(entry));
  const hasFormat = picture || (frame.drawing && isDrawing(frame.drawing)) || isString(frame.text ?? frame.caption);
  const hasBadValue = others.some(([key]) =>
    key === "grid" || (Object.hasOwn(tests, key) && !OWN_OR_OURS.includes(key))
  );
  if (!hasFormat || hasBadValue) return { text: shortened(asJson(frame)) };
  const lines = [frame.text, ...others.map(([key, value]) => `${key}: ${JSON.stringify(value)}`)];
  return { ...Object.fromEntries(known), picture, text: shortened(lines.filter(Boolean).join("\n")) };
}

export function mount(root, { frames, names, seat }, { element, openPage }) {
  const states = frames.map((frame) => read(frame ?? ""));
  for (const state of states) if (state.table && seat === undefined) state.table = withoutControls(state.table);
  states.forEach(({ picture, drawing, text, caption }, index) => {
    if (!index || picture || drawing) return;
    const before = states[index - 1];
    if (caption && !text) states[index] = { ...before, caption }; // the picture stays
    else states[index].drawing = before.drawing; // and so does a drawing, above later remarks
  });
  const distinct = names.map((
    name,
    at,
  ) => (names.indexOf(name) === names.lastIndexOf(name) ? name : `${name} (${at + 1})`));
  const withNames = (text) => text?.replace(/\{(\d+)\}/g, (whole, seat) => distinct[seat] ?? whole);
  const caption = (index) => withNames(states[index]?.caption);
  const boards = states.filter((state) => state.picture);
  const drawn = states.filter((state) => state.drawing);
  const others = states.filter((state) => !state.picture && !state.drawing);
  const panelFor = (
    some,
  ) => (some.some((state) => state.text) ? textPanel(element, some.map((state) => state.text)) : undefined);
  const board = boards.length ? boardPanel(boards, distinct, seat !== undefined) : undefined;
  const beneath = panelFor(boards);
  const alone = panelFor(others);
  const drawing = drawn.length ? drawingPanel(element, openPage) : undefined;
  const remarks = panelFor(drawn);
  const layers = [[board, beneath], [alone], [drawing, remarks]].map((panels) =>
    element("div", "plain-layer", ...panels.flatMap((panel) => panel?.node ?? []))
  );
  // With nothing else to look at, the earlier captions stay in sight.
  const story = Array.from({ length: board || alone || drawing ? 0 : STORY_LINES }, () => element("p", "plain-story"));
  const key = states.find((state) => state.seats);

  function swatch(seat) {
    const sign = signsOf(key?.seats)[seat];
    if (sign) return key.grid ? pieceSwatch(key, seat) : sign;
    return boards.some((state) => state.track) ? pieceSwatch({}, seat) : sign;
  }

  const heading = states.some((state) => state.heading) ? element("p", "plain-heading") : undefined;
  const notes = states.some((state) => state.notes)
    ? notesPanel(element, distinct, (seat) => swatch(seat) ?? "")
    : undefined;
  const viewer = element("div", "plain-viewer", ...layers, ...story);
  root.append(...[heading, viewer, notes?.node].filter(Boolean));
  const longestHeading = greatest(states, (state) => withNames(state.heading)?.length ?? 0).size;
  heading?.style.setProperty("--lines", Math.min(Math.ceil(longestHeading / SHORT_HEADING), MOST_HEADING_LINES));
  if (heading || notes) viewer.classList.add("has-company");
  const seatsAtTable = new Set(states[0]?.table?.flat().map((group) => group.seat));

  return {
    namesSeats: Boolean(notes) || names.every((_, seat) => seatsAtTable.has(seat)),
    opensAtEnd: Boolean(drawing) && (names.length === 1 || new Set(drawn.map((state) => state.drawing)).size === 1),
    swatch,
    durationMs: (index) => states[index]?.ms,
    show(index, tweenMs) {
      const state = states[index] ?? { text: "" };
      const shown = [state.picture, !state.picture && !state.drawing, state.drawing].findIndex(Boolean);
      layers.forEach((layer, at) => layer.classList.toggle("is-shown", at === shown));
      if (state.picture) board.show(state, states[index - 1], tweenMs);
      if (heading) heading.textContent = withNames(state.heading) ?? "";
      notes?.show(state.notes);
      drawing?.show(state.drawing);
      [beneath, alone, remarks][shown]?.show(state.text);
      story.forEach((line, at) => (line.textContent = caption(index - STORY_LINES + at) ?? ""));
    },
    caption,
  };
}
