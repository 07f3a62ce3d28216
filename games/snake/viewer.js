// The layout after each move. A digit's colour is its value, and its strength is what it earns.

const STEPS = { L: [-1, 0], R: [1, 0], U: [0, -1], D: [0, 1] };
const HUES = [25, 85, 145, 195, 255, 300, 345, 115]; // from the largest digit down

export const frameMs = 60;
export const opensAtEnd = true;

/** The snake slides along its path, so every digit moves with every step. */
function layoutAfter(path, moves, digits) {
  const cells = path.slice(0, moves + 1).map(([x, y], at) => ({ x, y, digit: Number(digits[moves - at]) }));
  const digitAt = new Map(cells.map(({ x, y, digit }) => [100 * y + x, digit]));
  for (const cell of cells) {
    cell.matches = Object.values(STEPS).filter(([dx, dy]) =>
      digitAt.get(100 * (cell.y + dy) + cell.x + dx) === cell.digit
    ).length;
    cell.earns = cell.digit ** (cell.matches + 1);
  }
  return cells;
}

const total = (cells) => cells.reduce((sum, cell) => sum + cell.earns, 0).toLocaleString("en");

export function mount(root, replay, { element, color }) {
  const [{ size, kinds, digits }, ...moves] = replay.frames;
  const verdict = moves[0]?.verdict;
  const path = [[size >> 1, size >> 1]];
  for (const letter of verdict ? [] : moves) path.push(path.at(-1).map((place, axis) => place + STEPS[letter][axis]));
  const canvas = Object.assign(element("canvas"), { role: "img", ariaLabel: "The board" });
  const score = element("div", "snake-score");
  const legend = element("div", "snake-legend");
  root.append(element("div", "snake", score, canvas, legend));
  const paint = (digit) => `oklch(0.74 0.17 ${HUES[kinds + 1 - digit]})`;

  function draw(cells) {
    const unit = Math.max(Math.round((canvas.clientWidth * devicePixelRatio) / size), 6);
    const ink = color("--text");
    canvas.width = canvas.height = unit * size;
    const pen = canvas.getContext("2d");
    const middle = (place) => (place + 0.5) * unit;
    for (const { x, y, digit, earns } of cells) {
      Object.assign(pen, {
        fillStyle: paint(digit),
        globalAlpha: 0.06 + 0.94 * (Math.log(earns) / Math.log((kinds + 1) ** 5)) ** 2.5,
      });
      pen.fillRect(x * unit, y * unit, unit, unit);
    }
    Object.assign(pen, { globalAlpha: 0.3, strokeStyle: ink, lineWidth: Math.max(unit / 9, 1), lineJoin: "round" });
    for (const { x, y } of cells) pen.lineTo(middle(x), middle(y));
    pen.stroke();
    Object.assign(pen, {
      globalAlpha: 1,
      fillStyle: ink,
      textAlign: "center",
      textBaseline: "middle",
      font: `700 ${0.62 * unit}px sans-serif`,
    });
    if (unit >= 11 * devicePixelRatio) {
      for (const { x, y, digit } of cells) pen.fillText(digit, middle(x), middle(y + 0.04));
    }
    pen.strokeRect(cells.at(-1).x * unit, cells.at(-1).y * unit, unit, unit);
  }

  return {
    durationMs: () => Math.min(250, 15_000 / path.length),
    caption: (
      index,
    ) => (verdict && index
      ? `No valid answer (${verdict.replace("_", " ")}).`
      : `N = ${size}, V = ${kinds}. ${index} of at most ${size * size - 1} moves.`),
    show(index) {
      const cells = layoutAfter(path, verdict ? 0 : index, digits);
      draw(cells);
      score.textContent = verdict && index ? "−1" : total(cells);
      legend.replaceChildren(...Array.from({ length: kinds }, (_, at) => {
        const digit = kinds + 1 - at;
        const swatch = element("b", "", digit);
        swatch.style.background = paint(digit);
        return element("span", "", swatch, total(cells.filter((cell) => cell.digit === digit)));
      }));
    },
  };
}
