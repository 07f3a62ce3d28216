// The board with its legal moves. Near the end each has its exact value, which is solved here in the browser.

const EXACT_EMPTIES = 11;
const WAYS = [[0, 1], [1, 0], [0, -1], [-1, 0], [1, 1], [1, -1], [-1, 1], [-1, -1]];
const ENDINGS = { resign: "resigned", timeout: "ran out of time", invalid_move: "gave an illegal answer" };

export const frameMs = 600;

const signed = (value) => {
  if (value > 0) return `+${value}`;
  return value < 0 ? `−${-value}` : "0";
};

/** Cells are 1 for black, -1 for white and 0 for empty. */
function rulesFor(size) {
  const rays = Array.from({ length: size * size }, (_, square) =>
    WAYS.map(([dx, dy]) => {
      const ray = [];
      for (
        let x = (square % size) + dx, y = Math.floor(square / size) + dy;
        x >= 0 && y >= 0 && x < size && y < size;
        x += dx, y += dy
      ) ray.push(y * size + x);
      return ray;
    }));

  function flips(cells, square, side) {
    const found = [];
    for (const ray of cells[square] ? [] : rays[square]) {
      let length = 0;
      while (length < ray.length && cells[ray[length]] === -side) length++;
      if (length < ray.length && cells[ray[length]] === side) {
        for (let at = 0; at < length; at++) found.push(ray[at]);
      }
    }
    return found;
  }

  function valueOfMove(cells, empties, square, turned, side, alpha, beta) {
    cells[square] = side;
    for (const each of turned) cells[each] = side;
    const found = -value(cells, empties, -side, -beta, -alpha, false);
    for (const each of turned) cells[each] = -side;
    cells[square] = 0;
    return found;
  }

  function value(cells, empties, side, alpha, beta, hasPassed) {
    let best = -Infinity;
    for (const square of empties) {
      const turned = flips(cells, square, side);
      if (turned.length) {
        best = Math.max(best, valueOfMove(cells, empties, square, turned, side, Math.max(alpha, best), beta));
      }
      if (best >= beta) break;
    }
    if (best > -Infinity) return best;
    if (!hasPassed) return -value(cells, empties, -side, -beta, -alpha, true);
    const lead = side * cells.reduce((sum, cell) => sum + cell);
    return lead + Math.sign(lead) * empties.filter((square) => !cells[square]).length;
  }

  /** The legal moves, each with its value for the mover, or with null if that is too far off. */
  return function movesOf({ board, turn }, solves) {
    const cells = [...board].map((cell) => ({ X: 1, O: -1 })[cell] ?? 0);
    const side = turn ? -1 : 1;
    const empties = [...cells.keys()].filter((square) => !cells[square]);
    const moves = (turn === null ? [] : empties).map((square) => [square, flips(cells, square, side)]).filter((
      [, turned],
    ) => turned.length);
    const isNear = solves && empties.length <= EXACT_EMPTIES;
    return new Map(
      moves.map((
        [square, turned],
      ) => [square, isNear ? valueOfMove(cells, empties, square, turned, side, -99, 99) : null]),
    );
  };
}

export function mount(root, { frames, names, settings: { size }, partial }, { element }) {
  const movesOf = rulesFor(size);
  const known = [];
  const movesAt = (index) => (known[index] ??= movesOf(frames[index], !partial)); // an audience is not told the end early
  const squareOf = (name) => (Number(name[1]) - 1) * size + name.charCodeAt(0) - 97;
  const squares = Array.from(
    { length: size * size },
    (_, square) =>
      Object.assign(element("div"), { title: `${"abcdefgh"[square % size]}${Math.floor(square / size) + 1}` }),
  );
  for (const node of squares) node.dataset.cell = node.title;
  const board = element("div", "reversi-board", ...squares);
  const verdict = element("div", "reversi-verdict");
  const labels = (kind, signs) =>
    element("div", `reversi-${kind}`, ...[...signs.slice(0, size)].map((sign) => element("span", "", sign)));
  const table = element("div", "reversi-table", labels("columns", "abcdefgh"), labels("rows", "12345678"), board);
  board.style.setProperty("--size", size);
  const sides = names.map((name, seat) =>
    element("div", `reversi-side ${seat ? "white" : "black"}`, element("i"), element("bdi", "", name), element("b"))
  );
  root.append(element("div", "reversi", table, element("div", "", ...sides, verdict)));

  function judgement(index) {
    const { move, seat } = frames[index];
    const before = move ? movesAt(index - 1) : new Map();
    const got = move && before.get(squareOf(move));
    const best = Math.max(...before.values());
    if (typeof got !== "number") return partial ? "" : `Exact values appear from ${EXACT_EMPTIES} empty squares on.`;
    if (got === best) return `${move} was a best move, for ${signed(got)}.`;
    let loss = "";
    if (best > 0 && got <= 0) loss = " That threw away the win.";
    else if (best === 0) loss = " That lost the game.";
    return `${move} gave ${names[seat]} ${signed(got)}, where ${signed(best)} was possible.${loss}`;
  }

  function result({ board: cells }) {
    const [black, white, empty] = [..."XO-"].map((sign) => cells.split(sign).length - 1);
    const lead = Math.abs(black - white);
    if (!lead) return `It is a draw, at ${black} discs each.`;
    const rest = empty ? `, and the winner gets the ${empty > 1 ? `${empty} empty squares` : "empty square"}` : "";
    const discs = `${Math.max(black, white)} to ${Math.min(black, white)}`;
    return `${names[black > white ? 0 : 1]} wins by ${lead + empty}: the discs are ${discs}${rest}.`;
  }

  return {
    show(index, tweenMs) {
      const frame = frames[index];
      const moves = movesAt(index);
      const best = Math.max(...moves.values());
      board.style.setProperty("--tween", `${tweenMs / 2}ms`);
      squares.forEach((node, square) => {
        const value = moves.get(square);
        const isExact = typeof value === "number";
        let hint = moves.has(square) ? "legal" : "";
        if (isExact && value === best) hint = "best";
        node.className = { X: "black", O: "white" }[frame.board[square]] ?? hint;
        node.classList.toggle("latest", Boolean(frame.move) && square === squareOf(frame.move));
        node.textContent = isExact ? signed(value) : "";
      });
      sides.forEach((node, seat) => {
        node.lastChild.textContent = [...frame.board].filter((cell) => cell === "XO"[seat]).length;
        node.classList.toggle("to-move", frame.turn === seat);
      });
      verdict.textContent = judgement(index);
    },
    caption(index) {
      const { move, seat, opening, turn, verdict: ending } = frames[index];
      if (ending) return `${names[seat]} ${ENDINGS[ending] ?? "failed"}, and loses.`;
      if (!move) return `${names[0]} has black, and moves first.`;
      let next = "";
      if (turn === null) next = ` ${result(frames[index])}`;
      else if (turn === seat) next = ` ${names[1 - seat]} has no move, and passes.`;
      return `${opening ? `The opening has ${move}` : `${names[seat]} plays ${move}`}.${next}`;
    },
  };
}
