"""What the rest of judge expects of any game. `judge check-game` runs these, and so do our own tests."""

import os
import re
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import quote

import msgspec
from msgspec import inspect
from msgspec.structs import replace

from games import Fault, Game, Settings, game_names, load_game, viewer_page
from judge.contests.contest_file import read_config
from judge.errors import InputError, RefereeFault
from judge.matches import replays
from judge.matches.arena import Arena
from judge.matches.bots import admitting
from judge.matches.bots.starters import starters_of
from judge.matches.exports import export_input
from judge.matches.folders.game import FolderGame
from judge.matches.frames import Viewpoint, hides_something
from judge.matches.live_match import LiveMatch
from judge.matches.replays import Occasion
from judge.matches.values import Match, Result
from judge.text.validation import describe_fields, game_settings
from sandbox import SandboxError
from sandbox.runtimes import deno_path, javascript
from submissions import Source
from submissions.languages import LANGUAGES

_JUNK: tuple[Any, ...] = (None, 7.5, -1, 10**30, "?", "", [[]], {"a": 1}, [1, "x"], True)
_MAX_TURNS = 200_000
# V8 compiles the text as a module, which is never linked or run. Deno has no permissions meanwhile.
_PARSE_MODULE = """
import { SourceTextModule } from "node:vm";
const text = await new Response(Deno.stdin.readable).text();
try {
  new SourceTextModule(text);
} catch (error) {
  console.error(String(error));
  Deno.exit(1);
}
"""


class GameFlaw(Exception):
    pass


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise GameFlaw(otherwise)


class SamplePlayer:
    """Plays short matches of one game, each only once."""

    def __init__(self, game: Game[Any], arena: Arena, languages: Collection[str] = ()) -> None:
        """`languages` are those in which the starters that judge writes are tried. By default, all."""
        self.game = game
        self.languages = languages or admitting.languages_of(game)
        self._arena = arena
        if isinstance(game, FolderGame):
            arena.workshop.keep(game.rules)
        self._samples: dict[int, replays.Replay] = {}

    @property
    def seat_counts(self) -> list[int]:
        """The numbers of seats that a format or a command can ask for."""
        return sorted({1, 2, self.game.usual_seats, self.game.seats[-1]}.intersection(self.game.seats))

    def play(self, first: Source | None = None, seats: int = 0) -> Result:
        random = admitting.house_bot(
            self.game, "random" if "random" in self.game.house_bots() else self.game.sparring_partner
        )
        sources = [first or random, *[random] * ((seats or self.game.usual_seats) - 1)]
        settings = self.game.for_trial(game_settings(self.game, {}))
        return self._arena.play_one(Match.of(self.game, settings, map(self._arena.workshop.keep, sources), 5))

    def sample(self, seats: int = 0) -> replays.Replay:
        seats = seats or self.game.usual_seats
        if seats not in self._samples:
            self._samples[seats] = replays.unpack(self.play(seats=seats).replay)
        return self._samples[seats]


def _is_judged_by_tools(game: Game[Any]) -> bool:
    """Whether a game is a marathon with ready-made tools. Such tools seldom come with any bot."""
    return isinstance(game, FolderGame) and not game.manifest.referee and game.seats[-1] == 1


def is_declared_in_full(bench: SamplePlayer) -> None:
    game = bench.game
    is_installed = game.name in game_names() and load_game(game.name) is game
    _require(game.digest or is_installed, "Its name must be its entry point's.")
    _require(
        game.seats[0] >= 1 and game.usual_seats in game.seats, "usual_seats must be one of seats, from 1."
    )
    required = set() if _is_judged_by_tools(game) else {game.sparring_partner}
    if not game.digest:
        required.add("random")
    for name in required:
        _require(name in game.house_bots(), f"There is no bot called {name} in its folder house/.")
        _require(
            name not in game.private_house_bots, f"Entrants need {name} at home, so it cannot be private."
        )
    named = {
        "private_house_bots": game.private_house_bots,
        "slow_house_bots": game.slow_house_bots,
        "house_bots_by_strength": game.house_bots_by_strength,
        "house_bot_files": game.house_bot_files,
        "exhibitions": [each.get("bot", "") for each in game.exhibitions.values()],
    }
    for key, names in named.items():
        for name in names:
            _require(name in game.house_bots(), f"{key} names {name}, which is no house bot.")
    _require(
        game.seats_people or not game.exhibitions, "It has exhibitions, so its questions must list choices."
    )
    has_starters = starters_of(game, admitting.languages_of(game))
    _require(
        has_starters or _is_judged_by_tools(game),
        "Entrants need a starter. Give it a question, or put a bot in its folder starters/.",
    )
    _require(game.rule_page(), "There is no rules.md in its folder.")
    page = Template(game.rule_page())
    _require(page.is_valid(), "In rules.md, write a dollar sign as $$.")
    strays = set(page.get_identifiers()) - set(game.settings.__struct_fields__)
    _require(not strays, f"rules.md names settings that do not exist: {', '.join(sorted(strays))}.")


def has_bounded_and_described_settings(bench: SamplePlayer) -> None:
    game = bench.game
    _require(issubclass(game.settings, Settings), "Its settings must subclass games.Settings.")
    defaults = game_settings(game, {})
    _require(not game.book_reader or "book" in defaults, "A game with a book_reader needs the setting book.")
    _require(game_settings(game, defaults) == defaults, "Its settings change when they are stored and read.")
    for name, description in describe_fields(game.settings).items():
        _require(description, f"Describe the setting {name} with games.about.")
    info = inspect.type_info(game.settings)
    assert isinstance(info, inspect.StructType)
    for field in info.fields:
        kind = getattr(field.type, "type", field.type)  # from under its description
        if isinstance(kind, inspect.IntType | inspect.FloatType):
            is_bounded = (kind.ge, kind.gt) != (None, None) and (kind.le, kind.lt) != (None, None)
            _require(is_bounded, f"Bound the setting {field.name} on both sides, with msgspec.Meta.")
    game_settings(game, game.trial_settings)
    for exhibition in game.exhibitions.values():
        game_settings(game, exhibition.get("settings", {}))
    game_settings(game, game.series(3) if game.series else {})
    for keys in ({}, game.demo):
        read_config({"slug": "check", "game": game.name, **keys}, game=game)


def has_no_syntax_error_in_its_viewer(bench: SamplePlayer) -> None:
    if not (path := bench.game.folder / "viewer.js").exists():
        return
    deno = javascript([f"data:text/javascript,{quote(_PARSE_MODULE)}"], memory_mb=512)
    script = path.read_bytes()
    parsed = subprocess.run(deno.command, env=deno.env, input=script, capture_output=True)
    if parsed.returncode:
        # V8 does not tell the line. The formatter does, for the errors that it sees too.
        formatter = [str(deno_path()), "fmt", "--no-config", "--ext=js", "-"]
        formatted = subprocess.run(formatter, env=deno.env, input=script, capture_output=True)
        line = re.search(rb"stdin\.js:(\d+)", formatted.stderr)
        place = f"viewer.js, line {int(line[1])}" if line else "viewer.js"
        raise GameFlaw(f"{place}: {parsed.stderr.decode(errors='replace').strip()}")


def has_all_that_its_viewers_page_needs(bench: SamplePlayer) -> None:
    game = bench.game
    if isinstance(game, FolderGame) and viewer_page.PAGE in game.bundle.files:
        _require(
            game.manifest.has_viewer_page, "To show viewer.html, set has_viewer_page = true in game.toml."
        )
    files = viewer_page.page_files(game.folder)
    if not files:
        return
    too_large = viewer_page.why_too_large(files)
    _require(not too_large, f"{too_large}.")
    for address in viewer_page.missing_scripts(files):
        raise GameFlaw(
            f"viewer.html needs the script {address:.200}, and has no network."
            ' Put that file in viewer/, and name it as in src="viewer/script.js".'
        )


def _is_placeholder(source: Source) -> bool:
    """Whether a bot is only comments in Python, which keep the place of one that is still to be written."""
    lines = source.entry_text().splitlines()
    return source.language == "python" and all(line.startswith("#") or not line.strip() for line in lines)


def ships_bots_that_play_without_a_fault(bench: SamplePlayer) -> None:
    game = bench.game
    has_answers = not game.question or game.question.choices  # or else the starters made from it have none
    made = starters_of(game, bench.languages).values() if has_answers else []
    sources = {each.name: admitting.read_upload(game, each.name, each.text.encode()) for each in made}
    sources |= {path.name: admitting.read_argument(game, str(path))[1] for path in game.starters()}
    sources |= {f"house:{name}": admitting.house_bot(game, name) for name in game.usual_house_bots()}
    for name, source in sources.items():
        if _is_judged_by_tools(game) and _is_placeholder(source):
            continue
        if LANGUAGES[source.language].version():
            report = bench.play(source).seats[0]
            _require(not report.faults, f"{name}: {''.join(each.detail for each in report.faults[:1])}")
            _require(report.legal_moves, f"{name} was never asked, or made no legal move.")


def plays_the_same_match_on_the_same_seed(bench: SamplePlayer) -> None:
    again = replays.unpack(bench.play().replay)
    _require(
        (again.moves, again.scores) == (bench.sample().moves, bench.sample().scores),
        "Two matches of house:random differed. The referee must take all chance from table.seed, and keep"
        " nothing between matches. A program must seed itself from JUDGE_SEED.",
    )


def replays_to_the_same_result(bench: SamplePlayer) -> None:
    for seats in bench.seat_counts:
        replay = bench.sample(seats)
        _require(len(replay.scores) == len(replay.ranks) == seats, f"{seats} seats need as many scores.")
        _require(
            not (flaw := replays.first_flaw(replay)), f"A replay with {seats} seats does not hold. {flaw}"
        )
        views = replays.watch(replay), replays.watch(replay)
        _require(tuple(views[0].outcome.scores) == replay.scores, "Being watched changes its result.")
        frames = [msgspec.json.encode(view.frames) for view in views]
        _require(frames[0] == frames[1], "The same replay gave different frames.")


class _FrameKeeper(replays.Replayer):
    """Keeps the very objects that were shown, beside the copies."""

    def __init__(self, replay: replays.Replay) -> None:
        super().__init__(replay, watched=True)
        self.shown: list[Any] = []
        self.has_views = False

    def show(self, frame: Any, views: Any = None) -> None:
        super().show(frame, views)
        self.shown += [frame] * (len(self.frames) - len(self.shown))
        self.has_views |= views is not None
        _require(
            self.game.has_hidden_information or not hides_something(frame, views, self.seats),
            "Its views hide something, so declare has_hidden_information. Then no seed is used twice.",
        )


def leaves_its_frames_as_they_were_shown(bench: SamplePlayer) -> None:
    keeper = _FrameKeeper(bench.sample())
    keeper.play_out()
    for number, (then, now) in enumerate(zip(keeper.frames, keeper.shown, strict=True), 1):
        _require(
            msgspec.json.encode(then) == msgspec.json.encode(now),
            f"Frame {number} was changed after it was shown. Show a copy of whatever will change.",
        )
    _require(
        keeper.has_views >= bench.game.has_hidden_information or not keeper.shown,
        "It has hidden information, but gives table.show no views, so entrants would see no frames.",
    )
    viewpoints: list[Viewpoint] = ["public", *range(keeper.seats)]
    for viewpoint in viewpoints:
        msgspec.json.encode(replays.watch(bench.sample(), viewpoint).frames)


def replays_in_another_process(bench: SamplePlayer) -> None:
    if bench.game.digest:  # a folder's referee is a new process for every replay
        return
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "check.replay")).write_bytes(bench.sample().pack())
        for hash_seed in "12":
            done = subprocess.run(
                [sys.executable, "-P", "-m", __name__, path],
                env={**os.environ, "PYTHONHASHSEED": hash_seed},
                capture_output=True,
                text=True,
            )
            advice = "Does it go by hash(), id() or the order of a set?"
            _require(not done.returncode, f"{(done.stdout + done.stderr).strip()}\n{advice}")


def writes_its_exports(bench: SamplePlayer) -> None:
    replay = bench.sample()
    names = ["A bot"] * len(replay.scores)
    frames = replays.watch(replay).frames
    shown = {"names": names, "settings": replay.match.settings, "frames": frames, "scores": replay.scores}
    strays = set(bench.game.joinable_exports) - set(bench.game.exports)
    _require(not strays, f"joinable_exports names what is not in exports: {', '.join(sorted(strays))}.")
    for suffix, export in bench.game.exports.items():
        _require(
            re.fullmatch("[a-z0-9]{1,10}", suffix) and suffix not in ("gz", "html", "json", "replay"),
            f"An export's suffix is 1 to 10 of a-z and 0-9, and not gz, html, json or replay: {suffix!r}.",
        )
        text = export(export_input(shown, Occasion("A contest", "judge", "2027-04-21", "1")))
        _require(isinstance(text, str), f"The export {suffix} must return a str.")


def refuses_forged_moves(bench: SamplePlayer) -> None:
    replay = bench.sample()
    for index in {0, len(replay.moves) // 2, len(replay.moves) - 1}:
        for junk in _JUNK:
            if (
                bench.game.digest and bench.game.style == "program"
            ):  # a folder's referee is only ever given text
                junk = str(junk)
            forged = replace(replay, moves=[*replay.moves[:index], junk, *replay.moves[index + 1 :]])
            try:
                with suppress(InputError):
                    replays.Replayer(forged, watched=True).play_out()
            except RefereeFault as fault:
                raise GameFlaw(f"A bot's move may be any JSON value, such as {junk!r}. {fault}") from fault
            except Exception as error:
                raise GameFlaw(
                    f"The move {junk!r} raised {error!r}. Have `check` raise InvalidMove for it."
                ) from error


def survives_a_bot_that_fails_at_once(bench: SamplePlayer) -> None:
    result = bench.play(admitting.read_upload(bench.game, "bot.py", b"raise SystemExit(3)"))
    _require(not any(each.faults for each in result.seats[1:]), "One bot's crash gave another a fault.")
    _require(result.seats[0].verdict == "crash", f"A crash was judged as {result.seats[0].verdict}.")
    _require(
        tuple(replays.watch(replays.unpack(result.replay)).outcome.scores) == result.scores,
        "Its replay differs.",
    )


def ends_whenever_all_bots_fail(bench: SamplePlayer) -> None:
    for seats in bench.seat_counts:
        replay = bench.sample(seats)
        for good_moves in {0, 1, len(replay.moves) // 2, len(replay.moves) - 1}:
            live = LiveMatch(replay.match, lambda seat: 0.0, None)
            moves = iter(replay.moves[: min([good_moves, *replay.faults])])  # a fault has no move
            asks = live.advance()
            for _ in range(_MAX_TURNS):
                if not asks:
                    break
                _require(len({ask.seat for ask in asks}) == len(asks), "It asked one seat twice in a turn.")
                asks = live.advance([next(moves, Fault("timeout")) for _ in asks])
            _require(live.outcome, "It goes on asking bots that only fail.")
            replays.watch(replays.unpack(live.result([0.0] * seats).replay))


CHECKS: tuple[Callable[[SamplePlayer], None], ...] = (
    is_declared_in_full,
    has_bounded_and_described_settings,
    has_no_syntax_error_in_its_viewer,
    has_all_that_its_viewers_page_needs,
    ships_bots_that_play_without_a_fault,
    plays_the_same_match_on_the_same_seed,
    replays_to_the_same_result,
    leaves_its_frames_as_they_were_shown,
    replays_in_another_process,
    writes_its_exports,
    refuses_forged_moves,
    survives_a_bot_that_fails_at_once,
    ends_whenever_all_bots_fail,
)


def run(game: Game[Any], arena: Arena) -> Iterator[tuple[str, str | None]]:
    """Each check's title, and what is wrong if it fails."""
    bench = SamplePlayer(game, arena)
    for check in CHECKS:
        yield title_of(check), problem_in(check, bench)


def title_of(check: Callable[[SamplePlayer], None]) -> str:
    return f"It {check.__name__.replace('_', ' ')}."


def problem_in(check: Callable[[SamplePlayer], None], bench: SamplePlayer) -> str | None:
    try:
        check(bench)
    except (GameFlaw, InputError, RefereeFault, SandboxError) as error:
        return str(error)
    except Exception as error:  # the game's own, so its author needs to see where
        return "".join(traceback.format_exception(error, limit=-3)).rstrip()
    return None


if __name__ == "__main__":  # for `replays_in_another_process`
    if flaw := replays.first_flaw(replays.unpack(Path(sys.argv[1]).read_bytes())):
        sys.exit(f"The replay does not hold: {flaw}")
