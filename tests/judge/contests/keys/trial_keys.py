"""A pytest plug-in that adds keys as a developer would: as lines in config.py, and nowhere else."""

import importlib.util
import sys
from pathlib import Path

TABLES = """
class Step(Struct, frozen=True, kw_only=True):
    beats: Annotated[str, Key("Baseline to beat", is_public=True)]
    points: Annotated[float, Meta(ge=0, le=100), Key("Points")] = 10.0
    counts: Annotated[bool, Key("It counts")] = True


class Grading(Struct, frozen=True, kw_only=True):
    passing: Annotated[int, Meta(ge=0, le=100), Key("Pass mark", "In per cent.", is_public=True)] = 50
    scale: Annotated[Literal["letters", "numbers"], Key("Scale", edits=edit_rules.NEVER)] = "numbers"
    due: Annotated[datetime | None, Key("Due", is_end=True)] = None
    steps: Annotated[tuple[Step, ...], Meta(max_length=3), Key("Steps", item_label="Step")] = ()


class Venue(Struct, frozen=True, kw_only=True):
    room: Annotated[str, Key("Room")]
    kind: Annotated[Literal["hall", "lab"], Key("Kind of room")] = "hall"


"""
OF_THE_CONTEST = """
    locale: Annotated[
        Literal["en", "ko"],
        Key("Language", "Of the pages.", ENTRIES, is_public=True, titles={"en": "English", "ko": "Korean"}),
    ] = "en"
    mirrors: Annotated[tuple[str, ...], Key("Mirror sites", part=COURSE)] = ()
    days: Annotated[tuple[Literal[1, 2, 3], ...], Key("Days", part=Part("The hall"))] = (1,)
    greeting: Annotated[str, Key("Greeting", is_public=True)] = "Hello"
    weights: Annotated[dict[str, int], Key("Weights", part=COURSE)] = {}
    token: Annotated[str, Key("Token", is_secret=True)] = ""
    grading: Annotated[Grading, Key("Grading", is_public=True)] = Grading()
    venue: Annotated[Venue | None, Key("Venue", part=COURSE)] = None
"""
OF_A_STAGE = """
    streamed: Annotated[bool, Key("Streamed", is_public=True)] = False
"""
CONTEST = "class Config(Struct, frozen=True, kw_only=True):"
END_OF_A_STAGE = "\n    @property\n    def takes_entries"

assert "judge.contests.config" not in sys.modules
spec = importlib.util.find_spec("judge.contests.config")
source = Path(spec.origin).read_text()
source = source.replace(CONTEST, TABLES + CONTEST + OF_THE_CONTEST)
source = source.replace(END_OF_A_STAGE, OF_A_STAGE + END_OF_A_STAGE)
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
exec(source, vars(sys.modules[spec.name]))
