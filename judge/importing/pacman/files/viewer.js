// Pacman's maze. A frame is one move of each agent. Only the first has the walls, and only the last has `forfeits`.

const TEAMS = ["red", "blue"];
const ANGLES = { East: 0, South: 90, West: 180, North: 270, Stop: 0 };
const PACMAN = "M0 0 L.5 -.32 A.6 .6 0 1 0 .5 .32 Z";
const GHOST = "M-.52 .56 V-.04 A.52 .52 0 0 1 .52 -.04 V.56 L.35 .36 L.17 .56 L0 .36 L-.17 .56 L-.35 .36 Z";

export const frameMs = 160;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** One team's walls, as lines between the middles of neighbouring squares. */
function wallLines(walls, isOwn) {
  const top = walls.length - 1;
  let path = "";
  walls.forEach((row, y) =>
    [...row].forEach((square, x) => {
      if (square !== "#" || !isOwn(x)) return;
      path += `M${x} ${top - y}h${row[x + 1] === "#" ? 1 : 0}`;
      if (walls[y + 1]?.[x] === "#") path += `M${x} ${top - y}v-1`;
    })
  );
  return path;
}

function figure(index) {
  const eyes = [-0.2, 0.2].map((cx) => shape("circle", { cx, cy: -0.08, r: 0.13 }));
  const pacman = shape("path", { class: "body", d: PACMAN });
  const ghost = shape("g", {}, shape("path", { class: "body", d: GHOST }), shape("g", { class: "eyes" }, ...eyes));
  const load = shape("text", { y: -0.65 });
  return { pacman, ghost, load, node: shape("g", { class: `agent ${TEAMS[index % 2]}` }, pacman, ghost, load) };
}

export function mount(root, { frames, names }, { element }) {
  const { walls } = frames[0];
  const width = walls[0].length;
  const top = walls.length - 1;
  const sideOf = (x) => (x < Math.floor(width / 2) ? 0 : 1);
  const dots = (places) => places.map(([x, y]) => `M${x} ${top - y}h0`).join("");
  const wallsOf = (team, side) => shape("path", { class: `walls ${team}`, d: wallLines(walls, (x) => sideOf(x) === side) });
  const food = TEAMS.map((team) => shape("path", { class: `food ${team}` }));
  const capsules = shape("path", { class: "capsules" });
  const figures = frames[0].agents.map((_, index) => figure(index));
  const maze = shape(
    "svg",
    { viewBox: `-.6 -.6 ${width + 0.2} ${top + 1.2}`, role: "img", "aria-label": "The maze" },
    ...TEAMS.map(wallsOf),
    ...food,
    capsules,
    ...figures.map(({ node }) => node),
  );
  const lead = element("b");
  const movesLeft = element("small");
  const [red, blue] = TEAMS.map((team, seat) => element("bdi", team, names[seat]));
  root.append(element("div", "pacman", element("header", "", red, element("div", "", lead, movesLeft), blue), maze));

  /** The frame to draw. A replay that was cut short ends with a caption alone. */
  const drawnAt = (index) => (frames[index].agents ? frames[index] : frames[index - 1]);

  function moveAgent(agent, before, { node, pacman, ghost, load }, tweenMs) {
    const [x, y] = agent.at;
    const isStep = before && Math.abs(x - before.at[0]) + Math.abs(y - before.at[1]) <= 1;
    node.style.transitionDuration = `${isStep ? tweenMs : 0}ms`;
    node.style.transform = `translate(${x}px, ${top - y}px)`;
    node.classList.toggle("scared", agent.scared > 0 && !agent.is_pacman);
    pacman.setAttribute("transform", `rotate(${ANGLES[agent.faces] ?? 0})`);
    pacman.style.display = agent.is_pacman ? "" : "none";
    ghost.style.display = agent.is_pacman ? "none" : "";
    load.textContent = agent.carries || "";
  }

  return {
    namesSeats: true,
    swatch: (seat) => (seat ? "🔵" : "🔴"),
    show(index, tweenMs) {
      const frame = drawnAt(index);
      food.forEach((node, side) => node.setAttribute("d", dots(frame.food.filter(([x]) => sideOf(x) === side))));
      capsules.setAttribute("d", dots(frame.capsules));
      frame.agents.forEach((agent, at) => moveAgent(agent, frames[index - 1]?.agents[at], figures[at], tweenMs));
      lead.textContent = frame.score ? `+${Math.abs(frame.score)}` : "0";
      lead.className = frame.score ? TEAMS[frame.score > 0 ? 0 : 1] : "";
      movesLeft.textContent = `${frame.moves_left} moves left`;
    },
    caption(index) {
      const { score, forfeits, caption } = frames[index];
      if (caption) return caption;
      const leader = names[score > 0 ? 0 : 1];
      if (!forfeits) return score ? `${leader} leads by ${Math.abs(score)}.` : "The teams are level.";
      const told = forfeits.map(({ seat, what }) => `${names[seat]} ${what}. `).join("");
      if (!score) return `${told}It is a draw.`;
      return told ? `${told}${leader} wins.` : `${leader} wins by ${Math.abs(score)}.`;
    },
  };
}
