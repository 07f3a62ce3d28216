"""judge add-library"""

from functools import partial
from pathlib import Path

import click
from packaging.utils import canonicalize_name

from botjudge.cli.options import data_option, json_option, no_sandbox_option, playing_setup
from botjudge.cli.output import print_json, print_table
from games import Settings
from judge.errors import InputError
from judge.work.libraries import installing
from judge.work.libraries.packages import ImportCost, Package, folder_in, packages_in


@click.command("add-library")
@click.argument("names", nargs=-1, metavar="[NAME[==VERSION]]...")
@click.option("--list", "is_listing", is_flag=True, help="Only list the libraries, with what each needs.")
@click.option("--remove", "is_removing", is_flag=True, help="Remove these, and what only they need.")
@click.option(
    "--index",
    "indexes",
    multiple=True,
    metavar="URL",
    help="A package index besides pip's own, such as that of PyTorch's CPU builds.",
)
@data_option
@no_sandbox_option
@json_option
def add_library(
    names: tuple[str, ...],
    is_listing: bool,
    is_removing: bool,
    indexes: tuple[str, ...],
    data: Path,
    no_sandbox: bool,
    as_json: bool,
) -> None:
    """Add Python libraries for bots, to a server's data folder or for playing at home.

    Each is proven in the sandbox before it takes effect. A running server and its workers then have it
    without a restart. The command says which settings a contest needs for it.

    \b
    Example:
      judge add-library onnxruntime scikit-learn
    """
    if is_listing == bool(names) or (is_listing and is_removing):
        raise InputError("Name the libraries to add, or give --remove with names, or --list without.")
    libraries = data / "libraries"
    removed = []
    if is_removing:
        removed = installing.remove(libraries, {canonicalize_name(each) for each in names})
    elif names:
        wanted = installing.read_requirements(names)
        site = playing_setup(no_sandbox).workshop().site
        try:
            data.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{data} cannot be made: {error.strerror}.") from error
        installing.add(libraries, wanted, indexes, site, partial(click.echo, err=True))
    folder = folder_in(libraries)
    packages = list(packages_in(folder).values())
    settings = _settings_for([each.cost for each in packages if each.cost])
    if as_json:
        listed = list(map(_as_json, packages))
        print_json({"folder": str(folder), "libraries": listed, "settings": settings, "removed": removed})
        return
    if removed:
        click.echo(
            f"Removed {', '.join(removed)}. Matches of bots that import one now wait until it is back."
        )
    _print_libraries(folder, packages, settings)


def _settings_for(costs: list[ImportCost]) -> dict[str, int]:
    """The least settings under which a bot can use any one of the libraries."""
    if not costs:
        return {}
    return {
        "memory_mb": max(each.memory_mb for each in costs),
        "start_s": max(each.start_s for each in costs),
    }


def _as_json(package: Package) -> dict[str, object]:
    cost = package.cost
    return {
        "name": package.name,
        "version": package.version,
        "is_dependency": not package.was_asked_for,
        "import_mb": cost and cost.import_mb,
        "import_s": cost and cost.import_s,
        "memory_mb": cost and cost.memory_mb,
        "start_s": cost and cost.start_s,
    }


def _print_libraries(folder: Path, packages: list[Package], settings: dict[str, int]) -> None:
    if not packages:
        click.echo(f"{folder} has no packages.")
        return
    click.echo(f"The libraries are in {folder}.")
    rows = [
        (
            each.name,
            each.version,
            f"{cost.import_mb} MB",
            f"{cost.import_s:.1f} s",
            cost.memory_mb,
            cost.start_s,
        )
        for each in packages
        if (cost := each.cost)
    ]
    if rows:
        headings = [
            "Library",
            "Version",
            "Import's memory",
            "Import's time",
            "Needs memory_mb",
            "Needs start_s",
        ]
        click.echo()
        print_table(headings, rows, headings[:2])
    if others := [each.title for each in packages if not each.cost]:
        click.echo(f"\nOther packages: {', '.join(others)}.")
    usual = Settings()
    if higher := {key: value for key, value in settings.items() if value > getattr(usual, key)}:
        click.echo("\nThat is more than most games allow. Put at least this in a contest's [settings]:\n")
        for key, value in higher.items():
            click.echo(f"  {key} = {value}")
        options = " ".join(f"--set {key}={value}" for key, value in higher.items())
        click.echo(f"\nTo play at home, add: {options}")
    elif settings:
        click.echo(
            f"\nThe usual settings are enough: memory_mb = {usual.memory_mb}, start_s = {usual.start_s:g}."
        )
