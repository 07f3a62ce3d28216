"""What the machine expects of its contest, kept apart from the store, and how it posts a change."""

import math
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
)

from tests.stand_ins import QuickWorld
from tests.world import form_in, text_of

DESK = "/contests/cup/desk"
API = "/contests/cup"
HOUR = 3600

people = st.integers(0, 12)
numbers = st.integers(0, 3)
either = st.booleans()
tally = Counter()  # what the runs of one test have reached


class Sent(NamedTuple):
    team: int
    at: float
    id: int


class ContestModel(RuleBasedStateMachine):
    def __init__(self, stages):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.stages = stages
        self.world = QuickWorld(Path(self.folder.name, "data"), has_mail=True, url="http://localhost")
        self.good_uploads = []
        self.slow_uploads = []
        self.disqualified = set()  # teams
        self.ever_left = set()  # teams
        self.revealed = set()  # stages
        self.team_of = {}  # by person
        self.extensions = {}  # by stage and team
        self.told_in = None  # the stage whose finalists the organizer has told
        self.published = {}
        self.beats = {}
        self.feed = {"kind": "title"}
        self.frozen = None  # what the public saw at the freeze
        self.frozen_in = None  # the stage of that freeze
        self.erased = []  # addresses
        self.letters_at_move = {}  # by person, how many letters had gone out when they last changed teams
        self.is_sound = False

    @property
    def contest(self):
        return self.world.contest()

    def name(self, person):
        return self.names[person % len(self.names)]

    def deadline(self, contest, team):
        """By the latest window of `contest`, which may be as of an earlier stage."""
        number = max(each.number for each in contest.stages if contest.window(each.number))
        return max(contest.entry_window.closes or math.inf, self.extensions.get((number, team), 0))

    def tick(self):
        self.world.now += 1

    def change(self, path, is_from_page=False, **fields):
        """Whether a change at the desk was made. A post from no page is always previewed."""
        self.tick()
        organizer = self.world.organizer
        revision = self.contest.record.revision
        response = organizer.post(f"{DESK}/{path}", **fields | ({} if is_from_page else {"revision": ""}))
        if response.status_code == 200:
            assert self.contest.record.revision == revision, "a preview changed something"
            response = organizer.send(response)
            assert response.status_code == 302, text_of(response)
        assert response.status_code in (302, 400), text_of(response)
        tally[f"{path.split('/')[-1]} {'made' if response.status_code == 302 else 'refused'}"] += 1
        return response.status_code == 302

    def edit(self, is_from_page, **typed):
        form = form_in(self.world.organizer.get(f"{DESK}/edit")) | typed
        left_out = ("csrf_token", "revision")
        self.change(
            "edit", is_from_page, **{key: value for key, value in form.items() if key not in left_out}
        )

    def size_of(self, team):
        return list(self.team_of.values()).count(team)

    def public_results(self):
        """Without the boards that a reveal adds, and without names, which an erasure may change."""
        stranger = self.world.stranger
        names = [name for name in stranger.api(f"{API}/standings").json["boards"] if "final" not in name]
        keys = [key for (key,) in self.world.db.rows("SELECT key FROM results WHERE NOT locked ORDER BY id")]
        return {
            "boards": {
                name: [row | {"name": ""} for row in self.world.standings(board=name)] for name in names
            },
            "latest match": keys[-1]
            if keys and stranger.api(f"{API}/matches/{keys[-1]}").status_code == 200
            else None,
        }

    def read_feed(self):
        return {
            key: value
            for key, value in self.world.show().items()
            if key not in ("at", "speed", "disqualified")
        }

    def outcomes_shown(self):
        views = [view for view in self.beats.values() if view["kind"] != "podium"]
        places = {
            (each["rank"], each["name"], each["figure"]) for view in views for each in view.get("places", ())
        }
        ties = [
            tie for view in views for tie in view.get("bracket", ()) if "winner" in tie and not tie["is_bye"]
        ]
        return places | {(tie["name"], tie["sides"][tie["winner"]], tuple(tie["tally"])) for tie in ties}
