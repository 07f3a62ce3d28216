// Draws a frame's `grid`, with its lines and areas.

import { box, CELL, circle, path, seatClass, shape, square, words } from "./shapes.js";
import {
  isBoolean,
  isCount,
  isOneOf,
  isRow,
  isString,
  isWords,
  listOf,
  MAX_SIDE,
  objectOf,
  signsOf,
} from "./values.js";

const HALF = CELL / 2;
const HEX_RADIUS = CELL / Math.sqrt(3);

const isPlace = (value) => listOf(Number.isInteger)(value) && value.length === 2;
const isPoint = (value) => listOf(Number.isFinite)(value) && value.length === 2;
const isSpan = (tests) => (value) =>
  objectOf({ from: isPoint, to: isPoint, seat: isCount, cell: isWords, ...tests })(value) && value.from && value.to;

/** Through these corners of a hexagon, which are numbered clockwise from its top. */
const hexLine = ({ x, y }, corners) => {
  const angles = corners.map((corner) => (corner * Math.PI) / 3);
  const points = angles.map((angle) => [x + HEX_RADIUS * Math.sin(angle), y - HEX_RADIUS * Math.cos(angle)]);
  return `M${points.join("L")}`;
};
/** The same for a square, from its top left. */
const squareLine = ({ x, y }, corners) =>
  `M${corners.map((corner) => [x + (corner % 3 ? CELL : -CELL) / 2, y + (corner > 1 ? CELL : -CELL) / 2]).join("L")}`;
const hexagon = (cell) => `${hexLine(cell, [0, 1, 2, 3, 4, 5])}z`;
const slab = (cells) => path("plain-slab", cells.map((cell) => square(cell, CELL)));

/** For each side of a board: whether a cell lies on it, and which of that cell's corners do. */
const SIDES = {
  top: { has: ({ row }) => !row, hexagon: [5, 0, 1], square: [0, 1] },
  right: { has: ({ column }, { width }) => column === width - 1, hexagon: [0, 1, 2], square: [1, 2] },
  bottom: { has: ({ row }, { height }) => row === height - 1, hexagon: [2, 3, 4], square: [2, 3] },
  left: { has: ({ column }) => !column, hexagon: [3, 4, 5], square: [3, 0] },
};

function drawEdges(cells, size, { kind, edges = [] }) {
  const lineOf = (cell, side) => (kind === "hexes" ? hexLine(cell, side.hexagon) : squareLine(cell, side.square));
  const linesOf = (side) => cells.filter((cell) => side.has(cell, size)).map((cell) => lineOf(cell, side));
  return edges.map((names, seat) =>
    path(`plain-edge ${seatClass(seat)}`, names.flatMap((name) => linesOf(SIDES[name])))
  );
}

function goLines(cells, { height, width }) {
  const places = new Set(cells.map(({ row, column }) => `${row} ${column}`));
  const lines = cells.flatMap(({ row, column, x, y }) => [
    places.has(`${row} ${column + 1}`) ? `M${x} ${y}h${CELL}` : "",
    places.has(`${row + 1} ${column}`) ? `M${x} ${y}v${CELL}` : "",
  ]);
  const inset = width < 13 ? 2 : 3;
  const middle = (width - 1) / 2;
  const isStar = ({ row, column }) => {
    const offsets = [row, column].map((place) => Math.abs(place - middle));
    return offsets.every((offset) => !offset || offset === middle - inset) && (width > 13 || offsets[0] === offsets[1]);
  };
  const stars = width === height && width >= 9 ? cells.filter(isStar) : [];
  return [slab(cells), path("plain-lines", lines), path("plain-stars", stars.map((cell) => circle(cell, 3.5)))];
}

function dots(cells) {
  const corners = cells.flatMap(({ x, y }) =>
    [-1, 1].flatMap((down) => [-1, 1].map((right) => [x + right * HALF, y + down * HALF]))
  );
  return [path("plain-dots", [...new Set(corners.map(([x, y]) => circle({ x, y }, 3)))])];
}

function checkered(cells, { height }) {
  const dark = cells.filter(({ row, column }) => (height - 1 - row + column) % 2 === 0);
  return [...KINDS.squares.draw(cells), path("plain-dark", dark.map((cell) => square(cell, CELL)))];
}

function tile({ x, y, sign }) {
  const place = { x: x - HALF + 2, y: y - HALF + 2, width: CELL - 4, height: CELL - 4 };
  const node = box(Number(sign) > 0 ? "plain-tile" : "plain-no-tile", place, 4);
  if (Number(sign) > 0) node.style.setProperty("--power", Math.log2(Number(sign)));
  return node;
}

/** For each kind of board: its pieces' radius, how far each row lies down and along, and the empty board. */
const KINDS = {
  squares: { radius: 15, draw: (cells) => [path("plain-cells", cells.map((cell) => square(cell, CELL)))] },
  checkered: { radius: 15, draw: checkered },
  dots: { radius: 11, draw: () => [], drawOver: dots },
  tiles: { radius: 15, draw: (cells) => [slab(cells), ...cells.map(tile)] },
  holes: { radius: 14.5, draw: (cells) => [slab(cells), path("plain-holes", cells.map((cell) => circle(cell, 16)))] },
  lines: { radius: 18.5, draw: goLines },
  hexes: {
    radius: 14.5,
    down: 1.5 * HEX_RADIUS,
    along: CELL / 2,
    draw: (cells) => [path("plain-cells", cells.map(hexagon))],
  },
};

/** A board's size in cells, where each cell lies, and the box around it all. */
function layOut({ grid, kind = "squares", edges, rows = [], columns = [] }) {
  const { down = CELL, along = 0 } = KINDS[kind];
  const height = grid.length;
  const width = Math.max(...grid.map((row) => [...row].length));
  const longest = (labels) => Math.max(0, ...signsOf(labels).map((label) => label.length));
  const across = width * CELL + (height - 1) * along;
  const labelSize = Math.min(Math.max(across / 24, 7), 22); // much the same on the screen, whatever the board's size
  const rim = HALF + (along || edges || kind === "dots" ? 9 : 5);
  const left = rim + (rows.length ? 2 : 0) + 0.7 * labelSize * longest(rows);
  const top = rim + (columns.length ? 1.3 * labelSize : 0);
  return {
    height,
    width,
    rim,
    labelSize,
    columnLabelSize: Math.min(labelSize, (1.4 * CELL) / longest(columns)),
    place: (row, column) => ({ row, column, x: column * CELL + row * along, y: row * down }),
    box: [-left, -top, left + across - CELL + rim, top + (height - 1) * down + rim],
  };
}

const lettering = (cell) =>
  words(`plain-sign${Number(cell.sign) > 0 ? " is-number" : ""}`, cell, cell.sign, 22, 0.74 * CELL);

function piece({ x, y }, seat, style, radius) {
  if (style !== "marks" || seat > 1) {
    return shape("circle", `plain-disc ${seatClass(seat)}`, { cx: x, cy: y, r: radius });
  }
  const arm = 0.62 * radius;
  const cross = `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  return path(`plain-mark ${seatClass(seat)}`, [seat ? circle({ x, y }, 0.7 * radius) : cross]);
}

function king(cell, seat, style, radius) {
  const crown = path("plain-crown", [`M${cell.x - 8} ${cell.y + 6}l-2 -12l6 5l4 -8l4 8l6 -5l-2 12z`]);
  return shape("g", "", {}, piece(cell, seat, style, radius), crown);
}

/** Where a point of a line or an area lies. Whole numbers are the squares' corners. */
const pointAt = (place, [row, column]) => place(row - 0.5, column - 0.5);

function drawLine({ from, to, seat, last, cell }, place, kind) {
  const [start, end] = [pointAt(place, from), pointAt(place, to)];
  if (cell) {
    // A narrow diamond, so that the targets of two lines that meet do not overlap.
    const width = kind === "dots" ? 0.3 : 0.12; // elsewhere, the squares beside it can be clicked too
    const across = { x: width * (end.y - start.y), y: width * (start.x - end.x) };
    const side = (sign) => [(start.x + end.x) / 2 + sign * across.x, (start.y + end.y) / 2 + sign * across.y];
    const d = `M${start.x} ${start.y}L${side(1)}L${end.x} ${end.y}L${side(-1)}z`;
    return [shape("path", "plain-target plain-line-target", { d, "data-cell": cell })];
  }
  const way = [`M${start.x} ${start.y}L${end.x} ${end.y}`];
  if (!isCount(seat)) return [path(last ? "plain-line-glow is-alone" : "plain-heavy-line", way)];
  return [...(last ? [path("plain-line-glow", way)] : []), path(`plain-line ${seatClass(seat)}`, way)];
}

function areaBox({ from, to }, place) {
  const [start, end] = [pointAt(place, from), pointAt(place, to)];
  return { x: start.x + 1.5, y: start.y + 1.5, width: end.x - start.x - 3, height: end.y - start.y - 3 };
}

function areaPiece(area, place, style) {
  const { x, y, width, height } = areaBox(area, place);
  const transform = `translate(${x + width / 2} ${y + height / 2}) scale(${Math.min(width, height) / CELL})`;
  const veil = box("plain-veil", { x, y, width, height }, 3);
  return [veil, shape("g", "", { transform }, piece({ x: 0, y: 0 }, area.seat, style, style === "marks" ? 19 : 12))];
}

/** The drawing's nodes. The pieces in `last` enter, unless they stood there in the frame `before`. */
function drawBoard(board, { place, rim, labelSize, columnLabelSize, ...size }, { before, isPlayed }) {
  const { kind = "squares", pieces = "discs", seats, kings, last = [], rows, columns, lines = [], areas = [] } = board;
  const { radius, draw, drawOver } = KINDS[kind];
  const shift = kind === "dots" ? 0.5 : 0; // its labels stand at the dots, of which there is one more
  const owners = signsOf(seats);
  const latest = new Set((isPlace(last) ? [last] : last).map(String));
  const cells = board.grid.flatMap((signs, row) =>
    signsOf(signs).flatMap((sign, column) => (sign === " " ? [] : { ...place(row, column), sign }))
  );
  const isLatest = ({ row, column }) => latest.has(`${row},${column}`);
  const contents = cells.filter(({ sign }) => sign && sign !== ".").map((cell) => {
    const seat = owners.indexOf(cell.sign);
    const crowned = signsOf(kings).indexOf(cell.sign);
    let node = lettering(cell);
    if (seat >= 0) node = piece(cell, seat, pieces, radius);
    else if (crowned >= 0) node = king(cell, crowned, pieces, radius);
    if (before?.grid && isLatest(cell) && signsOf(before.grid[cell.row])[cell.column] !== cell.sign) {
      node.classList.add("plain-enters");
      node.style.setProperty("--fall", `${-cell.y}px`);
    }
    return node;
  });
  const outline =
    { hexes: hexagon, holes: (cell) => circle(cell, radius + 2), lines: (cell) => circle(cell, radius + 2) }[kind] ??
      ((cell) => square(cell, CELL - 2.5));
  const labels = [
    ...signsOf(columns).slice(0, size.width + 2 * shift).map((text, column) =>
      shape(
        "text",
        "plain-label",
        { x: place(0, column - shift).x, y: -rim - 0.6 * labelSize, "font-size": columnLabelSize },
        text,
      )
    ),
    ...signsOf(rows).slice(0, size.height + 2 * shift).map((text, row) =>
      shape("text", "plain-label plain-row-label", {
        x: place(row, 0).x - rim - 1,
        y: place(row - shift, 0).y,
        "font-size": labelSize,
      }, text)
    ),
  ];
  const targets = (isPlayed ? cells : []).map((cell) =>
    shape("path", "plain-target", {
      d: outline(cell),
      "data-cell": `${cell.row},${cell.column}${kind === "holes" ? ` ${cell.column}` : ""}`,
    })
  );
  return [
    ...drawEdges(cells, size, board),
    ...draw(cells, size),
    ...areas.map((area) =>
      box(`plain-area ${isCount(area.seat) ? seatClass(area.seat) : ""}`, areaBox(area, place), 3)
    ),
    path("plain-last", cells.filter(isLatest).map(outline)),
    ...contents,
    ...areas.filter((area) => area.piece && isCount(area.seat)).flatMap((area) => areaPiece(area, place, pieces)),
    ...lines.filter((line) => !line.cell).flatMap((line) => drawLine(line, place)),
    ...(drawOver?.(cells) ?? []),
    ...labels,
    ...targets,
    ...areas.filter((area) => isPlayed && area.cell).map((area) =>
      box("plain-target", areaBox(area, place), 3, { "data-cell": area.cell })
    ),
    ...lines.filter((line) => isPlayed && line.cell).flatMap((line) => drawLine(line, place, kind)),
  ];
}

const boardClass = ({ kind = "squares", pieces = "discs" }) => `is-${kind} has-${pieces}`;

export const gridPicture = {
  keys: {
    grid: (rows) =>
      listOf(isRow)(rows) && rows.length <= MAX_SIDE && rows.some((row) => signsOf(row).some((sign) => sign !== " ")),
    kind: (value) => isString(value) && Object.hasOwn(KINDS, value),
    pieces: isOneOf("discs", "marks", "stones"),
    columns: isRow,
    rows: isRow,
    last: (value) => isPlace(value) || listOf(isPlace)(value),
    edges: listOf(listOf((side) => isString(side) && Object.hasOwn(SIDES, side))),
    kings: isRow,
    lines: listOf(isSpan({ last: isBoolean }), 2 * (MAX_SIDE + 1) ** 2),
    areas: listOf(isSpan({ piece: isBoolean })),
  },
  layOuts: () => layOut,
  draw: drawBoard,
  className: boardClass,
  inWords({ grid }) {
    const rows = grid.map((row) => (isString(row) ? row : signsOf(row).map((sign) => sign || ".").join(" ")));
    return `The board, from the top: ${rows.join(" / ")}`;
  },
};

/** A seat's piece, to stand beside its name. */
export const pieceSwatch = (board, seat) =>
  shape(
    "svg",
    `plain-swatch ${boardClass(board)}`,
    { viewBox: "-16 -16 32 32", "aria-hidden": true },
    piece({ x: 0, y: 0 }, seat, board.pieces, board.pieces === "marks" ? 18 : 15),
  );
