"""Storing an upload."""

import io
from collections.abc import Callable
from contextlib import nullcontext
from typing import IO, NamedTuple

from judge.contests import visibility
from judge.contests.boards.fields import entry_of, present_roster
from judge.contests.boards.roster import Entry
from judge.contests.contest import Contest, reloaded
from judge.contests.joining import why_not_admitted
from judge.contests.uploads import answer_files, languages, opponents
from judge.contests.uploads.admission import check_admission
from judge.contests.uploads.upload_trials import conclude
from judge.errors import InputError, NotAllowed, TooMany
from judge.matches.bots import admitting
from judge.matches.isolation import RefereeEnded
from judge.matches.trials import Trial
from judge.store import Database, contests, entrants, uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from judge.store.users import User
from judge.text.names import clean_line, plain_line
from submissions import Attachment, Source, text

MAX_NOTE = 1000


class Upload(NamedTuple):
    file_name: str
    data: bytes | IO[bytes]
    received_at: float
    is_practice: bool = False  # the upload only plays one game, and is not entered
    opponent: str = ""
    sender: User | None = None
    seed_of: int | None = None  # an earlier practice game, whose seed it is to have
    is_free: bool = False  # of the daily limit
    note: str = ""  # what is new in it
    on_stored: Callable[[Submission], None] | None = None  # called in the transaction that stores it

    def rewound(self) -> IO[bytes]:
        file = io.BytesIO(self.data) if isinstance(self.data, bytes) else self.data
        file.seek(0)
        return file


def clean_note(text: str) -> str:
    return clean_line(text, "note", MAX_NOTE) if plain_line(text[: 4 * MAX_NOTE]) else ""


def submit(db: Database, contest: Contest, entrant: Entrant, upload: Upload) -> Submission:
    """Stores an upload. Once this returns, the upload is on the disk."""
    upload = upload._replace(note=clean_note(upload.note))
    if upload.is_practice or opponents.kind_and_id(upload.opponent)[0] == "house":
        opponents.player_of(db, contest, entrant, upload.opponent)
    if upload.sender and (reason := why_not_admitted(db, contest, upload.sender)):
        raise NotAllowed(reason)
    check_admission(db, contest, entrant, upload.received_at, upload.is_practice, upload.is_free)
    if contest.load_error and not contest.epoch.game:  # nothing is known of the bots that it takes
        raise NotAllowed(
            "This contest's game is not installed, so no upload can be read. Please tell the organizer."
        )
    if contest.format.takes_answers:
        return _submit_answers(db, contest, entrant, upload)
    if not (allowed := languages.allowed(db, contest)):
        raise NotAllowed("This server has none of the contest's languages. Please tell the organizer.")
    warnings: list[str] = []
    source = admitting.read_upload(
        contest.game, upload.file_name, upload.data, allowed, contest.upload_mb, warnings.append
    )
    return _store(db, contest, entrant, upload, source, text.summary(warnings))


def _submit_answers(db: Database, contest: Contest, entrant: Entrant, upload: Upload) -> Submission:
    """Stores an upload of answer files.

    Answers need no worker, so they get their verdict at once, unless they have to wait for the game.
    """
    name = _plain_file_name(upload.file_name)
    ungraded = answer_files.UNGRADED
    if len(data := upload.rewound().read((contest.upload_mb << 20) + 1)) > contest.upload_mb << 20:
        raise InputError(f"The file is too large: the limit is {contest.upload_mb} MB.")
    if contest.is_resting or any(each.is_waiting for each in uploads.of_entrant(db, entrant.id)):
        answer_files.files_in(name, data)  # what can be refused without the game is refused now
        return _store(db, contest, entrant, upload, ungraded)
    graded = answer_files.grade(contest, name, data)
    with db.transaction():
        return _conclude_answers(db, contest, _store(db, contest, entrant, upload, ungraded), graded)


def grade_waiting_answers(db: Database, contest: Contest, submission: Submission) -> None:
    try:
        graded = answer_files.grade(contest, submission.file_name, uploads.blob(db, submission.original))
        _conclude_answers(db, contest, submission, graded)
    except (TooMany, RefereeEnded):  # no fault of the upload's, which waits on
        raise
    except InputError as error:
        conclude(db, submission, Trial(accepted=False, message=str(error)))


def _conclude_answers(
    db: Database, contest: Contest, submission: Submission, graded: answer_files.Graded
) -> Submission:
    with db.transaction():
        entrant = submission.entrant_id
        good = [
            each
            for each in uploads.of_entrant(db, entrant)
            if each.status == "accepted" and not each.is_practice
        ]
        earlier = uploads.source(db, good[-1].program) if good else None
        source, trial = answer_files.merge(contest, earlier, *graded, submission.is_practice)
        player = entrants.player_for(db, entrant, uploads.keep_source(db, source))
        # This one holds all the earlier answers, so it must come after them.
        received_at = max(each.received_at for each in (submission, *good))
        submission = uploads.amend(db, submission, player=player, received_at=received_at)
        # An upload that improves nothing must not cost its entrant a tie.
        entry = present_roster(db, reloaded(db, contest), entrant).get(entrant, Entry())
        conclude(db, submission, trial, activates=not entry.is_active or entry.player != player)
    return submission


def _store(
    db: Database, contest: Contest, entrant: Entrant, upload: Upload, source: Source, warning: str = ""
) -> Submission:
    """Stores an upload that has been read.

    `warning` is about its files, and becomes part of its verdict.
    """
    original = Attachment.of(lambda: nullcontext(upload.rewound()))
    with db.transaction():
        latest = reloaded(db, contest)
        against = upload.opponent if upload.is_practice else ""
        check_admission(db, latest, entrant, upload.received_at, upload.is_practice, upload.is_free)
        if upload.sender and not visibility.role_of(db, contest, upload.sender).is_member(entrant.id):
            raise NotAllowed("Your team changed while this was being sent. Please send it again.")
        if not upload.is_practice:
            contests.touch(db, contest.id)
        submission = uploads.add(
            db,
            entrant_id=entrant.id,
            player=entrants.player_for(db, entrant.id, uploads.keep_source(db, source)),
            received_at=upload.received_at,
            file_name=_plain_file_name(upload.file_name) or source.entry,
            original=uploads.keep_attachment(db, original),
            is_practice=upload.is_practice,
            sent_by=upload.sender and upload.sender.id,
            opponent=against or contest.game.sparring_partner,
            opponent_player=opponents.player_of(db, latest, entrant, against),
            seed_of=_seed_giver(db, entrant, upload),
            is_free=upload.is_free,
            message=warning,
            note=upload.note,
        )
        if upload.on_stored:
            upload.on_stored(submission)
        return submission


def _seed_giver(db: Database, entrant: Entrant, upload: Upload) -> int | None:
    if not (upload.is_practice and upload.seed_of):
        return None
    earlier = uploads.by_id(db, upload.seed_of)
    if not (earlier and earlier.is_practice and earlier.entrant_id == entrant.id):
        raise InputError("Only the seed of one of your own practice games can be kept.")
    return earlier.seed_of or earlier.id


def way_back(db: Database, contest: Contest, entrant: Entrant) -> Submission | None:
    """The previous version, if the version in play had a warning and the previous one had none.

    Going back does not count against the daily limit.
    """
    good = [
        each
        for each in uploads.of_entrant(db, entrant.id)
        if not each.is_practice and each.status != "rejected"
    ]
    if (
        len(good) < 2
        or entry_of(db, contest, entrant).submission != good[-1].id
        or contest.format.takes_answers
    ):
        return None
    old, new = good[-2:]
    return old if new.has_warning and not (new.is_free or old.has_warning or old.is_waiting) else None


def _plain_file_name(name: str) -> str:
    return "".join(filter(str.isprintable, name.replace("\\", "/").rpartition("/")[2][-200:])).strip()
