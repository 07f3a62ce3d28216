// Requests that outlast a lost connection, for the pages that work without reloading.

import { sleep } from "./time.js";

const RETRY_MS = [300, 1000, 2000, 4000];

export class SignedOut extends Error {}

export const isSignedOut = (response) => response.status === 401 || new URL(response.url).pathname === "/signin";

/** Asks until the server answers. That is safe for a form too, whose key makes it act once. */
export async function ask(url, options, onTrouble) {
  for (let attempt = 0;; attempt++) {
    const response = await fetch(url, options).catch(() => null);
    const text = await response?.text().catch(() => null);
    if (typeof text === "string" && ![502, 504].includes(response.status)) {
      if (isSignedOut(response)) throw new SignedOut();
      return { response, text };
    }
    onTrouble();
    await sleep(RETRY_MS[attempt] ?? RETRY_MS.at(-1));
  }
}

/** Throws the server's own words for a refusal. */
export async function askJson(url, body, onTrouble) {
  const { response, text } = await ask(url, {
    method: body ? "POST" : "GET",
    body,
    headers: { Accept: "application/json" },
  }, onTrouble);
  const answer = response.headers.get("Content-Type")?.includes("json")
    ? JSON.parse(text)
    : { error: `The server answered ${response.status}.` };
  if (answer.error) throw Object.assign(new Error(answer.error), { isStale: answer.is_stale });
  return answer;
}

export async function askPage(url, onTrouble) {
  const { response, text } = await ask(url, {}, onTrouble);
  if (response.status === 404) throw new Error("This page is gone, or your sign-in has ended. Please reload the page.");
  if (!response.ok) throw new Error(`The server answered ${response.status}. Please reload the page.`);
  return new DOMParser().parseFromString(text, "text/html");
}

/** Asks once for a projector's view, which comes only if it has changed since `tag`. A failure is shown on the page. */
export async function askForView(url, tag) {
  const answer = await fetch(url, {
    headers: { "If-None-Match": tag },
    cache: "no-store",
    signal: AbortSignal.timeout(10_000),
  }).catch(() => null);
  const view = answer?.status === 200 && (await answer.json().catch(() => null));
  const isReached = Boolean(view) || answer?.status === 304;
  // A hidden contest answers 404 to someone who is signed out, or whose link was revoked. A private site answers 401 or 403.
  const trouble = [401, 403, 404].includes(answer?.status)
    ? ["This contest is gone, or your sign-in has ended. ", signInLink()]
    : ["Reconnecting…"];
  showWords(document.getElementById("connection"), ...(isReached ? [] : trouble));
  return isReached
    ? { view, tag: answer.headers.get("ETag"), serverTime: Number(answer.headers.get("Judge-Time")) }
    : {};
}

/** Puts texts and links in `node`, unless it says that already, so that nothing is read aloud twice or replaced under a click. */
export function showWords(node, ...words) {
  if (node.textContent !== words.map((word) => word.textContent ?? word).join("")) node.replaceChildren(...words);
}

export function signInLink() {
  return Object.assign(document.createElement("a"), {
    href: `/signin?${new URLSearchParams({ next: location.pathname + location.search })}`,
    textContent: "Sign in again",
  });
}
