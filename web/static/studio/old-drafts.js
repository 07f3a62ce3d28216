// Version 0.2 kept drafts in the browser, where they outlasted signing out. This moves a person's own to the server, and deletes the rest.

const DRAFT_KEY = /^judge-draft (\S+) \d+ (\d+) /; // with the contest and the person

/** A person's drafts, the oldest first. The files that were changed in one upload become one draft. */
function draftsOf(person, keys) {
  const files = keys.filter((key) => key.match(DRAFT_KEY)?.[2] === person).map((key) => ({
    key,
    ...JSON.parse(localStorage.getItem(key)),
  }));
  const drafts = new Map();
  for (const file of files.sort((one, other) => one.at - other.at)) {
    const slug = file.key.match(DRAFT_KEY)[1];
    const name = `${slug} ${file.id}`;
    drafts.set(name, { slug, files: [...(drafts.get(name)?.files ?? []), file] });
  }
  return [...drafts.values()];
}

/** Returns the server's answer, or null if it could not be asked. */
async function send({ slug, files }) {
  const { id, path, text, language } = files.at(-1);
  const body = new FormData();
  const changes = JSON.stringify(Object.fromEntries(files.map((file) => [file.path, file.text])));
  try {
    const signIn = new DOMParser().parseFromString(await (await fetch("/signin")).text(), "text/html");
    const fields = {
      csrf_token: signIn.querySelector("[name=csrf_token]").value,
      open: id,
      path,
      source: text,
      language,
      changes,
    };
    for (const [name, value] of Object.entries(fields)) body.set(name, value);
    return await fetch(`/contests/${slug}/draft`, { method: "POST", body, headers: { Accept: "application/json" } });
  } catch {
    return null;
  }
}

function announce(slug, id) {
  const link = Object.assign(document.createElement("a"), {
    href: `/contests/${slug}/submit?draft=${id}`,
    textContent: "Open the draft",
  });
  const notice = Object.assign(document.createElement("p"), { className: "notice", role: "status" });
  notice.append("Unsent changes from this browser are now a draft in your account. ", link, ".");
  document.getElementById("main").prepend(notice);
}

/** Without a person, all are deleted. */
export async function moveOldDrafts(person, keys) {
  const kept = new Set();
  for (const draft of draftsOf(person, keys)) {
    const answer = await send(draft);
    if (answer?.ok) announce(draft.slug, (await answer.json()).draft);
    else if (![400, 403, 404].includes(answer?.status)) draft.files.forEach((file) => kept.add(file.key)); // for the next page to try
  }
  for (const key of keys) if (!kept.has(key)) localStorage.removeItem(key);
}
