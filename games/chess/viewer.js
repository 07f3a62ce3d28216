// The board with White below, both clocks, and the moves so far. The pieces are drawn here, so no font is needed.

export const frameMs = 700;

const FOOT = "M25 88v-6q0-6 6-6h38q6 0 6 6v6z";
const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
// On a square of 100: the shapes from back to front, and the lines inside them.
const PIECES = {
  p: {
    name: "pawn",
    shapes: [
      "M34 77q10-12 10-28h12q0 16 10 28z",
      ball(50, 34, 12),
      "M40 45h20a3.5 3.5 0 0 1 0 7h-20a3.5 3.5 0 0 1 0-7z",
      "M29 88v-6q0-6 6-6h30q6 0 6 6v6z",
    ],
  },
  r: {
    name: "rook",
    shapes: ["M33 77l4-36l-9-7v-17h10v8h7v-8h10v8h7v-8h10v17l-9 7l4 36z", FOOT],
    lines: "M40 41h20M37 76h26",
  },
  n: {
    name: "knight",
    shapes: ["M32 77q1-14 17-28q-8 1-14 6q-5 6-10 3q-8-4-6-10l15-22l2-13l9 8q33 4 26 56z", FOOT],
    lines: `${ball(38, 34, 1)}M55 31q11 10 10 33M37 76h26`,
  },
  b: {
    name: "bishop",
    shapes: [
      "M36 77q7-7 7-15h14q0 8 7 15z",
      "M50 19q-27 24-11 42h22q16-18-11-42z",
      ball(50, 16, 5),
      "M37 58h26a3.5 3.5 0 0 1 0 7h-26a3.5 3.5 0 0 1 0-7z",
      FOOT,
    ],
    lines: "M56 35l-7 12M37 76h26",
  },
  q: {
    name: "queen",
    shapes: [
      "M31 77l-14-44l17 20l-1-31l12 27l5-32l5 32l12-27l-1 31l17-20l-14 44z",
      ball(16, 31, 4),
      ball(32, 20, 4),
      ball(50, 15, 4),
      ball(68, 20, 4),
      ball(84, 31, 4),
      FOOT,
    ],
    lines: "M34 66q16-5 32 0M37 76h26",
  },
  k: {
    name: "king",
    shapes: [
      "M46.5 40v-16h-8v-7h8v-8h7v8h8v7h-8v16z",
      "M32 77q-2-8-10-17q-8-12 1-20q13-9 27 3q14-12 27-3q9 8 1 20q-8 9-10 17z",
      FOOT,
    ],
    lines: "M50 46v17M35 67q15-5 30 0M37 76h26",
  },
};
const DRAWS = {
  stalemate: "Stalemate",
  repetition: "The same position for the third time",
  fifty_moves: "Fifty moves without a capture or a pawn move",
  insufficient_material: "Neither side has the material to mate",
  max_plies: "The limit on moves is reached",
};
const FAULTS = {
  timeout: "ran out of time",
  invalid_move: "made an illegal move",
  crash: "crashed",
  idle: "gave no answer",
  cut_short: "was stopped",
};

const squareOf = (name) => 8 * (8 - name[1]) + "abcdefgh".indexOf(name[0]);
const nameOf = (square) => "abcdefgh"[square % 8] + (8 - (square >> 3));
const scoreText = (score) => (score === 0.5 ? "½" : String(score));

function clockText(ms) {
  const seconds = Math.floor(ms / 1000);
  return ms < 60_000
    ? (Math.floor(ms / 10) / 100).toFixed(2)
    : `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function drawPiece(letter) {
  const { name, shapes, lines } = PIECES[letter.toLowerCase()];
  const colour = letter < "a" ? "white" : "black";
  const paths = [
    ...shapes.map((d) => svg("path", { d })),
    ...(lines ? [svg("path", { d: lines, class: "lines" })] : []),
  ];
  return svg("svg", {
    viewBox: "0 0 100 100",
    class: `chess-piece ${colour}`,
    role: "img",
    "aria-label": `${colour} ${name}`,
  }, ...paths);
}

export function mount(root, { frames, names, seat: ownSeat }, { element }) {
  const isTurned = ownSeat === 1; // for a person who plays black
  const squares = Array.from({ length: 64 }, (_, square) => {
    const node = element("div", (square + (square >> 3)) % 2 ? "dark" : "");
    node.dataset.cell = node.title = nameOf(square);
    if (isTurned ? square < 8 : square >= 56) node.dataset.file = node.title[0];
    if (square % 8 === (isTurned ? 7 : 0)) node.dataset.rank = node.title[1];
    return node;
  });
  const sides = names.map((name, seat) =>
    element(
      "div",
      "chess-side",
      drawPiece("Kk"[seat]),
      element("bdi", "", name),
      element("b"),
      element("span", "chess-clock"),
    )
  );
  // Frame n has ply n. Only a last frame may have none.
  const plies = frames.slice(1).filter((frame) => frame.san).map(({ san, opening }) =>
    element("span", opening === undefined ? "" : "book", san)
  );
  // A book's position may have Black to move, and any number.
  const firstNumber = Number(frames[0].fen?.split(" ")[5] ?? 1);
  const skipped = frames[0].turn;
  const cells = skipped ? [element("span", "", "…"), ...plies] : plies;
  const rows = cells.filter((_, at) => at % 2 === 0).map((white, row) =>
    element("div", "", element("i", "", `${row + firstNumber}.`), white, cells[2 * row + 1] ?? "")
  );
  const list = Object.assign(element("div", "chess-moves", ...rows), {
    tabIndex: 0,
    role: "group",
    ariaLabel: "Moves",
  });
  root.append(
    element(
      "div",
      "chess",
      sides[Number(!isTurned)],
      element("div", "chess-board", ...(isTurned ? squares.toReversed() : squares)),
      sides[Number(isTurned)],
      list,
    ),
  );

  function glide(move, tweenMs) {
    const from = squareOf(move);
    const to = squareOf(move.slice(2));
    const step = isTurned ? -100 : 100;
    const translate = `${step * ((from % 8) - (to % 8))}% ${step * ((from >> 3) - (to >> 3))}%`;
    squares[to].firstChild.animate({ translate: [translate, "0 0"], zIndex: [2, 2] }, {
      duration: Math.min(tweenMs / 2, 300),
      easing: "ease-out",
    });
  }

  return {
    show(index, tweenMs) {
      const { board, clocks_ms: clocksMs, turn, scores } = frames[index];
      const played = Math.min(index, plies.length);
      const { move, san, seat } = frames[played];
      const touched = move ? [squareOf(move), squareOf(move.slice(2))] : [];
      const checked = /[+#]$/.test(san ?? "") ? board.indexOf("kK"[seat]) : -1;
      squares.forEach((node, square) => {
        node.replaceChildren(...(board[square] === "." ? [] : [drawPiece(board[square])]));
        node.classList.toggle("latest", touched.includes(square));
        node.classList.toggle("check", square === checked);
      });
      if (tweenMs && frames[index].move && !matchMedia("(prefers-reduced-motion: reduce)").matches) {
        glide(move, tweenMs);
      }
      sides.forEach((node, side) => {
        node.classList.toggle("to-move", turn === side);
        node.querySelector("b").textContent = scores ? scoreText(scores[side]) : "";
        node.lastChild.textContent = clockText(clocksMs[side]);
      });
      plies.forEach((node, at) => {
        node.hidden = at >= played;
        node.classList.toggle("latest", at === played - 1);
      });
      rows.forEach((node, row) => (node.hidden = !played || 2 * row >= played + skipped));
      list.scrollTop = list.scrollHeight;
    },
    caption(index) {
      const { san, seat, opening, ending, scores } = frames[index];
      if (!san && !ending) return `${names[0]} has White, and ${names[1]} has Black.`;
      if (!san) {
        const outcome = scores[seat] ? `but ${names[1 - seat]} cannot mate: a draw` : "and loses";
        return `${names[seat]} ${FAULTS[ending] ?? "failed"}, ${outcome}.`;
      }
      const move = `${firstNumber + Math.floor((index - 1 + skipped) / 2)}${seat ? "…" : "."} ${san}`;
      if (opening) return `${move} is from the opening: ${opening}.`;
      if (opening === "") return `${move} is from the opening book.`;
      const played = `${names[seat]} plays ${move}`;
      if (ending === "checkmate") return `${played}, and wins by checkmate.`;
      return ending ? `${played}. ${DRAWS[ending]}: a draw.` : `${played}.`;
    },
  };
}
