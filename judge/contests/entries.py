"""Joining a contest, uploading a bot, and the verdict on an upload."""

import hmac
import io
from contextlib import nullcontext
from itertools import count
from typing import IO, NamedTuple

from judge.contests import answer_files, languages, opponents, times, visibility
from judge.contests.contest import Contest, reloaded
from judge.contests.fields import present_roster
from judge.contests.roster import Entry, roster_at
from judge.errors import InputError, NotAllowed, TooMany
from judge.matches import bots
from judge.matches.game_record import fitted_settings
from judge.matches.isolation import RefereeEnded
from judge.matches.trials import Trial
from judge.matches.values import Match, derive_seed
from judge.store import Database, contests, entrants, members, places, uploads
from judge.store.entrants import Entrant, EntrantKind, Event
from judge.store.uploads import Submission
from judge.store.users import User
from judge.text.names import MAX_NAME, clean_line, name_key
from judge.work.tasks import Check
from submissions import Attachment, Source

MAX_WAITING = 50
PRACTICE_PER_HOUR = 240


class Upload(NamedTuple):
    file_name: str
    data: bytes | IO[bytes]
    received_at: float
    is_practice: bool = False  # it only plays one game, and is not entered
    opponent: str = ""
    sender: User | None = None
    seed_of: int | None = None  # an earlier practice game, whose seed it is to have
    is_free: bool = False  # of the daily limit

    def rewound(self) -> IO[bytes]:
        file = io.BytesIO(self.data) if isinstance(self.data, bytes) else self.data
        file.seek(0)
        return file


def join(db: Database, contest: Contest, user: User, name: str = "", invite_code: str = "") -> Entrant:
    """The user's entrant, added if need be. Without a name, the bot takes its owner's."""
    with db.transaction():
        if entrant := entrants.of_user(db, contest.id, user.id):
            return entrant
        if reason := why_not_admitted(db, contest, user):
            raise NotAllowed(reason)
        wanted, given = (name_key(code).encode() for code in (contest.config.invite_code, invite_code[:1000]))
        if needs_invite_code(db, contest, user) and not hmac.compare_digest(wanted, given):
            problem = "That is not the invite code" if given else "This contest needs an invite code"
            raise NotAllowed(f"{problem}. Ask the organizer for it.")
        name = name if name.strip() else free_name(db, contest.id, user.name)
        kind: EntrantKind = "test" if visibility.is_staff(db, contest, user) else "ranked"
        return add_entrant(db, contest.id, user.id, kind, name)


def _is_expected(db: Database, contest: Contest, user: User) -> bool:
    """Whether someone is on the contest's staff or on its class list."""
    return visibility.is_staff(db, contest, user) or bool(places.of_user(db, contest.id, user.id))


def needs_invite_code(db: Database, contest: Contest, user: User) -> bool:
    return bool(contest.config.invite_code) and not _is_expected(db, contest, user)


def why_not_admitted(db: Database, contest: Contest, user: User) -> str | None:
    """Why the contest's `access` keeps someone out, if it does."""
    access = contest.config.access
    if access == "open" or _is_expected(db, contest, user):
        return None
    if user.is_proven:
        return None if access == "confirmed" else f"{user.email} is not on the class list. Ask the organizer."
    # The same words whether or not the address is listed, since anyone can type it.
    return (
        f"This contest is for {'people on its class list' if access == 'roster' else 'confirmed addresses'},"
        " and your address is not confirmed. Confirm it on your account page, or ask the organizer."
    )


def free_name(db: Database, contest_id: int, wish: str) -> str:
    names = (f"{wish[: MAX_NAME - 6]} {number}" if number > 1 else wish[:MAX_NAME] for number in count(1))
    return next(name for name in names if not entrants.by_name_key(db, contest_id, name_key(name)))


def add_entrant(db: Database, contest_id: int, user_id: int | None, kind: EntrantKind, name: str) -> Entrant:
    name = _unused_name(db, contest_id, name, None)
    id = entrants.add(db, contest_id, kind, name, name_key(name))
    if user_id:
        members.add(db, contest_id, id, user_id)
    return Entrant(id, contest_id, kind, name)


def why_name_is_locked(db: Database, contest: Contest, entrant: Entrant) -> str | None:
    if entrant.name_is_locked:
        return "The organizer has named this bot. Ask them if you want another name."
    is_closed = contest.phase(db.now()) in ("closed", "over") and not contest.is_extended(
        entrant.id, db.now()
    )
    if entrant.kind == "ranked" and (contest.stage.number or is_closed):
        return "Names locked when entries closed. Ask the organizer if you need another."
    return None


def rename(db: Database, contest: Contest, entrant: Entrant, name: str) -> None:
    """Renames a bot for its owner."""
    with db.transaction():
        if reason := why_name_is_locked(db, reloaded(db, contest), entrants.by_id(db, entrant.id) or entrant):
            raise NotAllowed(reason)
        set_name(db, entrant, name, by_organizer=False)


def set_name(db: Database, entrant: Entrant, name: str, by_organizer: bool) -> str:
    name = _unused_name(db, entrant.contest_id, name, entrant)
    entrants.change(db, entrant.id, name=name, name_key=name_key(name), name_is_locked=by_organizer)
    contests.touch(db, entrant.contest_id)
    return name


def _unused_name(db: Database, contest_id: int, name: str, owner: Entrant | None) -> str:
    name = clean_line(name, "bot's name")
    holder = entrants.by_name_key(db, contest_id, name_key(name))
    if holder and not (owner and holder.id == owner.id):
        raise InputError(f"Another bot in this contest is called {name}. Choose a different name.")
    return name


def entry_of(db: Database, contest: Contest, entrant: Entrant) -> Entry:
    return present_roster(db, contest, entrant.id).get(entrant.id, Entry())


def why_closed(db: Database, contest: Contest, entrant: Entrant | None, now: float) -> str | None:
    """Why an upload would not be entered now, if it would not."""
    (opens, closes), zone, qualified = contest.entry_window, contest.config.zone, contest.stage.qualified
    if entrant and entrant.kind == "test":
        return None
    if entrant and (entry := entry_of(db, contest, entrant)).is_disqualified:
        return f"Your bot has been disqualified: {entry.reason}"
    is_locked = contest.stage.state != "open"
    if entrant and entrant.id in contest.extensions:
        closes, is_locked = contest.extensions[entrant.id], contest.stage.is_drawn
    if closes is not None and (now >= closes or is_locked):
        return f"Entries closed on {times.in_words(closes, zone)}."
    if now < opens:
        return f"Entries open on {times.in_words(opens, zone)}."
    if qualified is not None and not (entrant and entrant.id in qualified):
        return "Only those who qualified for this stage may enter it."
    return None


def left_today(db: Database, contest: Contest, entrant: Entrant, now: float) -> int | None:
    """How many more submissions the contest's daily limit allows. Rejected ones do not count."""
    limit, zone = contest.config.submissions_per_day, contest.config.zone
    if limit is None or entrant.kind == "test":
        return None
    today = times.local_day(now, zone)
    used = sum(
        not (each.is_practice or each.is_free)
        and each.status != "rejected"
        and times.local_day(each.received_at, zone) == today
        for each in uploads.counted_against(db, contest.id, entrant.id)
    )
    return max(limit - used, 0)


def submit(db: Database, contest: Contest, entrant: Entrant, upload: Upload) -> Submission:
    """Stores an upload. Once this returns, it is on the disk."""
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
    source = bots.read_upload(contest.game, upload.file_name, upload.data, allowed, contest.upload_mb)
    return _store(db, contest, entrant, upload, source)


def _submit_answers(db: Database, contest: Contest, entrant: Entrant, upload: Upload) -> Submission:
    """Answers need no worker, so they get their verdict at once, unless they have to wait for the game."""
    name, ungraded = _plain_file_name(upload.file_name), answer_files.UNGRADED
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
        # One that improves nothing must not cost its entrant a tie.
        entry = present_roster(db, reloaded(db, contest), entrant).get(entrant, Entry())
        conclude(db, submission, trial, activates=not entry.is_active or entry.player != player)
    return submission


def _store(db: Database, contest: Contest, entrant: Entrant, upload: Upload, source: Source) -> Submission:
    original = Attachment.of(lambda: nullcontext(upload.rewound()))
    with db.transaction():
        latest, against = reloaded(db, contest), upload.opponent * upload.is_practice
        check_admission(db, latest, entrant, upload.received_at, upload.is_practice, upload.is_free)
        if upload.sender and not visibility.role_of(db, contest, upload.sender).is_member(entrant.id):
            raise NotAllowed("Your team changed while this was being sent. Please send it again.")
        if not upload.is_practice:
            contests.touch(db, contest.id)
        return uploads.add(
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
        )


def _seed_giver(db: Database, entrant: Entrant, upload: Upload) -> int | None:
    if not (upload.is_practice and upload.seed_of):
        return None
    earlier = uploads.by_id(db, upload.seed_of)
    if not (earlier and earlier.is_practice and earlier.entrant_id == entrant.id):
        raise InputError("Only the seed of one of your own practice games can be kept.")
    return earlier.seed_of or earlier.id


def way_back(db: Database, contest: Contest, entrant: Entrant) -> Submission | None:
    """The version that the one in play replaced, if only the new one had a warning. Going back is free."""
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


def may_practise(db: Database, contest: Contest, entrant: Entrant | None, now: float) -> bool:
    """Whether practice is open: from the opening on, and also once entries have locked."""
    return now >= contest.opens and not (entrant and entry_of(db, contest, entrant).is_disqualified)


def check_admission(
    db: Database,
    contest: Contest,
    entrant: Entrant | None,
    now: float,
    is_practice: bool,
    is_free: bool = False,
) -> None:
    is_open = is_practice and may_practise(db, contest, entrant, now)
    if not is_open and (reason := why_closed(db, contest, entrant, now)):
        raise NotAllowed(reason)
    if not entrant:
        return
    earlier = uploads.counted_against(db, contest.id, entrant.id)
    if sum(each.is_waiting for each in earlier) >= MAX_WAITING:
        raise TooMany(f"You have {MAX_WAITING} uploads waiting to be checked. Let those finish first.")
    if is_practice:
        if sum(each.is_practice and each.received_at > now - 3600 for each in earlier) >= PRACTICE_PER_HOUR:
            raise TooMany(f"The limit is {PRACTICE_PER_HOUR} practice games an hour. Please wait a while.")
    elif not is_free and left_today(db, contest, entrant, now) == 0:
        raise TooMany(
            f"You have used today's {contest.config.submissions_per_day} submission(s). The count starts"
            f" again at midnight, {contest.config.timezone} time. Practice games are still open."
        )


def trial_task(db: Database, contest: Contest, submission: Submission) -> Check:
    game, secret = contest.game, contest.record.secret
    rival = next(iter(entrants.players(db, [submission.opponent_player or 0]).values()), None)
    if rival:
        opponent = rival.program
    else:  # without house bots, it plays itself
        opponent = (
            opponents.house_program(db, game, submission.opponent)
            if game.house_bots()
            else submission.program
        )
    programs = (submission.program, *[opponent] * (contest.seats - 1))
    full = fitted_settings(game, contest.config.settings)
    if submission.is_practice:
        settings, seed = full, derive_seed(secret, "practice", submission.seed_of or submission.id)
    else:
        settings = game.for_trial(full)
        label = (submission.id,) * game.has_hidden_information  # or the first would give the deal away
        seed = derive_seed(secret, "trial", submission.entrant_id, *label)
    seated = entrants.players(db, [submission.player, submission.opponent_player or 0]).values()
    slow = [each.program for each in seated if each.reference_only]
    return Check(Match.of(game, settings, programs, seed), full, slow, submission.is_practice)


def conclude(db: Database, submission: Submission, trial: Trial, activates: bool = True) -> None:
    """Records the verdict. A good entry becomes active as of its time of receipt."""
    is_entry = not submission.is_practice
    with db.transaction():
        message, events = trial.message, entrants.events(db, submission.contest_id, submission.entrant_id)
        in_play = next((each.submission for each in roster_at(events, None).values() if each.is_active), None)
        old = uploads.by_id(db, in_play) if is_entry and in_play else None
        if old and not trial.accepted:
            message += "\nThis upload was not entered: your last good version stays in play."
        elif old and trial.warning and trial.result and not old.has_warning and old.id < submission.id:
            message += "\nIt replaces a version that had no warning. You can go back to that on its page."
        if not uploads.conclude(db, submission.id, trial, message):
            return
        if trial.reference_only:
            uploads.keep_off_fast_path(db, submission.program)
        if trial.result:
            entrants.set_match_s(db, submission.player, trial.match_s)
            entrants.add_forbidden_acts(db, submission.player, trial.result.seats[0].forbidden_acts)
        if is_entry and trial.accepted and activates:
            at = submission.received_at
            entrants.add_event(
                db, Event(submission.entrant_id, at, "activate", submission.id, submission.player, "")
            )
        if is_entry:
            contests.touch(db, submission.contest_id)
