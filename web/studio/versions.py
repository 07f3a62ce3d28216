"""An entrant's uploads by their titles, and the opponents that they can be given."""

from collections import Counter
from typing import NamedTuple

from judge.contests.contest import Contest
from judge.contests.uploads import opponents
from judge.store import entrants, uploads
from judge.store.entrants import Entrant
from judge.store.uploads import Submission
from web.core.context import db

_OFFERED_PRACTICE = 20


class Version(NamedTuple):
    title: str  # "version 2", or "practice 7"
    submission: Submission


def versions_of(entrant: Entrant | None) -> list[Version]:
    """An entrant's uploads, the newest first."""
    if not entrant:
        return []
    counts: Counter[str] = Counter()
    found = []
    for each in uploads.of_entrant(db(), entrant.id):
        kind = "practice" if each.is_practice else "version"
        counts[kind] += 1
        found.append(Version(f"{kind} {counts[kind]}", each))
    return found[::-1]


def version_titles(entrant: Entrant | None) -> dict[int, str]:
    return {each.id: title for title, each in versions_of(entrant)}


def worth_offering(versions: list[Version]) -> list[Version]:
    """For a list to choose from: every version, but only the latest practice."""
    older = {each.id for _, each in [v for v in versions if v.submission.is_practice][_OFFERED_PRACTICE:]}
    return [each for each in versions if each.submission.id not in older]


def opponent_groups(
    contest: Contest, entrant: Entrant | None, for_a_bot: bool = True
) -> dict[str, list[tuple[str, str]]]:
    """The opponents to choose from, as keys and titles, under their headings."""
    if contest.seats == 1:
        return {}
    own = [each for each in worth_offering(versions_of(entrant)) if each.submission.status == "accepted"]
    rivals = opponents.rivals(db(), contest, entrant) if for_a_bot else {}
    names = entrants.names(db(), contest.id) if rivals else {}
    house = [(name, name) for name in contest.game.house_bots()]
    if not house and for_a_bot:
        house = [("", "itself")]
    groups = {
        "House bots": house,
        "Your own": [(f"version:{each.id}", title) for title, each in own],
        "Rivals": sorted(((f"rival:{id}", names[id]) for id in rivals), key=lambda each: each[1].casefold()),
    }
    return {heading: options for heading, options in groups.items() if options}


class OpponentTitle(NamedTuple):
    name: str  # for its seat
    words: str  # for a sentence


def opponent_title(contest: Contest, entrant: Entrant | None, opponent: str) -> OpponentTitle:
    kind, id = opponents.kind_and_id(opponent)
    if kind == "version":
        title = version_titles(entrant).get(id, "an earlier version")
        return OpponentTitle(title.capitalize(), title)
    if kind == "rival":
        name = rival.name if (rival := entrants.by_id(db(), id)) else "a rival"
        return OpponentTitle(name, name)
    if contest.game.house_bots() or not entrant:
        return OpponentTitle(f"house:{opponent}", f"the house bot {opponent}")
    return OpponentTitle(entrant.name, "itself")


class Pair(NamedTuple):
    """The ids of two uploads."""

    new: int
    old: int


def likeliest_pair(versions: list[Version]) -> Pair | None:
    """The two uploads that their owner most likely wants to compare, of a list with the newest first.

    Those are the newest code, and the latest version that differs from it. A practice run is only taken where
    no version will do.
    """
    if len(versions) < 2:
        return None
    sent = [each.submission for each in versions]
    same = [each for each in sent if each.player == sent[0].player]
    others = [each for each in sent if each not in same]
    new = min(same, key=lambda each: each.is_practice)
    old = min(others or [each for each in same if each != new], key=lambda each: each.is_practice)
    return Pair(new.id, old.id)
