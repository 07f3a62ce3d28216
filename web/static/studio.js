// Writes, runs and submits a bot without leaving the page. Without this, the form is an ordinary one.

import { draftsOf } from "./drafts.js";
import { createEditor, languageOf } from "./editor.js";
import { element, mountPlayer } from "./player.js";
import { askJson, askPage, SignedOut, signInLink } from "./requests.js";
import { replacePart } from "./site.js";
import { sleep } from "./time.js";

const byId = (id) => document.getElementById(id);
const form = byId("studio"), { source, language, file } = form.elements, drafts = draftsOf(form.dataset.scope);
const opened = () => byId("opened").dataset;
const addressOf = ({ id, path }) => `?${new URLSearchParams({ open: id, ...(path && { path }) })}`;
const editor = createEditor(source, keepDraft);

let original = "isTyped" in form.dataset ? null : source.defaultValue; // the text of the upload that is open
let isKept = true, isSending = false, watched, player;

function say(tone, ...words) {
  byId("progress").className = tone && `notice ${tone}`;
  byId("progress").replaceChildren(...words);
}

const onTrouble = () => say("warn", "The server cannot be reached. Nothing is lost, and this is being tried again.");

function explain(error) {
  if (error instanceof SignedOut) say("bad", `Your sign-in has ended. ${isKept ? "Your draft is kept." : "Copy your code first."} `, signInLink(), ".");
  else say("bad", error.message);
}

function smallButton(label, action) {
  return Object.assign(element("button", "small", label), { type: "button", onclick: action });
}

// The draft

function keepDraft() {
  const isChanged = source.value !== original;
  isKept = (isChanged ? drafts.save(opened(), source.value, language.value) : drafts.drop(opened())) || !isChanged;
  drafts.place = opened();
  showDraft();
}

const draftNote = element("small"), otherDrafts = element("small");
const discard = smallButton("Discard changes", () => {
  if (!confirm(`Discard your changes to ${opened().title}?`)) return;
  drafts.drop(opened());
  location.assign(addressOf(opened()));
});

function showDraft() {
  const isChanged = source.value !== original, others = drafts.others(opened());
  discard.hidden = !isChanged;
  draftNote.textContent = !isKept ? "This browser cannot keep your changes, so run them before you leave." : isChanged ? "Your changes are kept in this browser." : source.hidden ? "Esc leaves the editor. Ctrl+Enter runs." : "";
  const links = others.map((each) => Object.assign(element("a", "", each.title, each.path && `, ${each.path}`), { href: addressOf(each) }));
  otherDrafts.replaceChildren(...links.flatMap((link, at) => [at ? "; " : "You also have unsent changes to ", link]));
}

function showLanguage() {
  editor.setLanguage(opened().path ? languageOf(opened().path) : language.value);
}

async function changeLanguage() {
  showLanguage();
  const starterOf = (option) => (option.dataset.starter ? fetch(option.dataset.starter).then((answer) => (answer.ok ? answer.text() : ""), () => "") : "");
  const starters = await Promise.all([...language.options].map(starterOf));
  // Only a starter is ever replaced, never someone's own work.
  if (!source.value.trim() || starters.some((text) => text.trim() === source.value.trim())) editor.setText(starters[language.selectedIndex]);
  showLanguage();
  keepDraft();
}

// The run

function showRun(autoplay) {
  const root = byId("run").querySelector("[data-player]"), link = byId("run").querySelector("[data-line]");
  player?.abort();
  player = new AbortController();
  if (root) mountPlayer(root, { signal: player.signal, autoplay });
  editor.mark(source.value === original && Number(link?.dataset.line), byId("run").querySelector(".verdict")?.textContent);
  link?.addEventListener("click", (event) => {
    event.preventDefault();
    editor.goTo(Number(link.dataset.line));
  });
}

/** Takes over the parts of the page that a run changes. The choices for the next run stay as they are. */
async function showUpload(id) {
  const page = await askPage(addressOf({ id, path: opened().path }), onTrouble);
  if (watched !== id) return;
  const { against, seed_of: seed } = form.elements, focused = document.activeElement.id;
  const [before, chosen, keepsSeed] = [{ ...opened() }, against?.value, seed?.checked];
  for (const part of document.querySelectorAll("[data-part]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && part.id === "run") part.replaceWith(fresh);
    else if (fresh) replacePart(part, fresh);
  }
  if ([...(form.elements.against?.options ?? [])].some((option) => option.value === chosen)) form.elements.against.value = chosen;
  if (form.elements.seed_of && seed) form.elements.seed_of.checked = keepsSeed;
  if (focused && document.activeElement === document.body) byId(focused)?.focus();
  history.replaceState(null, "", addressOf(opened()));
  return before;
}

/** Waits for an upload's verdict. `sent` is its text, if it came from this editor. */
async function watch(id, sent) {
  watched = id;
  for (let waitMs = 40, isShown = sent === undefined; watched === id; waitMs = Math.min(1.25 * waitMs, 1000)) {
    const { status, place_in_queue: place, practice } = await askJson(`/api/v1/submissions/${id}`, null, onTrouble);
    const isDone = status === "accepted" || status === "rejected";
    // One that has to wait is shown as it stands, so that a reload comes back to it.
    if (isDone || (!isShown && waitMs === 1000)) {
      const before = await showUpload(id);
      if (!before) return;
      if (!isShown) {
        [original, isShown] = [sent, true];
        if (source.value === sent) language.value = opened().language;
        drafts.drop(before);
        keepDraft();
        showLanguage();
      }
      showRun(!matchMedia("(prefers-reduced-motion: reduce)").matches);
    }
    if (isDone) return announce();
    say("", practice ? "" : "It is safely stored. ", place > 1 ? `It is number ${place} in the queue.` : "It is being played…");
    await sleep(waitMs);
  }
}

function announce() {
  const verdict = byId("verdict"), words = (selector) => verdict?.querySelector(selector)?.textContent ?? "";
  say("", `${words("h2")}: ${words(".tag").toLowerCase()}. ${words(".outcome")}`);
  byId("rules").open = false;
  const box = byId("run").getBoundingClientRect(), isBelow = box.left === form.getBoundingClientRect().left; // as on a phone
  if (isBelow && !document.activeElement.matches("textarea")) byId("run").scrollIntoView();
}

async function post(body) {
  try {
    return await askJson(form.action, body, onTrouble);
  } catch (error) {
    if (!error.isStale) throw error;
    // They may have signed in again in another tab, which changes the form's token.
    const fresh = (await askPage(location.pathname, onTrouble)).getElementById("studio");
    if (fresh?.dataset.scope !== form.dataset.scope) throw new SignedOut();
    body.set("csrf_token", (form.elements.csrf_token.value = fresh.elements.csrf_token.value));
    return askJson(form.action, body, onTrouble);
  }
}

let last = {};

async function send(submitter) {
  const body = new FormData(form, submitter), text = source.value, isEntry = !body.has("practice");
  body.delete("file");
  // A second tap can come after a quick answer, and must not use up another submission.
  if (isSending || (isEntry && last.isEntry && last.text === text && performance.now() - last.at < 3000)) return;
  body.set("form_key", `${form.elements.form_key.value} ${performance.now()}`);
  say("", "Sending…");
  isSending = true;
  try {
    const { id } = await post(body);
    last = { isEntry, text, at: performance.now() };
    setTimeout(() => (isSending = false), 400);
    await watch(id, text);
  } catch (error) {
    isSending = false;
    explain(error);
  }
}

// Starting up

const place = drafts.place, isAskedFor = new URLSearchParams(location.search).has("open") || "isTyped" in form.dataset;
if (!isAskedFor && place && drafts.find(place) && addressOf(place) !== addressOf(opened())) {
  const address = `${addressOf(place)}${location.search.replace("?", "&")}`;
  drafts.place = null; // so that an upload which is no longer theirs sends them away only once
  location.replace(address);
} else {
  const draft = original === null ? null : drafts.find(opened());
  const toggle = smallButton("", () => useAce((drafts.wantsPlainField = source.hidden) === false));
  const useAce = (isWanted) => {
    editor.useAce(isWanted);
    toggle.textContent = isWanted ? "Use a plain field" : "Use the editor";
    showDraft();
  };
  if (editor.hasAce) useAce(!drafts.wantsPlainField);
  if (draft && [...language.options].some((option) => option.value === draft.language)) language.value = draft.language;
  if (draft) editor.setText(draft.text);
  byId("draft").append(element("span", "", draftNote, " ", otherDrafts), element("span", "row", discard, editor.hasAce ? toggle : ""));
  byId("draft").hidden = false;
  keepDraft();
  showLanguage();
  showRun(false);
  if ("isWaiting" in byId("run").dataset) watch(Number(byId("run").dataset.id)).catch(explain);
}

language.addEventListener("change", changeLanguage);
form.addEventListener("submit", (event) => {
  if (file.files.length) return void (drafts.place = null); // the browser shows a large upload's progress
  event.preventDefault();
  send(event.submitter);
});
form.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit(form.elements.practice);
}, true);
addEventListener("beforeunload", (event) => isKept || event.preventDefault());
