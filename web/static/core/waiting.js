// The page that waits for a file. Its own address answers 202 until the file is made, and then with the file.

import { sleep } from "./time.js";

const status = document.querySelector("[data-ask-again]");

/** The first answer that is not "wait". While the server is away, it keeps asking. */
async function finalAnswer() {
  while (true) {
    await sleep(1000 * status.dataset.askAgain);
    const answer = await fetch(location.href, { method: "HEAD", headers: { Accept: "text/html" } }).catch(() => null);
    if (answer && answer.status !== 202) return answer;
  }
}

const answer = await finalAnswer();
if (answer.headers.has("Content-Disposition")) {
  const link = Object.assign(document.createElement("a"), { href: location.href, textContent: "Download it again" });
  status.replaceChildren("The file is ready, and your browser is saving it. ", link, ".");
  document.querySelector("[data-while-waiting]")?.remove();
}
location.replace(location.href); // which saves the file, or shows why there is none
