"""What each command of the docs must have done and printed. Every example that is run needs a check here."""

import csv
import io
import json
import re
import zipfile
from datetime import datetime
from pathlib import Path

import click

from botjudge.cli import main
from games import game_names
from games.snake.cases import case_for
from judge.contests.contest import find, listed
from judge.contests.contest_file import read_toml
from judge.home_ladder.keeping import open_ladder
from judge.matches import replays
from judge.people import accounts
from judge.plugins import conformance
from judge.store import Database, uploads, users

CHECKS = {}


def parse(words):
    """The command's name, such as "contest add", and its click context. Wrong arguments raise."""
    command, context, name = main, None, []
    while isinstance(command, click.Group):
        context = click.Context(command, context)
        name.append(words[len(name)])
        command = command.get_command(context, name[-1])
    return " ".join(name), command.make_context("judge", words[len(name) :], context)


class Example:
    """A command that has run in the current folder, with what it printed or sent to a file."""

    def __init__(self, words, printed):
        self.words = words
        self.printed = printed
        self.name = parse(words)[0]
        after_name = words[len(self.name.split()) :]
        first_option = next((at for at, word in enumerate(after_name) if word.startswith("--")), None)
        self.arguments = after_name[:first_option]

    def check(self):
        assert self.name in CHECKS, f"add a check of `judge {self.name}` to {Path(__file__).name}"
        CHECKS[self.name](self)

    def option(self, name, default=None):
        return self.words[self.words.index(name) + 1] if name in self.words else default

    @property
    def db(self):
        return Database.existing(Path(self.option("--data", "judge-data")))

    @property
    def bots(self):
        """The names of the bots after the game, as tables show them."""
        return [Path(re.sub("^(house|cmd):", "", each)).stem for each in self.arguments[1:]]

    def says(self, pattern):
        found = re.search(pattern, self.printed, re.M)
        assert found, f"{pattern!r} is not in:\n{self.printed}"
        return found

    def table(self, heading):
        """The words of each row, in the first table whose headings start so."""
        rows = self.says(rf"^ *{heading}.*\n *─+ *\n((?:.*\S.*\n)+)")[1]
        return [row.split() for row in rows.splitlines()]

    def csv_rows(self):
        return list(csv.DictReader(io.StringIO(self.printed.removeprefix("\ufeff"))))


def checks(*names):
    def register(check):
        CHECKS.update(dict.fromkeys(names, check))
        return check

    return register


def _replay(path):
    return replays.unpack(Path(path).read_bytes())


def _contests(db):
    return [each.slug for each in listed(db)]


# At home.


@checks("games")
def _lists_every_game(example):
    tables = re.findall(r"^ *─+ *\n((?:.*\S.*\n)+)", example.printed, re.M)
    assert sorted(row.split()[0] for table in tables for row in table.splitlines()) == sorted(game_names())


@checks("new")
def _writes_a_starter(example):
    name = example.says(r"^Wrote (\S+)\. Try it")[1]
    suffixes = {"python": ".py", "javascript": ".js", "cpp": ".cpp"}
    assert name == f"bot{suffixes[example.option('--language')]}"
    assert Path(name).read_text().strip()
    example.says(rf"judge play {example.arguments[0]} {name} house:")


@checks("rules")
def _prints_the_rules_with_their_settings(example):
    example.says(r"\A# The rules of \w")
    example.says("^## Limits")
    assert not re.search(r"\$\w", example.printed)


@checks("new-game")
def _writes_a_game(example):
    folder = Path(example.arguments[0])
    assert (folder / ("game.toml" if example.option("--language") else "pyproject.toml")).exists()
    assert list(folder.rglob("rules.md"))
    example.says(rf"judge check-game \S*{folder}")


@checks("check-game")
def _passes_every_check(example):
    assert [line.split()[0] for line in example.printed.splitlines()] == ["ok"] * len(conformance.CHECKS)


@checks("play")
def _plays_without_a_fault(example):
    seats = example.table("Seat")
    assert [(row[1], row[-1]) for row in seats] == [(bot, "0") for bot in example.bots]
    seed = example.says(r"^Seed (\d+), [\d,]+ moves")[1]
    assert seed == example.option("--seed", seed)
    if path := example.option("--replay"):
        replay = _replay(path)
        assert replay.match.seed == int(seed)
        assert list(replay.ranks) == [int(row[2]) for row in seats]
        assert not replays.first_flaw(replay)


@checks("league", "knockout", "tournament", "marathon")
def _ranks_every_bot(example):
    rows = example.table("Rank")
    assert sorted(row[1] for row in rows) == sorted(example.bots)
    ranks = [int(row[0].strip("=")) for row in rows]
    assert ranks == sorted(ranks) and ranks[0] == 1
    if example.name == "league":
        example.says(rf"^Seed \d+, {len(rows) * (len(rows) - 1)} matches")
    if path := example.option("--export"):
        text = Path(path).read_text()
        if path.endswith(".jsonl"):
            matches = len({json.loads(line)["match"] for line in text.splitlines()})
        else:
            matches = text.count("[Event ")
        assert matches == len(rows) * (len(rows) - 1)
    if seeds := example.option("--seeds"):
        first, last = map(int, seeds.split("-"))
        wanted = [str(seed) for seed in range(first, last + 1)]
        assert [row[0] for row in example.table("Seed")][: len(wanted)] == wanted
        if best := example.option("--best"):
            assert json.loads(Path(best).read_text()).keys() >= set(wanted)
    if folder := example.option("--keep-losses"):
        page = Path(folder, "index.html").read_text()
        assert "gambler" in page  # "It loses to gambler"
        example.says(r"judge play duragonball .*house:gambler.* --seed \d+")


@checks("ladder add", "ladder play", "ladder show")
def _prints_the_ladder(example):
    rows = example.table("Rank")
    assert [int(row[0]) for row in rows] == list(range(1, len(rows) + 1))
    if example.name == "ladder add":
        assert example.bots[0] in [row[1] for row in rows]
    if key := example.option("--by"):
        assert [row[0] for row in example.table(key)] == ["1", "2"]


@checks("decisions")
def _writes_a_line_for_each_decision(example):
    lines = [json.loads(line) for line in Path(example.option("--out")).read_text().splitlines()]
    if bot := example.option("--bot"):
        assert {line["bot"] for line in lines} == {bot}
    else:
        assert [line["answer"] for line in lines] == _replay(example.arguments[0]).moves


@checks("ladder matches")
def _lists_and_saves_the_losses(example):
    listed = {row[0] for row in example.table("Match")}
    assert listed and listed == {path.stem for path in Path(example.option("--out")).glob("*.replay")}


@checks("ladder source")
def _gives_the_copy_back(example):
    assert Path(example.option("--out"), "main.py").read_text() == Path("mybot.py").read_text()


@checks("ladder remove")
def _takes_it_out_of_play(example):
    ladder = open_ladder(Path("judge-data"), example.arguments[0], None)
    assert ladder.version(example.arguments[1]).player not in ladder.field().players


@checks("compare")
def _gives_an_effect_within_its_interval(example):
    example.says(r"\A.*(is better than|is worse than|are equally good)")
    percent = r"([-+][\d.]+)%"
    effect, low, high = map(
        float, example.says(f"effect is {percent}.* from {percent} to {percent}").groups()
    )
    assert low <= effect <= high
    example.says("Neither had a fault")


@checks("tune")
def _names_a_value_in_range_and_draws_a_chart(example):
    name, low, high = re.split("[=:]", example.option("--param"))
    best = example.says(rf"^The best of \d+ candidates is {example.arguments[1]}@{name}=(\d+)")[1]
    assert int(low) <= int(best) <= int(high)
    example.says("^On fresh seeds")
    assert Path(example.says(r"drawn in (\S+\.png)")[1]).read_bytes().startswith(b"\x89PNG")


@checks("fairness")
def _gives_each_seats_advantage(example):
    rows = example.table("Seat")
    assert len(rows) == {"duragonball": 2, "monopoly": 4}[example.arguments[0]]
    for _, advantage, low, _, high in rows:
        assert float(low.rstrip("%")) <= float(advantage.rstrip("%")) <= float(high.rstrip("%"))


@checks("reproduce")
def _compares_moves_or_prints_the_input(example):
    if move := example.option("--dump"):
        history = json.loads(example.printed)[4]  # of Duragonball's think(hp, mp, you_hp, you_mp, history)
        assert len(history) == int(move) - 1
    elif example.arguments[1].startswith("house:"):  # another bot played this replay
        example.says(r'^Move \d+ differs\.\n +Recorded: "\w+"\n +Now: +"\w+"')
    else:
        example.says(r"^All [\d,]+ of its moves are as recorded")


@checks("verify")
def _holds(example):
    example.says(r"\AIt holds\.")
    example.says(r"\b[0-9a-f]{64}\b")


@checks("view")
def _writes_a_page_or_an_export(example):
    suffix = example.option("--format", "html")
    path = Path(example.option("--out", Path(example.arguments[0]).with_suffix(f".{suffix}")))
    assert example.printed == f"{path}\n"
    assert re.match({"html": "(?i)<!doctype html>", "pgn": r"\[Event "}[suffix], path.read_text())
    assert not re.search(r"<(script|link)[^>]* (src|href)=\"(?!data:)", path.read_text())  # it stands alone


@checks("similar")
def _finds_nothing_in_copies_of_the_starter(example):
    example.says("^No two of them share any code of their own")


# The labs.


@checks("snake case")
def _prints_the_case(example):
    assert example.printed == case_for(int(example.arguments[0])).text


@checks("snake score")
def _scores_the_starters_answer(example):
    assert example.printed == "Score: 1179\n"


def _wrote_its_report(example):
    if path := example.option("--html"):
        assert '<img src="data:image/svg+xml' in Path(path).read_text()


@checks("monopoly simulate")
def _shares_the_wins_among_the_seats(example):
    example.says(f"WHAT {int(example.option('--games')):,} GAMES SHOW")
    win_rates = [float(row[4].rstrip("%")) for row in example.table("Seat +Cash")]
    assert (len(win_rates), round(sum(win_rates))) == (4, 100)
    _wrote_its_report(example)


@checks("monopoly sweep")
def _has_a_row_for_each_value(example):
    first, last, step = map(int, example.option("--values").split(":"))
    assert [int(row[0]) for row in example.table(example.arguments[1])] == list(range(first, last + 1, step))
    _wrote_its_report(example)


@checks("reversi solve")
def _gives_the_known_value(example):
    value = {"4": "-10", "4x6": r"\+16", None: r"[-+]\d+"}[example.option("--size")]
    example.says(rf"^Value +{value} for")
    example.says(r"^Line +[a-f][1-6]")


@checks("reversi check")
def _finds_the_stored_positions_consistent(example):
    example.says(r"^All [1-9][\d,]* stored positions are consistent")


@checks("reversi enumerate")
def _counts_the_games_of_the_smallest_board(example):
    example.says("^60,060 games: Black wins 24,632 and White 30,116")


@checks("reversi perft")
def _counts_the_known_number(example):
    assert example.printed == "2,114,912\n"


# On the server.


@checks("doctor")
def _proves_the_sandbox_and_each_added_language(example):
    assert {row[-1] for row in example.table("A bot")} == {"yes"}
    example.says("^This machine can judge strangers' bots")
    for path in Path("judge-data/libraries").glob("*.toml"):
        example.says(rf"(?i)^ *{path.stem} +yes")


@checks("add-language")
def _writes_the_languages_file(example):
    path = Path(f"judge-data/libraries/{example.arguments[0]}.toml")
    example.says(f"^Wrote {path}")
    assert "title = " in path.read_text()


@checks("backup")
def _writes_a_database(example):
    assert Path(example.arguments[0]).read_bytes().startswith(b"SQLite format 3")


@checks("restore")
def _has_the_contests_of_the_backup(example):
    assert _contests(example.db) == ["spring", "snakes"]


@checks("export")
def _writes_an_archive_that_is_a_site(example):
    with zipfile.ZipFile(example.arguments[1]) as archive:
        tops = {name.partition("/")[0] for name in archive.namelist()}
    assert tops >= {"index.html", "contest.json", "replays"}
    assert ("sources" in tops) == ("--sources" in example.words)


@checks("user add", "user reset")
def _prints_a_password_that_works(example):
    user = accounts.sign_in(example.db, example.arguments[0], example.says(r"^Password: +(\S+)")[1])
    assert user.is_organizer
    assert user.name == example.option("--name", user.name)


@checks("user remove-second-factor")
def _leaves_no_second_factor(example):
    example.says("now signs in without a code")
    assert not users.second_factor_of(example.db, accounts.named(example.db, example.arguments[0]).id)


@checks("user erase")
def _leaves_no_account(example):
    example.says(re.escape(example.arguments[0]))
    assert not accounts.find(example.db, example.arguments[0])


@checks("contest add")
def _adds_the_contest_of_the_file(example):
    config = read_toml(Path(example.arguments[0]).read_text())
    example.says(f"/contests/{config.slug}$")
    assert find(example.db, config.slug).config.stages == config.stages


@checks("contest copy")
def _copies_the_stages_to_a_new_date(example):
    original, copy = (find(example.db, slug) for slug in example.arguments)
    assert [each.format for each in copy.config.stages] == [each.format for each in original.config.stages]
    assert abs(copy.opens - datetime.fromisoformat(example.option("--opens")).timestamp()) < 2 * 86_400


@checks("game add")
def _puts_the_game_in_use(example):
    version = uploads.version_in_use(example.db, Path(example.arguments[0]).name)
    example.says(r"^ok +It plays a match")
    example.says(rf"^Version {version.number} of {re.escape(version.title)} is in use")


@checks("game list")
def _lists_the_uploaded_games(example):
    assert [row[0] for row in example.table("Name")] == uploads.game_names(example.db) != []


@checks("game remove")
def _leaves_no_version(example):
    example.says("is removed")
    assert not uploads.game_versions(example.db, example.arguments[0])


@checks("contest list")
def _lists_every_contest(example):
    assert [each["slug"] for each in json.loads(example.printed)["contests"]] == _contests(example.db)


@checks("contest extend")
def _names_the_new_deadline(example):
    until = datetime.fromisoformat(example.arguments[2])
    example.says(rf"^(Ann|Red) may submit until \w+ {until.day} {until:%b %Y, %H:%M}")


@checks("contest grades")
def _has_anns_row_with_her_extension(example):
    if gradebook := example.option("--into"):
        assert example.printed == Path(gradebook).read_text().replace(",\n", ",0\n")
        return
    (ann,) = (row for row in example.csv_rows() if row["email"] == "ann@example.org")
    assert (ann["state"], ann["extended_to"][:7]) == ("nothing sent", "2099-07")


@checks("contest sources")
def _writes_a_zip_with_an_index(example):
    with zipfile.ZipFile(example.arguments[1]) as archive:
        assert "index.csv" in archive.namelist()


@checks("roster import")
def _adds_everyone_in_the_file(example):
    people = list(csv.DictReader(Path(example.arguments[1]).read_text().splitlines()))
    for person in people:
        example.says(f"{person['email']} +{person['name']}, {person['id']}")
    example.says(f"{len(people)} added, 0 updated, 0 removed")


@checks("roster links")
def _gives_a_link_to_whoever_has_no_account(example):
    links = {row["email"]: row["link"] for row in example.csv_rows()}
    without = {each for each in ("ann@example.org", "bob@example.org") if not accounts.find(example.db, each)}
    assert links.keys() == without
    assert all(link.startswith(f"{example.option('--url')}/join/") for link in links.values())
