"""What the studio's editor holds.

Its form carries the whole of it: the upload that it started from, the open file, and every other changed
file. So Run and Submit send what the page shows, whatever has happened to the stored draft since.
"""

import hashlib
from typing import NamedTuple

import msgspec
from flask import abort
from msgspec.structs import replace
from werkzeug.datastructures import FileStorage

from judge.contests.contest import Contest
from judge.contests.uploads import languages
from judge.errors import InputError, StoreError
from judge.matches.bots.starters import starters_of
from judge.practice import drafting, source_files
from judge.practice.drafting import DraftRevision
from judge.practice.source_files import ONLY_FILE, BaseProject
from judge.store import uploads
from judge.store.practice import Draft, Work
from judge.store.uploads import Submission
from web.core.context import db, own_entrant, signed_in
from web.core.inputs import Id
from web.studio.uploading import UploadFields, take_upload


class EditorFields(UploadFields):
    """The studio's form. `source` is the text of the open file."""

    open: Id | None = None  # the upload that the work started from, or 0 for a starter
    path: str = ONLY_FILE  # the open file
    changes: str = ""  # the other changed files, as a JSON object of texts by path
    draft: Id = 0
    draft_revision: Id = 0
    text_digest: str = ""  # of the open file as the page came with it

    @property
    def saved(self) -> DraftRevision:
        return DraftRevision(self.draft, self.draft_revision)


class Editor(NamedTuple):
    project: BaseProject
    work: Work
    path: str
    saved: DraftRevision = DraftRevision()
    is_unsaved: bool = False

    @property
    def text(self) -> str:
        return self.work.changes.get(self.path, self.project.texts[self.path])

    @property
    def text_digest(self) -> str:
        """A hash of the open text.

        It shows whether anything was typed in a form that was sent without JavaScript.
        """
        return hashlib.sha256(self.text.encode()).hexdigest()[:16]

    @property
    def other_changes(self) -> str:
        others = {path: text for path, text in self.work.changes.items() if path != self.path}
        return msgspec.json.encode(others).decode() if others else ""


def _starter(contest: Contest) -> BaseProject:
    allowed = languages.allowed(db(), contest)
    starters = starters_of(contest.game, allowed)
    language = next(iter(starters or allowed), "")
    return source_files.of_starter(language, starters[language].text if starters else "")


def _project(contest: Contest, id: int | None) -> BaseProject | None:
    """The visitor's upload with this id, or a starter without one."""
    if not id or contest.format.takes_answers:
        return _starter(contest)
    upload = drafting.own_upload(db(), contest, signed_in(), id)
    return source_files.of_upload(db(), upload) if upload else None


def _draft_to_open(given: EditorFields, drafts: list[Draft], history: list[Submission]) -> Draft | None:
    """The draft that was asked for, or else the latest, unless its author has sent something since."""
    if asked_for := next((each for each in drafts if each.id == given.draft), None):
        return asked_for
    if given.open is not None or not drafts:
        return None
    own = (each for each in history if each.sent_by == signed_in().id)
    return None if any(each.received_at > drafts[0].saved_at for each in own) else drafts[0]


def opened(contest: Contest, given: EditorFields) -> Editor:
    """What the address asks for, or else the visitor's latest work."""
    entrant = own_entrant(contest)
    history = uploads.of_entrant(db(), entrant.id) if entrant else []
    draft = _draft_to_open(given, drafting.visible(db(), contest, signed_in()), history)
    if draft:
        base = draft.base
    elif given.open is None and history:
        base = history[-1].id
    else:
        base = given.open
    project = _project(contest, base) or abort(404, "You have no such submission.")
    work = draft.work if draft else project.unchanged
    path = given.path if given.path in project.texts else next(iter(work.changes or project.texts))
    return Editor(project, work, path, DraftRevision(draft.id, draft.revision) if draft else DraftRevision())


def sent(contest: Contest, given: EditorFields) -> Editor:
    """What the editor held when its form was sent."""
    project = _project(contest, given.open)
    if not project:
        raise InputError("This was opened from an upload that is not yours, or no longer is.")
    if given.source is None:
        raise InputError("The field 'source' is missing.")
    try:
        others = msgspec.json.decode(given.changes or "{}", type=dict[str, str])
    except ValueError as error:
        raise InputError(f"The field 'changes' must be a JSON object of texts: {error}.") from error
    language = given.language if given.language in languages.allowed(db(), contest) else project.language
    work = project.changed(language, others | {given.path: given.source})
    return Editor(project, work, given.path, given.saved, is_unsaved=True)


def save(contest: Contest, editor: Editor) -> Editor:
    if editor.work == editor.project.unchanged:
        drafting.discard(db(), signed_in(), editor.saved)
        return editor._replace(saved=DraftRevision(), is_unsaved=False)
    saved = drafting.save(db(), contest, signed_in(), editor.work, editor.saved)
    return editor._replace(saved=saved, is_unsaved=False)


def submit(contest: Contest, given: EditorFields) -> Submission:
    """Stores the file that was chosen, or else what the editor holds, which thereby stops being a draft."""
    if given.file is not None or given.source is None:
        if given.text_digest and given.text_digest != sent(contest, given).text_digest:
            raise InputError(
                "You chose a file and also changed the text, so nothing was sent."
                " Press the button again to send the text, or choose the file again to send the file."
            )
        return take_upload(contest, given)
    editor = sent(contest, given)
    if editor.project.upload and not editor.project.has_one_file:
        name, data = source_files.zipped(db(), editor.project.upload, editor.work.changes)
        given = replace(given, file=FileStorage(data, name))
    elif not editor.text.strip():
        raise InputError("The editor is empty. Write or paste your bot there, or choose a file to upload.")
    return take_upload(contest, given, lambda: drafting.discard(db(), signed_in(), editor.saved))


def after_refusal(contest: Contest, given: EditorFields) -> Editor:
    """What was typed, to show again. It is saved as a draft if it can be."""
    try:
        editor = sent(contest, given)
    except InputError:  # what was typed matters more than where it came from
        starter = _starter(contest)
        work = starter.changed(given.language, {ONLY_FILE: given.source or ""})
        return Editor(starter, work, ONLY_FILE, is_unsaved=True)
    try:
        return save(contest, editor)
    except (InputError, StoreError):
        return editor
