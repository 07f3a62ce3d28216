"""judge user"""

from pathlib import Path

import click

from botjudge.cli.options import ACTOR, data_option, json_option
from botjudge.cli.output import print_json
from judge.contests.changes import Approval, NeedsApproval
from judge.contests.effects import Effect
from judge.courses import enrolment
from judge.erasing.erase import erase_person
from judge.erasing.person import find_person
from judge.errors import InputError
from judge.people import accounts, second_factor
from judge.store import Database, audit
from judge.store.audit import Act
from judge.store.users import User
from judge.text.names import plain_line


@click.group()
def user() -> None:
    """Add and erase accounts, reset passwords and remove second factors. The server may be running."""


@user.command()
@click.argument("email")
@click.option(
    "--name", required=True, help="The person's name. Their bots have it until they choose another."
)
@click.option("--organizer", is_flag=True, help="Let them run contests.")
@data_option
@json_option
def add(email: str, name: str, organizer: bool, data: Path, as_json: bool) -> None:
    """Add an account, and print its password and API token. Its address counts as confirmed.

    \b
    Example:
      judge user add you@example.org --name "Your name" --organizer
    """
    db = Database(data)
    password = accounts.random_password()
    added = enrolment.add_account(db, email, name, password, organizer)
    if organizer:
        audit.record(db, ACTOR, "", Act.ADDED_ORGANIZER, person=added)
    _hand_over(db, added, password, as_json)


@user.command()
@click.argument("email")
@data_option
@json_option
def reset(email: str, data: Path, as_json: bool) -> None:
    """Give an account a new password and API token, and sign it out everywhere.

    \b
    Example:
      judge user reset you@example.org
    """
    db = Database(data)
    password = accounts.random_password()
    if not (found := accounts.find(db, email)):
        raise InputError(f"There is no account for {email!r:.100} in {data}.")
    accounts.set_password(db, found, password)
    audit.record(db, ACTOR, "", Act.RESET_PASSWORD, person=found)
    _hand_over(db, found, password, as_json)


@user.command()
@click.argument("email")
@data_option
def remove_second_factor(email: str, data: Path) -> None:
    """Remove the second factor of someone who has lost their app and their recovery codes.

    \b
    Example:
      judge user remove-second-factor bob@example.org
    """
    db = Database.existing(data)
    account = accounts.named(db, email)
    second_factor.remove(db, ACTOR, account)
    click.echo(f"{account.email} now signs in without a code, and can add a second factor again.")


@user.command()
@click.argument("email")
@click.option("--yes", is_flag=True, help="Do not ask first.")
@data_option
def erase(email: str, yes: bool, data: Path) -> None:
    """Erase a person for good, whether they have an account or are only on a class list.

    It first prints what goes. Their results stay, under a neutral name, and a team keeps its work.

    \b
    Example:
      judge user erase ann@example.org --yes
    """
    db = Database.existing(data)
    person = find_person(db, email)
    approval = Approval(0)
    while True:  # once for the preview, and again if that is no longer true
        try:
            click.echo(erase_person(db, ACTOR, person, approval))
            return
        except NeedsApproval as preview:
            _print_effects(preview.effects)
            approval = preview.approval
        if not yes:
            click.confirm(f"Erase {email} for good?", abort=True)


def _print_effects(effects: list[Effect]) -> None:
    for effect in effects:
        click.echo(effect.text)
        for name, remark in effect.items:
            click.echo(f"  {plain_line(name)}  {remark}".rstrip())


def _hand_over(db: Database, account: User, password: str, as_json: bool) -> None:
    token = accounts.new_token(db, account)
    if as_json:
        facts = {
            "id": account.id,
            "email": account.email,
            "name": account.name,
            "organizer": account.is_organizer,
        }
        print_json({**facts, "password": password, "token": token})
    else:
        click.echo(f"E-mail:    {account.email}\nPassword:  {password}\nAPI token: {token}")
        click.echo("They are not stored, so they cannot be shown again.")
