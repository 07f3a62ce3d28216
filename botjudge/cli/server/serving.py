"""judge serve, judge demo. They import the site only when they run, so that `--help` stays quick."""

import shlex
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from botjudge.cli.options import (
    data_option,
    jobs_option,
    json_logs_option,
    memory_option,
    redis_option,
    require_linux,
)
from games import game_names
from judge.errors import Complaint, InputError
from judge.text.validation import unknown

if TYPE_CHECKING:
    from judge.store import Database


def _server_options(command: Callable[..., None]) -> Callable[..., None]:
    options = (
        click.option(
            "--port",
            type=click.IntRange(0, 65535),
            default=8000,
            show_default=True,
            help="0 for any free one.",
        ),
        click.option(
            "--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines in."
        ),
        jobs_option,
        memory_option,
        redis_option,
        json_logs_option,
    )
    for option in reversed(options):
        command = option(command)
    return command


def _sign_on_options(command: Callable[..., None]) -> Callable[..., None]:
    texts = {
        "url": "Sign-on by OpenID Connect: the provider's issuer or discovery address.",
        "id": "The client id that it gave this site.",
        "secret": "The client secret.",
        "name": "The provider's name, for its button.",
        "only": "Make it the only way in.",
        "trust-email": "Take its addresses as verified unless it says that one is not.",
    }
    for key, text in reversed(texts.items()):
        variable = f"JUDGE_OIDC_{key.upper().replace('-', '_')}"
        is_flag = key in ("only", "trust-email")
        default = False if is_flag else ""
        command = click.option(
            f"--oidc-{key}",
            envvar=variable,
            is_flag=is_flag,
            default=default,
            help=f"{text} Also {variable}.",
        )(command)
    return command


def _serve(db: "Database", greet: Callable[[str], None], json_logs: bool, **options: Any) -> None:
    from botjudge.cli.server import logs
    from judge.scheduler import service
    from web import server

    logs.start(json_logs)
    site = {each.name: options.pop(each.name, None) for each in fields(server.ServerOptions)}
    server.serve(db, server.ServerOptions(**site), service.JudgingOptions(**options), greet)


def _check_shared(game_name: str) -> None:
    from judge.plugins.packages import plugin_package
    from judge.plugins.wheels import wheel_of

    if game_name not in game_names():
        raise unknown("game", game_name, game_names())
    if (package := plugin_package(game_name)) and not wheel_of(package.name):
        raise InputError(f"{package.name} cannot be shared: only a package of pure Python runs everywhere.")


def _read_domains(given: tuple[str, ...], is_private: bool) -> tuple[str, ...]:
    from judge.people.domains import read_domain

    if given and not is_private:
        raise InputError("--domain says whom a private site lets in. Add --private.")
    try:
        return tuple(map(read_domain, " ".join(given).replace(",", " ").split()))
    except Complaint as error:
        raise InputError(f"--domain {error.text}") from error


@click.command()
@data_option
@_server_options
@click.option(
    "--url", envvar="JUDGE_URL", help="The public address, which every link follows. Also JUDGE_URL."
)
@click.option(
    "--trusted-proxy",
    metavar="ADDRESSES",
    envvar="JUDGE_TRUSTED_PROXY",
    help="The reverse proxies whose X-Forwarded headers count: addresses, ranges or names."
    " Also JUDGE_TRUSTED_PROXY.",
)
@click.option(
    "--smtp", envvar="JUDGE_SMTP", metavar="URL", help="smtp://USER:PASSWORD@HOST:PORT. Also JUDGE_SMTP."
)
@click.option(
    "--mail-from",
    envvar="JUDGE_MAIL_FROM",
    default="",
    metavar="ADDRESS",
    help="The sender. Also JUDGE_MAIL_FROM.",
)
@click.option(
    "--log-days",
    type=click.IntRange(0, 36_500),
    default=90,
    show_default=True,
    help="How long bots' logs of matches are kept.",
)
@click.option(
    "--share-game",
    "shared_games",
    multiple=True,
    envvar="JUDGE_SHARE_GAME",
    metavar="GAME",
    help="Let anyone download this plug-in's package, to play at home. Also JUDGE_SHARE_GAME.",
)
@click.option(
    "--no-sign-up",
    is_flag=True,
    envvar="JUDGE_NO_SIGN_UP",
    help="Accounts come only from organizers and class lists. Also JUDGE_NO_SIGN_UP.",
)
@click.option(
    "--private",
    is_flag=True,
    envvar="JUDGE_PRIVATE",
    help="Every page needs a sign-in, and sign-up is closed but for --domain. Also JUDGE_PRIVATE.",
)
@click.option(
    "--domain",
    "domains",
    multiple=True,
    envvar="JUDGE_DOMAIN",
    metavar="DOMAIN",
    help="With --private, let in confirmed addresses at this domain. It can be repeated. Also JUDGE_DOMAIN.",
)
@_sign_on_options
def serve(data: Path, smtp: str | None, mail_from: str, log_days: int, **options: Any) -> None:
    """Run the site, the scheduler and the workers.

    \b
    Example:
      judge serve --host 0.0.0.0 --port 8000
    """
    require_linux()
    from judge.people.mail import Mailer
    from judge.store import Database, facts, users
    from web.core.addresses import read_site_url
    from web.core.context import Provider

    given = {key.removeprefix("oidc_"): options.pop(key) for key in list(options) if key.startswith("oidc_")}
    options["provider"] = Provider(**given) if any(given.values()) else None
    if options["url"]:
        options["url"] = read_site_url(options["url"])
    options["domains"] = _read_domains(options["domains"], options["private"])
    for name in options["shared_games"]:
        _check_shared(name)
    mailer = Mailer.from_url(smtp, mail_from) if smtp else None
    db = Database(data)

    def greet(url: str) -> None:
        click.echo(f"Serving {db.folder} at {url}")
        if facts.get(db, "is_demo", bool):
            click.echo("This folder holds the demo. For a real contest, name a new one with --data.")
        if options["private"] and options["provider"] and not options["domains"]:
            click.echo("Sign-on lets in only those whom you have added or listed. For more, add --domain.")
        if options["domains"] and not (mailer or options["provider"]):
            click.echo(
                "Without mail or sign-on, those who sign up wait until you confirm them under Accounts."
            )
        if not users.has_organizer(db):
            where = "" if data == Path("judge-data") else f" --data {shlex.quote(str(data))}"
            click.echo(
                f"There is no organizer yet. Add one: judge user add EMAIL --name NAME --organizer{where}"
            )

    _serve(db, greet, mailer=mailer, log_days=log_days, **options)


@click.command()
@data_option
@_server_options
def demo(data: Path, **options: Any) -> None:
    """Serve contests that are already under way, with house bots for entrants.

    It refuses a data folder that has real contests. Delete its folder to start afresh.

    \b
    Example:
      judge demo
    """
    require_linux()
    from judge.demo import prepare
    from judge.store import Database

    db = Database(data)

    def greet(url: str) -> None:
        sign_ins = prepare(db)
        click.echo(f"\nThe demo is at {url}\n")
        for role, email, password in sign_ins:
            click.echo(f"  {role + ':':11}{email:23} password {password}")
        click.echo(f"\nA wall for a projector is at {url}/contests/duragonball/wall")
        click.echo("\nIts matches are played now, so the boards fill up as you watch. Ctrl-C stops it.")

    _serve(db, greet, **options)
