"""The bots that come with a game, as house bots and starters, and what all bots are given."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from judge.importing.codingame.project import GameProject
from judge.importing.codingame.stub import UnknownStub, starter_from
from judge.importing.game_draft import GameDraft
from submissions.languages import LANGUAGES

_FILES = Path(__file__).with_name("files")
_OTHER_SUFFIXES = {".py3": ".py", ".python3": ".py"}  # as some Bosses have them
_PRINTS = re.compile(r"print|write|cout|puts|console|echo", re.IGNORECASE)


class SampleBot(NamedTuple):
    suffix: str
    text: str


def write_provisions(draft: GameDraft) -> dict[str, Any]:
    """Writes what CodinGame gives bots in each language. Returns the table [bots] of game.toml."""
    draft.copy(_FILES / "driver.js", "for_bots/codingame_driver.js")
    draft.copy(_FILES / "driver.js", "for_bots/codingame_driver.ts")
    draft.copy(_FILES / "flush_each_line.c", "for_bots/c/flush_each_line.c")
    return {
        "javascript": {"driver": "for_bots/codingame_driver.js"},
        "typescript": {"driver": "for_bots/codingame_driver.ts"},
        "c": {"files": "for_bots/c"},
        "cpp": {"files": "for_bots/c"},
    }


def write_bots(draft: GameDraft, project: GameProject, league: int, leagues: int) -> None:
    bosses = _bosses(project, league, leagues)
    for name, bot in bosses.items():
        draft.write(f"house/{name}{bot.suffix}", bot.text)

    samples = _samples(project)
    starters = _given_starters(project) or _made_starters(project, league, samples)
    if not starters:
        starters = [SampleBot(".py", (_FILES / "waiting_bot.py").read_text(encoding="utf-8"))]
        names = "starters/starter.py" if bosses else "starters/starter.py and house/random.py"
        draft.left_to_do.append(
            f"No starter came with the jar. Replace the stand-in that only answers WAIT, in {names}."
        )
    for bot in starters:
        draft.write(f"starters/starter{bot.suffix}", bot.text)

    # Of the bots that can be made to repeat a match, the first. Python needs no toolchain.
    candidates = [*reversed(bosses.values()), *samples, *starters]
    partner = _seeded(min(candidates, key=lambda bot: (bot.suffix != ".py", bot.suffix != ".java")))
    draft.write(f"house/random{partner.suffix}", partner.text)


def _bot_in(project: GameProject, name: str) -> SampleBot | None:
    """A file as a bot, if judge knows its language. Some projects have only a word in place of a Boss."""
    suffix = PurePosixPath(name).suffix.lower()
    suffix = _OTHER_SUFFIXES.get(suffix, suffix)
    is_known = any(suffix in language.suffixes for language in LANGUAGES.values())
    text = project.text(name) if is_known else ""
    return SampleBot(suffix, text) if _PRINTS.search(text) else None


def _bosses(project: GameProject, league: int, leagues: int) -> dict[str, SampleBot]:
    """The Bosses up to a league. One of a higher league would use moves that this one lacks."""
    bosses: dict[str, SampleBot] = {}
    for level in range(1, league + 1):
        name = project.of_league(level, r"Boss\.\w+")
        if name and (bot := _bot_in(project, name)) and bot not in bosses.values():
            bosses[f"boss{level}" if leagues > 1 else "boss"] = bot
    return bosses


def _samples(project: GameProject) -> list[SampleBot]:
    """The bots with which the game's author tried it."""
    texts = map(project.text, project.named(r"src/test/java/.*\.java"))
    return [
        SampleBot(".java", text)
        for text in texts
        if "System.in" in text
        and "void main" in text
        and not re.search(r"com\.(codingame|google)\.\w+\.", text)
    ]


def _given_starters(project: GameProject) -> list[SampleBot]:
    """One starter for each language. A folder with several files of one language is no single bot."""
    by_suffix: dict[str, SampleBot] = {}
    for name in project.named(r"[sS]tarter[^/]*/.*"):
        path = PurePosixPath(name)
        siblings = project.named(rf"{re.escape(str(path.parent))}/[^/]*{re.escape(path.suffix)}")
        is_alone = len(path.parts) == 2 or len(siblings) == 1
        if is_alone and (bot := _bot_in(project, name)):
            by_suffix.setdefault(bot.suffix, bot)
    return list(by_suffix.values())


def _made_starters(project: GameProject, league: int, samples: list[SampleBot]) -> list[SampleBot]:
    name = project.of_league(league, r"stub\.txt")
    stub = project.text(name) if name else ""
    # A stub that always writes the same numbers, as a cell of a board, soon makes an illegal move.
    if re.search(r"\bwrite\b", stub) and not (samples and re.search(r"\bwrite +-?\d", stub)):
        with suppress(UnknownStub, RecursionError):
            return [SampleBot(".py", starter_from(stub))]
    return samples[:1]


def _seeded(bot: SampleBot) -> SampleBot:
    """A bot whose usual source of chance takes judge's seed, so that a seed repeats its match."""
    if bot.suffix == ".py" and "random" in bot.text and "__future__" not in bot.text:
        return SampleBot(".py", f'import os, random\nrandom.seed(os.environ["JUDGE_SEED"])\n\n{bot.text}')
    if bot.suffix == ".java":
        seeded = 'Random(System.getenv("JUDGE_SEED").hashCode())'
        return SampleBot(".java", re.sub(r"\bRandom\(\)", seeded, bot.text))
    return bot
