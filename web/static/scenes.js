// Draws each kind of scene of the finals. The server sends only what has been revealed.
import { element } from "./player.js";

const name = (text, className = "") => element("bdi", className, text);
const number = (value) => value.toLocaleString("en");

function tieBox(tie, isCurrent) {
  const sides = tie.sides.map((side, index) => {
    const state = !side ? "unknown" : tie.winner === undefined ? "" : tie.winner === index ? "won" : "lost";
    const score = tie.tally && !tie.is_bye && tie.decided_by !== "Walkover" ? number(tie.tally[index]) : "";
    return element("div", state, name(side ?? (tie.is_bye ? "Bye" : "…"), "one-line"), element("span", "", score));
  });
  const kind = `${isCurrent ? " is-current" : ""}${tie.is_aside ? " is-aside" : ""}`;
  return element("div", `tie${kind}`, element("small", "one-line", tie.name), ...sides);
}

/** A large bracket is drawn from the round that is being played, so that its names stay legible. */
function bracket({ bracket: ties, tie: current }) {
  const inRound = (round) => ties.filter((tie) => tie.round === round);
  const playing = ties[current]?.round ?? 0;
  const rounds = [...new Set(ties.map((tie) => tie.round))].filter((round) => round >= playing || inRound(round).length <= 4);
  const columns = rounds.map((round) => element("div", "bracket-round", ...inRound(round).map((tie) => tieBox(tie, tie === ties[current]))));
  const node = element("div", "bracket", ...columns);
  node.style.setProperty("--shrink", Math.max(Math.min(1, 4 / inRound(rounds[0]).length), 0.25) * (current === undefined ? 1 : 0.85));
  return node;
}

function versus(tie, middle) {
  const [first, second] = tie.sides.map((side, index) => name(side, tie.winner === 1 - index ? "beaten" : ""));
  return element("div", "versus enters", first, element("b", "", middle), second);
}

function placeRow({ rank, name: text, figure }, className) {
  return element("div", `place ${className}`, element("b", "", rank), name(text, "one-line"), element("span", "", figure));
}

export const SCENES = {
  title: (view, { title, game }) => [
    element("p", "", `${game} · the finals`),
    element("h1", "huge", name(title)),
    element("p", "", "This page follows the show as soon as the organizer begins."),
  ],
  bracket: (view) => [element("h1", "", "The draw"), bracket(view)],
  "line-up": (view) => {
    const tie = view.bracket[view.tie];
    return [element("h1", "", tie.name), versus({ sides: tie.sides }, "v"), element("p", "", `Best of ${tie.best_of}`)];
  },
  result: (view) => {
    const tie = view.bracket[view.tie];
    const score = tie.decided_by === "Walkover" ? "" : ` ${number(tie.tally[tie.winner])}–${number(tie.tally[1 - tie.winner])}`;
    const how = tie.decided_by ? ` (${tie.decided_by.toLowerCase()})` : "";
    return [element("h1", "decision enters", name(tie.sides[tie.winner]), ` wins${score}${how}`), bracket(view)];
  },
  places: ({ places, hidden }) => {
    const unknown = Array.from({ length: hidden }, () => placeRow({ rank: "", name: "?", figure: "" }, "is-hidden"));
    const known = places.map((place, index) => placeRow(place, index ? "" : "enters"));
    return [element("h1", "", "The final standings"), element("div", "places", ...unknown, ...known)];
  },
  podium: ({ places, disqualified }, { title }) => [
    element("h1", "", name(title)),
    element("div", "podium", ...places.filter((place) => place.rank <= 3).map((place) => (
      element("div", `step step-${place.rank} enters`, name(place.name), element("p", "", place.figure), element("b", "", place.rank))
    ))),
    element("p", "others", ...places.filter((place) => place.rank > 3).map((place) => element("span", "", `${place.rank}. `, name(place.name)))),
    element("p", "others", ...(disqualified ?? []).map((text) => element("span", "", name(text), " is disqualified."))),
  ],
};
