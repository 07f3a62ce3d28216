"""What the API's answers look like. Keys may be added. The changelog names any that goes."""

from datetime import UTC, datetime
from typing import Annotated, Any, Literal, NotRequired, TypedDict

from msgspec import Meta, Struct

from games import about
from judge.contests.contest import Phase
from judge.matches.values import SeatReport
from judge.store.uploads import UploadStatus
from judge.workbench.evidence import Finding

Instant = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
FrozenAt = Annotated[Instant | None, about("While the leaderboard is frozen, results are as of this.")]
Key = Annotated[str, about("Names a match. It is text, since it is too long for a JSON number.")]


def iso(instant: float) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="milliseconds")


class RefusalJson(Struct):
    error: Annotated[str, about("Why the request was refused, in words for a person.")]


class ContestSummaryJson(Struct):
    slug: Annotated[str, about("The contest's name in addresses.")]
    title: Annotated[str, about("The contest's name on pages.")]
    game: Annotated[str, about("The game's name.")]
    phase: Annotated[
        Phase, about("Entries are taken while it is `open`. It is `over` once all results are public.")
    ]
    timezone: Annotated[str, about("The zone of its days, such as Asia/Seoul.")]
    opens: Annotated[Instant, about("When entries open.")]
    closes: Annotated[Instant | None, about("The deadline, if there is one yet.")]
    frozen_at: FrozenAt


class ContestsJson(Struct):
    contests: Annotated[list[ContestSummaryJson], about("Those that you may see.")]


class AnnouncementJson(Struct):
    at: Annotated[Instant, about("When it was written.")]
    text: Annotated[str, about("In Markdown.")]


class ContestStateJson(ContestSummaryJson):
    """What is in force in a contest now. `keys.py` adds the contest's public keys to it."""

    languages: Annotated[list[str], about("The names of the languages that it takes.")]
    upload_mb: Annotated[int, about("The largest upload, in MB.")]
    settings: Annotated[dict[str, Any], about("The game's settings, as the rules state them.")]
    announcements: Annotated[list[AnnouncementJson], about("What the organizer has announced.")]
    secret_hash: Annotated[str, about("The hash of the secret from which all seeds come.")]
    secret: Annotated[str | None, about("That secret, once the contest is over.")]
    digest: Annotated[str | None, about("The digest of all its replays, once it is over.")]


class LanguageJson(Struct):
    name: Annotated[str, about("The language's name in commands and fields.")]
    version: Annotated[str | None, about("Of its compiler or runtime, if known.")]
    flags: Annotated[str, about("How a bot in it is built and run.")]
    libraries: Annotated[list[str], about("Those that a bot may use.")]
    starter: Annotated[str | None, about("The path of a starter bot on this site, if any.")]


class RulesJson(Struct):
    """A contest's rules. `text` is Markdown."""

    text: Annotated[str, about("The game's rules with the contest's settings, in Markdown.")]
    stages: Annotated[list[str], about("Each stage's format, in words.")]
    limits: Annotated[list[str], about("The limits on uploads and on bots, in words.")]
    languages: Annotated[list[LanguageJson], about("The languages that the contest takes.")]
    house_bots: Annotated[list[str], about("The names of the game's own bots, for practice.")]
    marks: Annotated[dict[str, str], about("In a course: the marks that each rule gives, by the rule.")]
    submissions_per_day: Annotated[int | None, about("The daily limit, if there is one.")]


class StarterJson(Struct):
    file: Annotated[str, about("The name to save it under.")]
    text: Annotated[str, about("Its source.")]


class KitJson(Struct):
    game: Annotated[str, about("The game's name.")]
    game_file: Annotated[
        Literal["game.zip", "for-bots.zip"] | None,
        about("For an uploaded game: the contest's route that has its files."),
    ]
    plays_at_home: Annotated[bool, about("Whether entrants get the referee, and so can play new matches.")]
    seats: Annotated[int, about("How many play a match of the current stage.")]
    sparring_partner: Annotated[str | None, about("The house bot of trials, if the game has any.")]
    settings: Annotated[dict[str, Any], about("The game's settings, without an opening book.")]
    takes_answers: Annotated[bool, about("Whether entrants upload answer files, and no program.")]
    starters: Annotated[dict[str, StarterJson], about("A working bot, by language.")]
    usual_language: Annotated[str, about("The starter to take if none is chosen.")]


class LoginJson(Struct):
    device_code: Annotated[str, about("The secret with which to collect the token.")]
    user_code: Annotated[str, about("Show it. The approving page shows it too.")]
    verification_uri: Annotated[str, about("The page on which to type that code.")]
    verification_uri_complete: Annotated[str, about("That page, with the code filled in.")]
    expires_in: Annotated[int, about("For how many seconds the codes work.")]
    interval: Annotated[int, about("The seconds to wait between requests for the token.")]


class TokenJson(Struct):
    access_token: Annotated[str, about("An API token. It works until it is revoked.")]
    token_type: Annotated[Literal["Bearer"], about("How to send it in `Authorization`.")]


class AccountJson(Struct):
    name: Annotated[str, about("The person's name.")]
    email: Annotated[str, about("Their address.")]


class _FiguresJson(TypedDict):
    name: Annotated[str, about("The bot's name.")]
    id: Annotated[int, about("The bot's id.")]
    pending: Annotated[int, about("How many of its matches are still to be played.")]
    points: NotRequired[Annotated[float, about("What its wins and draws are worth.")]]
    wins: NotRequired[Annotated[int, about("How many matches it has won.")]]
    draws: NotRequired[Annotated[int, about("How many it has drawn.")]]
    losses: NotRequired[Annotated[int, about("How many it has lost.")]]
    games: NotRequired[Annotated[int, about("How many it has played.")]]
    rating: NotRequired[Annotated[float, about("Its strength, on the scale of Elo.")]]
    margin: NotRequired[Annotated[float, about("How far the rating may be off, either way.")]]
    score: NotRequired[Annotated[float, about("Its score over all its matches or cases.")]]
    bests: NotRequired[Annotated[int, about("The cases in which nobody did better.")]]
    invalid: NotRequired[Annotated[int, about("The cases without a valid answer.")]]


class StandingJson(_FiguresJson):
    """The figures are the format's own. `interval` has the best and the worst likely rank.

    `version` is the number of the upload that the figures are of. While a newer one waits for its matches,
    `pending` is at least 1.
    """

    rank: Annotated[int, about("From 1. Tied bots share one.")]
    note: Annotated[str, about("A remark on the rank, such as what broke a tie.")]
    version: Annotated[int | None, about("The number of the upload that the figures are of.")]
    interval: NotRequired[Annotated[tuple[int, int], about("The best and the worst likely rank.")]]


class BaselineJson(_FiguresJson):
    """A baseline takes no rank. Its line is `below` that many rows of the standings."""

    baseline: Annotated[bool, about("Always true.")]
    rank: Annotated[None, about("Always null.")]
    below: Annotated[int, about("How many rows of the standings are above it.")]


class LaterRulingJson(Struct):
    """A ruling that came after a board was fixed, and does not change it."""

    id: Annotated[int, about("The bot's id.")]
    name: Annotated[str, about("The bot's name.")]
    kind: Annotated[Literal["disqualified", "withdrawn", "reinstated"], about("What was ruled.")]
    at: Annotated[Instant, about("When it was ruled.")]


class StandingsJson(Struct):
    standings: Annotated[list[StandingJson], about("The rows, the best first.")]
    board: Annotated[str | None, about("This board's name, or null before the first.")]
    complete: Annotated[bool, about("Whether it has all matches of the bots in play.")]
    boards: Annotated[list[str], about("The names of all public boards, the oldest first.")]
    rulings: Annotated[list[LaterRulingJson], about("Those made since this board was fixed.")]
    baselines: Annotated[list[BaselineJson], about("Bots that meet everyone, and take no rank.")]
    frozen_at: FrozenAt


class DetailsJson(Struct):
    """A board's details.

    `versus` has wins, draws and losses among the first rows. `details` is a bracket or a breakdown, whose
    players `entrants` maps to the rows' ids."""

    versus: Annotated[
        list[list[tuple[int, int, int]]], about("Wins, draws and losses, by row and opposing row.")
    ]
    details: Annotated[Any, about("A bracket or a breakdown, as the format has it.")]
    entrants: Annotated[dict[str, int], about("The rows' ids, by the players in `details`.")]


class MatchLineJson(Struct):
    key: Key
    stage: Annotated[int, about("From 1.")]
    deciding: Annotated[bool, about("Whether it was played after the deadline, for the result.")]
    label: Annotated[str, about("What tells it from other matches of these bots.")]
    title: Annotated[str, about("The label in words.")]
    seat: Annotated[int, about("This bot's seat, from 1.")]
    opponents: Annotated[list[str], about("The names of the other bots, in seat order.")]
    scores: Annotated[list[float], about("By seat.")]
    ranks: Annotated[list[int], about("By seat. The winner has 1.")]
    can_watch: Annotated[bool, about("Whether you may see its replay.")]


class OwnMatchJson(MatchLineJson):
    outcome: Annotated[
        Literal["win", "draw", "loss"] | None,
        about("A loss if anyone finished ahead. Null in a game for one seat."),
    ]
    verdict: Annotated[str, about("Your bot's first fault, or `ok`.")]


class WatchableMatchJson(Struct):
    key: Key
    stage: Annotated[int, about("From 1.")]
    deciding: Annotated[bool, about("Whether it was played after the deadline, for the result.")]
    names: Annotated[list[str], about("The bots' names, by seat.")]
    scores: Annotated[list[float], about("By seat.")]
    ranks: Annotated[list[int], about("By seat. The winner has 1.")]


class WatchableMatchesJson(Struct):
    matches: Annotated[list[WatchableMatchJson], about("One page of them.")]
    next: Annotated[str | None, about("The `after` of the next page. Null on the last.")]


class BotJson(Struct):
    """A bot on a board. `ranks` is by board."""

    standing: Annotated[StandingJson, about("Its row on the board.")]
    board: Annotated[str, about("The board's name.")]
    ranks: Annotated[dict[str, int], about("Its rank on recent boards, by their names.")]
    matches: Annotated[list[MatchLineJson], about("Those that the board counts, and you may know of.")]


class SeatJson(Struct):
    """A seat of a match. Only its owner and the organizer get its `report`."""

    name: Annotated[str, about("The bot's name.")]
    score: Annotated[float, about("What the game gave it.")]
    rank: Annotated[int, about("The winner has 1.")]
    report: Annotated[SeatReport | None, about("Its log, faults and times, if you may see them.")]


class MatchInFullJson(Struct):
    key: Key
    stage: Annotated[int, about("From 1.")]
    label: Annotated[str, about("What tells it from other matches of these bots.")]
    checksum: Annotated[str, about("Its replay's, as `judge verify` prints it.")]
    seats: Annotated[list[SeatJson], about("In the order of play.")]


class SubmissionJson(Struct):
    id: Annotated[int, about("The upload's id.")]
    contest: Annotated[str, about("Its contest's slug.")]
    status: Annotated[UploadStatus, about("`queued` and `checking` come before the verdict.")]
    message: Annotated[str, about("The verdict in words, with advice.")]
    warning: Annotated[bool, about("Whether it was accepted with a warning.")]
    active: Annotated[bool, about("Whether it is in play.")]
    practice: Annotated[bool, about("Whether it only plays one game, and is not entered.")]
    language: Annotated[str, about("The language that it was read as.")]
    received: Annotated[Instant, about("When the server got it.")]
    place_in_queue: Annotated[int | None, about("From 1, while it is queued.")]
    page: Annotated[str, about("The path of its page on this site.")]
    sent_by: Annotated[str, about("The name of the person who sent it.")]
    note: Annotated[str, about("What its sender says is new in it.")]
    version: Annotated[int | None, about("Its number among the bot's entries. Practice has none.")]
    file: Annotated[str, about("The name of the file that was sent.")]
    digest: Annotated[str, about("The SHA-256 of that file.")]
    program: Annotated[str, about("The digest of its source, by which replays name it.")]


class OutcomesJson(Struct):
    """A version's matches that can be shown so far. In a game for one seat, none is won, drawn or lost."""

    matches: Annotated[int, about("How many there are.")]
    wins: Annotated[int, about("Those in which it alone came first.")]
    draws: Annotated[int, about("Those in which it shared the first place.")]
    losses: Annotated[int, about("Those in which anyone finished ahead.")]
    faults: Annotated[int, about("Those in which it had a fault.")]


class VersionJson(SubmissionJson):
    record: Annotated[OutcomesJson, about("How it has done.")]


class VersionsJson(Struct):
    versions: Annotated[list[VersionJson], about("The oldest first.")]


class ProgressJson(Struct):
    state: Annotated[
        Literal["playing", "ready", "later", "never"],
        about(
            "`playing` means: ask again soon. `later` is not soon, and `never` is for an upload that gets"
            " no matches."
        ),
    ]
    message: Annotated[str, about("The same in words.")]
    due: Annotated[Instant | None, about("With `later`: when the board is due, if that is known.")] = None
    standing: Annotated[StandingJson | None, about("With `ready`: your bot's row on the board.")] = None


class TrialGameJson(Struct):
    opponent: Annotated[str, about("As the field `against` names it.")]
    build_log: Annotated[str, about("What the build printed.")]
    command: Annotated[str, about("How the bot was started.")]
    scores: Annotated[list[float], about("By seat. Yours is the first.")]
    report: Annotated[SeatReport | None, about("Your bot's log, faults and times, if it played.")]
    names: Annotated[list[str], about("The bots' names, by seat.")]
    ranks: Annotated[list[int], about("By seat. The winner has 1.")]


class CasesJson(Struct):
    seeds: Annotated[list[int], about("One for each example case.")]


class MatchesJson(Struct):
    matches: Annotated[list[OwnMatchJson], about("By stage and opponent, or with `lost` the worst first.")]


class ComparisonJson(Struct):
    id: Annotated[int, about("The comparison's id.")]
    new: Annotated[int, about("The id of the upload that is tested.")]
    old: Annotated[int, about("The id of the upload that it is compared with.")]
    against: Annotated[list[str], about("The opponents of both. Without any, they play each other.")]
    running: Annotated[bool, about("Whether it is still being played.")]
    finding: Annotated[Finding | None, about("What it has shown so far, in figures.")]
    message: Annotated[str, about("The same in words, or why it failed.")]


class EntryJson(Struct):
    id: Annotated[int, about("The bot's id.")]
    name: Annotated[str, about("The bot's name.")]
    state: Annotated[
        Literal["in play", "no good version", "withdrawn", "disqualified"],
        about("Whether it plays, or why not."),
    ]
    reason: Annotated[str, about("The organizer's reason for a ruling.")]
    finalist_notice: Annotated[
        Literal["through", "pending", "corrected"] | None,
        about("What you were told about going on to the next stage."),
    ]
    why_not_playing: Annotated[str | None, about("For a bot that was reinstated too late for this stage.")]
    members: Annotated[list[str], about("The names of its team's people.")]
    extended_to: Annotated[Instant | None, about("Your own deadline, if you have an extension.")]
    why_closed: Annotated[str | None, about("Why an upload would not be entered now, if so.")]
    left_today: Annotated[int | None, about("How many submissions the daily limit still allows.")]
    submissions: Annotated[list[SubmissionJson], about("All its uploads, with practice.")]
    comparisons: Annotated[list[ComparisonJson], about("Its latest comparisons.")]
    takes_challenges: Annotated[bool, about("Whether rivals may practise against it.")]
    opponents: Annotated[dict[str, str], about("For practice: their titles, by the value for `against`.")]


class ChallengesJson(Struct):
    takes_challenges: Annotated[bool, about("Whether rivals may now practise against your bot.")]


class CutoffJson(Struct):
    """A rank cutoff. `needed` is about how many legs, games or cases in all would settle it."""

    place: Annotated[int, about("The last place above the line.")]
    decides: Annotated[str, about("What depends on it, such as a prize.")]
    is_settled: Annotated[bool, about("Whether the order at the line is beyond noise.")]
    needed: Annotated[int | None, about("About how many legs, games or cases in all would settle it.")]


class HiddenBoardJson(Struct):
    board: Annotated[str, about("The board's name.")]
    complete: Annotated[bool, about("Whether all its matches are played.")]
    standings: Annotated[list[StandingJson], about("The rows, the best first.")]
    cutoffs: Annotated[list[CutoffJson], about("The lines between ranks that matter.")]


class DossierJson(Struct):
    id: Annotated[int, about("The bot's id.")]
    name: Annotated[str, about("The bot's name.")]
    state: Annotated[str, about("Whether it is in play, or why not.")]
    flags: Annotated[list[str], about("What the organizer should look at, in words.")]
    members: Annotated[list[str], about("Their addresses.")]


class DeskJson(Struct):
    """A contest's desk. `boards` has each stage's latest, hidden or not."""

    boards: Annotated[list[HiddenBoardJson], about("Each stage's latest board, hidden or not.")]
    entrants: Annotated[list[DossierJson], about("All of the contest's bots.")]
    uploads_waiting: Annotated[int, about("How many have no verdict yet.")]
    matches_remaining: Annotated[int, about("How many are still to be played.")]
    worker_slots: Annotated[int, about("How many matches can be played at once.")]
    host_faults: Annotated[list[str], about("The server's present problems with this contest.")]
