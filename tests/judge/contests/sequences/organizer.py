"""What the organizer does: rulings, edits, freezes, erasures, and the way to the podium."""

from datetime import UTC, datetime

from hypothesis import strategies as st
from hypothesis.stateful import (
    precondition,
    rule,
)

from judge.contests.boards.fields import present_roster
from judge.contests.finals import show
from judge.store import entrants, uploads
from tests.judge.contests.sequences.contests import OPTIONS
from tests.judge.contests.sequences.entrants import EntrantSteps
from tests.judge.contests.sequences.invariants import Invariants
from tests.judge.contests.sequences.model import HOUR, either, numbers, people, tally


class OrganizerSteps(EntrantSteps, Invariants):
    """Some steps also upload, and check the contest midway."""

    @rule(person=people, ruling=st.sampled_from(["disqualify", "reinstate", "withdraw"]), is_from_page=either)
    def make_a_ruling(self, person, ruling, is_from_page):
        team = self.team_of.get(self.name(person))
        if ruling == "reinstate" and self.ever_left:
            team = sorted(self.ever_left)[person % len(self.ever_left)]
        if team and entrants.by_id(self.world.db, team):
            is_gone = ruling == "reinstate" and self.is_erased(team)
            assert self.change(f"entrants/{team}/{ruling}", is_from_page, reason="Because.") != is_gone
            if is_gone:
                return
            self.ever_left.add(team)
            if ruling != "withdraw":
                (self.disqualified.add if ruling == "disqualify" else self.disqualified.discard)(team)

    @rule(person=people, hours=st.sampled_from([1, 20, -1]), is_from_page=either, is_used=either)
    def extend(self, person, hours, is_from_page, is_used):
        closes = self.contest.entry_window.closes
        stage = self.contest.stage.number
        until = int(max(self.world.now, closes)) + hours * HOUR
        if team := self.team_of.get(self.name(person)):
            typed = datetime.fromtimestamp(until, UTC).isoformat()
            if self.change("extensions", is_from_page, entrant=team, until=typed):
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
        self.extend(person, 1, is_from_page=step == 1, is_used=True)

    @rule(seconds=st.sampled_from([30 * HOUR, HOUR, -3, -HOUR]), is_from_page=either)
    def move_the_deadline(self, seconds, is_from_page):
        closes = datetime.fromtimestamp(self.world.now + seconds, UTC).strftime("%Y-%m-%dT%H:%M:%S")
        has_own = self.contest.stage.number and self.contest.window(1)
        self.edit(
            is_from_page,
            **({"stages.1.closes": closes, "stages.1.open_days": ""} if has_own else {"closes": closes}),
        )

    @rule(
        what=st.sampled_from(["rounds", "advance", "options", "title"]), number=numbers, is_from_page=either
    )
    def edit_something(self, what, number, is_from_page):
        stage = self.contest.stage.number
        typed = {
            "rounds": {"settings.rounds": str(number + 1)},
            "advance": {"stages.0.advance": str(number + 1)},
            "options": {f"stages.{stage}.options": OPTIONS[self.stages[stage]["format"]][number % 2]},
            "title": {"title": f"Cup {number}"},
        }
        self.edit(is_from_page, **typed[what])

    @rule(action=st.sampled_from(["start", "apply", "discard"]), is_from_page=either)
    def rejudge(self, action, is_from_page):
        self.change(f"rejudge/{action}", is_from_page)

    @rule(is_from_page=either, person=people)
    def freeze_and_play_on(self, is_from_page, person):
        if self.change("wall/freeze", is_from_page) and self.frozen is None:
            self.frozen = self.public_results()
            self.frozen_in = self.contest.stage.number
            self.revealed_at_freeze = set(self.revealed)
            self.upload(person, 3, False)
            self.world.settle()

    @precondition(lambda self: self.frozen is not None)
    @rule(is_from_page=either)
    def lift_the_freeze(self, is_from_page):
        assert self.change("wall/unfreeze", is_from_page)
        self.frozen = None

    def is_erased(self, team):
        entry = present_roster(self.world.db, self.contest).get(team)
        return bool(entry) and entry.player in entrants.erased_players(self.world.db, self.contest.id)

    def follow_neutral_names(self, names_before):
        """An erasure is the one thing here that changes a name which the public has seen."""
        neutral = {
            name: f"Entrant {id}"
            for id, names in names_before.items()
            for name in names - entrants.names_ever_of(self.world.db, id)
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
        name = self.name(person)
        world = self.world
        self.erased.append(world.person(name).user.email)
        waiting = {each.id for each in uploads.waiting(world.db)}
        names_before = {
            id: entrants.names_ever_of(world.db, id) for id in entrants.names(world.db, self.contest.id)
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

    @rule(is_from_page=either)
    def tell_the_finalists(self, is_from_page):
        if self.change("tell", is_from_page):
            self.told_in = 0

    @rule(is_from_page=either)
    def draw(self, is_from_page):
        self.change("stages/1/start", is_from_page)

    @rule(number=st.sampled_from([0, 0, 1]), is_from_page=either)
    def reveal(self, number, is_from_page):
        if self.change(f"stages/{number}/reveal", is_from_page):
            if number + 1 == len(self.stages) and number not in self.revealed:
                self.feed = {"kind": "podium"}
            self.revealed.update(range(number + 1))

    @rule(move=st.sampled_from(["next", "next", "skip", "back", "restart"]))
    def step(self, move):
        self.tick()
        if self.world.organizer.post("/contests/cup/show/remote", move=move).status_code == 200:
            tally["steps of the show"] += 1
            known = self.outcomes_shown()
            self.feed = self.read_feed()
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
        self.make_a_ruling(person, ruling, is_from_page=bool(steps % 2))
