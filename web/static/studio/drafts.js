// Keeps what the studio's editor holds on the server, as a draft. The form's hidden fields say which draft, and which revision.

import { element } from "../core/element.js";
import { SignedOut } from "../core/requests.js";
import { hasPersonGone, saveBeforeSignOut } from "../core/shared-computer.js";
import { sleep } from "../core/time.js";

const SAVE_MS = 1000;
const RETRY_MS = 5000;
const LEAVING_MS = 3000;
const SILENCE_MS = 15_000;
const FIELDS = ["csrf_token", "open", "path", "source", "language", "changes", "draft", "draft_revision"];

export class Draft {
  #form;
  #post;
  #onChange;
  #stored; // the content that the server has, as a draft or as an upload
  #queue = Promise.resolve(); // each request needs the revision that the one before it brought
  #waiting = new Set(); // the `onTrouble` of each request in the queue, since one that is stuck holds up all
  #timer = null;
  #problem = null;
  #rival = 0; // the draft that this one was, until another page changed that
  #isGoingOn = false;

  /** `post(url, body, onTrouble)` sends a form. `onChange` is called whenever `note` may have changed. */
  constructor(form, post, onChange) {
    this.#form = form;
    this.#post = post;
    this.#onChange = onChange;
    this.#stored = "isUnsaved" in form.dataset
      ? null
      : this.#content(form.elements.source.defaultValue, form.dataset.language);
    this.#guardLeaving();
  }

  #content(text = this.#form.elements.source.value, language = this.#form.elements.language.value) {
    return JSON.stringify([text, language]);
  }

  get id() {
    return Number(this.#form.elements.draft.value);
  }

  get isSaved() {
    return this.#content() === this.#stored;
  }

  /** Whether it differs from the upload or the starter that it began as. */
  get isChanged() {
    return Boolean(this.id) || !this.isSaved;
  }

  /** The address that shows this work again. */
  address(path = this.#form.elements.path.value) {
    return `?${new URLSearchParams({
      open: this.#form.elements.open.value,
      ...(this.id && { draft: this.id }),
      ...(path && { path }),
    })}`;
  }

  /** What the entrant must know of the saving: a tone, and words. */
  get note() {
    if (!this.isSaved && this.#problem instanceof SignedOut) {
      const link = Object.assign(element("a", "", "Sign in again"), { href: "/signin", target: "_blank" });
      return [
        "bad",
        "Your latest changes are not saved, since your sign-in has ended. Keep this page open. ",
        link,
        " in a new tab, and they will be saved.",
      ];
    }
    if (!this.isSaved && this.#problem) return ["bad", `Your latest changes are not saved. ${this.#problem.message}`];
    if (this.#rival) {
      const link = Object.assign(element("a", "", "Open the other draft"), { href: `?draft=${this.#rival}` });
      return [
        "warn",
        "This draft was changed on another page too. Both are kept, and Run and Submit send what you see here. ",
        link,
        ".",
      ];
    }
    if (!this.isSaved) return ["", "Saving…"];
    return ["", this.id ? "Your draft is saved." : ""];
  }

  saveSoon(delayMs = SAVE_MS) {
    if (!this.isSaved) this.#timer ??= setTimeout(() => this.save(), delayMs);
    this.#onChange();
  }

  /** Resolves once the server has what is typed, or has refused it. */
  save() {
    clearTimeout(this.#timer);
    this.#timer = null;
    const onTrouble = () =>
      this.#setProblem(new Error("The server cannot be reached. Keep this page open: it keeps trying."));
    return this.#inTurn(onTrouble, async () => {
      if (this.isSaved || hasPersonGone()) return;
      const content = this.#content();
      try {
        const answer = await this.#send(this.#form.dataset.draftUrl, this.#fields());
        if (answer.is_other_kept) this.#rival = this.id;
        this.#setStored(content, answer.draft, answer.revision);
      } catch (error) {
        this.#setProblem(error);
        this.saveSoon(RETRY_MS);
      }
    });
  }

  /** Runs or submits a form's content, which thereby stops being a draft. It resolves to the upload's id. */
  upload(body, onTrouble) {
    const content = this.#content();
    const { open, changes } = this.#form.elements;
    return this.#inTurn(onTrouble, async () => {
      for (const name of ["draft", "draft_revision"]) body.set(name, this.#form.elements[name].value);
      const { id } = await this.#send(this.#form.action, body);
      open.value = id;
      changes.value = "";
      this.#rival = 0;
      this.#setStored(content, 0, 0);
      return id;
    });
  }

  /** Shows the language that the server took an upload for, unless the entrant has gone on working. */
  adoptLanguage(language) {
    if (this.isChanged) return;
    this.#form.elements.language.value = language;
    this.#stored = this.#content();
  }

  discard(onTrouble) {
    return this.#inTurn(onTrouble, async () => {
      await this.#send(`${this.#form.dataset.draftUrl}/discard`, this.#fields());
      this.#setStored(this.#content(), 0, 0);
    });
  }

  #inTurn(onTrouble, action) {
    this.#waiting.add(onTrouble);
    const done = this.#queue.then(action).finally(() => this.#waiting.delete(onTrouble));
    this.#queue = done.catch(() => {});
    return done;
  }

  #send(url, body) {
    const tellWaiting = () => this.#waiting.forEach((onTrouble) => onTrouble());
    const timer = setTimeout(tellWaiting, SILENCE_MS);
    return this.#post(url, body, tellWaiting).finally(() => clearTimeout(timer));
  }

  #fields() {
    const body = new FormData();
    for (const name of FIELDS) body.set(name, this.#form.elements[name].value);
    return body;
  }

  #setProblem(problem) {
    this.#problem = problem;
    this.#onChange();
  }

  #setStored(content, id, revision) {
    this.#stored = content;
    this.#problem = null;
    this.#form.elements.draft.value = id;
    this.#form.elements.draft_revision.value = revision;
    history.replaceState(null, "", this.address());
    this.saveSoon();
  }

  /** A link or a form waits a moment for the draft. If that is not enough, the browser asks before it leaves. */
  #guardLeaving() {
    const saveFirst = async (event, goOn) => {
      if (this.isSaved || this.#isGoingOn) return;
      event.preventDefault();
      event.stopPropagation();
      await Promise.race([this.save(), sleep(LEAVING_MS)]);
      this.#isGoingOn = true;
      goOn();
      this.#isGoingOn = false;
    };
    addEventListener("click", (event) => {
      const link = event.target.closest("a[href]:not([target], [data-line], [data-path])");
      if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) saveFirst(event, () => link.click());
    }, true);
    addEventListener("submit", (event) => {
      const { target, submitter } = event;
      if (target !== this.#form || target.elements.file.files.length) {
        saveFirst(event, () => target.requestSubmit(submitter));
      }
    }, true);
    addEventListener("beforeunload", (event) => {
      if (this.isSaved || hasPersonGone()) return;
      this.save();
      event.preventDefault();
    });
    document.addEventListener("visibilitychange", () => this.save());
    addEventListener("blur", () => this.save());
    saveBeforeSignOut(() => this.save());
  }
}
