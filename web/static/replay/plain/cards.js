// Draws a frame's `table`: rows of groups of cards, dice or tiles.

import { box, dieFace, seatClass, shape, words } from "./shapes.js";
import { isBoolean, isCount, isLabel, isOneOf, isWords, listOf, MAX_SIDE, objectOf } from "./values.js";

const SIZES = { card: [46, 64], die: [46, 46], tile: [104, 76] }; // width and height, in the drawing's units
const GAP = 4;
const PADDING = 7;
const TEXT = 19; // the size of a title or a note, which grows with a table that is wider than this:
const PHONE_WIDTH = 450;
const LEADING = 1.25;
const NARROWEST = 130;
const NOTE_BESIDE_FROM = 330; // a group this wide has its note beside its title
const MAX_NAME = 20;
const SUITS = /[♠♥♦♣]$/;

const isCardObject = objectOf({
  face: isLabel,
  color: isOneOf("red", "yellow", "green", "blue", "white"),
  shape: isOneOf(...Object.keys(SIZES)),
  note: isWords,
  seat: isCount,
  last: isBoolean,
  cell: isWords,
});
const isCard = (value) => value === null || isLabel(value) || isCardObject(value);
const isGroup = objectOf({
  seat: isCount,
  label: isWords,
  cards: listOf(isCard, MAX_SIDE),
  note: isWords,
  active: isBoolean,
  controls: isBoolean,
});

const cardsOf = (group) => (group.cards ?? []).map((card) => (card?.constructor === Object ? card : { face: card }));
const sizeOf = (card) => SIZES[card.shape ?? "card"];
const hasFooter = (card) => isCount(card.seat) || Boolean(card.note);
/** A card with a seat's name under it needs room for the name. */
const stepOf = (card) => Math.max(sizeOf(card)[0] + GAP, isCount(card.seat) ? 110 : 0);
const widthOf = (cards) => cards.reduce((sum, card) => sum + stepOf(card), 0);
const isFaceUp = (card) => (card.face ?? null) !== null;

function shortName(name = "") {
  const letters = [...name];
  return letters.length > MAX_NAME ? `${letters.slice(0, MAX_NAME - 1).join("")}…` : name;
}

/** Each group gets the most room that it needs in any frame, so that the table keeps its shape. */
function layOuts(frames) {
  const rows = [];
  for (const { table } of frames) {
    table.forEach((groups, row) =>
      groups.forEach((group, at) => {
        const slot = ((rows[row] ??= [])[at] ??= { width: NARROWEST, cardHeight: 0 });
        const cards = cardsOf(group);
        slot.width = Math.max(slot.width, widthOf(cards) + 2 * PADDING);
        slot.cardHeight = Math.max(slot.cardHeight, ...cards.map((card) => sizeOf(card)[1]));
        slot.hasNote ||= Boolean(group.note);
        slot.hasFooter ||= cards.some(hasFooter);
      })
    );
  }
  const filled = rows.filter(Boolean);
  const width = Math.max(
    NARROWEST,
    ...filled.map((slots) => slots.reduce((sum, slot) => sum + slot.width + GAP, -GAP)),
  );
  const text = TEXT * Math.max(1, width / PHONE_WIDTH);
  let y = 0;
  for (const slots of filled) {
    const spare = width - slots.reduce((sum, slot) => sum + slot.width + GAP, -GAP);
    let x = 0;
    for (const slot of slots) {
      Object.assign(slot, { x, y, width: slot.width + spare / slots.length });
      x += slot.width + GAP;
    }
    const lines = slots.some((slot) => slot.hasNote && slot.width < NOTE_BESIDE_FROM) ? 2 : 1;
    const cardHeight = Math.max(...slots.map((slot) => slot.cardHeight));
    const footer = slots.some((slot) => slot.hasFooter) ? text : 0;
    const height = lines * LEADING * text + cardHeight + footer + 2 * PADDING;
    for (const slot of slots) Object.assign(slot, { text, lines, cardHeight, height });
    y += height + GAP;
  }
  return () => ({ rows, box: [-2, -2, width + 4, Math.max(y, text)] });
}

function faceOf(card, middle) {
  const [width] = sizeOf(card);
  const face = String(card.face);
  if (card.shape === "die") return [dieFace(middle, width, face)];
  if (!SUITS.test(face) || face.length < 2) {
    return [words("plain-face", middle, face, 30, face.length === 2 ? 0.68 * width : 0.82 * width)];
  }
  return [
    words("plain-face", { ...middle, y: middle.y - 14 }, face.slice(0, -1), 26, width - 6),
    words("plain-face", { ...middle, y: middle.y + 14 }, face.slice(-1), 30),
  ];
}

function drawCard(card, middle, text, { names, isPlayed }) {
  const [width, height] = sizeOf(card);
  const place = { x: middle.x - width / 2, y: middle.y - height / 2, width, height };
  const classes = [
    "plain-card",
    isFaceUp(card) ? "" : "is-face-down",
    card.color ? `is-${card.color}` : "",
    /[♥♦]$/.test(card.face ?? "") ? "has-red-suit" : "",
    card.last ? "is-last" : "",
  ];
  const parts = [box("plain-card-back", place, card.shape === "die" ? 9 : 5)];
  if (isFaceUp(card)) parts.push(...faceOf(card, middle));
  const under = { x: middle.x, y: middle.y + height / 2 + 0.65 * text };
  if (isCount(card.seat)) {
    parts.push(
      words(`plain-title ${seatClass(card.seat)}`, under, shortName(names[card.seat]), 0.85 * text, stepOf(card) - GAP),
    );
  } else if (card.note) parts.push(words("plain-words", under, card.note, 0.85 * text, stepOf(card)));
  if (isPlayed && card.cell) parts.push(box("plain-target plain-card-target", place, 5, { "data-cell": card.cell }));
  return shape("g", classes.filter(Boolean).join(" "), {}, ...parts);
}

const titleOf = (group, names) => (isCount(group.seat) ? shortName(names[group.seat]) : String(group.label ?? ""));

function drawHeading(group, slot, names) {
  const titleClass = `plain-title ${isCount(group.seat) ? seatClass(group.seat) : ""}`;
  const title = titleOf(group, names);
  const note = String(group.note ?? "");
  const room = slot.width - 2 * PADDING;
  const first = { x: slot.x + slot.width / 2, y: slot.y + PADDING + slot.text / 2 };
  if (slot.lines > 1) {
    return [
      words(titleClass, first, title, slot.text, room),
      words("plain-words", { ...first, y: first.y + LEADING * slot.text }, note, slot.text, room),
    ];
  }
  const line = words("plain-words", first, `${title} ${note}`, slot.text, room);
  line.replaceChildren(shape("tspan", titleClass, {}, title), shape("tspan", "", { dx: title && note ? 10 : 0 }, note));
  return [line];
}

function drawGroup(group, slot, surroundings) {
  const cards = cardsOf(group);
  const y = slot.y + PADDING + slot.lines * LEADING * slot.text + slot.cardHeight / 2;
  let x = slot.x + (slot.width - widthOf(cards)) / 2;
  const drawn = cards.map((card) => {
    x += stepOf(card);
    return drawCard(card, { x: x - stepOf(card) / 2, y }, slot.text, surroundings);
  });
  const ground = box(`plain-group${group.active ? " is-active" : ""}`, slot, 8);
  return [ground, ...drawHeading(group, slot, surroundings.names), ...drawn];
}

function groupInWords(group, names) {
  const cards = cardsOf(group).map((card) => [card.color, card.face ?? "face down"].filter(Boolean).join(" "));
  return `${titleOf(group, names)}: ${[...cards, group.note].filter(Boolean).join(", ")}`;
}

/** The table for someone who only watches. */
export const withoutControls = (table) =>
  table.map((groups) => groups.filter((group) => !group.controls)).filter((groups) => groups.length);

export const cardsPicture = {
  keys: { table: listOf(listOf(isGroup, 8), 12) },
  layOuts,
  draw: ({ table }, { rows }, surroundings) =>
    table.flatMap((groups, row) => groups.flatMap((group, at) => drawGroup(group, rows[row][at], surroundings))),
  className: () => "is-table",
  inWords: ({ table }, names) => table.flat().map((group) => groupInWords(group, names)).join(". "),
};
