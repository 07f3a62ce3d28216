// The lands in a ring, with the players' cash and wins in the middle. A colour stays with its bot as seats rotate.

const LANDS = 15;
const RING = [1, 2, 3, 4, 5, 6].map((column) => [1, column]).concat(
  [[2, 6], [3, 6]],
  [6, 5, 4, 3, 2, 1].map((column) => [4, column]),
  [[3, 1]],
);
const EVENTS = {
  passes: "stops on",
  buys: "buys",
  upgrades: "upgrades",
  pays: "pays the toll on",
  sells: "sells land to pay the toll on",
  bankrupt: "goes bankrupt on",
};

export const frameMs = 150;

/** Each frame with all that is known by then, so that any one can be drawn by itself. */
function unfold({ frames, settings }) {
  let state = { wins: [0, 0, 0, 0] };
  return frames.map((frame) => {
    state = { ...state, event: null, winners: null };
    if (Array.isArray(frame)) {
      const [round, seat, land, event, cash, changed] = frame;
      Object.assign(state, {
        round,
        seat,
        event,
        cash,
        at: state.at.with(seat, land),
        out: state.out.with(seat, event === "bankrupt"),
      });
      for (const [each, owner, level] of changed) state.lands = state.lands.with(each, { owner, level });
    } else if (frame.winners) {
      const share = (bot) => frame.winners.filter((seat) => state.bots[seat] === bot).length / frame.winners.length;
      Object.assign(state, frame, { wins: state.wins.map((wins, bot) => wins + share(bot)) });
    } else {
      const at = settings.starts.map((square) => (square + LANDS - 1) % LANDS);
      Object.assign(state, frame, {
        round: 0,
        cash: settings.cash,
        at,
        out: at.map(() => false),
        lands: Array(LANDS).fill({ owner: null, level: 1 }),
      });
    }
    return state;
  });
}

export function mount(root, replay, { element }) {
  const states = unfold(replay);
  const { names, settings } = replay;
  const amount = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });
  const paint = (node, bot) => {
    node.style.setProperty("--own", bot === undefined ? "" : `var(--seat-${bot + 1})`);
    return node;
  };
  const lands = RING.map(([row, column], land) => {
    const node = element(
      "div",
      "estates-land",
      element("bdi", "", settings.names[land]),
      element("div", "estates-facts", element("span", "", settings.prices[land]), element("span")),
      element("div", "estates-tokens"),
    );
    node.dataset.cell = land;
    node.style.setProperty("--wide", `${row} / ${column}`);
    node.style.setProperty("--upright", `${column} / ${5 - row}`); // a quarter turn, for phones
    return node;
  });
  const players = names.map((name, bot) =>
    paint(
      element(
        "div",
        "estates-player",
        element("i", "", bot + 1),
        element("bdi", "", name),
        element("span"),
        element("span"),
      ),
      bot,
    )
  );
  const clock = element("div", "estates-clock");
  root.append(element("div", "estates", ...lands, element("div", "estates-middle", clock, ...players)));

  return {
    marks: states.flatMap((state, index) => (state.round ? [] : [{ index, label: `Game ${state.game}` }])),
    where: (index) => `Game ${states[index].game}, round ${states[index].round}`,
    durationMs(index) {
      const { event } = states[index];
      if (["passes", "pays"].includes(event)) return frameMs;
      return (event ? 4 : 10) * frameMs;
    },
    show(index) {
      const state = states[index];
      const { bots } = state;
      clock.textContent = `Game ${state.game} · round ${state.round}`;
      lands.forEach((node, land) => {
        const { owner, level } = state.lands[land];
        paint(node, bots[owner]).classList.toggle("is-current", Boolean(state.event) && state.at[state.seat] === land);
        node.children[1].lastChild.textContent = `level ${level}`;
        const here = bots.filter((_, seat) => state.at[seat] === land && !state.out[seat]);
        node.children[2].replaceChildren(...here.map((bot) => paint(element("i", "", bot + 1), bot)));
      });
      bots.forEach((bot, seat) => {
        players[bot].classList.toggle("is-out", state.out[seat]);
        players[bot].children[2].textContent = state.out[seat] ? "bankrupt" : `${amount(state.cash[seat])} cash`;
        players[bot].children[3].textContent = `${amount(state.wins[bot])} won`;
      });
    },
    caption(index) {
      const { event, seat, at, bots, winners, game } = states[index];
      if (winners) {
        const who = winners.map((each) => names[bots[each]]).join(" and ");
        return `${who} ${winners.length > 1 ? "share" : "wins"} game ${game}.`;
      }
      return event
        ? `${names[bots[seat]]} ${EVENTS[event]} ${settings.names[at[seat]]}.`
        : `Game ${game} begins, and ${names[bots[0]]} moves first.`;
    },
  };
}
