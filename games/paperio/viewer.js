// The board on a canvas, with the scores beside it. Positions are in the game's units, with y upward.

const CELLS = 31;
const ROW = 32;
const WIDTH = 30;
const SIDE = CELLS * WIDTH;
const FLASH_TICKS = 14;
const STEPS = { left: [-1, 0], right: [1, 0], up: [0, 1], down: [0, -1] };
const BONUSES = { n: ["nitro", "»"], s: ["slow", "◔"], saw: ["saw", "✹"] };
const DEATHS = {
  wall: () => "hit the wall",
  self_cut: () => "cut its own trail",
  tail_cut: (by) => `had its trail cut by ${by}`,
  head_on: (by) => `ran into ${by}`,
  no_territory: () => "lost all its land",
  enclosed: (by) => `was enclosed by ${by}`,
  saw: (by) => `was sawn by ${by}`,
};

export const frameMs = 25;

function cellsOf(hex) {
  const bits = [...BigInt(`0x${hex}`).toString(2)].reverse();
  return bits.flatMap((bit, cell) => (bit === "1" ? [[(cell % ROW) * WIDTH, Math.floor(cell / ROW) * WIDTH]] : []));
}

/** Each frame with all that is known by then, so that any one can be drawn by itself. */
function unfold({ frames, names }) {
  let seats = names.map(() => ({ trail: [], land: [], score: 0, effects: [] }));
  let bonuses = [];
  let news = "";
  return frames.map((frame, tick) => {
    seats = seats.map((seat, index) => {
      if (!frame.players[index]) return { ...seat, isDead: true };
      const [x, y, score, length, effects] = frame.players[index];
      let trail = length ? seat.trail : [];
      if (length > seat.trail.length) trail = [...seat.trail, [x, y]];
      return { ...seat, x, y, score, effects, trail };
    });
    for (const [index, hex] of frame.lands ?? []) seats[index].land = cellsOf(hex);
    for (const [index, verdict] of frame.faults ?? []) seats[index].fault = verdict;
    for (const [index, cause, by] of frame.deaths ?? []) {
      seats[index].fate = DEATHS[cause](names[by]);
      news = `${names[index]} ${seats[index].fate} on tick ${tick}.`;
    }
    return { seats, news, bonuses: bonuses = frame.bonuses ?? bonuses };
  });
}

function drawSeat(pen, seat, color, [x, y]) {
  pen.strokeStyle = color;
  pen.globalAlpha = 0.9;
  pen.lineWidth = 11;
  pen.beginPath();
  for (const point of seat.trail.length ? [...seat.trail, [x, y]] : []) pen.lineTo(...point);
  pen.stroke();
  pen.globalAlpha = 1;
  pen.fillStyle = color;
  pen.beginPath();
  pen.roundRect(x - 15, y - 15, 30, 30, 8);
  pen.fill();
}

function drawMark(pen, text, x, y, size, color) {
  pen.save();
  pen.translate(x, y);
  pen.scale(1, -1);
  Object.assign(pen, {
    font: `700 ${size}px sans-serif`,
    textAlign: "center",
    textBaseline: "middle",
    fillStyle: color,
  });
  pen.fillText(text, 0, size / 16);
  pen.restore();
}

export function mount(root, replay, { element, color }) {
  const states = unfold(replay);
  const canvas = element("canvas");
  const clock = element("div", "paper-clock");
  Object.assign(canvas, { role: "img", ariaLabel: "The board" });
  const rows = replay.names.map((name, seat) => {
    const score = element("b");
    const detail = element("small");
    const node = element(
      "li",
      "",
      element("span", "paper-name", `${seat + 1} `, element("bdi", "", name)),
      score,
      detail,
    );
    node.style.setProperty("--own", `var(--seat-${seat + 1})`);
    return { node, score, detail };
  });
  root.append(
    element("div", "paper", canvas, element("div", "", clock, element("ol", "", ...rows.map((row) => row.node)))),
  );
  let animation;

  /** `share` is how far the players have come from the frame before. */
  function draw(index, share, colors) {
    const { seats, bonuses } = states[index];
    const before = states[Math.max(index - 1, 0)].seats;
    canvas.width = canvas.height = Math.max(Math.round((canvas.clientWidth * devicePixelRatio) / CELLS), 4) * CELLS;
    const pen = canvas.getContext("2d");
    const scale = canvas.width / SIDE;
    pen.setTransform(scale, 0, 0, -scale, 0, canvas.height);
    pen.lineJoin = pen.lineCap = "round";
    pen.globalAlpha = 0.38;
    seats.forEach((seat, at) => {
      pen.fillStyle = colors.seats[at];
      if (!seat.isDead) { for (const [x, y] of seat.land) pen.fillRect(x, y, WIDTH, WIDTH); }
    });
    pen.globalAlpha = 1;
    for (const [type, x, y] of bonuses) {
      pen.fillStyle = colors.text;
      pen.beginPath();
      pen.arc(x, y, 15, 0, 7);
      pen.fill();
      drawMark(pen, BONUSES[type][1], x, y, 24, colors.surface);
    }
    seats.forEach((seat, at) => {
      if (seat.isDead) return;
      const point = ["x", "y"].map((axis) => before[at][axis] + share * (seat[axis] - before[at][axis]));
      drawSeat(pen, seat, colors.seats[at], point);
      drawMark(pen, at + 1, ...point, 21, colors.surface);
    });
    for (let age = 0; age < Math.min(FLASH_TICKS, index + 1); age++) {
      const { saws = [], deaths = [] } = replay.frames[index - age];
      pen.globalAlpha = 1 - age / FLASH_TICKS;
      for (const [, x, y, direction] of saws) {
        const [dx, dy] = STEPS[direction] ?? [0, 0];
        Object.assign(pen, { strokeStyle: colors.bad, lineWidth: 14 });
        pen.stroke(new Path2D(`M${x} ${y}l${dx * SIDE} ${dy * SIDE}`));
      }
      for (const [at] of deaths) drawMark(pen, "✕", seats[at].x, seats[at].y, 50 + 4 * age, colors.seats[at]);
    }
  }

  return {
    marks: replay.frames.flatMap((frame, index) =>
      [...new Set((frame.deaths ?? []).map(([seat]) => seat))].map((seat) => ({ index, label: `Death of ${seat + 1}` }))
    ),
    caption: (index) => states[index].news,
    show(index, tweenMs) {
      const { seats } = states[index];
      const started = performance.now();
      const colors = {
        seats: seats.map((_, at) => color(`--seat-${at + 1}`)),
        text: color("--text"),
        surface: color("--surface"),
        bad: color("--bad"),
      };
      const glide = () => {
        const share = tweenMs > 30 ? Math.min((performance.now() - started) / tweenMs, 1) : 1;
        draw(index, share, colors);
        if (share < 1) animation = requestAnimationFrame(glide);
      };
      cancelAnimationFrame(animation);
      glide();
      clock.textContent = `Tick ${index} of ${replay.settings.ticks - 1}`;
      seats.forEach((seat, at) => {
        const effects = seat.effects.map(([type, count]) => `${BONUSES[type][0]} ${count || ""}`);
        const facts = seat.isDead ? [seat.fate] : [`${seat.land.length} cells`, ...effects];
        rows[at].node.style.order = -seat.score;
        rows[at].node.classList.toggle("is-dead", Boolean(seat.isDead));
        rows[at].score.textContent = seat.score;
        rows[at].detail.title = rows[at].detail.textContent = [
          ...facts,
          seat.fault && `cut off (${seat.fault.replace("_", " ")})`,
        ].filter(Boolean).join(" · ");
      });
    },
  };
}
