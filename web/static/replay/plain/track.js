// Draws a frame's `track`: columns of pits, points and trays, with dice.

import { box, CELL, circle, dieFace, path, seatClass, shape, words } from "./shapes.js";
import { isBoolean, isCount, isLabel, isOneOf, isWords, listOf, MAX_SIDE, objectOf } from "./values.js";

const RADIUS = 17; // of a disc on a point
const STACK = 5; // more discs than this are shown as a number
const MOST_SEEDS = 24;
const LABEL = 18;
const DIE = 40;
const GOLDEN_ANGLE = 2.4; // in radians. Seeds that are laid out by it fill a bowl evenly

const isPlace = objectOf({
  shape: isOneOf("pit", "point", "tray"),
  count: isCount,
  seat: isCount,
  label: isLabel,
  last: isBoolean,
  cell: isWords,
});

const ownerClass = ({ seat }) => (isCount(seat) ? seatClass(seat) : "");

function layOuts(frames) {
  const hasPoints = frames.some(({ track }) => track.flat().some((place) => place.shape === "point"));
  const hasDice = frames.some(({ dice }) => dice?.length);
  const half = hasPoints ? 2 * RADIUS * STACK : 1.6 * CELL; // the height of an upper or a lower place
  const height = 2 * half + (hasDice ? DIE + 12 : 4);
  return ({ track }) => {
    const width = track.length * CELL;
    const rim = hasPoints ? LABEL + 8 : LABEL;
    return { half, width, height, labelSize: hasPoints ? LABEL : 11, box: [-4, -rim, width + 8, height + 2 * rim] };
  };
}

function drawPoint(place, area, isUpper, column) {
  const middle = area.x + CELL / 2;
  const edge = isUpper ? area.y : area.y + area.height;
  const inward = isUpper ? 1 : -1;
  const triangle = `M${area.x + 1} ${edge}h${CELL - 2}L${middle} ${edge + inward * area.height}z`;
  const count = place.count ?? 0;
  const centres = Array.from({ length: Math.min(count, STACK) }, (_, at) => ({
    x: middle,
    y: edge + inward * RADIUS * (2 * at + 1),
  }));
  return [
    path(`plain-point${(column % 2 === 0) === isUpper ? " is-dark" : ""}`, [triangle]),
    path(`plain-disc plain-checker ${ownerClass(place)}`, centres.map((centre) => circle(centre, RADIUS))),
    ...(count > STACK ? [words("plain-on-disc", centres.at(-1), count, 20)] : []),
  ];
}

function drawPit(place, area) {
  const count = place.count ?? 0;
  const middle = { x: area.x + CELL / 2, y: area.y + area.height / 2 };
  const seeds = Array.from({ length: Math.min(count, MOST_SEEDS) }, (_, at) => {
    const distance = 2.7 * Math.sqrt(at + 0.3);
    const turn = at * GOLDEN_ANGLE;
    return circle({ x: middle.x + distance * Math.cos(turn), y: middle.y + 11 + distance * Math.sin(turn) }, 2.2);
  });
  return [
    box(`plain-pit ${ownerClass(place)}`, inset(area), 18),
    path("plain-seeds", seeds),
    words("plain-count", { ...middle, y: middle.y - 14 }, count, 19, CELL - 8),
  ];
}

function drawTray(place, area) {
  const middle = { x: area.x + CELL / 2, y: area.y + area.height / 2 };
  const tray = box("plain-tray", inset(area), 6);
  if (!place.count) return [tray];
  if (!isCount(place.seat)) return [tray, words("plain-count", middle, place.count, 20, CELL - 8)];
  const disc = path(`plain-disc ${ownerClass(place)}`, [circle(middle, RADIUS)]);
  return [tray, disc, words("plain-on-disc", middle, place.count, 20, 2 * RADIUS - 4)];
}

const inset = ({ x, y, width, height }) => ({ x: x + 2, y: y + 2, width: width - 4, height: height - 4 });
const DRAWERS = { point: drawPoint, pit: drawPit, tray: drawTray };

function drawPlace(place, column, at, isAlone, { half, height, labelSize }, isPlayed) {
  const isUpper = at === 0;
  const area = { x: column * CELL, y: isUpper ? 0 : height - half, width: CELL, height: isAlone ? height : half };
  const parts = DRAWERS[place.shape ?? "pit"](place, area, isUpper, column);
  const edge = { x: area.x + CELL / 2, y: isUpper ? -0.8 * labelSize : height + 0.8 * labelSize };
  const roundness = (place.shape ?? "pit") === "pit" ? 18 : 4;
  if (place.last) parts.push(box("plain-last is-outline", inset(area), roundness));
  if (place.label) parts.push(words("plain-label", edge, place.label, labelSize, CELL));
  if (isPlayed && place.cell) parts.push(box("plain-target", inset(area), roundness, { "data-cell": place.cell }));
  return parts;
}

function drawDice(dice, { width, height }) {
  return dice.map((face, at) => {
    const middle = { x: 0.72 * width + (at - (dice.length - 1) / 2) * (DIE + 6), y: height / 2 };
    const body = box("plain-card-back", { x: middle.x - DIE / 2, y: middle.y - DIE / 2, width: DIE, height: DIE }, 8);
    return shape("g", "plain-card", {}, body, dieFace(middle, DIE, face));
  });
}

export const trackPicture = {
  keys: { track: listOf(listOf(isPlace, 2), MAX_SIDE), dice: listOf(isLabel, 8) },
  layOuts,
  draw: ({ track, dice = [] }, layout, { isPlayed }) => [
    box("plain-slab", { x: 0, y: 0, width: layout.width, height: layout.height }, 4),
    ...track.flatMap((places, column) =>
      places.flatMap((place, at) => drawPlace(place, column, at, places.length === 1, layout, isPlayed))
    ),
    ...drawDice(dice, layout),
  ],
  className: () => "is-track",
  inWords: ({ track }, names) =>
    track.flat().filter((place) => place.count).map((place) =>
      [place.label, place.count, names[place.seat]].filter(Boolean).join(" ")
    ).join(", "),
};
