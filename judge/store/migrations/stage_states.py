"""Records the state of each stage of format 1, which worked it out from the clock, the cue and the boards.

This repeats that format's logic on plain JSON, and must not follow later changes of the product. It needs
neither the clock nor the game: a stage that has no final board is left open, for the scheduler to lock.
"""

import hashlib
from datetime import datetime, timedelta
from typing import Any, TypeAlias
from zoneinfo import ZoneInfo

import msgspec
from sqlite_utils import Database

Json: TypeAlias = dict[str, Any]


def record(db: Database) -> None:
    for contest in list(db.query("SELECT * FROM contests")):
        stages = list(db.query("SELECT * FROM stages WHERE contest_id = ? ORDER BY number", [contest["id"]]))
        _record_readmissions(db, contest)
        if contest["cue"]:  # at the title, unless a final board is found
            _update(db, "contests", contest["id"], {"cue": {**contest["cue"], "scene": "", "beat": 0}})
        for stage in stages:
            values = _state_of(db, contest, stages, stage) | {"tells_finalists": bool(stage["told"])}
            _update(db, "stages", stage["id"], values)


def _update(db: Database, table: str, id: int, values: Json) -> None:
    stored = [
        msgspec.json.encode(each).decode() if isinstance(each, dict) else each for each in values.values()
    ]
    db.execute(f"UPDATE {table} SET {', '.join(f'{key} = ?' for key in values)} WHERE id = ?", [*stored, id])


def _events(db: Database, contest: Json) -> list[Json]:
    sql = """
        SELECT event.* FROM roster_events AS event JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND entrants.kind = 'ranked'
        ORDER BY at, submission IS NULL, submission, event.id"""
    return list(db.query(sql, [contest["id"]]))


def _record_readmissions(db: Database, contest: Json) -> None:
    """Adds the event that ends a withdrawal wherever a reinstatement ended one."""
    withdrawn = set()
    for event in _events(db, contest):
        if event["kind"] == "withdraw":
            withdrawn.add(event["entrant_id"])
        elif event["kind"] == "reinstate" and event["entrant_id"] in withdrawn:
            withdrawn.remove(event["entrant_id"])
            sql = "INSERT INTO roster_events (entrant_id, at, kind, reason) VALUES (?, ?, 'readmit', ?)"
            db.execute(sql, [event["entrant_id"], event["at"], event["reason"]])


def _state_of(db: Database, contest: Json, stages: list[Json], stage: Json) -> Json:
    configured = contest["config"]["stages"][stage["number"]]
    rules = {"format": configured["format"], "options": configured["options"], "version": 1}
    sql = "SELECT * FROM boards WHERE contest_id = ? AND stage = ? AND kind = 'final'"
    if not (board := next(db.query(sql, [contest["id"], stage["number"]]), None)):
        deadline = _deadline(contest, stages)
        # A walkover that was given after the deadline shows that the draw was made.
        if stage["walkovers"] and deadline is not None and deadline <= _events(db, contest)[-1]["at"]:
            return {
                "state": "drawn",
                "deadline": deadline,
                "rules": rules,
                "roll": _roll(db, contest, stage, deadline, []),
            }
        return {"state": "open"}
    content = msgspec.json.decode(board["content"])
    values = {"state": "decided", "deadline": board["cutoff"], "roll": content["roll"], "rules": rules}
    if stage is stages[-1] and contest["cue"]:
        values |= _record_show(db, contest, stage, content)
    if stage["revealed_at"] is not None:
        return values | {"state": "revealed", "epoch": board["epoch"], "rejudge_epoch": None}
    if stage is not stages[-1]:
        return values
    if values.get("shown"):
        values["rejudge_epoch"] = None  # it could only change what the hall has seen
        if configured["format"] != "knockout":
            return values | _without_hidden_cheats(db, contest, content, values["shown"])
    elif _deadline(contest, stages) != board["cutoff"]:
        db.execute("DELETE FROM boards WHERE id = ?", [board["id"]])
        return {"state": "open"}
    roll = _roll(db, contest, stage, board["cutoff"], content["roll"]["fillers"])
    basis = msgspec.json.encode(((stage["epoch"], stage["number"], True), configured["options"], roll))
    if hashlib.sha256(basis).hexdigest()[:32] == board["basis"]:
        return values
    # A ruling, a rejudge or an edit came after the board.
    db.execute("UPDATE boards SET is_complete = 0 WHERE id = ?", [board["id"]])
    return values | {"state": "drawn", "roll": roll}


def _without_hidden_cheats(db: Database, contest: Json, content: Json, shown: Json) -> Json:
    """The changes for a disqualification during the show that the board does not have yet."""
    last = {
        each["entrant_id"]: each["kind"]
        for each in _events(db, contest)
        if each["kind"] in ("disqualify", "reinstate")
    }
    ranks = {
        line["player"]: line["rank"] for line in content["lines"] if f"Place of {line['player']}" in shown
    }
    out = {
        line["player"] for line in content["lines"] if last.get(line["entrant"]) == "disqualify"
    } - ranks.keys()
    unranked = [player for player in content["roll"]["players"] if player in out]
    return (
        {"state": "drawn", "roll": content["roll"] | {"unranked": unranked, "shown_ranks": ranks}}
        if out
        else {}
    )


def _deadline(contest: Json, stages: list[Json]) -> float | None:
    def instant(text: str | None) -> float | None:
        return datetime.fromisoformat(text).timestamp() if text else None

    config = contest["config"]
    for stage in reversed(stages[1:]):
        dates = config["stages"][stage["number"]]
        if dates["open_days"]:
            opens = max(instant(dates["opens"]) or 0, stage["started_at"])
            local = datetime.fromtimestamp(opens, ZoneInfo(config["timezone"]))
            return (local + timedelta(days=dates["open_days"])).timestamp()
        if dates["opens"] or dates["closes"]:
            return instant(dates["closes"])
    return instant(config["closes"])


def _roll(db: Database, contest: Json, stage: Json, deadline: float, fillers: list[int]) -> Json:
    latest: dict[int, int | None] = {}
    withdrawn, disqualified = set(), set()
    for event in _events(db, contest):
        entrant, kind = event["entrant_id"], event["kind"]
        latest.setdefault(entrant, None)
        if kind == "disqualify":
            disqualified.add(entrant)
        elif kind == "reinstate":
            disqualified.discard(entrant)
            withdrawn.discard(entrant)
        elif kind == "withdraw" and event["at"] < deadline:
            withdrawn.add(entrant)
        elif kind == "activate" and event["at"] < deadline:
            withdrawn.discard(entrant)
            del latest[entrant]
            latest[entrant] = event["player"]
    gone = dict(sorted((int(entrant), round) for entrant, round in stage["walkovers"].items()))
    players = {
        entrant: player
        for entrant, player in latest.items()
        if player and (stage["qualified"] is None or entrant in stage["qualified"])
        if entrant in gone or not (entrant in withdrawn or entrant in disqualified)
    }
    sql = """
        SELECT players.id, entrant_id FROM players JOIN entrants ON entrants.id = entrant_id
        WHERE contest_id = ? AND kind = 'house' ORDER BY players.id"""
    return {
        "players": list(players.values()),
        "entrants": {player: entrant for entrant, player in players.items()}
        | dict(db.execute(sql, [contest["id"]])),
        "seeding": [players[entrant] for entrant in stage["qualified"] or players if entrant in players],
        "fillers": fillers,
        "walkovers": {players[entrant]: round for entrant, round in gone.items() if entrant in players},
        "unranked": [players[entrant] for entrant in gone if entrant in players and entrant in disqualified],
    }


def _record_show(db: Database, contest: Json, stage: Json, content: Json) -> Json:
    """Turns the cue's positions into names, and returns what the hall has seen."""
    cue, scene, beat = contest["cue"], contest["cue"]["scene"], contest["cue"]["beat"]
    whole, shown = [0, True], {}
    if contest["config"]["stages"][stage["number"]]["format"] == "knockout":
        ties = [tie for tie in content["details"] if not tie["is_bye"]]
        scenes = ["The draw", *(tie["name"] for tie in ties)]
        scene = min(scene, len(scenes) + (stage["revealed_at"] is not None))
        name = ["", *scenes, "podium"][scene]
        shown = dict.fromkeys(scenes[: cue["ties_shown"] + 1] if scene or cue["ties_shown"] else (), whole)
        if 2 <= scene <= len(scenes) and name not in shown:
            is_over = beat > 0 and ties[scene - 2]["decided_by"] == "Walkover"
            shown[name] = whole if is_over else [beat, False]
    else:
        places = [f"Place of {line['player']}" for line in content["lines"]]
        screens = [places[start : start + 10][::-1] for start in range(0, len(places), 10)][::-1]
        scene = min(scene, len(screens) + (stage["revealed_at"] is not None))
        on_screen = [[""], *screens, ["podium"]][scene]
        name, beat = on_screen[min(beat, len(on_screen) - 1)], 0
        shown = dict.fromkeys(places[places.index(name) :] if name in places else (), whole)
    _update(db, "contests", contest["id"], {"cue": {**cue, "scene": name, "beat": beat}})
    return {"shown": shown, "shown_at": cue["at"] if shown else None}
