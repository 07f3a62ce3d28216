// Follows the organizer's cue. All state is on the server, so a reload or a restart loses nothing.
import { element } from "../core/element.js";
import { captionBox, run } from "../replay/player.js";
import { askForView, isSignedOut, showWords, signInLink } from "../core/requests.js";
import { SCENES } from "./scenes.js";
import { loadViewer, Stage } from "../replay/stage.js";
import { sleep } from "../core/time.js";

const POLL_MS = 1000;
const DOUBLE_TAP_MS = 350;
const ERROR_MS = 4000;
const screen = document.getElementById("screen");
const remote = document.getElementById("remote");
let tag = "";
let shown = "";
let speed = 1;
let stop;
let latest = 0;
let presented = 0;
let matchScene; // it lasts from one chapter or game to the next, so that the picture never goes blank

/** From the second game on it has the score, with the names in the order of this game's seats. */
function matchHeading(view) {
  const tie = view.bracket[view.tie];
  const title = `${tie.name} · best of ${tie.best_of}`;
  if (view.game === 1) return [title];
  const names = view.replay.names.map((name) => element("bdi", "one-line", name));
  const wins = view.replay.names.map((name) => view.wins[tie.sides.indexOf(name)]);
  return [
    `${title} · game ${view.game}`,
    element("span", "match-score", names[0], element("b", "", wins.join("–")), names[1]),
  ];
}

function newMatchScene(viewer) {
  const heading = element("h1");
  const caption = element("p", "show-caption");
  const node = element("div", "scene is-play", heading);
  const fit = () => {
    node.style.removeProperty("--fit");
    stage.fitInto(node);
    shrinkToFit(node);
  };
  const stage = new Stage(viewer, "show-stage", { onCaption: (text) => (caption.textContent = text), onResize: fit });
  node.append(stage.node, captionBox(caption, []));
  screen.replaceChildren(node);
  return { node, heading, stage, caption, fit };
}

/** Plays the newest chapter of a match, from as far in as the rest of the hall has got. */
async function play(view, elapsedMs, isCurrent) {
  const viewer = await loadViewer(screen.dataset.viewer);
  if (!isCurrent()) return;
  const { node, heading, stage, caption, fit } = (matchScene ??= newMatchScene(viewer));
  heading.replaceChildren(...matchHeading(view));
  const mounted = await stage.mount(view.replay, view.start);
  if (!isCurrent()) return;
  node.lastChild.replaceWith(captionBox(caption, mounted.longestCaptions));
  fit();
  let index = view.start;
  while (index < mounted.last && (elapsedMs -= mounted.lasts(index) / speed) > 0) index++;
  stage.show(index);
  stop = run(mounted, index, () => speed, (at, tweenMs) => stage.show(at, tweenMs), () => {});
}

/** Long names make a scene tall, and nobody can scroll a projector. */
function shrinkToFit(scene) {
  for (let share = 0.95; share > 0.4 && scene.scrollHeight > scene.clientHeight; share -= 0.05) {
    scene.style.setProperty("--fit", share);
  }
}

function showScene(kind, nodes) {
  const scene = element("div", `scene is-${kind}`, ...nodes);
  matchScene = undefined;
  screen.replaceChildren(scene);
  shrinkToFit(scene);
}

function present({ speed: newSpeed, ...view }, serverTime) {
  speed = newSpeed;
  if (remote) remote.elements.speed.value = speed;
  if (shown === (shown = JSON.stringify(view))) return; // only the speed has changed
  stop?.();
  const turn = ++presented;
  const isCurrent = () => turn === presented;
  screen.ariaLive = view.kind === "play" ? "off" : "polite";
  if (view.kind !== "play") return showScene(view.kind, SCENES[view.kind](view, screen.dataset));
  play(view, Math.max(0, 1000 * (serverTime - view.at) - 2 * POLL_MS), isCurrent).catch((error) => {
    if (isCurrent()) {
      showScene("play", [
        element("h1", "", ...matchHeading(view)),
        element("p", "", `The match could not be shown: ${error.message}.`),
      ]);
    }
  });
}

async function follow() {
  const turn = ++latest;
  const answer = await askForView(screen.dataset.view, tag);
  if (!answer.view || turn !== latest) return;
  tag = answer.tag;
  present(answer.view, answer.serverTime);
}

let lastMove = {};
let lastRequest = 0;
let errorUntil = 0;

/** Sends a field, or without one only asks where the show stands. */
async function tellServer(name, value) {
  const turn = ++lastRequest;
  const options = { headers: { Accept: "application/json" }, cache: "no-store", signal: AbortSignal.timeout(10_000) };
  if (name) {
    Object.assign(options, { method: "POST", body: new FormData(remote) });
    options.body.set(name, value);
    options.body.delete("form_key"); // this form is sent many times, and its position keeps a move from counting twice
  }
  const answer = await fetch(location.pathname, options)
    .then((response) => (isSignedOut(response) ? { isSignedOut: true } : response.json()))
    .catch(() => ({ error: "The server cannot be reached." }));
  // A move that is sent without a sign-in is refused as an expired form. The next question tells which it was.
  if (answer.is_stale) answer.error = "Your sign-in has ended or changed, so nothing was done. Please reload the page.";
  if (turn !== lastRequest && !name) return;
  if (name) lastRequest++; // a question that crossed with this move would bring back the old position
  if (answer.position !== undefined) remote.elements.position.value = answer.position;
  if (name) errorUntil = answer.error ? Date.now() + ERROR_MS : 0;
  const problem = document.getElementById("problem");
  if (answer.isSignedOut) showWords(problem, "Your sign-in has ended. ", signInLink(), " to go on with the show.");
  else if (name || Date.now() > errorUntil) showWords(problem, answer.error || answer.problem || answer.warning || "");
  if (name) await follow();
}

function move(name) {
  const isDoubleTap = name === lastMove.name && performance.now() - lastMove.at < DOUBLE_TAP_MS;
  if (isDoubleTap) return;
  lastMove = { name, at: performance.now() };
  tellServer("move", name);
}

if (remote) {
  remote.addEventListener("submit", (event) => {
    event.preventDefault();
    if (event.submitter.value !== "restart" || confirm("Go back to the title?")) move(event.submitter.value);
  });
  remote.elements.speed.addEventListener("change", (event) => tellServer("speed", event.target.value));
  document.addEventListener("keydown", (event) => { // a presenter's clicker sends these
    const name = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back" }[event.key];
    if (!name || event.altKey || event.metaKey) return;
    event.preventDefault(); // or the list of speeds would take the key, if it has the focus
    if (!event.repeat) move(name);
  });
  // A viewer's word for a key must never move the show, so its frame does not get to keep the focus.
  addEventListener(
    "blur",
    () => setTimeout(() => document.activeElement.matches("iframe") && remote.querySelector(".primary").focus()),
  );
}
document.getElementById("full-screen")?.addEventListener("click", () => document.documentElement.requestFullscreen?.());
addEventListener("resize", () => (tag = shown = ""));
for (;;) {
  await Promise.all([follow(), remote && tellServer()]);
  await sleep(POLL_MS);
}
