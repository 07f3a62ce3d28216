"""How an entrant works at home: installing judge and the contest's game, the wheels, and the commands."""

from contextlib import suppress
from importlib.metadata import Distribution
from typing import NamedTuple

from flask import Blueprint, Response, abort, current_app, render_template
from flask.typing import ResponseReturnValue
from itsdangerous import BadData, URLSafeSerializer

from games import UnknownGame, game_names
from judge.contests.contest import Contest
from judge.contests.uploads import languages
from judge.matches.bots.starters import Starter, first_rival, starters_of, usual_language
from judge.matches.folders import for_bots
from judge.matches.folders.game import FolderGame
from judge.plugins import packages
from judge.plugins.wheels import Wheel, private_bots, wheel_of
from judge.store import users
from judge.store.users import User
from web.core.addresses import public_url
from web.core.context import contest_at, db, is_let_in, site, visitor
from web.replay.downloads import private_download, private_file
from web.replay.game_files import sees_game

routes = Blueprint("installing", __name__)


def _plugin_wheel(game_name: str) -> Wheel | None:
    """A plug-in's wheel.

    A plug-in's code may be its author's secret, so it is offered only if the organizer says so.
    """
    package = packages.plugin_package(game_name) if game_name in site().shared_games else None
    with suppress(UnknownGame):
        return wheel_of(package.name) if package else None
    return None


def _signer(game_name: str) -> URLSafeSerializer:
    return URLSafeSerializer(current_app.config["SECRET_KEY"], f"the wheel of {game_name}")


def _address_of(name: str, wheel: Wheel) -> str:
    """The address of judge's wheel, or of a game's.

    pip has no sign-in, so the address of a wheel that a stranger may not have has a key for the visitor.
    """
    user = visitor()
    if not user or _may_have(name, None):
        return public_url(f"/wheels/{wheel.file_name}")
    return public_url(f"/wheels/{_signer(name).dumps(user.id)}/{wheel.file_name}")


def own_wheel_address() -> str | None:
    """Where the visitor's pip gets this server's judge. The address changes when the server is upgraded."""
    own = wheel_of(packages.JUDGE)
    return _address_of(packages.JUDGE, own) if own else None


def _may_have(name: str, user: User | None) -> bool:
    return is_let_in(user) and (name == packages.JUDGE or sees_game(db(), name, user))


def _holder_of(key: str, game_name: str) -> User | None:
    try:
        return users.by_id(db(), _signer(game_name).loads(key))
    except BadData:
        return None


def _origin_to_publish(plugin: Distribution) -> str | None:
    """The address that a plug-in was installed from, unless the package there has private house bots."""
    with suppress(UnknownGame):
        return None if private_bots(plugin) else packages.install_url(plugin)
    return None


@routes.get("/contests/<slug>/install")
def instructions(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    name = contest.config.game
    plugin = packages.plugin_package(name)
    shared = _plugin_wheel(name)
    own = own_wheel_address()
    urls = [own] if own else []
    if shared:
        urls.append(_address_of(name, shared))
    plugin_url = _origin_to_publish(plugin) if plugin and not shared else None
    return render_template(
        "contest/install.html",
        urls=[*urls, *filter(None, [plugin_url]), *contest.game.requirements],
        pythons=packages.python_versions(),
        plugin=plugin,
        home_page=plugin and packages.home_page(plugin),
        must_ask=not (shared or plugin_url) if plugin else name not in game_names(),
        commands=home_commands(contest, starters_of(contest.game, languages.allowed(db(), contest))),
    )


@routes.get("/contests/<slug>/for-bots.zip")
def part_for_bots(slug: str) -> Response:
    """What a game folder gives its bots, with its viewer. Unlike its referee, that is no secret."""
    game = contest_at(slug).game
    if not isinstance(game, FolderGame):
        abort(404, "This game has no part for bots: its bots need nothing but judge.")
    return private_file(for_bots.part_for_bots(game).open("rb"), f"{game.name}-for-bots.zip")


@routes.get("/wheels/<file_name>")
def wheel(file_name: str) -> ResponseReturnValue:
    return wheel_by_key("", file_name)


@routes.get("/wheels/<key>/<file_name>")
def wheel_by_key(key: str, file_name: str) -> ResponseReturnValue:
    names = (packages.JUDGE, *site().shared_games)
    seen = [name for name in names if _may_have(name, _holder_of(key, name) or visitor())]
    offered = [wheel_of(name) if name == packages.JUDGE else _plugin_wheel(name) for name in seen]
    if not (found := [each for each in offered if each and each.file_name == file_name]):
        abort(404, "There is no such wheel. The contest's page on installing has the present address.")
    return private_download(found[0].data, file_name)


class HomeCommands(NamedTuple):
    """The commands with which an entrant works on a contest's bot at home."""

    new: str  # empty if the contest has no starter
    play: str
    compare: str
    submit: str
    reproduce: str  # for a game folder whose referee is private, which rules out `new`, `play` and `compare`
    view: str


def home_commands(contest: Contest, starters: dict[str, Starter]) -> HomeCommands:
    game = contest.game
    language = usual_language(game, starters)
    name = f"{game.name}.zip" if game.digest else game.name
    bot = starters[language].bot_name if starters else "YOUR_BOT"
    rival = first_rival(game, bot)
    # Most settings only change the game, but without this one a program would be refused.
    flags = ["--set stateful=true"] if game.stateful else []
    is_private = isinstance(game, FolderGame) and not game.is_public
    own_viewer = f" --game {name}" if game.digest else ""
    part = f"--game {game.name}-for-bots.zip"
    return HomeCommands(
        new=f"judge new {name} --language {language}" if starters else "",
        play=" ".join(["judge play", name, bot, *[rival] * (game.usual_seats - 1), *flags]),
        compare=" ".join(["judge compare", name, bot, "OLD_BOT" if rival == bot else rival, *flags]),
        submit=f"judge submit {bot} --to {public_url()}/contests/{contest.slug} --token TOKEN",
        reproduce=f"judge reproduce match.replay {bot} {part}" if is_private else "",
        view=f"judge view match.replay {part}" if is_private else f"judge view match.replay{own_viewer}",
    )
