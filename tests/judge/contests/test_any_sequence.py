"""Whatever entrants, the organizer, the clock and the scheduler do, in any order, a contest stays true.

For a long run: CONTEST_RUNS=2000 CONTEST_SEED=1 pytest -s --timeout 0 tests/judge/contests/test_any_sequence.py
"""

import io
import math
import os
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from judge.archive import checking, packing
from judge.contests import finalists
from judge.contests.boards.fields import present_roster
from judge.contests.finals import show
from judge.formats import FORMATS
from judge.store import boards, entrants, notices, uploads
from judge.store.audit import AuditLog
from tests.stand_ins import QuickWorld, says
from tests.world import form_in, text_of
from web.core.context import RECEIPT

DESK, API, HOUR = "/contests/cup/desk", "/contests/cup", 3600
LEAGUE = {"format": "league", "legs": 1}
KNOCKOUT = {"format": "knockout", "best_of": [1, 3]}
TABLES = {"format": "tables", "games": 2, "open_games": 1}
MARATHON = {"format": "marathon", "examples": 1, "provisional": 1, "system": 2}
SWISS = {"format": "swiss", "rounds": 3}
DOUBLE = {"format": "double_elimination", "best_of": [1]}
CONTESTS = {
    "swiss": [SWISS],
    "double_elimination": [DOUBLE],
    "swiss-double_elimination": [SWISS | {"advance": 3}, DOUBLE],
    "league": [LEAGUE],
    "knockout": [KNOCKOUT],
    "tables": [TABLES],
    "marathon": [MARATHON],
    "league-knockout": [LEAGUE | {"advance": 4}, KNOCKOUT | {"draw": "seeded"}],
    "knockout-league": [KNOCKOUT | {"advance": 3}, LEAGUE],
    "tables-automatic_knockout": [TABLES | {"advance": "60%"}, KNOCKOUT | {"automatic": True}],
    "marathon-open_marathon": [MARATHON | {"advance": 3}, MARATHON | {"open_days": 1}],
}
OPTIONS = {
    "swiss": ["rounds = 3", "rounds = 2\nlegs = 2"],
    "double_elimination": ['draw = "seeded"\nbest_of = [1]', "best_of = [1, 2]\nreset = false"],
    "league": ["legs = 1", "legs = 2"],
    "knockout": ['draw = "seeded"\nbest_of = [1, 3]', "best_of = [2]\nthird_place = false"],
    "tables": ["games = 2\nopen_games = 1", "games = 3\nopen_games = 1"],
    "marathon": ["examples = 1\nprovisional = 1\nsystem = 2", "examples = 1\nprovisional = 1\nsystem = 3"],
}

people, numbers, either = st.integers(0, 12), st.integers(0, 3), st.booleans()
tally = Counter()


class Sent(NamedTuple):
    team: int
    at: float
    id: int


class ContestMachine(RuleBasedStateMachine):
    def __init__(self, stages):
        super().__init__()
        self.folder, self.stages = tempfile.TemporaryDirectory(), stages
        self.world = QuickWorld(Path(self.folder.name, "data"), has_mail=True, url="http://localhost")
        self.good_uploads, self.slow_uploads = [], []
        self.disqualified, self.ever_left, self.revealed = set(), set(), set()  # the first two have teams
        self.team_of, self.extensions = {}, {}  # by person, and by stage and team
        self.told_in = None  # the stage whose finalists the organizer has told
        self.published, self.beats, self.feed = {}, {}, {"kind": "title"}
        self.frozen, self.frozen_in = None, None  # what the public saw at the freeze, and its stage
        self.erased = []  # addresses
        self.letters_at_move = {}  # by person, how many letters had gone out when they last changed teams
        self.is_sound = False

    @initialize(
        size=st.sampled_from([5, 4, 7, 2, 12]),
        publish=st.sampled_from(["live", "daily"]),
        head_start=st.integers(0, 4),
        baselines=st.sampled_from([[], ["house:random"]]),
    )
    def begin(self, size, publish, head_start, baselines):
        self.world.add_contest(
            stages=self.stages,
            publish=publish,
            replays="public",
            closes="2027-04-15",
            team_size=2,
            baselines=baselines,
        )
        self.names = [f"bot{number}" for number in range(size + 1)]
        for person in range(size):
            self.upload(person, person % 4, False)
        self.join_a_team(size, 0)
        if head_start < 2:
            self.extend(1, 20, is_previewed=False, is_used=False)
        for _ in range(head_start):
            self.go_on()
            self.check()
        if head_start:
            self.make_a_ruling(size - head_start % 2 - 1, "disqualify", is_previewed=False)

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

    def change(self, path, is_previewed=False, **fields):
        """Whether a change at the desk was made. It comes from a page, or from a script."""
        self.tick()
        organizer, revision = self.world.organizer, self.contest.record.revision
        response = organizer.post(f"{DESK}/{path}", **fields | ({} if is_previewed else {"revision": ""}))
        if response.status_code == 200:
            assert self.contest.record.revision == revision, "a preview changed something"
            response = organizer.send(response)
            assert response.status_code == 302, text_of(response)
        assert response.status_code in (302, 400), text_of(response)
        tally[f"{path.split('/')[-1]} {'made' if response.status_code == 302 else 'refused'}"] += 1
        return response.status_code == 302

    def edit(self, is_previewed, **typed):
        form = form_in(self.world.organizer.get(f"{DESK}/edit")) | typed
        left_out = ("csrf_token", "revision")
        self.change(
            "edit", is_previewed, **{key: value for key, value in form.items() if key not in left_out}
        )

    # What entrants do

    def send(self, name, number, receipt=None):
        contest, at, person = self.contest, receipt.at if receipt else self.world.now, self.world.person(name)
        windows = [(stage, contest.window(stage.number)) for stage in contest.stages]
        team = self.team_of.get(name)
        is_on_time = team not in self.disqualified and any(
            window.opens <= at < self.deadline(contest.as_of_stage(stage.number), team)
            and (stage.qualified is None or team in stage.qualified)
            for stage, window in windows
            if window
        )
        data = {"file": (io.BytesIO(says(number).encode()), "bot.js")}
        environ = {RECEIPT: receipt} if receipt else {}
        response = person.api(f"{API}/submissions", method="POST", data=data, environ_overrides=environ)
        assert response.status_code == (201 if is_on_time else 403), response.json
        if is_on_time:
            team = self.team_of.setdefault(name, person.entrant().id)
            self.good_uploads += [Sent(team, at, response.json["id"])] * (number is not None)

    @rule(person=people, number=numbers, is_broken=st.sampled_from([False, False, True]))
    def upload(self, person, number, is_broken):
        self.tick()
        self.send(self.name(person), None if is_broken else number)

    @precondition(lambda self: not self.slow_uploads)
    @rule(person=people, number=numbers)
    def receive_an_upload_that_is_slow_to_store(self, person, number):
        self.tick()
        self.slow_uploads.append((self.name(person), number, self.world.db.receipts.issue()))

    @precondition(lambda self: self.slow_uploads)
    @rule()
    def store_it(self):
        self.send(*self.slow_uploads.pop())

    @rule(person=people)
    def withdraw(self, person):
        self.tick()
        if self.world.person(self.name(person)).post("/contests/cup/withdraw").status_code == 302:
            self.ever_left.add(self.team_of[self.name(person)])

    def change_team(self, name, path, team, is_possible):
        contest, former = self.contest, self.team_of.get(name)
        is_open = not contest.stage.number and contest.phase(self.world.now) == "open"
        is_allowed = is_possible and is_open and not self.disqualified & {team, former}
        assert self.world.person(name).post(path).status_code == (302 if is_allowed else 403)
        if is_allowed:
            self.team_of = {key: each for key, each in (self.team_of | {name: team}).items() if each}
            if team and not self.size_of(former) and self.extensions.get((0, former), 0) > self.world.now:
                until = self.extensions.pop((0, former))
                self.extensions[0, team] = max(until, self.extensions.get((0, team), 0))
            self.ever_left |= {former} - {None, *self.team_of.values()}
            self.letters_at_move[name] = len(notices.outbox(self.world.db))
            tally["changes of team"] += 1

    def size_of(self, team):
        return list(self.team_of.values()).count(team)

    @rule(person=people, host=people)
    def join_a_team(self, person, host):
        self.tick()
        name, host, team = (
            self.name(person),
            self.world.person(self.name(host)),
            self.team_of.get(self.name(host)),
        )
        if team and team != self.team_of.get(name):
            host.post(f"{API}/team/invite")
            if link := host.entrant().invitation:  # perhaps from before the deadline
                self.change_team(name, f"{API}/invitations/{link}", team, self.size_of(team) < 2)

    @rule(person=st.sampled_from([0, 0, 1, 2]))
    def leave_a_team(self, person):
        self.tick()
        if team := self.team_of.get(name := self.name(person)):
            self.change_team(name, f"{API}/team/{team}/leave", None, self.size_of(team) > 1)

    @rule(person=people)
    def rename(self, person):
        self.tick()
        response = self.world.person(self.name(person)).post(
            "/contests/cup/name", name=f"new {self.world.now}"
        )
        assert response.status_code in (302, 403, 404)

    # What the organizer does

    @rule(person=people, ruling=st.sampled_from(["disqualify", "reinstate", "withdraw"]), is_previewed=either)
    def make_a_ruling(self, person, ruling, is_previewed):
        team = self.team_of.get(self.name(person))
        if ruling == "reinstate" and self.ever_left:
            team = sorted(self.ever_left)[person % len(self.ever_left)]
        if team and entrants.by_id(self.world.db, team):
            is_gone = ruling == "reinstate" and self.is_erased(team)
            assert self.change(f"entrants/{team}/{ruling}", is_previewed, reason="Because.") != is_gone
            if is_gone:
                return
            self.ever_left.add(team)
            if ruling != "withdraw":
                (self.disqualified.add if ruling == "disqualify" else self.disqualified.discard)(team)

    @rule(person=people, hours=st.sampled_from([1, 20, -1]), is_previewed=either, is_used=either)
    def extend(self, person, hours, is_previewed, is_used):
        closes, stage = self.contest.entry_window.closes, self.contest.stage.number
        until = int(max(self.world.now, closes)) + hours * HOUR
        if team := self.team_of.get(self.name(person)):
            typed = datetime.fromtimestamp(until, UTC).isoformat()
            if self.change("extensions", is_previewed, entrant=team, until=typed):
                self.extensions[stage, team] = until
                self.check()
            if is_used:
                self.upload(person, 3, False)
                self.upload(person + 1, 3, False)

    @rule(person=people, step=st.sampled_from([1, 100]))
    def extend_after_the_deadline(self, person, step):
        self.world.now = max(self.world.now, self.contest.entry_window.closes)
        self.schedule(step)
        self.check()
        self.extend(person, 1, is_previewed=step == 1, is_used=True)

    @rule(seconds=st.sampled_from([30 * HOUR, HOUR, -3, -HOUR]), is_previewed=either)
    def move_the_deadline(self, seconds, is_previewed):
        closes = datetime.fromtimestamp(self.world.now + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")
        has_own = self.contest.stage.number and self.contest.window(1)
        self.edit(
            is_previewed,
            **({"stages.1.closes": closes, "stages.1.open_days": ""} if has_own else {"closes": closes}),
        )

    @rule(
        what=st.sampled_from(["rounds", "advance", "options", "title"]), number=numbers, is_previewed=either
    )
    def edit_something(self, what, number, is_previewed):
        stage = self.contest.stage.number
        typed = {
            "rounds": {"settings.rounds": str(number + 1)},
            "advance": {"stages.0.advance": str(number + 1)},
            "options": {f"stages.{stage}.options": OPTIONS[self.stages[stage]["format"]][number % 2]},
            "title": {"title": f"Cup {number}"},
        }
        self.edit(is_previewed, **typed[what])

    @rule(action=st.sampled_from(["start", "apply", "discard"]), is_previewed=either)
    def rejudge(self, action, is_previewed):
        self.change(f"rejudge/{action}", is_previewed)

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

    @rule(is_previewed=either, person=people)
    def freeze_and_play_on(self, is_previewed, person):
        if self.change("wall/freeze", is_previewed) and self.frozen is None:
            self.frozen, self.frozen_in = self.public_results(), self.contest.stage.number
            self.revealed_at_freeze = set(self.revealed)
            self.upload(person, 3, False)
            self.world.settle()

    @precondition(lambda self: self.frozen is not None)
    @rule(is_previewed=either)
    def lift_the_freeze(self, is_previewed):
        assert self.change("wall/unfreeze", is_previewed)
        self.frozen = None

    def is_erased(self, team):
        entry = present_roster(self.world.db, self.contest).get(team)
        return bool(entry) and entry.player in entrants.erased_players(self.world.db, self.contest.id)

    def follow_neutral_names(self, names_before):
        """An erasure is the one thing here that changes a name which the public has seen."""
        neutral = {
            name: f"Entrant {id}"
            for id, names in names_before.items()
            for name in names - entrants.names_of(self.world.db, id)
        }

        def renamed(seen):
            if isinstance(seen, dict):
                return {key: renamed(each) for key, each in seen.items()}
            if isinstance(seen, list):
                return list(map(renamed, seen))
            return neutral.get(seen, seen) if isinstance(seen, str) else seen

        self.published, self.beats, self.feed = map(renamed, (self.published, self.beats, self.feed))

    @precondition(lambda self: not self.slow_uploads)
    @rule(person=people)
    def erase(self, person):
        """A newcomer takes their place among the people."""
        self.tick()
        name, world = self.name(person), self.world
        self.erased.append(world.person(name).user.email)
        waiting = {each.id for each in uploads.waiting(world.db)}
        names_before = {
            id: entrants.names_of(world.db, id) for id in entrants.names(world.db, self.contest.id)
        }
        world.organizer.confirm(world.organizer.post("/desk/erase", email=self.erased[-1]))
        self.follow_neutral_names(names_before)
        self.names[self.names.index(name)] = f"newcomer{len(self.erased)}x"
        if (team := self.team_of.pop(name, None)) and not self.size_of(team):
            self.ever_left.add(team)
            dropped = waiting - {each.id for each in uploads.waiting(world.db)}
            self.good_uploads = [each for each in self.good_uploads if each.id not in dropped]
            if self.extensions.get((self.contest.stage.number, team), 0) > world.now:
                self.extensions[self.contest.stage.number, team] = world.now
        tally["erasures"] += 1

    @rule(is_previewed=either)
    def tell_the_finalists(self, is_previewed):
        if self.change("tell", is_previewed):
            self.told_in = 0

    @rule(is_previewed=either)
    def draw(self, is_previewed):
        self.change("stages/1/start", is_previewed)

    @rule(number=st.sampled_from([0, 0, 1]), is_previewed=either)
    def reveal(self, number, is_previewed):
        if self.change(f"stages/{number}/reveal", is_previewed):
            if number + 1 == len(self.stages) and number not in self.revealed:
                self.feed = {"kind": "podium"}
            self.revealed.update(range(number + 1))

    @rule(move=st.sampled_from(["next", "next", "skip", "back", "restart"]))
    def step(self, move):
        self.tick()
        if self.world.organizer.post("/contests/cup/show/remote", move=move).status_code == 200:
            tally["steps of the show"] += 1
            known, self.feed = self.outcomes_shown(), self.read_feed()
            cue = show.cue_of(self.contest)
            assert self.beats.setdefault((cue.scene, cue.beat), self.feed) == self.feed, "a beat has changed"
            if self.feed["kind"] == "podium":
                self.revealed.update(range(len(self.stages)))
            elif move == "next" and not self.contest.is_over:
                assert len(self.outcomes_shown() - known) <= 1, "one step gave away more than one result"

    @rule()
    def go_on(self):
        """The organizer's usual next step, so that every phase is reached often."""
        contest = self.contest
        if contest.phase(self.world.now) == "open":
            self.change("close")
        elif running := [team for team, until in contest.extensions.items() if until > self.world.now + 1]:
            for team in running:
                assert self.change(f"extensions/{team}/end")
                self.extensions[contest.stage.number, team] = self.world.now
        elif contest.stage.rejudge_epoch:
            self.change("rejudge/apply")
        elif contest.in_last_stage:
            self.step("next")
        elif self.told_in is None:
            self.tell_the_finalists(False)
        else:
            self.draw(False)
        self.check()
        self.world.settle()

    @rule(
        steps=st.integers(0, 4),
        person=people,
        ruling=st.sampled_from(["disqualify", "reinstate", "withdraw"]),
    )
    def go_on_and_make_a_ruling(self, steps, person, ruling):
        for _ in range(steps):
            self.go_on()
            self.check()
        self.make_a_ruling(person, ruling, is_previewed=bool(steps % 2))

    # What the machine does

    @rule(hours=st.sampled_from([1, 25]))
    def wait(self, hours):
        self.world.now += hours * HOUR

    @rule(times=st.sampled_from([1, 2, 100]))
    def schedule(self, times):
        for _ in range(times):
            if not self.world.scheduler.step(0):
                break

    @rule()
    def restart(self):
        self.slow_uploads.clear()  # never acknowledged
        self.world.restart()

    # What must hold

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

    @invariant()
    def check(self):
        self.is_sound = False
        contest, public = self.contest, self.world.stranger.api(f"{API}/standings").json["boards"]
        self.nothing_revealed_changes(contest, public)
        self.nothing_hidden_appears(contest, public)
        self.every_good_upload_in_time_counts(contest)
        self.those_told_are_those_who_are_through(contest)
        self.only_its_members_see_a_teams_work()
        self.a_freeze_holds(contest)
        self.the_erased_are_gone()
        self.is_sound = True

    def nothing_revealed_changes(self, contest, public):
        described, now = self.world.stranger.api(API).json, {}
        for name in (each for each in public if not each.endswith("live")):
            now[name] = self.world.standings(board=name)
            if name.endswith("final"):
                now[f"details of {name}"] = self.world.stranger.api(
                    f"{API}/standings/details?board={name}"
                ).json
                now[f"rules of {name}"] = described["stages"][int(name[0]) - 1] | {"advance": None}
        now |= {"digest": described["digest"]} if described["digest"] else {}
        assert {key: now.get(key) for key in self.published} == self.published
        self.published = now
        if contest.is_over and self.beats:
            last, names = f"{len(self.stages)}-final", entrants.names(self.world.db, contest.id)
            roll = boards.content(
                self.world.db, boards.final(self.world.db, contest.id, contest.stage.number)
            ).roll
            details = now[f"details of {last}"]["details"]
            ties = [tie for tie in details or () if "winner" in tie]
            final = {(row["rank"], row["name"]) for row in now[last]}
            final |= {(tie["name"], names[roll.entrants[tie["winner"]]]) for tie in ties}
            assert {each[:2] for each in self.outcomes_shown()} <= final, (
                "the result is not what the hall saw"
            )

    def nothing_hidden_appears(self, contest, public):
        assert {int(name[0]) - 1 for name in public if name.endswith("final")} == self.revealed
        assert ("digest" in self.published) == (len(self.revealed) == len(self.stages))
        feed = self.read_feed()
        assert feed == self.feed or self.feed == {"kind": feed["kind"]}, "the show moved by itself"
        self.feed = feed
        sql = "SELECT key FROM results WHERE locked AND stage >= ? ORDER BY id DESC LIMIT 1"
        if key := self.world.db.value(sql, len(self.revealed)):
            assert self.world.stranger.api(f"{API}/matches/{key}").status_code == 404

    def every_good_upload_in_time_counts(self, contest):
        db = self.world.db
        for stage in (each for each in contest.stages if each.is_decided):
            then = contest.as_of_stage(stage.number)
            assert self.world.now >= max(self.deadline(then, team) for team in (None, *self.team_of.values()))
            in_time = sorted(
                (each for each in self.good_uploads if each.at < self.deadline(then, each.team)),
                key=lambda each: each.at,
            )
            playing = {
                line.entrant: line.player
                for line in boards.content(db, boards.final(db, contest.id, stage.number)).lines
            }
            for team, sent in {each.team: each for each in in_time}.items():
                last = uploads.by_id(db, sent.id)
                if stage.qualified is None or last.entrant_id in stage.qualified:
                    assert (
                        playing.pop(last.entrant_id, last.player if team in self.ever_left else None)
                        == last.player
                    )
            assert not playing, "a bot plays that was not entered in time"

    def a_freeze_holds(self, contest):
        if (
            self.frozen is not None
            and max(self.revealed - self.revealed_at_freeze, default=-1) >= self.frozen_in
        ):
            self.frozen = None
        assert (contest.freeze is None) == (self.frozen is None)
        if self.frozen is not None:
            assert not contest.is_over
            now = self.public_results()
            assert now["boards"] == self.frozen["boards"]
            assert now["latest match"] in (None, self.frozen["latest match"])
            tally["checks behind a freeze"] += 1

    def the_erased_are_gone(self):
        if self.erased:
            log = " ".join(f"{each.actor} {each.text}" for each in AuditLog(self.world.db)[0:1000])
            letters = " ".join(each.recipient for each in notices.outbox(self.world.db))
            assert not any(email in f"{log} {letters}" for email in self.erased)

    def only_its_members_see_a_teams_work(self):
        for name in self.names:
            entrant = self.world.person(name).entrant()
            assert (entrant and entrant.id) == self.team_of.get(name)
        for sent, name in (
            (sent, name) for sent in self.good_uploads[-1:] for name in (self.names[0], self.names[-1])
        ):
            is_seen = self.world.person(name).api(f"/submissions/{sent.id}").status_code == 200
            assert is_seen == (self.team_of.get(name) == sent.team)

    def those_told_are_those_who_are_through(self, contest):
        db, first = self.world.db, contest.stages[0]
        if not first.is_drawn:
            self.told_in = None
        if contest.is_over or first.state == "drawn":
            return
        through = set()
        if self.told_in is not None:
            desk = self.world.organizer.api(f"{API}/desk").json
            in_play = {each["id"] for each in desk["entrants"] if each["state"] == "in play"}
            ranked = [row["id"] for row in desk["boards"][0]["standings"]]
            through = [each for each in ranked if each in in_play][
                : contest.config.stages[0].advancing(len(ranked))
            ]
            through = in_play & set(contest.stages[1].qualified) if contest.stage.number else set(through)
            if contest.stage.number:
                through -= finalists.reinstated_too_late(db, contest)
        last_mail = {letter.recipient: letter.subject for letter in notices.outbox(db)}
        for name in self.names:
            person = self.world.person(name)
            if entrant := person.entrant():
                notice, mail = finalists.notice_for(contest, entrant.id), last_mail.get(person.user.email, "")
                assert (notice is not None and notice.kind == "through") == (entrant.id in through)
                assert mail.endswith("you are through") == (entrant.id in through)
                if not self.has_moved_since_the_mail(name):
                    is_corrected = notice is not None and notice.kind == "corrected"
                    assert mail.endswith("a correction") == is_corrected

    def has_moved_since_the_mail(self, name):
        """A correction goes to those who were in the team when it was made."""
        count = self.letters_at_move.get(name, 0)
        later = [letter.recipient for letter in notices.outbox(self.world.db)[count:]]
        return count > 0 and self.world.person(name).user.email not in later

    def teardown(self):
        with self.folder:
            if self.is_sound:
                self.finish()
            self.world.db.connection.close()

    def finish(self):
        """Takes the contest to its end, and verifies its archive."""
        while self.slow_uploads:
            self.store_it()
        if not self.erased:  # so that every run has had both
            self.freeze_and_play_on(is_previewed=True, person=1)
            self.check()
            self.erase(len(self.good_uploads))
            self.check()
        for _ in range(9):
            if self.contest.is_over:
                break
            self.go_on()
            if self.contest.in_last_stage:
                self.reveal(len(self.stages) - 1, False)
            self.check()
        if not self.contest.is_over:
            assert "no bot goes on" in self.world.organizer.text(DESK)
            return
        for page in ("", "/rules", "/leaderboard", "/desk"):
            self.world.organizer.text(f"/contests/cup{page}")
        archive = Path(self.folder.name, "cup.zip")
        archive.write_bytes(self.world.archive())
        with packing.Reader(archive) as reader:
            assert checking.first_flaw(reader, None, self.published["digest"]) is None
        tally["archives verified"] += 1


def test_every_format_is_among_the_contests():
    assert {stages[0]["format"] for stages in CONTESTS.values() if len(stages) == 1} == FORMATS.keys()


@pytest.mark.parametrize("name", CONTESTS)
def test_a_contest_stays_true(stand_in_game, name):
    class Counted(ContestMachine):
        steps = 0

        @invariant()
        def count(self):
            tally["steps"] += bool(self.steps)  # the first call comes before any step
            self.steps += 1

    @seed(f"{name} {os.environ.get('CONTEST_SEED', 0)}")
    def machine():
        return Counted(CONTESTS[name])

    tally.clear()
    runs = int(os.environ.get("CONTEST_RUNS", 55)) // len(CONTESTS)
    options = settings(
        max_examples=runs,
        stateful_step_count=50,
        suppress_health_check=list(HealthCheck),
        phases=[Phase.generate],
    )
    run_state_machine_as_test(machine, settings=options)
    print(name, dict(sorted(tally.items())))
    reached = ("freeze made", "checks behind a freeze", "erasures", "steps of the show", "archives verified")
    assert [each for each in reached if not tally[each]] == []
