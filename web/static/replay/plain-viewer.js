// For a game with no viewer of its own: each frame as a board, a drawing or text. docs/games.md has the frames' format.

const MAX_SIDE = 64;
const MAX_LABEL = 12;
const MAX_CAPTION = 1000;
const MAX_TEXT = 100_000;
const MAX_UNWRAPPED = 120; // characters. A longer line is taken for a list, and not for part of a drawing
const TEXT_DRAWINGS = ["text/html", "image/svg+xml"];
const PICTURE_DRAWINGS = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const SEAT_COLORS = 6;
const STORY_LINES = 6;
const CELL = 40; // in the drawing's units
const HEX_RADIUS = CELL / Math.sqrt(3);

export const frameMs = 600;

// Reading frames

const isString = (value) => typeof value === "string";
const listOf = (fits) => (value) => Array.isArray(value) && value.length <= MAX_SIDE ** 2 && value.every(fits);
const isLabel = (value) => (isString(value) || Number.isFinite(value)) && String(value).length <= MAX_LABEL;
const isPlace = (value) => listOf(Number.isInteger)(value) && value.length === 2;
/** A list of short texts, or a string that stands for the list of its characters. */
const isRow = (value) =>
  (isString(value) || listOf((cell) => cell === null || isLabel(cell))(value)) && [...value].length <= MAX_SIDE;
const signsOf = (row = []) => [...row].map((cell) => String(cell ?? ""));
const isDrawing = ({ type, text, base64 }) =>
  TEXT_DRAWINGS.includes(type) ? isString(text) : PICTURE_DRAWINGS.includes(type) && isString(base64);
const TEXT_KEYS = { seats: isRow, text: isString, caption: (value) => isString(value) && value.length <= MAX_CAPTION };
const DRAWING_KEYS = { ...TEXT_KEYS, drawing: isDrawing };
const BOARD_KEYS = {
  ...TEXT_KEYS,
  grid: (rows) =>
    listOf(isRow)(rows) && rows.length <= MAX_SIDE && rows.some((row) => signsOf(row).some((sign) => sign !== " ")),
  kind: (value) => isString(value) && Object.hasOwn(KINDS, value),
  pieces: (value) => ["discs", "marks", "stones"].includes(value),
  columns: isRow,
  rows: isRow,
  last: (value) => isPlace(value) || listOf(isPlace)(value),
  edges: listOf(listOf((side) => isString(side) && Object.hasOwn(SIDES, side))),
};

const asJson = (value) => JSON.stringify(value, null, 2);
const shortened = (text) => (text.length > MAX_TEXT ? `${text.slice(0, MAX_TEXT)}…` : text.trimEnd());

/** A frame's keys, with its `text` always there. One that is no board, drawing or captioned text has only that. */
function read(frame) {
  if (isString(frame)) return { text: shortened(frame) };
  const given = Object.entries(frame).filter(([, value]) => value !== null);
  const tests = frame.grid ? BOARD_KEYS : DRAWING_KEYS;
  const known = given.filter(([key]) => Object.hasOwn(tests, key));
  const others = given.filter(([key]) => !Object.hasOwn(tests, key));
  const hasFormat = frame.grid || frame.drawing || isString(frame.text ?? frame.caption);
  if (!hasFormat || !known.every(([key, value]) => tests[key](value))) return { text: shortened(asJson(frame)) };
  const lines = [frame.text, ...others.map(([key, value]) => `${key}: ${JSON.stringify(value)}`)];
  return { ...Object.fromEntries(known), text: shortened(lines.filter(Boolean).join("\n")) };
}

// Drawing boards

function shape(tag, className, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries({ class: className, ...attributes })) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const path = (className, parts) => shape("path", className, { d: parts.join("") });
const square = ({ x, y }, side) => `M${x - side / 2} ${y - side / 2}h${side}v${side}h${-side}z`;
const circle = ({ x, y }, radius) =>
  `M${x - radius} ${y}a${radius} ${radius} 0 1 0 ${2 * radius} 0a${radius} ${radius} 0 1 0 ${-2 * radius} 0z`;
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
const seatClass = (seat) =>
  `plain-seat-${(seat % SEAT_COLORS) + 1}${seat < 2 ? ` plain-${seat ? "white" : "black"}` : ""}`;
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

/** For each kind of board: its pieces' radius, how far each row lies down and along, and the empty board. */
const KINDS = {
  squares: { radius: 15, draw: (cells) => [path("plain-cells", cells.map((cell) => square(cell, CELL)))] },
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
  const labelSize = Math.min(Math.max(across / 28, 7), 22); // much the same on the screen, whatever the board's size
  const rim = CELL / 2 + (along || edges ? 9 : 5);
  const left = rim + 0.7 * labelSize * longest(rows);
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

const lettering = ({ x, y, sign }) =>
  shape("text", "plain-sign", { x, y, "font-size": Math.min(22, (1.3 * CELL) / [...sign].length) }, sign);

function piece({ x, y }, seat, style, radius) {
  if (style !== "marks" || seat > 1) {
    return shape("circle", `plain-disc ${seatClass(seat)}`, { cx: x, cy: y, r: radius });
  }
  const arm = 0.62 * radius;
  const cross = `M${x - arm} ${y - arm}l${2 * arm} ${2 * arm}m0 ${-2 * arm}l${-2 * arm} ${2 * arm}`;
  return path(`plain-mark ${seatClass(seat)}`, [seat ? circle({ x, y }, 0.7 * radius) : cross]);
}

/** The drawing's nodes. The pieces in `last` enter, unless they stood there in the grid `before`. */
function drawBoard(board, { place, rim, labelSize, columnLabelSize, ...size }, before, isPlayed) {
  const { kind = "squares", pieces = "discs", seats, last = [], rows, columns } = board;
  const { radius, draw } = KINDS[kind];
  const owners = signsOf(seats);
  const latest = new Set((isPlace(last) ? [last] : last).map(String));
  const cells = board.grid.flatMap((signs, row) =>
    signsOf(signs).flatMap((sign, column) => (sign === " " ? [] : { ...place(row, column), sign }))
  );
  const isLatest = ({ row, column }) => latest.has(`${row},${column}`);
  const contents = cells.filter(({ sign }) => sign && sign !== ".").map((cell) => {
    const seat = owners.indexOf(cell.sign);
    const node = seat < 0 ? lettering(cell) : piece(cell, seat, pieces, radius);
    if (before && isLatest(cell) && signsOf(before[cell.row])[cell.column] !== cell.sign) {
      node.classList.add("plain-enters");
      node.style.setProperty("--fall", `${-cell.y}px`);
    }
    return node;
  });
  const outline = { squares: (cell) => square(cell, CELL - 2.5), hexes: hexagon }[kind] ??
    ((cell) => circle(cell, radius + 2));
  const labels = [
    ...signsOf(columns).slice(0, size.width).map((text, column) =>
      shape(
        "text",
        "plain-label",
        { x: place(0, column).x, y: -rim - 0.6 * labelSize, "font-size": columnLabelSize },
        text,
      )
    ),
    ...signsOf(rows).slice(0, size.height).map((text, row) =>
      shape("text", "plain-label plain-row-label", {
        x: place(row, 0).x - rim - 1,
        y: place(row, 0).y,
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
    path("plain-last", cells.filter(isLatest).map(outline)),
    ...contents,
    ...labels,
    ...targets,
  ];
}

const boardClass = ({ kind = "squares", pieces = "discs" }) => `is-${kind} has-${pieces}`;
const greatest = (items, sizeOf) =>
  items.reduce((best, item) => {
    const size = sizeOf(item);
    return size > best.size ? { item, size } : best;
  }, { size: 0 });

// Each panel is as large as its largest frame needs, so that nothing below it moves.

function boardPanel(boards, isPlayed) {
  const node = shape("svg", "", { role: "img" });
  const sizeOf = (board) => layOut(board).box.slice(2);
  const tallness = greatest(boards, (board) => sizeOf(board).reduce((width, height) => height / width)).size;
  node.style.setProperty("--ratio", 1 / tallness);
  node.style.setProperty("--cells", greatest(boards, (board) => sizeOf(board)[0]).size / CELL);
  return {
    node,
    show(board, before, tweenMs) {
      const layout = layOut(board);
      node.setAttribute("class", `plain-board ${boardClass(board)}`);
      node.setAttribute("viewBox", layout.box.join(" "));
      const rows = board.grid.map((row) => (isString(row) ? row : signsOf(row).map((sign) => sign || ".").join(" ")));
      node.setAttribute("aria-label", `The board, from the top: ${rows.join(" / ")}`);
      node.style.setProperty("--tween", `${Math.min(0.6 * tweenMs, 350)}ms`);
      node.replaceChildren(...drawBoard(board, layout, tweenMs ? before?.grid : undefined, isPlayed));
    },
  };
}

function pictureAddress({ type, text, base64 }) {
  if (!TEXT_DRAWINGS.includes(type)) return `data:${type};base64,${base64}`;
  return `data:${type};charset=utf-8,${encodeURIComponent(text.toWellFormed())}`;
}

/** A drawing may hold a bot's text. As a picture it runs no script, and as a page it has a frame of its own. */
function drawingPanel(element, openPage) {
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

function textPanel(element, allTexts) {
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

export function mount(root, { frames, names, seat }, { element, openPage }) {
  const states = frames.map((frame) => read(frame ?? ""));
  states.forEach(({ grid, drawing, text, caption }, index) => {
    if (!index || grid || drawing) return;
    const before = states[index - 1];
    if (caption && !text) states[index] = { ...before, caption }; // the picture stays
    else states[index].drawing = before.drawing; // and so does a drawing, above later remarks
  });
  const caption = (index) => states[index]?.caption?.replace(/\{(\d+)\}/g, (whole, seat) => names[seat] ?? whole);
  const boards = states.filter((state) => state.grid);
  const drawn = states.filter((state) => state.drawing);
  const others = states.filter((state) => !state.grid && !state.drawing);
  const panelFor = (
    some,
  ) => (some.some((state) => state.text) ? textPanel(element, some.map((state) => state.text)) : undefined);
  const board = boards.length ? boardPanel(boards, seat !== undefined) : undefined;
  const beneath = panelFor(boards);
  const alone = panelFor(others);
  const drawing = drawn.length ? drawingPanel(element, openPage) : undefined;
  const remarks = panelFor(drawn);
  const layers = [[board, beneath], [alone], [drawing, remarks]].map((panels) =>
    element("div", "plain-layer", ...panels.flatMap((panel) => panel?.node ?? []))
  );
  // With nothing else to look at, the earlier captions stay in sight.
  const story = Array.from({ length: board || alone || drawing ? 0 : STORY_LINES }, () => element("p", "plain-story"));
  root.append(element("div", "plain-viewer", ...layers, ...story));
  const key = states.find((state) => state.seats);

  return {
    namesSeats: false,
    opensAtEnd: Boolean(drawing) && (names.length === 1 || new Set(drawn.map((state) => state.drawing)).size === 1),
    swatch(seat) {
      const sign = signsOf(key?.seats)[seat];
      if (!sign || !key.grid) return sign;
      return shape(
        "svg",
        `plain-swatch ${boardClass(key)}`,
        { viewBox: "-16 -16 32 32", "aria-hidden": true },
        piece({ x: 0, y: 0 }, seat, key.pieces, key.pieces === "marks" ? 18 : 15),
      );
    },
    show(index, tweenMs) {
      const state = states[index] ?? { text: "" };
      const shown = [state.grid, !state.grid && !state.drawing, state.drawing].findIndex(Boolean);
      layers.forEach((layer, at) => layer.classList.toggle("is-shown", at === shown));
      if (state.grid) board.show(state, states[index - 1], tweenMs);
      drawing?.show(state.drawing);
      [beneath, alone, remarks][shown]?.show(state.text);
      story.forEach((line, at) => (line.textContent = caption(index - STORY_LINES + at) ?? ""));
    },
    caption,
  };
}
