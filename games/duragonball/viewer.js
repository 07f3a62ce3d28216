// Two fighters face each other, with their hp and mp, the rounds so far and this round's actions.

const START_HP = 25;
const TURNS = 50;
const MP_SCALE = 10;
const WORDS = { charge: "Charge", attack: "Attack", block: "Block" };
const FAULTS = {
  timeout: "ran out of time",
  memory: "ran out of memory",
  invalid_move: "made an invalid move",
  cut_short: "was stopped",
};

export const frameMs = 450;

/** Each frame with all that is known by then, so that any one can be drawn by itself. */
function unfold(frames) {
  let state = { winners: [], turns: [] };
  return frames.map((frame) => {
    const lost = frame.kind === "turn" ? frame.hp.map((hp, seat) => state.hp[seat] - hp) : [0, 0];
    state = { ...state, actions: null, verdicts: null, ...frame, lost };
    if (frame.kind === "start") state.turns = [];
    if (frame.kind === "turn") state.turns = [...state.turns, frame.actions];
    if (frame.kind === "result") state.winners = [...state.winners, frame.winner];
    return state;
  });
}

function makeFighter(element, name, seat) {
  const gauge = (kind) => {
    const fill = element("div", "duel-fill");
    const value = element("b");
    return {
      fill,
      value,
      node: element(
        "div",
        `duel-gauge duel-${kind}`,
        element("span", "", kind),
        element("div", "duel-bar", fill),
        value,
      ),
    };
  };
  const hp = gauge("hp");
  const mp = gauge("mp");
  const damage = element("span", "duel-damage");
  const action = element("div", "duel-action");
  const figure = element("div", "duel-figure", element("div", "duel-beam"), element("div", "duel-orb"), damage);
  const node = element(
    "div",
    `duel-side duel-seat-${seat + 1}`,
    element("bdi", "duel-name", name),
    hp.node,
    mp.node,
    figure,
    action,
  );
  return {
    node,
    show(state) {
      hp.fill.style.width = `${(100 * state.hp[seat]) / START_HP}%`;
      mp.fill.style.width = `${Math.min(100, (100 * state.mp[seat]) / MP_SCALE)}%`;
      hp.value.textContent = state.hp[seat];
      mp.value.textContent = state.mp[seat];
      node.style.setProperty("--power", Math.min(state.mp[seat], MP_SCALE) / MP_SCALE);
      let outcome = "";
      if (state.kind === "result" && state.winner === null) outcome = "Draw";
      else if (state.kind === "result" && state.winner === seat) outcome = "Wins the round";
      node.dataset.action = state.actions?.[seat] ?? (state.kind === "result" && !outcome ? "beaten" : "");
      action.textContent = WORDS[state.actions?.[seat]] ?? (state.verdicts?.[seat] ? "Fault" : outcome);
      damage.textContent = state.lost[seat] ? `−${state.lost[seat]}` : "";
    },
  };
}

export function mount(root, replay, { element }) {
  const states = unfold(replay.frames);
  const { names } = replay;
  const fighters = names.map((name, seat) => makeFighter(element, name, seat));
  const tally = element("div", "duel-tally");
  const clock = element("div", "duel-clock");
  const pips = element("div", "duel-pips");
  const cells = [0, 1].map(() => Array.from({ length: TURNS }, () => element("i")));
  const legend = Object.entries(WORDS).map(([action, word]) => {
    const swatch = element("i");
    swatch.dataset.action = action;
    return element("span", "", swatch, word);
  });
  const strip = element("div", "duel-strip", ...cells.flat());
  const duel = element(
    "div",
    "duel",
    element("div", "duel-head", tally, clock, pips),
    ...fighters.map((each) => each.node),
    strip,
    element("div", "duel-legend", ...legend),
  );
  root.append(duel);
  const wins = (state) => [0, 1].map((seat) => state.winners.filter((winner) => winner === seat).length);

  return {
    marks: states.flatMap((
      state,
      index,
    ) => (state.kind === "start" ? [{ index, label: state.extra ? "Extra round" : `Round ${state.round}` }] : [])),
    where: (index) => `Round ${states[index].round}, turn ${states[index].turn + (states[index].kind === "fault")}`,
    durationMs: (index) => (states[index].kind === "turn" ? frameMs : 3 * frameMs),
    show(index, tweenMs) {
      const state = states[index];
      duel.style.setProperty("--tween", `${0.6 * Math.min(tweenMs, frameMs)}ms`);
      for (const fighter of fighters) fighter.show(state);
      tally.textContent = wins(state).join(" : ");
      clock.textContent = `${state.extra ? "Extra round" : `Round ${state.round}`} · turn ${state.turn} of ${TURNS}`;
      const slots = Math.max(replay.settings.rounds, state.round);
      pips.replaceChildren(...Array.from({ length: slots }, (_, round) => {
        const winner = state.winners[round];
        if (winner === undefined) return element("i", "");
        return element("i", winner === null ? "duel-drawn" : `duel-seat-${winner + 1}`);
      }));
      cells.forEach((row, seat) =>
        row.forEach((cell, turn) => (cell.dataset.action = state.turns[turn]?.[seat] ?? ""))
      );
    },
    caption(index) {
      const state = states[index];
      if (state.kind === "start") {
        return state.extra ? "The extra round: the first lead in hp wins." : `Round ${state.round} begins.`;
      }
      if (state.kind === "turn") return `${names[0]} ${state.actions[0]}s, ${names[1]} ${state.actions[1]}s.`;
      if (state.kind === "fault") {
        return state.verdicts.flatMap((
          verdict,
          seat,
        ) => (verdict ? `${names[seat]} ${FAULTS[verdict] ?? "failed"}.` : [])).join(" ");
      }
      if (index < states.length - 1 || replay.partial) {
        return state.winner === null ? "The round is a draw." : `${names[state.winner]} wins round ${state.round}.`;
      }
      const [first, second] = wins(state);
      return first === second ? "The match is a draw." : `${names[first > second ? 0 : 1]} wins the match.`;
    },
  };
}
