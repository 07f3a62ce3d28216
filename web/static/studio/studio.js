// Writes, runs and submits a bot without leaving the page. Without this, the form is an ordinary one.

import { Draft } from "./drafts.js";
import { createEditor, languageOf } from "./editor.js";
import { element } from "../core/element.js";
import { mountPlayer } from "../replay/player.js";
import { askJson, askPage, showWords, SignedOut, signInLink } from "../core/requests.js";
import { isReturn, withStorage } from "../core/shared-computer.js";
import { replacePart } from "../core/site.js";
import { sleep } from "../core/time.js";

const PLAIN_FIELD = "judge-plain-field"; // in the browser's storage

const byId = (id) => document.getElementById(id);
const form = byId("studio");
const { source, language, file, path, note } = form.elements;
const draft = new Draft(form, post, showDraft);
const editor = createEditor(source, () => draft.saveSoon());

let isSending = false;
let watched;
let player;

function say(tone, ...words) {
  byId("progress").className = tone && `notice ${tone}`;
  byId("progress").replaceChildren(...words);
}

const onTrouble = () => say("warn", "The server cannot be reached. Keep this page open: it keeps trying.");

function explain(error) {
  if (!(error instanceof SignedOut)) say("bad", error.message);
  else if (draft.isSaved) say("bad", "Your sign-in has ended. Your work is saved. ", signInLink(), ".");
  else say("bad", "Your sign-in has ended, so nothing was sent.");
}

function smallButton(label, action) {
  return Object.assign(element("button", "small", label), { type: "button", onclick: action });
}

// The draft

function showDraft() {
  const [tone, ...words] = draft.note;
  const hint = source.hidden ? "Esc leaves the editor. Ctrl+Enter runs." : "";
  showWords(byId("draft-note"), ...(words[0] ? words : [hint]));
  byId("draft-note").className = tone && `notice ${tone}`;
  byId("discard").hidden = !draft.isChanged;
}

async function openFile(name) {
  await draft.save();
  if (draft.isSaved) location.assign(draft.address(name));
}

async function discard() {
  if (!confirm(`Discard your changes to ${byId("opened").dataset.title}?`)) return;
  await draft.discard(onTrouble);
  location.replace(draft.address());
}

/** A file that is chosen takes the editor's place, so that the page shows what will be sent. */
function showChosenFile() {
  const chosen = file.files[0];
  byId("editor").hidden = Boolean(chosen);
  byId("chosen-file").hidden = !chosen;
  byId("chosen-file").querySelector("bdi").textContent = chosen?.name ?? "";
}

function forgetFile() {
  file.value = "";
  file.setCustomValidity("");
  showChosenFile();
}

function showLanguage() {
  editor.setLanguage(path.value ? languageOf(path.value) : language.value);
}

async function changeLanguage() {
  showLanguage();
  const starterOf = (
    option,
  ) => (option.dataset.starter
    ? fetch(option.dataset.starter).then((answer) => (answer.ok ? answer.text() : ""), () => "")
    : "");
  const starters = await Promise.all([...language.options].map(starterOf));
  // Only a starter is ever replaced, never someone's own work.
  if (!source.value.trim() || starters.some((text) => text.trim() === source.value.trim())) {
    editor.setText(starters[language.selectedIndex]);
  }
  showLanguage();
  draft.saveSoon();
}

// The run

function showRun(autoplay) {
  const root = byId("run").querySelector("[data-player]");
  const link = byId("run").querySelector("[data-line]");
  player?.abort();
  player = new AbortController();
  if (root) mountPlayer(root, { signal: player.signal, autoplay });
  editor.mark(!draft.isChanged && Number(link?.dataset.line), byId("run").querySelector(".verdict")?.textContent);
  link?.addEventListener("click", (event) => {
    event.preventDefault();
    editor.goTo(Number(link.dataset.line));
  });
  byId("run").querySelector("a[data-path]")?.addEventListener("click", (event) => {
    event.preventDefault();
    openFile(event.currentTarget.dataset.path).catch(explain);
  });
}

/** Takes over the parts of the page that a run changes. The choices for the next run stay as they are. */
async function showUpload(id) {
  const page = await askPage(`?${new URLSearchParams({ open: id, path: path.value })}`, onTrouble);
  if (watched !== id) return false;
  const { against, seed_of: seed } = form.elements;
  const focused = document.activeElement.id;
  const chosen = against?.value;
  const keepsSeed = seed?.checked;
  page.querySelector(`#other-drafts [data-draft="${draft.id}"]`)?.remove(); // what has been typed here since
  for (const part of document.querySelectorAll("[data-part]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && part.id === "run") part.replaceWith(fresh);
    else if (fresh) replacePart(part, fresh);
  }
  if ([...(form.elements.against?.options ?? [])].some((option) => option.value === chosen)) {
    form.elements.against.value = chosen;
  }
  if (form.elements.seed_of && seed) form.elements.seed_of.checked = keepsSeed;
  if (focused && document.activeElement === document.body) byId(focused)?.focus();
  return true;
}

/** Waits for an upload's verdict. */
async function watch(id, isShown) {
  watched = id;
  for (let waitMs = 40; watched === id; waitMs = Math.min(1.25 * waitMs, 1000)) {
    const { status, place_in_queue: place, practice } = await askJson(`/api/v1/submissions/${id}`, null, onTrouble);
    const isDone = status === "accepted" || status === "rejected";
    // One that has to wait is shown as it stands, so that a reload comes back to it.
    if (isDone || (!isShown && waitMs === 1000)) {
      if (!(await showUpload(id))) return;
      if (!isShown) draft.adoptLanguage(byId("opened").dataset.language);
      isShown = true;
      showLanguage();
      showRun(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    }
    if (isDone) return announce();
    say(
      "",
      practice ? "" : "It is safely stored. ",
      place > 1 ? `It is number ${place} in the queue.` : "It is being played…",
    );
    await sleep(waitMs);
  }
}

function announce() {
  const verdict = byId("verdict");
  const words = (selector) => verdict?.querySelector(selector)?.textContent.trim() ?? "";
  say("", `${words("h2")}: ${words(".tag").toLowerCase()}. ${words(".outcome")}`);
  byId("rules").open = false;
  const box = byId("run").getBoundingClientRect();
  const isBelow = box.left === form.getBoundingClientRect().left; // as on a phone
  if (isBelow && !document.activeElement.matches("textarea")) byId("run").scrollIntoView();
}

/** The server goes by the text where that is plainly not in the chosen language. */
function sayIfOtherLanguage(chosen) {
  const titleOf = (name) => [...language.options].find((option) => option.value === name)?.text;
  const taken = byId("opened").dataset.language;
  if (path.value || taken === chosen || !titleOf(taken)) return;
  const words = `The menu said ${titleOf(chosen)}, but the text is ${titleOf(taken)}, so it was taken as that. `;
  const link = Object.assign(element("a", "", "begin again from a starter"), { href: "?open=0" });
  say(
    "warn",
    words,
    `For ${titleOf(chosen)}, `,
    link,
    " and choose it there: this upload is kept. ",
    byId("progress").textContent,
  );
}

async function post(url, body, whenUnreachable) {
  try {
    return await askJson(url, body, whenUnreachable);
  } catch (error) {
    if (!error.isStale) throw error;
    // They may have signed in again in another tab, which changes the forms' token.
    const fresh = await askPage(location.pathname, whenUnreachable);
    if (fresh.body.dataset.person !== document.body.dataset.person) throw new SignedOut();
    const token = fresh.querySelector("[name=csrf_token]").value;
    for (const field of document.querySelectorAll("[name=csrf_token]")) field.value = token;
    body.set("csrf_token", token);
    return askJson(url, body, whenUnreachable);
  }
}

let last = {};

async function send(submitter) {
  const body = new FormData(form, submitter);
  const text = source.value;
  const isEntry = !body.has("practice");
  body.delete("file");
  // A second tap can come after a quick answer, and must not use up another submission.
  if (isSending || (isEntry && last.isEntry && last.text === text && performance.now() - last.at < 3000)) return;
  body.set("form_key", `${form.elements.form_key.value} ${performance.now()}`);
  const verb = isEntry ? "submits" : "runs";
  const whenUnreachable = () =>
    say(
      "warn",
      `The server cannot be reached. Keep this page open: it keeps trying, and ${verb} your bot as soon as it can.`,
    );
  say("", "Sending…");
  isSending = true;
  try {
    const id = await draft.upload(body, whenUnreachable);
    last = { isEntry, text, at: performance.now() };
    if (isEntry && note.value === body.get("note")) note.value = "";
    setTimeout(() => (isSending = false), 400);
    await watch(id, false);
    if (watched === id) sayIfOtherLanguage(body.get("language"));
  } catch (error) {
    isSending = false;
    explain(error);
  }
}

// Starting up

function offerPlainField() {
  const useAce = (isWanted) => {
    editor.useAce(isWanted);
    toggle.textContent = isWanted ? "Use a plain field" : "Use the editor";
    showDraft();
  };
  const toggle = smallButton("", () => {
    useAce(!source.hidden);
    withStorage((storage) => storage.setItem(PLAIN_FIELD, !source.hidden));
  });
  byId("discard").after(toggle);
  useAce(withStorage((storage) => storage.getItem(PLAIN_FIELD)) !== "true");
}

if (editor.hasAce) offerPlainField();
form.elements.text_digest.remove(); // here the page itself shows whether a file or the text is sent
draft.saveSoon();
showLanguage();
showRun(false);
if ("isWaiting" in byId("run").dataset) watch(Number(byId("run").dataset.id), true).catch(explain);

language.addEventListener("change", changeLanguage);
file.addEventListener("change", showChosenFile);
byId("chosen-file").querySelector("button").addEventListener("click", forgetFile);
addEventListener("pageshow", (event) => (isReturn(event) ? forgetFile() : showChosenFile()));
form.addEventListener("submit", (event) => {
  const { submitter } = event;
  if (file.files.length) return; // the browser shows a large upload's progress
  event.preventDefault();
  if (submitter?.name === "show") openFile(submitter.value).catch(explain);
  else if (submitter?.id === "discard") discard().catch(explain);
  else send(submitter);
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit(form.elements.practice);
}, true);
