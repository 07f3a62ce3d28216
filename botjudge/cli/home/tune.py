"""judge tune"""

import io
import math
from dataclasses import replace
from pathlib import Path
from typing import Any

import click
import msgspec

from botjudge.cli.options import against_option, by_option, plays_one_bot, restart_option
from botjudge.cli.output import FaultTally, print_json, printable, progress_bar, write_file
from judge.errors import InputError
from judge.formats import Fixture, Score
from judge.matches.bots.admitting import Bot
from judge.matches.bots.params import check_params, typed_params
from judge.matches.values import Result
from judge.work.journal import Journal
from judge.workbench.circumstances import circumstances
from judge.workbench.evidence import Measure
from judge.workbench.lineup import Lineup
from judge.workbench.option_check import check_options
from judge.workbench.running import MAX_GAMES, read_field
from judge.workbench.search_space import Parameter, read_parameter, read_ranges
from judge.workbench.tuning import MIN_GAMES, Search, Tuned, import_optuna
from judge.workbench.wording import in_words

_MAX_PANELS = 96


@click.command()
@click.option(
    "--param",
    "typed",
    multiple=True,
    required=True,
    metavar="KEY=LOW:HIGH",
    help="Whole numbers if both are, and else real ones. Add :log for a logarithmic scale, or list A,B,C.",
)
@against_option
@by_option
@click.option(
    "--games",
    type=click.IntRange(2, 5 * MAX_GAMES),
    help="The most to play in all. A fifth of them test the best. [default: 4000, or 600 for programs]",
)
@click.option(
    "--per", multiple=True, metavar="NAME[=CUT,CUT]", help="Tune each range of this case parameter."
)
@click.option("--chart", type=click.Path(dir_okay=False, path_type=Path), help="[default: BOT-tuning.png]")
@restart_option
@plays_one_bot
def tune(
    lineup: Lineup,
    typed: tuple[str, ...],
    against: tuple[str, ...],
    by: Measure,
    games: int | None,
    per: tuple[str, ...],
    chart: Path | None,
    restart: bool,
) -> None:
    """Search for BOT's best parameters, and test those against its defaults on fresh seeds.

    Without --against, candidates play the bot with its defaults. After Ctrl-C, the same command goes on.

    \b
    Example:
      judge tune duragonball mybot.js --param ATTACK_AT=1:8 --against house:turtle --games 60
    """
    game = lineup.game
    (bot,) = lineup.bots
    parameters = [read_parameter(each, has_options=game.option_trial is not None) for each in typed]
    if len(check_params({each.key: "" for each in parameters})) < len(parameters):
        raise InputError("Give each parameter once.")
    ranges = read_ranges(game, per)
    field, seats = read_field(lineup, against)
    games = games or (4000 if game.is_stateless else 600)
    if len(ranges) > 1 and games < MIN_GAMES * len(ranges):
        raise InputError(
            f"{len(ranges)} ranges of cases need --games {MIN_GAMES * len(ranges)} at the least."
        )
    chart = chart or Path(f"{Path(bot.name).name.partition(' ')[0]}-tuning.png")
    if not chart.absolute().parent.is_dir():
        raise InputError(f"{chart} cannot be written: there is no such folder.")
    import_optuna()
    if game.option_trial:
        check_options(lineup, _at_extremes(bot, parameters))
    else:
        _warn_of_unread(lineup, parameters)

    command = ("tune", typed, by, games, per, circumstances(lineup, [bot, *field]))
    journal = Journal(Path(lineup.setup.root, "runs"), command, lineup.seed, not restart)
    lineup = replace(lineup, seed=journal.seed)
    faults = FaultTally(lineup.names)
    results = {fixture: Score(result.scores, result.ranks) for fixture, result in journal.earlier()}
    if results:
        click.echo(f"Resuming after {len(results):,} games. Use --restart to start again.", err=True)
    try:
        with lineup.executor() as executor, progress_bar("Games", games, len(results)) as count_one:

            def note(fixture: Fixture, result: Result) -> None:
                journal.add(fixture, result)
                faults.note(fixture, result)
                count_one()

            found = [
                Search(
                    lineup,
                    parameters,
                    against,
                    by,
                    cases,
                    games // len(ranges),
                    executor,
                    results,
                    note,
                    count_one,
                ).run()
                for cases in ranges
            ]
    except KeyboardInterrupt:
        click.echo(f"Stopped after {len(results):,} games. The same command goes on from there.", err=True)
        raise SystemExit(130) from None
    faults.tell()
    _report(lineup, found, seats, bool(against), chart)
    write_file(chart, _chart(parameters, found, chart.suffix[1:].lower()))
    journal.finish()


def _at_extremes(bot: Bot, parameters: list[Parameter]) -> list[Bot]:
    """As few variants of a bot as have each parameter's every extreme value."""
    count = max(len(each.extremes) for each in parameters)
    return [
        bot.given({each.key: each.extremes[number % len(each.extremes)] for each in parameters})
        for number in range(count)
    ]


def _warn_of_unread(lineup: Lineup, parameters: list[Parameter]) -> None:
    files = lineup.bots[0].source.files.values()
    place = "the global PARAMS" if lineup.game.is_stateless else "its environment"
    for key in (each.key for each in parameters):
        if files and not any(key.encode() in content for content in files):
            click.echo(
                f"Warning: the bot's source never names {key}. It must read that from {place}.", err=True
            )


def _report(lineup: Lineup, found: list[Tuned], seats: int, has_field: bool, chart: Path) -> None:
    parts: list[dict[str, Any]] = [
        {
            "cases": each.cases.title,
            "best": typed_params(each.best),
            "bot": lineup.bots[0].given(each.best).as_typed,
            "candidates": len({str(candidate.params) for candidate in each.candidates}),
            "dropped": len({str(candidate.params) for candidate in each.candidates if candidate.is_dropped}),
            "confirmation": msgspec.to_builtins(each.confirmation),
        }
        for each in found
    ]
    if lineup.as_json:
        summary = parts[0] if not parts[0]["cases"] else {"best": None, "ranges": parts}
        print_json(
            {key: value for key, value in summary.items() if key != "cases"}
            | {"seed": lineup.seed, "chart": str(chart)}
        )
        return
    for part, each in zip(parts, found, strict=True):
        lines = [f"{part['cases']}:"] if part["cases"] else []
        lines += [
            f"The best of {part['candidates']} candidates is {part['bot']}",
            "On fresh seeds:",
        ]
        sentences = in_words(each.confirmation, "the best", "the default", seats, has_field)
        lines += [f"  {text[0].upper()}{text[1:]}" for text in sentences]
        click.echo(printable("\n".join(lines) + "\n"))
    if seats > 2 and not has_field:
        click.echo(f"In that test, the house bot {lineup.filler.name} had the empty seats.")
    click.echo(printable(f"Seed {lineup.seed}. Each parameter's effect is drawn in {chart}."))


def _chart(parameters: list[Parameter], found: list[Tuned], suffix: str) -> bytes:
    from matplotlib.figure import Figure

    panels = [(tuned, each) for tuned in found for each in parameters][:_MAX_PANELS]
    has_row_per_range = len(found) > 1 and len(parameters) > 1
    columns = min(len(parameters) if has_row_per_range else len(panels), 4)
    rows = math.ceil(len(panels) / columns)
    figure = Figure((4.5 * columns, 3.4 * rows + 0.4), layout="constrained")
    for place, (tuned, parameter) in enumerate(panels, 1):
        axes = figure.add_subplot(rows, columns, place)
        key = parameter.key
        choices = parameter.choices
        position = choices.index if choices else float
        for is_dropped, label, colour in (
            (True, "Dropped early", "#b9c0cd"),
            (False, "Played in full", "#4338ca"),
        ):
            own = [each for each in tuned.candidates if each.is_dropped == is_dropped]
            xs = [position(each.params[key]) for each in own]
            ys = [each.value for each in own]
            axes.scatter(xs, ys, s=18, color=colour, label=label if place == 1 else None)
        axes.axvline(position(tuned.best[key]), color="#bb4a08", label="The best" if place == 1 else None)
        axes.set(xlabel=key, ylabel="Result (higher is better)", title=tuned.cases.title)
        axes.set_xscale("log" if parameter.is_logarithmic else "linear")
        if choices:
            axes.set_xticks(range(len(choices)), choices, parse_math=False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False, fontsize="small")
    packed = io.BytesIO()
    figure.savefig(packed, format=suffix if suffix in ("svg", "pdf", "jpg") else "png")
    return packed.getvalue()
