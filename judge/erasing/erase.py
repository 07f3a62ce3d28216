"""Erases a person from the database. The preview is the erasure itself, rolled back."""

import tempfile
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO

from judge.contests import changes, finalists, joining
from judge.contests.boards.fields import entry_of
from judge.contests.changes import Approval, NeedsApproval
from judge.contests.contest import Contest, find_by_id, reloaded
from judge.contests.effects import Effect
from judge.contests.people import extensions, rulings, teams
from judge.erasing import leftovers, texts
from judge.erasing.person import Person, bears_name
from judge.errors import InputError, NotAllowed, StoreError
from judge.store import Database, audit, contests, entrants, erasure, jobs, places, uploads, users
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from judge.text.names import name_key
from submissions import Attachment, archives

_QUOTED = 120  # characters of each text that changes
_OUT_OF_REACH = (
    "These copies are out of reach, and may still have them: backups, archives and other files that were"
    " downloaded; messages that were sent; the server's own log; the caches of workers on other machines; and"
    " pictures, which are not searched."
)
_OWN_NAMES = (
    "Your name and confirmed address are taken out of announcements and other texts of the organizers."
    " Earlier names, your bots' names, and a part of a name that you chose can stay there. To have those"
    " taken out too, ask an organizer to erase you instead."
)
_OWN_WAIT_S = 3600  # people who erase themselves make the server write its database anew at most this often


@dataclass
class _Done:
    """What an erasure has done so far. Each list has names, with a word on each."""

    stopped: list[tuple[str, str]] = field(default_factory=list)
    finished: list[tuple[str, str]] = field(default_factory=list)
    teams: list[tuple[str, str]] = field(default_factory=list)
    bot_names: dict[str, dict[str, str]] = field(
        default_factory=dict
    )  # by slug, the new name of each old one
    blobs: set[str] = field(default_factory=set)


def erase_person(db: Database, actor: str, person: Person, approval: Approval) -> str:
    """Erases someone and returns a message. It raises `NeedsApproval` unless `approval` is of its preview."""
    own_copies, foreign_copies = leftovers.copies_with(db, person.addresses)
    with db.transaction():
        effects, blobs = _erase_rows(db, actor, person)
        if not person.is_own_wish:
            effects += _naming("These old copies of the database have them, and are deleted:", own_copies)
            effects += _naming("These files of yours in the data folder have them, and stay:", foreign_copies)
        effects.append(Effect(_OUT_OF_REACH))
        if approval.token != (token := changes.token_of(0, effects)):
            raise NeedsApproval(effects, Approval(0, token), [], bool(approval.token))
        wait_s = _OWN_WAIT_S if person.is_own_wish else 0
        leftovers.note(db, erasure.delete_unused_blobs(db, blobs), own_copies, wait_s)
    if person.is_own_wish:
        return "Your account is erased. The last deleted bytes leave the server's disk in about an hour."
    try:
        leftovers.remove(db)
    except StoreError as error:
        return f"They are erased, but deleted bytes are still on the disk. {error} The server keeps trying."
    return "They are erased. Backups and archives that were downloaded before still have them."


def _naming(text: str, names: list[str]) -> list[Effect]:
    return _listing(text, [(name, "") for name in names])


def _listing(text: str, items: list[tuple[str, str]]) -> list[Effect]:
    return [Effect(text, tuple(items))] if items else []


def _erase_rows(db: Database, actor: str, person: Person) -> tuple[list[Effect], set[str]]:
    """Erases a person's rows. Returns the effects, and the blobs that may now be unused."""
    account = person.account
    done = _Done()
    if account and account.is_organizer and sum(each.is_organizer for each in users.everyone(db)) == 1:
        raise InputError("This is the only organizer. Add another first.")
    listed_in = [_contest(db, each.contest_id) for each in person.places]
    done.bot_names = {contest.slug: {} for contest in listed_in}
    own_entrants = [each.entrant_id for each in person.places if each.entrant_id]
    for place in person.places:
        places.delete(db, place.id)
    for contest in listed_in:
        audit.record(db, actor, contest.slug, Act.ERASED_PLACE)
    if account:
        for membership in entrants.memberships_of(db, account.id):
            entrants.end_membership(db, membership.entrant_id, membership.user_id)
            own_entrants.append(membership.entrant_id)
    for id in dict.fromkeys(own_entrants):
        _leave_entrant(db, actor, person, id, done)

    if account:
        audit.record(db, actor, "", Act.ERASED_ACCOUNT, account=account.id)
        erasure.empty_account(db, account)
    else:
        audit.record(db, actor, "", Act.ERASED_LISTED_PERSON)
    others = erasure.names_in_use(db)
    recipients = person.addresses | ({account.email} if account else set())
    erasure.delete_letters(db, recipients - others)
    for job in jobs.of_kind(db, jobs.BOT_INPUT):  # these have bots' answers, and are made again on request
        jobs.delete(db, job)
    if person.is_own_wish:  # they may not read every text, so none is quoted
        texts.take_out_own_names(db, person, done.bot_names, others)
        in_texts = [Effect(_OWN_NAMES)]
    else:
        rewritten = texts.take_out_names(db, person, done.bot_names, others)
        in_texts = _naming("Their name is taken out of these texts:", [text[:_QUOTED] for text in rewritten])
    for id in contests.revisions(db):  # every page and archive that was kept is out of date
        contests.touch(db, id)

    effects = [
        *_listing(
            "This account is erased, with its drafts, sign-ins and tokens:",
            [(account.name, account.email)] if account else [],
        ),
        *_listing(
            "These places on class lists are erased, with their rows in the grades:",
            [
                (place.name or place.email, contest.config.title)
                for place, contest in zip(person.places, listed_in, strict=True)
            ],
        ),
        *_listing(
            "These bots are theirs alone, and stop playing. Their sources, logs and builds are deleted."
            " Published boards and replays stay, under a neutral name. While entries are open, they leave"
            " the standings with their matches, as a withdrawn bot does:",
            done.stopped,
        ),
        *_listing(
            "These bots are not in play. Their sources, logs and builds are deleted. Results and replays"
            " stay, under a neutral name:",
            done.finished,
        ),
        *_listing("These teams keep their work, with whatever its sources and logs say:", done.teams),
        *in_texts,
    ]
    return effects, done.blobs


def _contest(db: Database, id: int) -> Contest:
    contest = find_by_id(db, id)
    assert contest
    return contest


def _leave_entrant(db: Database, actor: str, person: Person, id: int, done: _Done) -> None:
    """Deals with an entrant that the person was in, and has now been taken out of."""
    entrant = entrants.by_id(db, id)
    assert entrant
    contest = _contest(db, entrant.contest_id)
    entrants.change(db, id, invitation=None)
    teammates = [each.name for each in entrants.members(db, id)]
    teammates += [each.name for each in places.awaited_by(db, id)]
    old_names = entrants.names_ever_of(db, id)
    if teammates:
        old_names = {name for name in old_names if bears_name(name, person, teammates)}
    neutral = _rename(db, entrant, old_names)
    done.bot_names.setdefault(contest.slug, {}).update(dict.fromkeys(old_names - {neutral}, neutral))
    remark = f"in {contest.config.title}" + (f", becomes {neutral}" if entrant.name in old_names else "")

    if teammates:
        done.teams.append((entrant.name, remark))
        _leave_team(db, person, entrant, teammates, neutral, done)
        return
    is_in_play = entry_of(db, contest, entrant).is_active and not contest.is_over
    if is_in_play and person.is_own_wish and contest.phase(db.now()) == "closed":
        raise NotAllowed(
            f"{contest.config.title} is being decided, and erasing your bot now could change others' results."
            " Wait until it is over, or ask an organizer to erase you."
        )
    (done.stopped if is_in_play else done.finished).append((entrant.name, remark))
    _end_bot(db, actor, person, contest, id, done)


def _rename(db: Database, entrant: Entrant, old_names: set[str]) -> str:
    """Replaces some of the names that a bot has had, on published boards too. Returns the neutral name."""
    wish = f"Entrant {entrant.id}"
    neutral = wish if entrant.name == wish else joining.free_name(db, entrant.contest_id, wish)
    for name in old_names:
        entrants.overwrite_names(db, entrant.id, name, neutral)
    if entrant.name in old_names:
        entrants.change(db, entrant.id, name=neutral, name_key=name_key(neutral))
    return neutral


def _leave_team(
    db: Database, person: Person, team: Entrant, teammates: list[str], neutral: str, done: _Done
) -> None:
    if bears_name(team.listed_as, person, teammates):
        entrants.change(db, team.id, listed_as=neutral)
        for place in places.of_contest(db, team.contest_id):
            if place.team == team.listed_as:
                places.change(db, place.id, team=neutral)
    for each in uploads.of_entrant(db, team.id):
        is_theirs = person.account is not None and each.sent_by == person.account.id
        if is_theirs or bears_name(each.file_name, person, teammates):
            _keep_only_the_program(db, each)
            done.blobs.add(each.original)


def _keep_only_the_program(db: Database, submission: Submission) -> None:
    """Replaces an uploaded archive by a zip of the program alone.

    The archive as it was sent has more, such as a folder with its sender's name.
    """
    suffix = PurePosixPath(submission.file_name).suffix[:9]
    original = submission.original
    with uploads.open_blob(db, original) as sent:
        is_archive = archives.is_archive("", sent.read(archives.HEAD_BYTES))
    if is_archive:
        with tempfile.TemporaryFile(dir=db.folder) as packed:
            uploads.source(db, submission.program).write_zip(packed)

            def rewound() -> nullcontext[IO[bytes]]:
                packed.seek(0)
                return nullcontext(packed)

            original = uploads.keep_attachment(db, Attachment.of(rewound))
            suffix = ".zip"
    erasure.replace_original(db, submission, f"bot{suffix}", original)


def _end_bot(db: Database, actor: str, person: Person, contest: Contest, id: int, done: _Done) -> None:
    """Erases the bot of an entrant that has no members left.

    Someone who has left the team keeps the files that they sent.
    """
    entrants.change(db, id, listed_as="", takes_challenges=False, name_is_locked=True)
    entrant = entrants.by_id(db, id)
    assert entrant

    def is_erased(sender_id: int | None) -> bool:
        sender = users.by_id(db, sender_id or 0)
        return (
            not sender or sender.is_erased or (person.account is not None and sender.id == person.account.id)
        )

    erased = [each for each in uploads.of_entrant(db, id) if is_erased(each.sent_by)]
    done.blobs |= erasure.erase_uploads(db, id, erased)
    if contest.is_extended(id, db.now()) and not contest.stage.is_drawn:
        extensions.end(db, contest, actor, entrant)
    teams.close_if_empty(db, contest, entrant, actor)
    rulings.drop_erased(db, reloaded(db, contest), actor, from_rejudge=True)
    finalists.follow(db, reloaded(db, contest))
