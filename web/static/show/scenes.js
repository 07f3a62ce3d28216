// Draws each kind of scene of the finals. The server sends only what has been revealed.
import { element } from "../core/element.js";

const name = (text, className = "") => element("bdi", className, text);
const number = (value) => value.toLocaleString("en");

function tieBox(tie, isCurrent) {
  const sides = tie.sides.map((side, index) => {
    let state = "";
    if (!side) state = "unknown";
    else if (tie.winner !== undefined) state = tie.winner === index ? "won" : "lost";
    const score = tie.tally && !tie.is_bye && tie.decided_by !== "Walkover" ? number(tie.tally[index]) : "";
    return element("div", state, name(side ?? (tie.is_bye ? "Bye" : "…"), "one-line"), element("span", "", score));
  });
  const kind = `${isCurrent ? " is-current" : ""}${tie.is_aside ? " is-aside" : ""}`;
  return element("div", `tie${kind}`, element("small", "one-line", tie.name), ...sides);
}

const groups = (ties, key) =>
  [...new Set(ties.map((tie) => tie[key]))].map((value) => ties.filter((tie) => tie[key] === value));
const MAX_TIES = 8; // that fit a screen from top to bottom
const MAX_ROUNDS = 6; // that fit across a screen

/** A large bracket is drawn only around the tie that is being played, so that its names stay legible. */
function bracket({ bracket: ties, tie: current }) {
  const playing = ties[current] ?? ties[0];
  let sections = groups(ties, "section").map((own) => {
    const rounds = groups(own, "round").filter((round) => round[0].round >= playing.round || round.length <= 4);
    const start = Math.max(
      Math.min(rounds.findIndex((round) => round[0].round >= playing.round) - 1, rounds.length - MAX_ROUNDS),
      0,
    );
    const shown = rounds.slice(playing === ties.at(-1) ? -MAX_ROUNDS : start).slice(0, MAX_ROUNDS);
    return { title: own[0].section, rounds: shown, height: Math.max(...shown.map((round) => round.length)) };
  });
  const heightOf = (some) => some.reduce((sum, section) => sum + section.height, 0);
  if (heightOf(sections) > MAX_TIES) sections = sections.filter((section) => section.title === playing.section);
  const shrink = Math.max(Math.min(1, 4 / heightOf(sections)), 0.25) * (current === undefined ? 1 : 0.85);
  return sections.flatMap(({ title, rounds }) => {
    const node = element(
      "div",
      "bracket",
      ...rounds.map((round) =>
        element("div", "bracket-round", ...round.map((tie) => tieBox(tie, tie === ties[current])))
      ),
    );
    node.style.setProperty("--shrink", shrink);
    return title ? [element("p", "bracket-title", title), node] : [node];
  });
}

function versus(tie, middle) {
  const [first, second] = tie.sides.map((side, index) => name(side, tie.winner === 1 - index ? "beaten" : ""));
  return element("div", "versus enters", first, element("b", "", middle), second);
}

function placeRow({ rank, name: text, figure }, className) {
  return element(
    "div",
    `place ${className}`,
    element("b", "", rank),
    name(text, "one-line"),
    element("span", "", figure),
  );
}

export const SCENES = {
  title: (view, { title, game, logo }) => [
    logo ? Object.assign(element("img", "logo"), { src: logo, alt: "" }) : "",
    element("p", "", `${game} · the finals`),
    element("h1", "huge", name(title)),
    element("p", "", "This page follows the show as soon as the organizer begins."),
  ],
  bracket: (view) => [element("h1", "", "The draw"), ...bracket(view)],
  "line-up": (view) => {
    const tie = view.bracket[view.tie];
    return [element("h1", "", tie.name), versus({ sides: tie.sides }, "v"), element("p", "", `Best of ${tie.best_of}`)];
  },
  result: (view) => {
    const tie = view.bracket[view.tie];
    const tally = [tie.tally[tie.winner], tie.tally[1 - tie.winner]];
    const score = tie.decided_by === "Walkover"
      ? ""
      : ` ${tally.map(number).join(Math.min(...tally) < 0 ? " : " : "–")}`;
    const how = tie.decided_by ? ` (${tie.decided_by.toLowerCase()})` : "";
    return [element("h1", "decision enters", name(tie.sides[tie.winner]), ` wins${score}${how}`), ...bracket(view)];
  },
  places: ({ places, hidden }) => {
    const unknown = Array.from({ length: hidden }, () => placeRow({ rank: "", name: "?", figure: "" }, "is-hidden"));
    const known = places.map((place, index) => placeRow(place, index ? "" : "enters"));
    return [element("h1", "", "The final standings"), element("div", "places", ...unknown, ...known)];
  },
  podium: ({ places, disqualified }, { title }) => [
    element("h1", "", name(title)),
    element(
      "div",
      "podium",
      ...places.filter((place) => place.rank <= 3).map((place) => (
        element(
          "div",
          `step step-${place.rank} enters`,
          name(place.name),
          element("p", "", place.figure),
          element("b", "", place.rank),
        )
      )),
    ),
    element(
      "p",
      "others",
      ...places.filter((place) => place.rank > 3).map((place) =>
        element("span", "", `${place.rank}. `, name(place.name))
      ),
    ),
    element("p", "others", ...(disqualified ?? []).map((text) => element("span", "", name(text), " is disqualified."))),
  ],
};
