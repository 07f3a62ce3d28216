// Follows the organizer's cue. All state is on the server, so a reload or a restart loses nothing.
import { captionBox, element, mountViewer, run, seatLegend } from "./player.js";
import { askForView } from "./requests.js";
import { SCENES } from "./scenes.js";
import { sleep } from "./time.js";

const POLL_MS = 1000, DOUBLE_TAP_MS = 350, ERROR_MS = 4000;
const screen = document.getElementById("screen");
const remote = document.getElementById("remote");
const viewer = await import(screen.dataset.viewer);
let tag = "", shown = "", speed = 1, stop, latest = 0;

/** Plays the newest chapter of a match, from as far in as the rest of the hall has got. */
function play(scene, view, elapsedMs) {
  const tie = view.bracket[view.tie];
  const score = view.game > 1 ? ` · game ${view.game}, at ${view.wins.join("–")}` : "";
  const stage = element("div", "show-stage"), caption = element("p", "show-caption");
  scene.append(element("h1", "", `${tie.name} · best of ${tie.best_of}${score}`), stage);
  const mounted = mountViewer(stage, viewer, view.replay, screen.dataset);
  scene.append(captionBox(caption, mounted));
  const draw = (index, tweenMs) => {
    mounted.view.show(index, tweenMs);
    caption.textContent = mounted.view.caption?.(index) ?? "";
  };
  let index = view.start;
  while (index < mounted.last && (elapsedMs -= mounted.lasts(index) / speed) > 0) index++;
  draw(index, 0);
  stage.before(seatLegend(stage, mounted.view, view.replay.names));
  narrowToFit(scene, stage);
  draw(index, 0);
  stop = run(mounted, index, () => speed, draw, () => {});
}

/** Viewers size themselves by width, so one that is too tall is made narrower. */
function narrowToFit(scene, stage) {
  for (let tries = 0; tries < 4 && scene.scrollHeight > scene.clientHeight && stage.offsetWidth > 400; tries++) {
    const room = stage.offsetHeight - (scene.scrollHeight - scene.clientHeight);
    stage.style.width = `${Math.max(400, Math.floor((0.98 * stage.offsetWidth * room) / stage.offsetHeight))}px`;
  }
}

/** Long names make a scene tall, and nobody can scroll a projector. */
function shrinkToFit(scene) {
  for (let share = 0.95; share > 0.4 && scene.scrollHeight > scene.clientHeight; share -= 0.05) scene.style.setProperty("--fit", share);
}

function present({ speed: newSpeed, ...view }, serverTime) {
  speed = newSpeed;
  if (remote) remote.elements.speed.value = speed;
  if (shown === (shown = JSON.stringify(view))) return; // only the speed has changed
  stop?.();
  const scene = element("div", `scene is-${view.kind}`);
  screen.ariaLive = view.kind === "play" ? "off" : "polite";
  screen.replaceChildren(scene);
  if (view.kind === "play") play(scene, view, Math.max(0, 1000 * (serverTime - view.at) - 2 * POLL_MS));
  else scene.append(...SCENES[view.kind](view, screen.dataset));
  shrinkToFit(scene);
}

async function follow() {
  const turn = ++latest, answer = await askForView(screen.dataset.view, tag);
  if (!answer.view || turn !== latest) return;
  tag = answer.tag;
  present(answer.view, answer.serverTime);
}

let lastMove = {}, lastRequest = 0, errorUntil = 0;

/** Sends a field, or without one only asks where the show stands. */
async function tellServer(name, value) {
  const turn = ++lastRequest, options = { headers: { Accept: "application/json" }, cache: "no-store", signal: AbortSignal.timeout(10_000) };
  if (name) {
    Object.assign(options, { method: "POST", body: new FormData(remote) });
    options.body.set(name, value);
    options.body.delete("form_key"); // this form is sent many times, and its position keeps a move from counting twice
  }
  const answer = await fetch(location.pathname, options)
    .then((response) => response.json())
    .catch(() => ({ error: "The server cannot be reached." }));
  if (turn !== lastRequest && !name) return;
  if (name) lastRequest++; // a question that crossed with this move would bring back the old position
  if (answer.position !== undefined) remote.elements.position.value = answer.position;
  if (name) errorUntil = answer.error ? Date.now() + ERROR_MS : 0;
  if (name || Date.now() > errorUntil) document.getElementById("problem").textContent = answer.error || answer.problem || answer.warning;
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
}
document.getElementById("full-screen")?.addEventListener("click", () => document.documentElement.requestFullscreen?.());
addEventListener("resize", () => (tag = shown = ""));
for (;;) {
  await Promise.all([follow(), remote && tellServer()]);
  await sleep(POLL_MS);
}
