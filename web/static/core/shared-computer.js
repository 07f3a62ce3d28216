// Keeps a person's pages from the next person at this browser.
// The server forbids storing those pages. This covers the ones in other tabs, and browsers that keep them for Back all the same.

import { sleep } from "./time.js";

const CHECK_MS = 1000;
const ASK_MS = 15_000;
const REPLY_MS = 200;
const SAVING_MS = 3000;
const person = document.body.dataset.person;
const otherTabs = new BroadcastChannel("judge-tabs");
let isRevoked = false;
let askedAt = Date.now();
let signedOutHereAt = -Infinity;

const whenTold = (word, action) => otherTabs.addEventListener("message", ({ data }) => data === word && action());

/** Whether a `pageshow` event comes from Back or Forward. */
export const isReturn = (event) =>
  event.persisted || performance.getEntriesByType("navigation")[0]?.type === "back_forward";

/** The id of who signed in last, or "0" after a sign-out. A sign-in that merely runs out leaves it, so that nothing typed is lost. */
const lastPerson = () => document.cookie.match(/(?:^|; )judge-person=(\d+)/)?.[1];

const lastPersonAtLoad = lastPerson();

export function hasPersonGone() {
  return isRevoked || ![undefined, person, lastPersonAtLoad].includes(lastPerson());
}

function leaveIfGone() {
  if (!hasPersonGone() || document.body.hidden) return;
  document.body.hidden = true;
  document.body.replaceChildren();
  location.replace(location.pathname + location.search);
}

async function serverSaysRevoked() {
  const answer = await fetch("/account/session").then((response) => response.json()).catch(() => null);
  return answer?.is_revoked === true;
}

/** Finds out whether the sign-in was ended from elsewhere. One tab asks for all of this browser's. */
async function askIfDue() {
  if (Math.abs(Date.now() - askedAt) < ASK_MS) return;
  askedAt = Date.now();
  otherTabs.postMessage("asked");
  if (!(await serverSaysRevoked())) return;
  await sleep(CHECK_MS); // a new password in this browser ends its sign-in a moment before it brings the next
  if (!(await serverSaysRevoked())) return;
  otherTabs.postMessage("revoked");
  leaveForGood();
}

function leaveForGood() {
  isRevoked = true;
  leaveIfGone();
}

function check() {
  leaveIfGone();
  askIfDue();
}

/** Makes Sign out in another tab wait a moment for `save`. */
export function saveBeforeSignOut(save) {
  whenTold("signing out", async () => {
    otherTabs.postMessage("saving");
    await save();
    otherTabs.postMessage("saved");
  });
}

async function signOutOnceSaved(event) {
  if (!event.target.matches('[action="/signout"]')) return;
  event.preventDefault();
  let saving = 0;
  whenTold("saving", () => saving++);
  whenTold("saved", () => saving--);
  otherTabs.postMessage("signing out");
  const end = performance.now() + SAVING_MS;
  do await sleep(REPLY_MS); while (saving > 0 && performance.now() < end);
  signedOutHereAt = performance.now();
  event.target.submit();
}

function clearSignInForms() {
  for (const field of document.querySelectorAll("input[type=password]")) field.form.reset();
}

/** Returns what the action does, or null if the browser's storage is full or turned off. */
export function withStorage(action, kind = "localStorage") {
  try {
    return action(window[kind]);
  } catch {
    return null;
  }
}

if (person) {
  // The tab that signs out is on its way to another page, which a reload would cut short.
  setInterval(() => performance.now() - signedOutHereAt > SAVING_MS && check(), CHECK_MS);
  addEventListener("pageshow", check);
  document.addEventListener("visibilitychange", check);
  document.addEventListener("submit", signOutOnceSaved);
  whenTold("asked", () => (askedAt = Date.now()));
  whenTold("revoked", leaveForGood);
}
addEventListener("pagehide", clearSignInForms);
addEventListener("pageshow", (event) => isReturn(event) && clearSignInForms());

// Until someone has signed in or out, drafts from before the upgrade wait for their author.
const oldKeys = (withStorage(Object.keys) ?? []).filter((key) => /^judge-(draft|place) /.test(key));
if (oldKeys.length && (person || lastPerson() === "0")) {
  import("../studio/old-drafts.js").then(({ moveOldDrafts }) => moveOldDrafts(person ?? "", oldKeys));
}
