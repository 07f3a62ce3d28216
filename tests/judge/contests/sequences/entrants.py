"""What entrants do: upload, withdraw, rename their bots and change teams."""

import io

from hypothesis import strategies as st
from hypothesis.stateful import (
    precondition,
    rule,
)

from judge.store import notices
from tests.judge.contests.sequences.model import (
    API,
    ContestModel,
    Sent,
    numbers,
    people,
    tally,
)
from tests.stand_ins import says
from web.core.context import RECEIPT


class EntrantSteps(ContestModel):
    def send(self, name, number, receipt=None):
        contest = self.contest
        at = receipt.at if receipt else self.world.now
        person = self.world.person(name)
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
        contest = self.contest
        former = self.team_of.get(name)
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
