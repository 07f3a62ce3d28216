"""What becomes of odd characters in the titles, names and texts that people type."""

from tests.stand_ins import says


def test_titles_and_names_have_nothing_that_cannot_be_seen(quick):
    contest = quick.add_contest(
        title="The\x00 \x1b[31mCup\u202e\n2", about="a\x07\tb\nc", invite_code="\u200b"
    )
    assert (contest.config.title, contest.config.about, contest.config.invite_code) == (
        "The [31mCup 2",
        "a\tb\nc",
        "",
    )
    quick.person("ann").submit(says(1), name="Dragon ❤\ufe0f")
    assert quick.person("ann").entrant().name == "Dragon ❤\ufe0f"
    for name, words in (("Dra\u034fgon ❤", "Another bot"), ("\ufe0f\u034f\U000e0100", "is empty")):
        assert words in quick.person("bob").upload(says(1), name=name).json["error"]


def test_a_text_of_open_brackets_is_shown_without_a_search_for_links(quick):
    quick.add_contest(about="[" * 99_000 + " **bold** [a link](/rules)")
    page = quick.stranger.get("/contests/cup").text
    assert ("<strong>bold</strong>" in page, '<a href="/rules">' in page) == (True, False)
