// The wall. It asks the server every few seconds, and keeps nothing but the latest answer and one replay.
import { element } from "../core/element.js";
import { run } from "../replay/player.js";
import { askForView } from "../core/requests.js";
import { loadViewer, Stage } from "../replay/stage.js";
import { countdownText, sleep } from "../core/time.js";

const POLL_MS = 2000;
const PAGE_MS = 7000;
const ANNOUNCEMENT_MS = 12_000;
const RESULT_MS = 6000;
const REPLAY_MS = 30_000;
const PICTURE_MS = 8000; // for a game whose result is a picture
const MOVED_MS = 30_000;
const ROWS = 13; // in a column
const FEWEST_ROWS = 8; // in a column
const byId = (id) => document.getElementById(id);
const [screen, wall, list, panel] = [
  byId("screen"),
  byId("wall"),
  byId("standings").querySelector("ol"),
  byId("match"),
];
const name = (text) => element("bdi", "one-line", text);
const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

let view;
let tag = "";
let aheadMs = 0;
let page = 0;
let moves = new Map();
let nodes = new Map();
let isOver = false;
let stopReplay;
let announcedAt = 0; // a new announcement goes first

// Standings

/** Where each row on show stands. The leaders stay in the first column, and the others take turns beside them. */
function layOut({ rows, matches }) {
  const columnsAcross = matches.length ? 2 : 3;
  const columns = Math.min(Math.ceil(rows.length / ROWS), innerWidth < innerHeight ? 1 : columnsAcross) || 1;
  const height = Math.max(Math.min(Math.ceil(rows.length / columns), ROWS), FEWEST_ROWS);
  const fixed = columns > 1 ? height : 0;
  const turning = columns * height - fixed;
  const pages = Math.max(Math.ceil((rows.length - fixed) / turning), 1);
  const start = fixed + (page % pages) * turning;
  return { columns, height, pages, shown: [...rows.slice(0, fixed), ...rows.slice(start, start + turning)] };
}

/** A disqualified bot keeps its row, with no medal and no figure. */
function rowParts(row) {
  if (row.is_disqualified) {
    return [element("b", "wall-rank", row.rank ?? ""), name(row.name), element("span", "", "Disqualified")];
  }
  const move = moves.get(row.id);
  const gain = move && Date.now() < move.until ? move.gain : 0;
  const arrow = element("i", gain > 0 ? "up" : "down", gain ? `${gain > 0 ? "▲" : "▼"}${Math.abs(gain)}` : "");
  return [element("b", `wall-rank rank-${row.rank}`, row.rank), name(row.name), arrow, element("span", "", row.figure)];
}

function drawStandings() {
  const { columns, height, pages, shown } = layOut(view);
  const before = nodes;
  const [heading, note] = byId("standings").querySelectorAll("h2 > *");
  heading.textContent = view.title;
  const frozen = view.is_frozen && `Frozen since ${view.frozen_since}`;
  const paging = pages > 1 && `${view.rows.length} bots, page ${(page % pages) + 1} of ${pages}`;
  note.textContent = [frozen, view.rows.length && view.column, paging].filter(Boolean).join(" · ");
  wall.classList.toggle("is-frozen", view.is_frozen);
  list.style.setProperty("--columns", columns);
  list.style.setProperty("--rows", height);
  nodes = new Map(shown.map((row, at) => {
    const node = before.get(row.id) ?? list.appendChild(element("li", "enters"));
    node.replaceChildren(...rowParts(row));
    node.classList.toggle("is-disqualified", Boolean(row.is_disqualified));
    node.style.setProperty("--column", Math.floor(at / height));
    node.style.setProperty("--row", at % height);
    return [row.id, node];
  }));
  for (const [id, node] of before) if (!nodes.has(id)) node.remove();
  Object.assign(wall.querySelector(".wall-empty"), {
    hidden: shown.length > 0,
    textContent: view.phase === "open" ? "Nobody is on the leaderboard yet." : "There are no standings to show yet.",
  });
}

function noteMoves(rows) {
  const before = new Map(view?.rows.map((row) => [row.id, row.rank]));
  moves = new Map(
    rows.map(({ id, rank }) => [
      id,
      before.has(id) && before.get(id) !== rank
        ? { gain: before.get(id) - rank, until: Date.now() + MOVED_MS }
        : moves.get(id),
    ]),
  );
}

// The heading, the clock and the foot

function drawWords() {
  wall.querySelector("h1 bdi").textContent = view.contest_title;
  byId("join").firstElementChild.textContent = ["closed", "over"].includes(view.phase) ? "Results at" : "Join at";
}

function drawClock() {
  const [label, time] = byId("clock").children;
  const left = Math.max(0, Math.ceil(view.counts_down_to - (Date.now() + aheadMs) / 1000));
  const countsDownTo = view.phase === "open" ? "Closes in" : "Opens in";
  label.textContent = view.counts_down_to ? countsDownTo : "";
  time.textContent = view.counts_down_to
    ? countdownText(left)
    : { open: "Entries are open", closed: "Entries are closed", over: "Finished" }[view.phase];
  byId("clock").classList.toggle("is-near", view.phase === "open" && Boolean(view.counts_down_to) && left < 600);
  const turn = Math.floor((Date.now() - announcedAt) / ANNOUNCEMENT_MS);
  const text = view.announcements[turn % view.announcements.length] ?? "";
  if (byId("announcement").textContent !== text) byId("announcement").textContent = text;
}

// Matches

function resultOf({ names, scores, ranks }) {
  const order = names.map((_, seat) => seat).sort((one, other) => ranks[one] - ranks[other]);
  return element(
    "div",
    "wall-result enters",
    ...order.map((seat) =>
      element("p", ranks[seat] === 1 ? "won" : "", name(names[seat]), element("b", "", number(scores[seat])))
    ),
  );
}

async function playReplay(match, heading) {
  const answer = await fetch(`${wall.dataset.replays}/${match.key}.json`, { signal: AbortSignal.timeout(10_000) });
  const replay = await answer.json();
  if (!answer.ok || !replay.frames.length) return;
  const viewer = await loadViewer(screen.dataset.viewer);
  const caption = element("p", "wall-caption one-line");
  if (isOver) return;
  const stage = new Stage(viewer, "wall-stage", {
    onCaption: (text) => (caption.textContent = text),
    onResize: () => stage.fitInto(panel),
  });
  panel.replaceChildren(heading, stage.node, caption);
  const mounted = await stage.mount(replay, 0);
  if (isOver) return;
  // A viewer's own names are too small for a hall.
  if (mounted.namesSeats) {
    heading.after(
      element(
        "p",
        "wall-names",
        ...replay.names.flatMap((each, seat) => [seat ? " v " : "", element("bdi", "", each)]),
      ),
    );
  }
  stage.fitInto(panel);
  // A long match is hurried a little, and joined near its end.
  let from = mounted.last;
  let totalMs = 0;
  while (from > 0 && totalMs < 2 * REPLAY_MS) totalMs += mounted.lasts(--from);
  stage.show(from);
  const speed = () => Math.max(1, totalMs / REPLAY_MS);
  await new Promise((
    resolve,
  ) => (stopReplay = run(mounted, from, speed, (index, tweenMs) => stage.show(index, tweenMs), resolve)));
  await sleep(mounted.opensAtEnd ? PICTURE_MS : 1500);
}

async function showMatches() {
  for (let seen = []; !isOver; await sleep(view?.matches.length ? RESULT_MS : POLL_MS)) {
    const matches = view?.matches ?? [];
    const match = matches.toSorted((one, other) => seen.indexOf(one.key) - seen.indexOf(other.key))[0];
    if (!match) continue;
    seen = [...seen.filter((key) => key !== match.key).slice(-50), match.key];
    const heading = element("h2", "", match.reason);
    if (view.has_replays) await playReplay(match, heading).catch(() => {}); // the result will do
    panel.replaceChildren(heading, resultOf(view.matches.find((each) => each.key === match.key) ?? match));
  }
}

// The server

async function follow() {
  const answer = await askForView(wall.dataset.view, tag);
  const fresh = answer.view;
  if (answer.serverTime) aheadMs = 1000 * answer.serverTime - Date.now();
  if (!fresh) return;
  tag = answer.tag;
  noteMoves(fresh.rows);
  if (fresh.announcements[0] !== view?.announcements[0]) announcedAt = Date.now();
  view = fresh;
  panel.hidden = !view.matches.length;
  drawWords();
  drawStandings();
  drawClock();
}

const goFullScreen = () => document.documentElement.requestFullscreen?.();
const timers = [
  setInterval(() => view && drawClock(), 250),
  setInterval(() => {
    if (!view) return;
    page++;
    drawStandings();
  }, PAGE_MS),
];
const stayAwake = () => document.hidden || navigator.wakeLock?.request("screen").catch(() => {});
byId("full-screen").addEventListener("click", goFullScreen);
document.addEventListener("visibilitychange", stayAwake);
stayAwake();
await follow();
showMatches();
while (!view?.has_show) await sleep(POLL_MS).then(follow);

// The show takes over this very page, since loading another would leave the full screen.
isOver = true;
stopReplay?.();
timers.forEach(clearInterval);
byId("full-screen").removeEventListener("click", goFullScreen);
history.replaceState(null, "", wall.dataset.replays.replace(/wall$/, "show"));
wall.remove();
import("./show.js");
