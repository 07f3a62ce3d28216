// Small comforts. Every page but the replay player and the show works without them.

import { ask, askPage, SignedOut, signInLink } from "./requests.js";
import { isReturn } from "./shared-computer.js";
import { countdownText, sleep } from "./time.js";
import "./typed.js";

const TYPING_PAUSE_MS = 120;

/** Counts from the server's figure, so that a wrong clock here cannot mislead anyone about a deadline. */
function startCountdown(node) {
  const end = Date.now() + 1000 * node.dataset.left;
  const tick = () => {
    const left = Math.max(0, Math.ceil((end - Date.now()) / 1000));
    node.textContent = countdownText(left);
    if (left && node.isConnected) setTimeout(tick, 250);
    else if (!left && !document.querySelector("textarea")) setTimeout(() => location.reload(), 1000);
  };
  tick();
}

function addOwnTime(node) {
  const instant = new Date(node.dateTime);
  const [, sign, hours, minutes] = node.dateTime.match(/([+-])(\d\d):(\d\d)$/);
  if (Number(`${sign}1`) * (60 * hours + Number(minutes)) === -instant.getTimezoneOffset()) return;
  const style = { weekday: "short", day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  node.append(` (${instant.toLocaleString("en-GB", style)} your time)`);
}

function enliven(root) {
  root.querySelectorAll("[data-left]").forEach(startCountdown);
  root.querySelectorAll("time[data-local]").forEach(addOwnTime);
}

/** Replaces a part of the page, keeping how far its boxes are scrolled and which of its sections are open. */
export function replacePart(part, fresh) {
  const pairs = (selector) => {
    const before = part.querySelectorAll(selector);
    const after = fresh.querySelectorAll(selector);
    return before.length === after.length ? [...before].map((node, at) => [node, after[at]]) : [];
  };
  const places = pairs(".scroll, pre").map(([old, node]) => [node, old.scrollLeft, old.scrollTop]);
  for (const [old, node] of pairs("details")) node.open = old.open;
  part.replaceWith(fresh);
  for (const [node, left, top] of places) node.scrollTo(left, top);
  enliven(fresh);
}

function warnAbove(part, ...words) {
  const notice = Object.assign(document.createElement("p"), { className: "notice warn", role: "alert" });
  notice.append(...words);
  part.before(notice);
  return notice;
}

/** The page as it is now, or null if the sign-in has ended. While the server is away, a notice above `part` says so. */
async function askForThisPage(part) {
  let notice;
  const onTrouble = () => {
    notice ??= warnAbove(part, "The server cannot be reached, so this may be out of date. Trying again…");
  };
  try {
    const { text } = await ask(location.href, {}, onTrouble);
    return new DOMParser().parseFromString(text, "text/html");
  } catch (error) {
    if (!(error instanceof SignedOut)) throw error;
    warnAbove(part, "Your sign-in has ended, so this is no longer kept up to date. ", signInLink(), ".");
    return null;
  } finally {
    notice?.remove();
  }
}

/** Keeps a part of the page up to date, except while the visitor is typing in it. */
async function keepFresh(part) {
  let shown;
  while (part.dataset.refresh) {
    await sleep(1000 * part.dataset.refresh);
    const isInUse = () =>
      part.contains(document.activeElement) &&
      document.activeElement.matches("input, select, textarea, :focus-visible");
    if (document.hidden || isInUse()) continue;
    const page = await askForThisPage(part);
    if (!page) return;
    const fresh = page.getElementById(part.id);
    if (!fresh || fresh.outerHTML === shown || isInUse()) continue;
    if ("reloadWhenDone" in part.dataset && !fresh.dataset.refresh) return location.reload();
    shown = fresh.outerHTML;
    replacePart(part, fresh);
    part = fresh;
  }
}

function checkSize(file) {
  file.addEventListener("change", () => {
    const limit = Number(file.dataset.limitMb);
    file.setCustomValidity(
      file.files[0]?.size > limit * 2 ** 20 ? `The file is too large: the limit is ${limit} MB.` : "",
    );
    file.reportValidity();
  });
}

/** Shows what the server finds for a search while it is being typed. If that fails, the form is sent as usual. */
function searchAsTyped(form) {
  const results = document.getElementById(form.dataset.searches);
  const statusIn = (root) => root.querySelector("[data-searches] [role=status]");
  const addressNow = () => `${form.action}?${new URLSearchParams(new FormData(form))}`;
  form.addEventListener("input", async () => {
    const address = addressNow();
    results.ariaBusy = "true";
    await sleep(TYPING_PAUSE_MS);
    if (address !== addressNow()) return;
    const page = await askPage(address, () => {}).catch(() => null);
    if (address !== addressNow()) return;
    if (!page) return form.submit();
    results.replaceChildren(...page.getElementById(results.id).childNodes);
    statusIn(document).textContent = statusIn(page).textContent;
    results.ariaBusy = "false";
    history.replaceState(null, "", address); // going back then shows the same search
  });
}

/** In one part of a form with several buttons, Enter presses that part's own. */
function pressOnEnter(part) {
  part.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing || !event.target.matches("input")) return;
    event.preventDefault();
    part.querySelector("button").click();
  });
}

/** Each format has options of its own, so choosing one brings those. What was typed for another comes back with it. */
function followFormat(format) {
  const field = format.form.elements[format.name.replace(/format$/, "options")];
  const texts = JSON.parse(format.form.dataset.usualOptions);
  let chosen = format.value;
  format.addEventListener("change", () => {
    texts[chosen] = field.value;
    field.value = texts[chosen = format.value] ?? "";
  });
}

/** A form acts once for each key. Someone who comes back to a page and presses again means it, so they get a new key. */
function renewFormKeys() {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  for (const field of document.querySelectorAll("[name=form_key]")) field.value = key;
}

/** The answer to a form is not stored, so Back could not show it. Its place in the history goes to a page that can be loaded. */
function replaceInHistory(address) {
  for (const form of document.querySelectorAll("form:not([action])")) {
    form.setAttribute("action", location.pathname + location.search);
  }
  history.replaceState(null, "", location.origin + address);
}

if (document.body.dataset.addressForBack) replaceInHistory(document.body.dataset.addressForBack);
addEventListener("pageshow", (event) => isReturn(event) && renewFormKeys());
document.addEventListener("submit", (event) => {
  const question = event.target.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
for (const input of document.querySelectorAll("[data-own-zone] [name=timezone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ([...input.list.options].some((option) => option.value === zone)) input.value = zone;
}
enliven(document);
document.querySelectorAll("[data-refresh]").forEach(keepFresh);
document.querySelectorAll("[data-limit-mb]").forEach(checkSize);
document.querySelectorAll("[data-usual-options] [name^='stages.'][name$='.format']").forEach(followFormat);
document.querySelectorAll("[data-searches]").forEach(searchAsTyped);
document.querySelectorAll("[data-own-button]").forEach(pressOnEnter);
// A browser cannot point at a wrong field that is folded away.
document.addEventListener("invalid", (event) => {
  for (let part = event.target; (part = part.parentElement?.closest("details"));) part.open = true;
}, true);
