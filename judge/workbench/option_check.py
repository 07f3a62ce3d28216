"""Checks parameters against the options that their bot declares, before any match is played.

A parameter is also a variable of the bot's environment, and nothing declares those. So for a key that is no
option, the bot's files are searched for a sign that it reads that variable.
"""

import logging
import re
from collections.abc import Iterable, Sequence

import msgspec
from msgspec.structs import replace

from games import BotOption
from games.options import name_meant
from judge.errors import InputError
from judge.formats import Fixture
from judge.matches.bots.admitting import Bot
from judge.matches.replays import unpack
from judge.matches.values import Match, Result
from judge.matches.verdicts import VERDICTS
from judge.text.validation import nearest
from judge.work.runner import Runner, Seating
from judge.workbench.circumstances import code_of_command
from judge.workbench.lineup import Lineup
from submissions.sources import COMMAND

# How the usual languages read the environment. Reading only the seed or the limit does not count.
_READS_ENVIRONMENT = re.compile(
    rb"(?:getenv|environ|lookupenv|\benv(?:::var|\b))(?!.{0,30}JUDGE_(?:SEED|LIMIT_S))", re.I
)
_MAX_FILE_BYTES = 256 << 20

log = logging.getLogger(__name__)


def check_options(lineup: Lineup, bots: Iterable[Bot]) -> None:
    """Refuses a parameter that would do nothing, or would make its bot fail."""
    varied = list({bot.as_typed: bot for bot in bots if bot.params}.values())
    if not (varied and lineup.game.option_trial):
        return
    seating = Seating(lineup.game, lineup.settings, varied)
    fixtures = [Fixture((player,), "") for player in range(len(varied))]

    def trial_of(fixture: Fixture) -> Match:
        return replace(seating.match(fixture, lineup.seed), is_option_trial=True)

    with lineup.executor() as executor:
        results = dict(Runner(executor, seating.sources, lineup.game).play(fixtures, trial_of))
    doubts: list[str] = []
    for bot, fixture in zip(varied, fixtures, strict=True):
        listed = unpack(results[fixture].replay).moves[0]
        if listed is not None:
            doubts += _check_params(bot, msgspec.convert(listed, list[BotOption]))
        _check_that_it_ran(bot, results[fixture])
    for doubt in dict.fromkeys(doubts):
        log.warning(doubt)


def _check_that_it_ran(bot: Bot, result: Result) -> None:
    if faults := result.seats[0].faults:
        fault = faults[0]
        advice = " Raise the setting memory_mb to give it more." if fault.verdict == "memory" else ""
        what = f"{VERDICTS[fault.verdict].title}: {fault.detail}"
        raise InputError(f"{bot.as_typed} fails with these parameters. {what}{advice}")


def _check_params(bot: Bot, options: Sequence[BotOption]) -> list[str]:
    """Returns warnings, for the keys that may or may not be read from the environment."""
    by_name = {each.name: each for each in options}
    taken = set()
    doubts = []
    for key, value in bot.params.items():
        name = name_meant(key, list(by_name))
        if not name:
            doubts += _check_variable(bot, key, list(by_name))
        elif name in taken:
            raise InputError(f"{bot.as_typed} sets the option {name} twice.")
        elif not by_name[name].takes(value):
            values = by_name[name].values_in_words
            raise InputError(f"{bot.argument}: the option {name} takes {values}, not {value!r}.")
        taken.add(name)
    return doubts


def _check_variable(bot: Bot, key: str, names: Sequence[str]) -> list[str]:
    files = _files_of(bot)
    if files is None or any(map(_READS_ENVIRONMENT.search, files)):
        word = rb"(?<![A-Za-z])%b(?![a-z_0-9])" % key.encode()
        if _is_in(files, rb"(?i:env).{0,30}%b|JUDGE_PARAMS" % word):
            return []
        # It may read the variable through a function of its own, or put the name together as it runs.
        if _is_in(files, word) or key.isupper() or not names:
            return [f"{bot.argument} declares no option {key}, so that is set only in its environment."]
    if not names:
        raise InputError(
            f"{bot.argument} has no option {key!r}: it declares none, and reads no such variable."
        )
    by_small_name = {name.lower(): name for name in names}
    guess = nearest(key, by_small_name)
    hint = f" Did you mean {by_small_name[guess]!r}?" if guess else ""
    raise InputError(f"{bot.argument} has no option {key!r}.{hint} It declares: {', '.join(names)[:2000]}.")


def _is_in(files: Sequence[bytes] | None, pattern: bytes) -> bool:
    return any(re.search(pattern, content) for content in files or ())


def _files_of(bot: Bot) -> list[bytes] | None:
    """The content of the files that may hold a bot's code, or None if they cannot be found."""
    if bot.source.language != COMMAND:
        return list(bot.source.files.values())
    contents = []
    for path in code_of_command(bot.source.entry):
        try:
            with path.open("rb") as file:
                contents.append(file.read(_MAX_FILE_BYTES))
        except OSError:
            return None
    return contents or None
