// Plans rectangular loops home, and takes the one with most points per step that no enemy can cut in time.

const SIZE = 31, CELLS = SIZE * SIZE, WIDTH = 30, NEVER = 9999, USUAL_TICKS = 2500;
const NAMES = ["right", "up", "left", "down"], DX = [1, 0, -1, 0], DY = [0, 1, 0, -1];
const BONUS_WORTH = { n: 8, s: -40, saw: 20 };
const NEXT = Array.from({ length: CELLS }, (_, cell) => NAMES.map((_, way) => {
  const x = (cell % SIZE) + DX[way], y = Math.floor(cell / SIZE) + DY[way];
  return x < 0 || y < 0 || x >= SIZE || y >= SIZE ? -1 : y * SIZE + x;
}));

const cellAt = ([x, y]) => Math.floor(y / WIDTH) * SIZE + Math.floor(x / WIDTH);
const waysFrom = (way) => (way < 0 ? [0, 1, 2, 3] : [way, (way + 1) % 4, (way + 3) % 4]);

function marked(points) {
  const cells = new Uint8Array(CELLS);
  for (const point of points) cells[cellAt(point)] = 1;
  return cells;
}

/** A player as of the next centre that it reaches, with the ticks until it could be on each cell. */
function study(player, isEnemy) {
  const way = NAMES.indexOf(player.direction), [x, y] = player.position;
  const left = (type) => player.bonuses.find((each) => each.type === type)?.ticks ?? 0;
  const isSlow = left("s") > (isEnemy ? 12 : 0) && !left("n");
  const pace = isSlow ? 10 : isEnemy && left("n") ? 5 : !isEnemy && left("s") > left("n") ? 10 : 6;
  const ahead = way < 0 ? 0 : (((15 - (way % 2 ? y : x)) * (DX[way] + DY[way])) % WIDTH + WIDTH) % WIDTH;
  const point = [x + ahead * (DX[way] ?? 0), y + ahead * (DY[way] ?? 0)];
  const land = marked(player.territory), trail = marked(player.lines);
  const ticks = new Int16Array(CELLS).fill(NEVER), first = new Int8Array(CELLS);
  const cell = Math.min(...point) < 0 || Math.max(...point) > SIZE * WIDTH ? cellAt([x, y]) : cellAt(point);
  ticks[cell] = Math.floor(ahead / 6);
  let homeIn = land[cell] ? ticks[cell] : NEVER, homeWay = -1;
  for (let queue = [cell], at = 0; at < queue.length; at++) {
    const here = queue[at];
    for (const step of at ? [0, 1, 2, 3] : waysFrom(way)) {
      const next = NEXT[here][step];
      if (next < 0 || ticks[next] < NEVER || trail[next]) continue;
      ticks[next] = ticks[here] + pace;
      first[next] = at ? first[here] : step;
      if (land[next] && homeWay < 0) [homeIn, homeWay] = [Math.min(homeIn, ticks[next]), first[next]];
      queue.push(next);
    }
  }
  return { cell, way, pace, land, trail, ticks, first, homeIn, homeWay, cells: player.lines.map(cellAt) };
}

function survey({ players, bonuses }) {
  const me = study(players.i, false);
  const enemies = Object.keys(players).filter((id) => id !== "i").map((id) => study(players[id], true));
  const danger = new Int16Array(CELLS).fill(NEVER), worth = new Float32Array(CELLS);
  for (let cell = 0; cell < CELLS; cell++) {
    for (const enemy of enemies) danger[cell] = Math.min(danger[cell], enemy.ticks[cell]);
    worth[cell] = me.land[cell] ? 0 : enemies.some((enemy) => enemy.land[cell]) ? 5 : 1;
  }
  for (const bonus of bonuses) if (!me.land[cellAt(bonus.position)]) worth[cellAt(bonus.position)] += BONUS_WORTH[bonus.type];
  const toTheLeft = new Float32Array(CELLS); // the worth of each cell's row, up to and with it
  for (let cell = 0; cell < CELLS; cell++) toTheLeft[cell] = worth[cell] + (cell % SIZE ? toTheLeft[cell - 1] : 0);
  return { me, enemies, danger, worth, toTheLeft };
}

/** A quick guess at what a loop holds, from the rows that it crosses. Its ends are joined by an L. */
function guess(trail, { worth, toTheLeft }) {
  let inside = 0, along = 0, row = Math.floor(trail[0] / SIZE);
  for (let at = 1; at < trail.length; at++) {
    along += worth[trail[at - 1]];
    if (Math.abs(trail[at] - trail[at - 1]) === SIZE) inside += Math.sign(trail[at] - trail[at - 1]) * toTheLeft[Math.min(trail[at], trail[at - 1])];
  }
  for (let cell = trail.at(-1), step; (step = Math.sign(row - Math.floor(cell / SIZE))); cell += step * SIZE) {
    inside += step * toTheLeft[Math.min(cell, cell + step * SIZE)];
  }
  return Math.abs(inside) + along / 2;
}

/** What a flood fill would capture. */
function capture(trail, { me, worth }) {
  const wet = new Uint8Array(CELLS), wall = me.land.slice(), stack = [];
  for (const cell of trail) wall[cell] = 1;
  const soak = (cell) => cell >= 0 && !wall[cell] && !wet[cell] && (wet[cell] = 1) && stack.push(cell);
  for (let at = 0; at < SIZE; at++) [at, CELLS - 1 - at, at * SIZE, at * SIZE + SIZE - 1].forEach(soak);
  while (stack.length) NEXT[stack.pop()].forEach(soak);
  return worth.reduce((sum, each, cell) => (wet[cell] ? sum : sum + each), 0);
}

/** Every safe loop of up to four straight legs that keep turning the same way. */
function loops(world, longestLeg, ticksLeft) {
  const { me, danger } = world, trail = [...me.cells], onTrail = me.trail.slice(), found = [];
  const longest = Math.min(4 * longestLeg, ticksLeft / me.pace);
  function walk(cell, way, first, steps, leg, run, turn, cutAt) {
    const next = NEXT[cell][way], arrival = ++steps * me.pace;
    if (next < 0 || onTrail[next] || steps > longest || danger[next] <= arrival + me.pace - 6 * (me.land[next] && trail.length > 0)) return;
    const isHome = me.land[next];
    if (isHome && trail.length) return void (arrival <= cutAt && found.push({ first, steps, trail: [...trail, next] }));
    if (!isHome && arrival + me.pace > (cutAt = Math.min(cutAt, danger[next] - 1))) return;
    if (!isHome) onTrail[trail[trail.length] = next] = 1;
    if (run < longestLeg || leg >= 3) walk(next, way, first, steps, leg, run + 1, turn, cutAt);
    if (leg < 4) for (const side of turn ? [turn] : [1, 3]) walk(next, (way + side) % 4, first, steps, leg + 1, 1, side, cutAt);
    if (!isHome) onTrail[trail.pop()] = 0;
  }
  const cutAt = Math.min(NEVER, ...trail.map((cell) => danger[cell] - 1));
  for (const way of waysFrom(me.way)) walk(me.cell, way, way, 0, 1, 1, 0, cutAt);
  return found;
}

/** A trail that we reach before its owner can get home, and before anyone can reach ours. */
function kill({ me, enemies, danger }) {
  const cutAt = Math.min(NEVER, ...me.cells.map((cell) => danger[cell]));
  for (const enemy of enemies) {
    for (const cell of enemy.cells.slice(0, -1)) {
      const isSafe = me.ticks[cell] + (enemies.length > 1 ? me.homeIn : 0) < cutAt && me.ticks[cell] <= 5 * me.pace;
      if (me.ticks[cell] && me.ticks[cell] < enemy.homeIn && isSafe) return me.first[cell];
    }
  }
}

/** With no loop to make: home by the shortest way, or across home towards land worth taking. */
function fallback({ me, danger, worth }) {
  if (me.cells.length && me.homeWay >= 0) return me.homeWay;
  const appeal = new Map(waysFrom(me.way).filter((way) => NEXT[me.cell][way] >= 0).map((way) => [way, 0]));
  for (let cell = 0; cell < CELLS; cell++) {
    const way = me.first[cell], lead = danger[cell] - me.ticks[cell];
    if (cell !== me.cell && appeal.has(way) && lead > 18) appeal.set(way, Math.max(appeal.get(way), worth[cell] / me.ticks[cell]));
  }
  const merit = (way) => {
    const next = NEXT[me.cell][way], isSafe = me.land[next] ? danger[next] > 12 : danger[next] > 30;
    return (isSafe ? 1000 + 100 * appeal.get(way) : danger[next] + 15 * me.land[next]) - 5000 * me.trail[next];
  };
  return [...appeal.keys()].sort((a, b) => merit(b) - merit(a))[0];
}

function decide({ params, time_left: msLeft = 1e5 }) {
  const world = survey(params), ticksLeft = params.tick_num < USUAL_TICKS ? USUAL_TICKS - params.tick_num : NEVER;
  // The number of loops grows with about the cube of the longest leg.
  const longestLeg = Math.max(3, Math.min(12, Math.floor(3.5 * Math.cbrt(msLeft / (ticksLeft / 6 + 20)))));
  const victimWay = kill(world);
  if (victimWay !== undefined) return { command: NAMES[victimWay], debug: "going for a cut" };
  const found = loops(world, longestLeg, ticksLeft), spent = world.me.cells.length + 2;
  for (const loop of found) loop.rate = guess(loop.trail, world) / (loop.steps + spent);
  const shortlist = found.sort((a, b) => b.rate - a.rate).slice(0, 2 * longestLeg);
  for (const loop of shortlist) loop.rate = capture(loop.trail, world) / (loop.steps + spent);
  const [best] = shortlist.sort((a, b) => b.rate - a.rate);
  if (!best) return { command: NAMES[fallback(world)], debug: "no safe loop" };
  return { command: NAMES[best.first], debug: `${best.rate.toFixed(2)} points a step, home in ${best.steps}; legs of up to ${longestLeg}` };
}

require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const message = JSON.parse(line);
  if (message.type === "tick") console.log(JSON.stringify(decide(message)));
});
