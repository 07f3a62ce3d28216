// A person's game against a bot. The server holds all of it, so a reload loses nothing.

import { element, mountViewer, run, seatLegend } from "./player.js";
import { askJson, askPage, SignedOut, signInLink } from "./requests.js";
import { sleep } from "./time.js";

const CATCH_UP_MS = 2500; // at most this long is spent showing what happened between two of the person's moves
const FOLDED_FROM = 13; // so many buttons are put away, if the board can be clicked instead

const root = document.getElementById("game"), find = (selector) => root.querySelector(selector);
const [board, status, form, fault, asked] = [".person-board", ".person-state", "form", ".verdict", "details"].map(find);
const viewer = await import(root.dataset.viewer);

let frames = [], step, choices = [], picked = [], stage, redraw = () => {};

const say = (...words) => status.replaceChildren(...words);
const onTrouble = () => say("The server cannot be reached. Your game is kept, and this is being tried again.");
const cellsOf = (node) => node.dataset.cell.split(" ");
const fitting = () => choices.filter(({ cells }) => cells.length && picked.every((cell, at) => cells[at] === cell));

/** Shows the frames from `from` on, and resolves at the last. */
function showFrames(replay, from) {
  if (!frames.length) return;
  const height = board.getBoundingClientRect().height, caption = element("p", "player-caption");
  board.style.minHeight = `${height}px`;
  board.replaceChildren((stage = element("div", "player-stage")), element("div", "caption-box", caption));
  const screen = mountViewer(stage, viewer, { ...replay, frames }, root.dataset);
  const show = (index, tweenMs = 0) => {
    screen.view.show(index, tweenMs);
    caption.textContent = screen.view.caption?.(index) ?? "";
  };
  redraw = () => (show(screen.last), markCells());
  show((from = from < 0 ? screen.last : from));
  stage.before(seatLegend(stage, screen.view, replay.names));
  if (from === screen.last) return;
  show(++from, screen.lasts(from)); // the person's own move, at once
  const totalMs = frames.slice(from).reduce((sum, _, at) => sum + screen.lasts(from + at), 0);
  return new Promise((resolve) => run(screen, from, () => Math.max(1.5, totalMs / CATCH_UP_MS), show, resolve));
}

function markCells() {
  const offered = new Set(fitting().map(({ cells }) => cells[picked.length]));
  for (const node of stage?.querySelectorAll("[data-cell]") ?? []) {
    node.classList.toggle("is-offered", cellsOf(node).some((cell) => offered.has(cell)));
    node.classList.toggle("is-picked", cellsOf(node).some((cell) => picked.includes(cell)));
  }
}

function showChoices(shown, hasFocus) {
  const buttons = shown.map(({ label, index }) => Object.assign(element("button", "", label), { value: index }));
  const isClickable = shown.every(({ cells }) => cells.length) && stage?.querySelector(".is-offered"), box = element("div", "row", ...buttons);
  const isFolded = isClickable && shown.length >= FOLDED_FROM, wasOpen = form.querySelector("details")?.open;
  form.lastElementChild.replaceChildren(isFolded ? Object.assign(element("details", "", element("summary", "", `All ${shown.length} moves`), box), { open: wasOpen }) : box);
  if (hasFocus) (isFolded && !wasOpen ? form.querySelector("summary") : (buttons.find((each) => each.textContent === hasFocus) ?? buttons[0]))?.focus({ preventScroll: true });
}

async function show(answer, hasFocus) {
  for (let waitMs = 40; answer.state === "thinking"; waitMs = Math.min(1.25 * waitMs, 1000)) {
    if (answer.replay) {
      frames = answer.replay.frames; // after a reload
      showFrames(answer.replay, -1);
    }
    if (waitMs > 100) say("The bot is thinking…");
    await sleep(waitMs);
    answer = await askJson(`?frames=${frames.length}`, null, onTrouble);
  }
  const from = step === undefined ? -1 : frames.length - 1;
  frames = frames.concat(answer.replay.frames);
  step = answer.step;
  await showFrames(answer.replay, from);
  [choices, picked] = [answer.choices.map((each, index) => ({ ...each, index })), []];
  markCells();
  showChoices(choices, hasFocus);
  Object.assign(fault, { textContent: answer.fault ?? fault.textContent }).hidden = !fault.textContent;
  asked.hidden = !answer.asked || !choices.length;
  asked.lastElementChild.textContent = answer.asked;
  const advice = stage?.querySelector(".is-offered") ? "Your move: click the board, or a button." : "Your move.";
  say(answer.state === "failed" ? "The server could not go on with this game, and the organizer has been told." : answer.outcome ? element("b", "", answer.outcome) : advice);
}

function explain(error) {
  if (error instanceof SignedOut) say("Your sign-in has ended, and your game is kept. ", signInLink(), ".");
  else say(error.message, " ", Object.assign(element("a", "", "Reload"), { href: location.pathname }));
}

async function choose(index) {
  const hasFocus = form.contains(document.activeElement) && document.activeElement.textContent;
  const post = () => askJson(`?frames=${frames.length}`, new URLSearchParams({ csrf_token: form.elements.csrf_token.value, step, choice: index }), onTrouble);
  [picked, choices] = [choices[index].cells, []];
  markCells();
  say();
  for (const button of form.querySelectorAll("button")) button.disabled = true;
  const answer = await post().catch(async (error) => {
    if (!error.isStale) throw error;
    form.elements.csrf_token.value = (await askPage(location.pathname, onTrouble)).querySelector("[name=csrf_token]").value;
    return post();
  });
  await show(answer, hasFocus);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (choices.length) choose(Number(event.submitter.value)).catch(explain);
});
board.addEventListener("click", (event) => {
  const node = event.target.closest("[data-cell]");
  if (!node || !choices.length) return;
  const extended = (start) => cellsOf(node).map((cell) => [...start, cell]).find((way) => choices.some(({ cells }) => way.every((cell, at) => cells[at] === cell)));
  picked = extended(picked) ?? (node.classList.contains("is-picked") ? [] : (extended([]) ?? []));
  const left = picked.length ? fitting() : choices;
  if (picked.length && left.length === 1 && left[0].cells.length === picked.length) return void choose(left[0].index).catch(explain);
  markCells();
  showChoices(left); // such as a pawn's promotions, which the board cannot tell apart
});
addEventListener("resize", () => ((board.style.minHeight = ""), redraw()));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => redraw());
askJson(location.pathname, null, onTrouble).then(show).catch(explain);
