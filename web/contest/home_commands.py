"""The commands with which an entrant works on a contest's bot at home."""

from typing import NamedTuple

from judge.contests.contest import Contest
from judge.matches.bots.starters import Starter, first_rival, usual_language
from web.core.addresses import public_url


class HomeCommands(NamedTuple):
    new: str  # empty if the contest has no starter
    play: str
    compare: str
    submit: str


def home_commands(contest: Contest, starters: dict[str, Starter]) -> HomeCommands:
    game = contest.game
    language = usual_language(starters)
    name = f"{game.name}.zip" if game.digest else game.name
    bot = starters[language].bot_name if starters else "YOUR_BOT"
    rival = first_rival(game, bot)
    # Most settings only change the game, but without this one a program would be refused.
    flags = ["--set stateful=true"] if game.stateful else []
    return HomeCommands(
        new=f"judge new {name} --language {language}" if starters else "",
        play=" ".join(["judge play", name, bot, *[rival] * (game.usual_seats - 1), *flags]),
        compare=" ".join(["judge compare", name, bot, "OLD_BOT" if rival == bot else rival, *flags]),
        submit=f"judge submit {bot} --to {public_url()}/contests/{contest.slug} --token TOKEN",
    )
