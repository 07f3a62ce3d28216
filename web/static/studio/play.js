// A person's game against a bot. The server holds all of it, so a reload loses nothing.

import { element } from "../core/element.js";
import { run } from "../replay/player.js";
import { askJson, askPage, SignedOut, signInLink } from "../core/requests.js";
import { loadViewer, Stage } from "../replay/stage.js";
import { sleep } from "../core/time.js";

const CATCH_UP_MS = 2500; // at most this long is spent showing what happened between two of the person's moves
const FOLDED_FROM = 13; // so many buttons are put away, if the board can be clicked instead

const root = document.getElementById("game"), find = (selector) => root.querySelector(selector);
const [board, status, form, fault, asked] = [".person-board", ".person-state", "form", ".verdict", "details"].map(find);
const caption = element("p", "player-caption");

let frames = [], step, choices = [], picked = [], stage, isClickable = false;

const say = (...words) => status.replaceChildren(...words);
const onTrouble = () => say("The server cannot be reached. Your game is kept, and this is being tried again.");
const fitting = () => choices.filter(({ cells }) => cells.length && picked.every((cell, at) => cells[at] === cell));

/** Shows the frames from `from` on, and resolves at the last. */
async function playFrames(replay, from) {
  if (!stage) {
    stage = new Stage(await loadViewer(root.dataset.viewer), "player-stage", { onCaption: (text) => (caption.textContent = text), onClick: pick });
    board.replaceChildren(stage.node, element("div", "caption-box", caption));
  }
  if (from < 0) from = frames.length - 1;
  const mounted = await stage.mount({ ...replay, frames }, from);
  if (from === mounted.last) return;
  stage.show(++from, mounted.lasts(from)); // the person's own move, at once
  const totalMs = frames.slice(from).reduce((sum, _, at) => sum + mounted.lasts(from + at), 0);
  await new Promise((resolve) => run(mounted, from, () => Math.max(1.5, totalMs / CATCH_UP_MS), (index, tweenMs) => stage.show(index, tweenMs), resolve));
}

/** If the viewer fails, the game goes on by its buttons. */
async function showFrames(replay, from) {
  if (!frames.length) return;
  await playFrames(replay, from).catch((error) => {
    stage = undefined;
    board.replaceChildren(element("p", "notice warn", `The board could not be shown: ${error.message}.`));
  });
}

/** Resolves to whether the board has a cell to click. */
async function markCells() {
  const offered = fitting().map(({ cells }) => cells[picked.length]);
  return stage ? stage.offer(offered, picked).catch(() => false) : false;
}

function showChoices(shown, hasFocus) {
  const buttons = shown.map(({ label, index }) => Object.assign(element("button", "", label), { value: index }));
  const box = element("div", "row", ...buttons);
  const isFolded = isClickable && shown.length >= FOLDED_FROM && shown.every(({ cells }) => cells.length), wasOpen = form.querySelector("details")?.open;
  form.lastElementChild.replaceChildren(isFolded ? Object.assign(element("details", "", element("summary", "", `All ${shown.length} moves`), box), { open: wasOpen }) : box);
  if (hasFocus) (isFolded && !wasOpen ? form.querySelector("summary") : (buttons.find((each) => each.textContent === hasFocus) ?? buttons[0]))?.focus({ preventScroll: true });
}

async function show(answer, hasFocus) {
  for (let waitMs = 40; answer.state === "thinking"; waitMs = Math.min(1.25 * waitMs, 1000)) {
    if (answer.replay) {
      frames = answer.replay.frames; // after a reload
      await showFrames(answer.replay, -1);
    }
    if (waitMs > 100) say("The bot is thinking…");
    await sleep(waitMs);
    answer = await askJson(`?frames=${frames.length}`, null, onTrouble);
  }
  const from = step === undefined ? -1 : frames.length - 1;
  frames = frames.concat(answer.replay.frames);
  step = answer.step;
  await showFrames(answer.replay, from);
  choices = answer.choices.map((each, index) => ({ ...each, index }));
  picked = [];
  isClickable = await markCells();
  if (choices.length < answer.choices.length) return; // the person has moved already
  showChoices(choices, hasFocus);
  Object.assign(fault, { textContent: answer.fault ?? fault.textContent }).hidden = !fault.textContent;
  asked.hidden = !answer.asked || !choices.length;
  asked.lastElementChild.textContent = answer.asked;
  const advice = isClickable ? "Your move: click the board, or a button." : "Your move.";
  say(answer.state === "failed" ? "The server could not go on with this game, and the organizer has been told." : answer.outcome ? element("b", "", answer.outcome) : advice);
}

function explain(error) {
  if (error instanceof SignedOut) say("Your sign-in has ended, and your game is kept. ", signInLink(), ".");
  else say(error.message, " ", Object.assign(element("a", "", "Reload"), { href: location.pathname }));
}

async function choose(index) {
  const hasFocus = form.contains(document.activeElement) && document.activeElement.textContent;
  const post = () => askJson(`?frames=${frames.length}`, new URLSearchParams({ csrf_token: form.elements.csrf_token.value, step, choice: index }), onTrouble);
  picked = choices[index].cells;
  choices = [];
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

/** Takes a click on a node of the viewer that stands for these cells. */
function pick(clicked) {
  if (!choices.length) return;
  const extended = (start) => clicked.map((cell) => [...start, cell]).find((way) => choices.some(({ cells }) => way.every((cell, at) => cells[at] === cell)));
  const wasPicked = clicked.some((cell) => picked.includes(cell));
  picked = extended(picked) ?? (wasPicked ? [] : (extended([]) ?? []));
  const left = picked.length ? fitting() : choices;
  if (picked.length && left.length === 1 && left[0].cells.length === picked.length) return void choose(left[0].index).catch(explain);
  markCells();
  showChoices(left); // such as a pawn's promotions, which the board cannot tell apart
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (choices.length) choose(Number(event.submitter.value)).catch(explain);
});
askJson(location.pathname, null, onTrouble).then(show).catch(explain);
