// A person's game against a bot. The server holds all of it, so a reload loses nothing.

import { element } from "../core/element.js";
import { run } from "../replay/player.js";
import { askJson, askPage, SignedOut, signInLink } from "../core/requests.js";
import { loadViewer, Stage } from "../replay/stage.js";
import { sleep } from "../core/time.js";

const CATCH_UP_MS = 2500; // at most this long is spent showing what happened between two of the person's moves
const RESULT_MS = 2000; // a frame that lasts so long shows a result, and is not hurried
const FOLDED_FROM = 13; // so many buttons are put away, if the board can be clicked instead

const root = document.getElementById("game");
const board = root.querySelector(".person-board");
const note = root.querySelector(".person-note"); // only an exhibition has one
const status = root.querySelector(".person-state");
const form = root.querySelector("form");
const fault = root.querySelector(".verdict");
const asked = root.querySelector("details");
const caption = element("p", "player-caption");

let frames = [];
let step; // how many moves the person has made
let choices = [];
let picked = []; // the cells clicked so far for the next move
let stage;
let isClickable = false;

const say = (...words) => status.replaceChildren(...words);
const onTrouble = () => say("The server cannot be reached. Your game is kept, and this is being tried again.");
const beginsWith = (cells, start) => start.every((cell, at) => cells[at] === cell);
const fitting = () => choices.filter(({ cells }) => cells.length && beginsWith(cells, picked));

/** Shows the frames from `from` on, and resolves at the last. */
async function playFrames(replay, from) {
  if (!stage) {
    const viewer = await loadViewer(root.dataset.viewer);
    stage = new Stage(viewer, "player-stage", { onCaption: (text) => (caption.textContent = text), onClick: pick });
    board.replaceChildren(stage.node, element("div", "caption-box", caption));
  }
  if (from < 0) from = frames.length - 1;
  const mounted = await stage.mount({ ...replay, frames }, from);
  if (from === mounted.last) return;
  from += 1;
  stage.show(from, mounted.lasts(from)); // the person's own move, at once
  const totalMs = frames.slice(from).reduce((sum, _, at) => sum + mounted.lasts(from + at), 0);
  const speed = () => Math.max(1.5, totalMs / CATCH_UP_MS);
  const lasts = (at) => mounted.lasts(at) * (mounted.lasts(at) >= RESULT_MS && at < mounted.last ? speed() : 1);
  await new Promise((resolve) =>
    run({ ...mounted, lasts }, from, speed, (index, tweenMs) => stage.show(index, tweenMs), resolve)
  );
}

/** Like `playFrames`. If the viewer fails, the game goes on by its buttons. */
async function showFrames(replay, from) {
  if (!frames.length) return;
  await playFrames(replay, from).catch((error) => {
    stage = undefined;
    board.replaceChildren(element("p", "notice warn", `The board could not be shown: ${error.message}.`));
  });
}

/** Marks the cells that can be clicked next. Resolves to whether the board has any. */
async function markCells() {
  const offered = fitting().map(({ cells }) => cells[picked.length]);
  return stage ? stage.offer(offered, picked).catch(() => false) : false;
}

/** Shows a button for each choice. `focused` is the label of the button that had the focus, if one had. */
function showChoices(shown, focused) {
  const buttons = shown.map(({ label, index }) => Object.assign(element("button", "", label), { value: index }));
  const isFolded = isClickable && shown.length >= FOLDED_FROM && shown.every(({ cells }) => cells.length);
  const wasOpen = form.querySelector("details")?.open;
  let box = element("div", "row", ...buttons);
  if (isFolded) {
    box = element("details", "", element("summary", "", `All ${shown.length} moves`), box);
    box.open = wasOpen;
  }
  form.lastElementChild.replaceChildren(box);
  if (!focused) return;
  const button = buttons.find((each) => each.textContent === focused) ?? buttons[0];
  const target = isFolded && !wasOpen ? form.querySelector("summary") : button;
  target?.focus({ preventScroll: true });
}

/** Asks for the game's state until the bots have moved. */
async function waitForBots(answer) {
  for (let waitMs = 40; answer.state === "thinking"; waitMs = Math.min(1.25 * waitMs, 1000)) {
    if (answer.replay) {
      frames = answer.replay.frames; // after a reload
      await showFrames(answer.replay, -1);
    }
    if (answer.is_paused) say("The contest is paused. Your game is kept, and goes on when the contest does.");
    else if (!frames.length) say("The game is being set up. A bot's first game can take a minute.");
    else if (waitMs > 100) say("The bot is thinking…");
    await sleep(waitMs);
    answer = await askJson(`?frames=${frames.length}`, null, onTrouble);
  }
  return answer;
}

function statusOf(answer) {
  if (answer.state === "failed") {
    return "The server could not go on with this game. The reason is in its log, for the organizer.";
  }
  if (answer.outcome) return element("b", "", answer.outcome);
  return isClickable ? "Your move: click the board, or a button." : "Your move.";
}

async function show(firstAnswer, focused) {
  const answer = await waitForBots(firstAnswer);
  const from = step === undefined ? -1 : frames.length - 1;
  frames = frames.concat(answer.replay.frames);
  step = answer.step;
  await showFrames(answer.replay, from);
  choices = answer.choices.map((each, index) => ({ ...each, index }));
  picked = [];
  isClickable = await markCells();
  if (choices.length < answer.choices.length) return; // the person has moved already
  showChoices(choices, focused);
  if (answer.fault) fault.textContent = answer.fault;
  fault.hidden = !fault.textContent;
  if (note) note.textContent = answer.note;
  asked.hidden = !answer.asked || !choices.length;
  asked.lastElementChild.textContent = answer.asked;
  document.querySelector(".person-exports").hidden = answer.state !== "over";
  say(statusOf(answer));
}

function explain(error) {
  if (error instanceof SignedOut) say("Your sign-in has ended, and your game is kept. ", signInLink(), ".");
  else say(error.message, " ", Object.assign(element("a", "", "Reload"), { href: location.pathname }));
}

function postChoice(index) {
  const fields = new URLSearchParams({ csrf_token: form.elements.csrf_token.value, step, choice: index });
  return askJson(`?frames=${frames.length}`, fields, onTrouble);
}

async function choose(index) {
  const focused = form.contains(document.activeElement) ? document.activeElement.textContent : "";
  picked = choices[index].cells;
  choices = [];
  markCells();
  say();
  for (const button of form.querySelectorAll("button")) button.disabled = true;
  const answer = await postChoice(index).catch(async (error) => {
    if (!error.isStale) throw error;
    const page = await askPage(location.pathname, onTrouble);
    form.elements.csrf_token.value = page.querySelector("[name=csrf_token]").value;
    return postChoice(index);
  });
  await show(answer, focused);
}

/** The cells of `start` and one of those clicked, if a choice begins that way. */
function extended(start, clicked) {
  const ways = clicked.map((cell) => [...start, cell]);
  return ways.find((way) => choices.some(({ cells }) => beginsWith(cells, way)));
}

/** Takes a click on a node of the viewer that stands for these cells. */
function pick(clicked) {
  if (!choices.length) return;
  const further = extended(picked, clicked);
  if (further) picked = further;
  else if (clicked.some((cell) => picked.includes(cell))) picked = [];
  else picked = extended([], clicked) ?? [];
  const left = picked.length ? fitting() : choices;
  if (picked.length && left.length === 1 && left[0].cells.length === picked.length) {
    choose(left[0].index).catch(explain);
    return;
  }
  markCells();
  showChoices(left); // such as a pawn's promotions, which the board cannot tell apart
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (choices.length) choose(Number(event.submitter.value)).catch(explain);
});
askJson(location.pathname, null, onTrouble).then(show).catch(explain);
