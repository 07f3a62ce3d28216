from datetime import UTC, datetime

import pytest

from judge.contests.contest_file import read_toml, to_toml
from judge.errors import InputError

HEAD = 'slug = "spring"\ngame = "duragonball"\n'
EXAMPLE = f"""{HEAD}
title = "Spring Cup"
timezone = "Asia/Seoul"
opens = 2027-04-13T00:00:00
closes = 2027-04-21
publish = "daily"
languages = ["javascript"]
replays = "own"
about = "상품:\\n\\n- \\"first\\""

[settings]
think_s = 1.0

[[stages]]
format = "league"
advance = "25%"

[[stages]]
format = "knockout"
best_of = [1, 3]
closes = 2027-04-30T18:00:00+02:00
"""


def test_times_are_in_the_named_zone_and_a_bare_date_closes_at_its_end():
    config = read_toml(EXAMPLE)
    assert config.opens == datetime(2027, 4, 12, 15, tzinfo=UTC)
    assert config.closes == datetime(2027, 4, 21, 15, tzinfo=UTC)
    assert config.stages[1].closes == datetime(2027, 4, 30, 16, tzinfo=UTC)


def test_only_slug_and_game_are_needed():
    config = read_toml(HEAD)
    assert [(stage.format, stage.advance) for stage in config.stages] == [("league", 8), ("knockout", None)]
    assert (config.title, config.publish, config.settings["rounds"]) == ("spring", "daily", 11)


@pytest.mark.parametrize(
    "text",
    [
        EXAMPLE,
        HEAD,
        *(
            f'{HEAD}timezone = "Europe/Berlin"\ncloses = 2027-10-31T02:30:00{offset}'
            for offset in ("", "+01:00", "+02:00")
        ),
    ],
)
def test_an_export_reads_as_the_same_contest(text):
    assert read_toml(to_toml(read_toml(text))) == read_toml(text)


@pytest.mark.parametrize(
    ("advance", "field", "going_on"), [(8, 5, 5), (8, 100, 8), ('"25%"', 10, 3), ('"10%"', 30, 3)]
)
def test_how_many_advance(advance, field, going_on):
    assert (
        read_toml(f'{HEAD}[[stages]]\nformat = "league"\nadvance = {advance}').stages[0].advancing(field)
        == going_on
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('game = "duragonball"', "'slug' is missing"),
        ('slug = "a/b"\ngame = "duragonball"', "'slug' must have up to 60 small letters"),
        ('slug = "a"\ngame = "dragonball"', "Did you mean 'duragonball'?"),
        ("slug = ", "not valid TOML"),
        ('game = "snake"\nslug =\xa0"a"', r"That line is 'slug =\xa0"),
        (f"{HEAD}close = 2027-01-01", "no key 'close'. Did you mean 'closes'?"),
        (f'{HEAD}publish = "dayly"', "Did you mean 'daily'?"),
        (f'{HEAD}timezone = "Seoul"', "Did you mean 'Asia/Seoul'?"),
        (f'{HEAD}timezone = "../../etc/passwd"', "no timezone"),
        (f'{HEAD}closes = "next week"', "'closes' must be a date"),
        (f"{HEAD}closes = 9999-12-31", "between the years"),
        (f"{HEAD}closes = 12:00:00", "'closes' must be a date"),
        (f"{HEAD}opens = 2027-02-01\ncloses = 2027-01-01", "'closes' must come after 'opens'"),
        (f'{HEAD}timezone = "Europe/Berlin"\ncloses = 2027-03-28T02:30:00', "the clocks skip"),
        (f'{HEAD}languages = ["pyton"]', "Did you mean 'python'?"),
        (f'{HEAD}languages = ["rust"]', "takes Rust only with the setting stateful"),
        (f"{HEAD}languages = []", "at least one"),
        (f"{HEAD}publish_hour = 24", "'publish_hour' must be a whole number <= 23"),
        (f"{HEAD}[settings]\nthink = 2", "Did you mean 'think_s'?"),
        (f"{HEAD}[settings]\nthink_s = nan", "'think_s' must be"),
        (f'{HEAD}[stages]\nformat = "league"', "[[stages]]"),
        (
            f'{HEAD}[[stages]]\nformat = "leage"',
            "Stage 1: The key 'format' is not valid. There is no format 'leage'. Did you mean 'league'?",
        ),
        (f'{HEAD}[[stages]]\nfromat = "league"', "Did you mean 'format'?"),
        (f'{HEAD}[[stages]]\nformat = "league"\nadvnce = 8', "Did you mean 'advance'?"),
        (f'{HEAD}[[stages]]\nformat = "league"\nadvance = "250%"', "'advance' must be"),
        (f'{HEAD}[[stages]]\nformat = "league"\nadvance = 0', "'advance' must be"),
        (f'{HEAD}[[stages]]\nformat = "knockout"\ndraw = "seed"', "Did you mean 'seeded'?"),
        (
            f'{HEAD}[[stages]]\nformat = "league"\ncloses = 2027-01-01',
            "Stage 1: The key 'closes' is for later stages",
        ),
    ],
)
def test_a_mistake_names_itself(text, words):
    with pytest.raises(InputError) as caught:
        read_toml(text)
    assert words in str(caught.value)
    assert "\n" not in str(caught.value)


def mistakes_in(text):
    with pytest.raises(InputError) as caught:
        read_toml(text)
    return str(caught.value).splitlines()


MISTAKES = [
    ('slug = "cup"', 'slug = "My Cup"'),
    ('title = "Cup"', 'titel = "Cup"'),
    ('timezone = "Asia/Seoul"', 'timezone = "Seoul"'),
    ("closes = 2027-05-01", "closes = 2027-03-01"),
    ("prizes = [1]", "prizes = [0]"),
    ('publish = "live"', 'publish = "always"'),
    ("hidden = false", "hidden = true"),
    ("think_s = 1.0", 'think_s = "long"'),
    ("rounds = 11", "rounds = 0"),
    ("advance = 8", 'advance = "half"'),
    ("legs = 2", "legs = 0"),
    ('draw = "seeded"', 'draw = "seed"'),
    ("best_of = [1]", "best_of = 1.5"),
    ("open_days = 2", "open_day = 2"),
]
SOUND = """game = "duragonball"
slug = "cup"
title = "Cup"
timezone = "Asia/Seoul"
opens = 2027-04-01
closes = 2027-05-01
prizes = [1]
publish = "live"
hidden = false
[settings]
think_s = 1.0
rounds = 11
[[stages]]
format = "league"
advance = 8
legs = 2
[[stages]]
format = "knockout"
draw = "seeded"
best_of = [1]
open_days = 2
"""


def test_all_mistakes_are_reported_at_once_each_as_it_is_alone():
    text = SOUND
    alone = []
    for right, wrong in MISTAKES:
        (message,) = mistakes_in(SOUND.replace(right, wrong))
        alone.append(message)
        text = text.replace(right, wrong)
    assert sorted(mistakes_in(text)) == sorted(alone)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            'slug = "a"\ngame = "snak"\nlanguages = ["c"]\nbaselines = ["house:x"]\n[settings]\nx = 1\n'
            '[[stages]]\nformat = "marathon"\nexamples = 3',
            "'game' is not valid",
        ),
        ('slug = "a"\ngaem = "snake"\nlanguages = ["c"]', "Did you mean 'game'?"),
        (f'{HEAD}timezone = "Seoul"\nopens = 2027-05-01T18:00:00\ncloses = 2027-05-01T12:00:00Z', "timezone"),
        (
            f'{HEAD}timezon = "Asia/Seoul"\nopens = 2027-05-01T18:00:00\ncloses = 2027-05-01T12:00:00Z',
            "no key",
        ),
        (f'{HEAD}languages = ["rust"]\n[settings]\nstateful = "yes"', "'stateful' must be"),
        (f'{HEAD}languages = ["rust"]\n[setings]\nstateful = true', "Did you mean 'settings'?"),
        (f'{HEAD}hidden = true\naccess = "rooster"', "'access' is not valid"),
        (f'{HEAD}hidden = true\nacess = "roster"', "Did you mean 'access'?"),
        (f'{HEAD}[[stages]]\nformat = "leage"\nlegs = 2', "no format 'leage'"),
        (f"{HEAD}stages = [1]", "must be a table"),
    ],
    ids=lambda text: text[-25:],
)
def test_a_key_that_depends_on_a_wrong_one_gives_no_further_error(text, words):
    (message,) = mistakes_in(text)
    assert words in message


def test_a_wrong_game_hides_no_mistake_that_can_be_told_without_it():
    found = mistakes_in('slug = "A"\ngame = "snak"\npublish = "x"\n[[stages]]\nformat = "leage"\nadvance = 0')
    for message, key in zip(found, ("game", "slug", "publish", "format", "advance"), strict=True):
        assert f"The key {key!r}" in message


def test_a_file_of_other_keys_gets_a_list_that_ends():
    assert len(mistakes_in(HEAD + "".join(f"key_{number} = 1\n" for number in range(5000)))) == 20
