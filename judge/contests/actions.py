"""The table of what an organizer can do to a running contest.

Each action is a struct: its fields are what the organizer gives, its docstring is its help, and `apply` is
its change. The desk's button, the command `judge contest VERB` and the API's route all come from `ACTIONS`.
Every action states an effect, so that the desk previews it as the others do.
"""

import inspect
from typing import Annotated, ClassVar, TypeAlias

from msgspec import Meta, Struct

from judge.contests import clock
from judge.contests.changes import Applied, ChangeResult
from judge.contests.contest import Contest
from judge.contests.effects import Effect
from judge.contests.finals import advancing, freezing
from judge.contests.people import extensions, lookup, rulings, set_marks, staff
from judge.contests.setup import announcing, editing, rejudging
from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, audit, entrants, notices, users
from judge.store.audit import Act
from judge.store.entrants import Entrant
from judge.text.words import plural

_Id: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
_StageNumber: TypeAlias = Annotated[int, Meta(ge=1)]
_Reason: TypeAlias = Annotated[
    str, Meta(description=f"Why, in at most {rulings.MAX_REASON:,} characters. The audit log keeps it.")
]

ID_FIELDS = ("entrant", "account")
"""The fields that may stand in place of `email`. A command has only the address."""


class Action(Struct, frozen=True, kw_only=True):
    verb: ClassVar[str]  # the name of its command, and the end of its address in the API
    arguments: ClassVar[tuple[str, ...]] = ()  # the fields that its command takes by position
    example: ClassVar[str] = ""  # of what follows the slug in its command
    is_for_assistants: ClassVar[bool] = False
    asks_first: ClassVar[bool] = True  # whether its command asks, after it has printed the preview

    @classmethod
    def help(cls) -> str:
        return inspect.cleandoc(cls.__doc__ or "")

    @classmethod
    def summary(cls) -> str:
        return cls.help().partition("\n")[0]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        raise NotImplementedError


class _OnEntrant(Action, frozen=True, kw_only=True):
    arguments: ClassVar[tuple[str, ...]] = ("email",)
    example = "ann@example.org"

    email: Annotated[str, Meta(description="The address of one of the bot's members.")] = ""
    entrant: Annotated[_Id | None, Meta(description="The bot's id, in place of `email`.")] = None

    def find_entrant(self, db: Database, contest: Contest) -> Entrant:
        if (self.entrant is not None) == bool(self.email):
            raise InputError("Name the bot by a member's address in 'email', or else by its id in 'entrant'.")
        if self.entrant is None:
            return lookup.entrant_with(db, contest, self.email)
        found = entrants.by_id(db, self.entrant)
        if not found or found.contest_id != contest.id or found.kind not in ("ranked", "test"):
            raise InputError(f"This contest has no bot with the id {self.entrant}.")
        return found


# From the deadline to the podium


def _stage_index(contest: Contest, number: int) -> int:
    """The place among the contest's stages of the one that an organizer names, who counts from 1."""
    count = len(contest.config.stages)
    if number > count:
        raise InputError(f"There is no stage {number}. This contest has only {plural(count, 'stage')}.")
    return number - 1


class CloseEntries(Action, frozen=True):
    """Close entries now.

    The server then locks the stage, and plays its deciding matches.
    """

    verb = "close"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return editing.close_entries(db, contest, actor)


class FreezeResults(Action, frozen=True):
    """Freeze the public results as they are now.

    Matches go on, and only the desk shows their results.
    """

    verb = "freeze"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return freezing.freeze(db, contest, actor)


class UnfreezeResults(Action, frozen=True):
    """Lift the freeze, and publish the results that it held back."""

    verb = "unfreeze"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return freezing.lift(db, contest, actor)


class TellFinalists(Action, frozen=True):
    """Tell those who go on to the next stage, without their ranks."""

    verb = "tell-finalists"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return advancing.tell_finalists(db, contest, actor)


class AdvanceStage(Action, frozen=True):
    """Start the next stage, once the current one is decided."""

    verb = "advance"

    stage: Annotated[
        _StageNumber | None, Meta(description="Start it only if it has this number. The first stage is 1.")
    ] = None

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        number = contest.stage.number + 1 if self.stage is None else _stage_index(contest, self.stage)
        return advancing.start_stage(db, contest, actor, number)


class RevealStage(Action, frozen=True):
    """Publish a stage's final standings and matches, without a show.

    The stages before it are published too. Revealing the last stage ends the contest.
    """

    verb = "reveal"

    stage: Annotated[
        _StageNumber | None, Meta(description="Its number. The first is 1. Left out, the current stage.")
    ] = None

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        number = contest.stage.number if self.stage is None else _stage_index(contest, self.stage)
        return advancing.reveal(db, contest, actor, number)


# Entrants and staff


class DisqualifyBot(_OnEntrant, frozen=True, kw_only=True):
    """Disqualify a bot. Its members see the reason."""

    verb = "disqualify"
    example = 'ann@example.org --reason "It is a copy."'

    reason: _Reason

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rulings.apply(db, contest, actor, self.find_entrant(db, contest), "disqualify", self.reason)


class ReinstateBot(_OnEntrant, frozen=True):
    """End a bot's disqualification, or else its withdrawal."""

    verb = "reinstate"

    reason: _Reason = ""

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rulings.apply(db, contest, actor, self.find_entrant(db, contest), "reinstate", self.reason)


class WithdrawBot(_OnEntrant, frozen=True):
    """Withdraw a bot, as its members could."""

    verb = "withdraw"

    reason: _Reason = ""

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rulings.apply(db, contest, actor, self.find_entrant(db, contest), "withdraw", self.reason)


class RenameBot(_OnEntrant, frozen=True, kw_only=True):
    """Rename a bot, on published boards too. Its members cannot change the name back."""

    verb = "rename"
    example = 'ann@example.org --name "Bot 7"'

    name: Annotated[str, Meta(description="The new name, of at most 60 characters.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rulings.rename(db, contest, actor, self.find_entrant(db, contest), self.name)


class ExtendDeadline(_OnEntrant, frozen=True, kw_only=True):
    """Give one person's team a later deadline.

    UNTIL is in the contest's time zone, unless it has an offset. A bare date means the end of that day.
    """

    verb = "extend"
    arguments = ("email", "until")
    example = "ann@example.org 2099-07-23T18:00"
    is_for_assistants = True
    asks_first = False

    until: Annotated[str, Meta(description="The new deadline, such as 2099-07-23T18:00.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        if self.email and self.entrant is None:  # they need not have entered yet
            entrant = lookup.entrant_for(db, contest, self.email)
        else:
            entrant = self.find_entrant(db, contest)
        return extensions.grant(db, contest, actor, entrant, self.until)


class EndExtension(_OnEntrant, frozen=True):
    """End a team's extension now. What it has uploaded counts."""

    verb = "end-extension"
    is_for_assistants = True

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return extensions.end(db, contest, actor, self.find_entrant(db, contest))


class OverrideMark(Action, frozen=True, kw_only=True):
    """Set one person's mark, in place of the one that their results give.

    They see it at once, with the reason.
    """

    verb = "mark"
    arguments = ("email", "mark")
    example = 'ann@example.org 8.5 --reason "Ill in the last week"'
    is_for_assistants = True

    email: Annotated[str, Meta(description="Their address.")]
    mark: Annotated[str, Meta(description="A number, such as 8.5.")]
    reason: _Reason

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return set_marks.put(db, contest, actor, self.email, self.mark, self.reason)


class UnsetMark(Action, frozen=True, kw_only=True):
    """Let one person's mark follow from their results again."""

    verb = "unmark"
    arguments = ("email",)
    example = "ann@example.org"
    is_for_assistants = True

    email: Annotated[str, Meta(description="Their address.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return set_marks.take_back(db, contest, actor, self.email)


class AddAssistant(Action, frozen=True):
    """Make someone an assistant, who sees every source and may give extensions."""

    verb = "add-assistant"
    arguments = ("email",)
    example = "ta@example.org"

    email: Annotated[str, Meta(description="The confirmed address of their account.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return staff.add_assistant(db, contest, actor, self.email)


class RemoveAssistant(Action, frozen=True):
    """Take an assistant off the contest's staff."""

    verb = "remove-assistant"
    arguments = ("email",)
    example = "ta@example.org"

    email: Annotated[str, Meta(description="The address of their account.")] = ""
    account: Annotated[_Id | None, Meta(description="The account's id, in place of `email`.")] = None

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        if (self.account is not None) == bool(self.email):
            raise InputError("Name the assistant by their address in 'email', or else by 'account'.")
        user = accounts.named(db, self.email) if self.account is None else users.by_id(db, self.account)
        if not user:
            raise InputError(f"There is no account with the id {self.account}.")
        return staff.remove_assistant(db, contest, actor, user)


# The matches


class StartRejudge(Action, frozen=True):
    """Play the current stage again, beside its present results.

    Those stand until the rejudge is applied.
    """

    verb = "rejudge"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rejudging.start(db, contest, actor)


class ApplyRejudge(Action, frozen=True):
    """Put a finished rejudge in place of the present results."""

    verb = "apply-rejudge"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rejudging.apply(db, contest, actor)


class DiscardRejudge(Action, frozen=True):
    """Drop the rejudge, and the changes of settings that wait for it."""

    verb = "discard-rejudge"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rejudging.discard(db, contest, actor)


class DeclareSampleSize(Action, frozen=True):
    """Raise the number of legs, games or cases that decide the current stage, and announce it."""

    verb = "declare"
    arguments = ("amount",)
    example = "8"

    amount: Annotated[_Id, Meta(description="How many legs, games or cases there are in all.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return editing.declare_sample_size(db, contest, actor, self.amount)


class LimitMatches(Action, frozen=True):
    """Limit the CPU time of a bot in one match. Once matches are played, this starts a rejudge."""

    verb = "limit-matches"
    example = "--match-s 30"

    match_s: Annotated[float, Meta(description="The limit, in seconds.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return editing.change_settings(db, contest, actor, {"match_s": self.match_s})


# News and repairs


class Announce(Action, frozen=True):
    """Put an announcement on the contest's front page."""

    verb = "announce"
    arguments = ("text",)
    example = '"The finals are in room 4."'

    text: Annotated[
        str, Meta(description=f"Markdown, of at most {announcing.MAX_ANNOUNCEMENT:,} characters.")
    ]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return announcing.announce(db, contest, actor, self.text)


class RejectUpload(Action, frozen=True):
    """Reject an upload that cannot be checked, and so holds up a board."""

    verb = "reject-upload"
    arguments = ("submission",)
    example = "42"

    submission: Annotated[_Id, Meta(description="The upload's id, as in the address of its page.")]

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return rulings.reject_upload(db, contest, actor, self.submission)


class RetryParkedWork(Action, frozen=True):
    """Clear the host faults, and try the work that they parked again."""

    verb = "retry"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        notices.clear_faults(db, contest.id)
        audit.record(db, actor, contest.slug, Act.CLEARED_FAULTS)
        effect = Effect("The uploads and matches that a host fault has held up are tried again.")
        return Applied("The faults are cleared, and parked work will be tried again.", [effect])


class TakeBackFuture(Action, frozen=True):
    """Take back the boards and stages that are dated in the future, after the clock ran ahead."""

    verb = "take-back-future"

    def apply(self, db: Database, contest: Contest, actor: str) -> ChangeResult:
        return clock.take_back(db, contest, actor)


ACTIONS: tuple[type[Action], ...] = (
    CloseEntries,
    FreezeResults,
    UnfreezeResults,
    TellFinalists,
    AdvanceStage,
    RevealStage,
    DisqualifyBot,
    ReinstateBot,
    WithdrawBot,
    RenameBot,
    ExtendDeadline,
    EndExtension,
    OverrideMark,
    UnsetMark,
    AddAssistant,
    RemoveAssistant,
    StartRejudge,
    ApplyRejudge,
    DiscardRejudge,
    DeclareSampleSize,
    LimitMatches,
    Announce,
    RejectUpload,
    RetryParkedWork,
    TakeBackFuture,
)
