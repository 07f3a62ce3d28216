"""What must hold after every step."""

from hypothesis.stateful import (
    invariant,
)

from judge.contests import finalists
from judge.store import boards, entrants, notices, uploads
from judge.store.audit import AuditLog
from tests.judge.contests.sequences.model import API, ContestModel, tally


class Invariants(ContestModel):
    @invariant()
    def check(self):
        self.is_sound = False
        contest = self.contest
        public = self.world.stranger.api(f"{API}/standings").json["boards"]
        self.nothing_revealed_changes(contest, public)
        self.nothing_hidden_appears(contest, public)
        self.every_good_upload_in_time_counts(contest)
        self.those_told_are_those_who_are_through(contest)
        self.only_its_members_see_a_teams_work()
        self.a_freeze_holds(contest)
        self.the_erased_are_gone()
        self.is_sound = True

    def nothing_revealed_changes(self, contest, public):
        described = self.world.stranger.api(API).json
        now = {}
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
            last = f"{len(self.stages)}-final"
            names = entrants.names(self.world.db, contest.id)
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
        db = self.world.db
        first = contest.stages[0]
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
                notice = finalists.notice_for(contest, entrant.id)
                mail = last_mail.get(person.user.email, "")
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
