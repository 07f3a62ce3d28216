import re
from pathlib import Path

import numpy as np
import pytest
from pygments.lexers import get_lexer_for_filename
from pygments.token import Comment, Name, String

from games import load_game
from judge.matches.bots.starters import starters_of
from judge.similarity.fingerprints import fingerprint
from judge.similarity.pairs import Corpus, starter_code
from judge.similarity.passages import passages_of
from tests.support import judge, judge_json
from tests.world import text_of

DESK = "/contests/cup/desk"
HOUSE = load_game("duragonball").house_bots()
STARTERS = [each for game in ("reversi", "paperio") for each in starters_of(load_game(game)).values()]


def disguised(name, text):
    """With other names, comments and spacing."""
    is_python, parts = name.endswith(".py"), []
    for kind, value in get_lexer_for_filename(name).get_tokens(text):
        if kind in Name and re.fullmatch(r"[a-z]\w*", value) and value != "think":
            value = f"my_{value[::-1]}"
        elif kind in Comment.Single or kind in String.Doc:
            value = "\n" * value.endswith("\n")
        elif value == ",":
            value = ",  " if is_python else " /* mine */ ,\n\t"
        parts.append(value)
    return "".join(parts)


def similarities(*programs, starters=()):
    corpus = Corpus([fingerprint(dict([each])) for each in programs], starters)
    return {(a, b): share for a, b, share in corpus.pairs()}


@pytest.mark.parametrize("starter", STARTERS, ids=lambda each: each.name)
def test_a_copy_survives_renaming_comments_and_layout(starter):
    copy = starter.name, disguised(*starter)
    assert copy != starter and similarities(starter, copy)[0, 1] > 0.9


def test_unrelated_programs_are_far_apart_and_padding_hides_nothing():
    files = [
        (path.name, path.read_text())
        for path in sorted(Path(__file__).parents[2].glob("judge/formats/[f-t]*.py"))
    ]
    assert len(files) > 8 and max(similarities(*files).values()) < 0.3
    padded = "padded.py", "\n".join(text for _, text in files[:4])
    assert similarities(files[1], padded)[0, 1] == 1


def test_starter_code_and_what_most_have_are_left_out():
    game = load_game("reversi")
    name, text = starters_of(game)["python"]
    tuned = name, re.sub(r"\b8\b|\b1\b", "77", text, count=1)
    assert tuned[1] != text
    assert (
        similarities((name, text), (name, disguised(name, text)), tuned, tuned, starters=starter_code([game]))
        == {}
    )
    own = [(name, f"{text}\nx = {list(range(100 * each, 100 * each + 99))}") for each in (*range(24), 0)]
    assert [pair for pair, share in similarities(*own).items() if share > 0.1] == [(0, 24)]


def test_a_line_that_ends_like_an_added_one_keeps_its_partner():
    lines = [f"step = choose({each}, {each + 50}, key=lengths.get)\n" for each in range(12)]
    first = fingerprint({"a.py": "".join([*lines[:6], "print(step)\n", *lines[6:]])})
    second = fingerprint({"b.py": "".join([*lines[:6], "# print(step)\n", *lines[6:]])})
    (passage,) = passages_of(first, second, np.intersect1d(first.hashes, second.hashes))
    assert (passage.starts, passage.last) == ([(1, 1)], (13, 13))


def test_the_command(tmp_path):
    text = HOUSE["predictor"].read_text()
    for folder, content in (("ann", text), ("bob", disguised("a.js", text))):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "bot.js").write_bytes(content.encode("utf-16" if folder == "bob" else "utf-8"))
    (starter := tmp_path / "lazy.js").write_text(starters_of(load_game("duragonball"))["javascript"].text)
    bots = [tmp_path / "ann", starter, HOUSE["turtle"], tmp_path / "bob", starter]
    best, *rest = judge_json("similar", *bots)["pairs"]
    assert best == {"a": "ann", "b": "bob", "similarity": 1} and all(
        each["similarity"] < 0.3 for each in rest
    )
    same_names = judge_json("similar", "ann/bot.js", "bob/bot.js", cwd=tmp_path)["pairs"][0]
    assert (same_names["a"], same_names["b"]) == ("ann/bot.js", "bob/bot.js")
    assert "No two" in judge("similar", bots[0], bots[3], "--starter", bots[0]).stdout
    assert "absent.js" in judge("similar", starter, "absent.js", status=2).stderr


def test_the_desk_searches_this_contest_and_earlier_ones(world):
    text = HOUSE["predictor"].read_text()
    world.add_contest(slug="earlier")
    world.add_contest()
    world.enter("earlier", senior=text, repeater=HOUSE["turtle"].read_text())
    world.enter(
        ann=text + "// <b>bold</b>",
        bob=f"// mine\n\n{text.replace('MP_WORTH', 'WORTH')}",
        repeater=HOUSE["turtle"].read_text(),
    )
    world.settle()
    assistant = world.person("assistant")
    world.organizer.do(f"{DESK}/assistants", email=assistant.user.email)
    for _ in range(2):
        assistant.do(f"{DESK}/similar/start")
    assert "Searching" in assistant.text(f"{DESK}/sources")
    world.settle()
    page = world.organizer.get(f"{DESK}/sources")
    assert re.findall(r"100% (\w+) (\w+)", text_of(page)) == [
        ("ann", "bob"),
        ("ann", "senior"),
        ("bob", "senior"),
    ]
    assert "repeater" not in page.text and "senior" not in assistant.text(f"{DESK}/sources")
    own, earlier, _ = re.findall(r'href="([^"]+/similar/\d+/\d+)"', page.text)
    assert [assistant.get(each).status_code for each in (own, earlier)] == [200, 404]
    sides = world.organizer.get(own).text
    assert "<mark>const MP_WORTH" in sides and "<mark>const WORTH" in sides and '"text">// mine' in sides
    assert "<b>bold" not in sides
    assert [each["flags"] for each in world.organizer.api("/contests/cup/desk").json["entrants"]] == [[]] * 3
