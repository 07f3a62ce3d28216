"""The Reversi solver's pages: its status, an explorer, and a game against it. All state is in the address."""

from typing import Annotated, Any, Literal, NamedTuple

import msgspec
from flask import Blueprint, abort, jsonify, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from games.reversi.census import census
from games.reversi.notation import BadPosition, read_line, read_position
from games.reversi.rules import Position, name_of, squares_in
from judge.errors import InputError
from judge.practice.reversi_analysis import Analysis, analyse
from judge.scheduler.kinds import solves
from judge.store import audit, reversi
from judge.store.audit import Act
from web.api.routing import endpoint
from web.core.context import ID, db, organizer
from web.core.security import limiter

routes = Blueprint("reversi_lab", __name__)
searching = limiter.shared_limit("3000 per minute", "reversi")


class PositionFields(Struct):
    size: Annotated[str, Meta(description="4, 6 or 8.")] = ""
    board: Annotated[str, Meta(description="The cells row by row, as X, O and -. Left out, the start.")] = ""
    side: Annotated[str, Meta(description="X or O, to move.")] = ""
    moves: Annotated[str, Meta(description="Played from there, as c2b4.")] = ""


class _PlayFields(PositionFields):
    colour: Literal["black", "white"] | None = None  # the person's; black, if left out


class MoveList(NamedTuple):
    start: Position
    line: list[tuple[str, Position]]
    given: PositionFields

    def before(self, count: int) -> Position:
        return self.line[count - 1][1] if count else self.start.settled()

    @property
    def position(self) -> Position:
        return self.before(len(self.line))

    @property
    def legal(self) -> list[str]:
        return list(map(name_of, squares_in(self.position.legal())))

    def passer(self, count: int) -> str | None:
        """The colour that had to pass after so many moves."""
        position = self.before(count)
        is_blacks_turn = not self.before(count - 1).is_black if count else self.start.is_black
        if position.is_black == is_blacks_turn or not position.legal():
            return None
        return "Black" if is_blacks_turn else "White"

    def passers(self, since: int) -> list[str]:
        """The colours that had to pass after so many moves, or later."""
        return list(dict.fromkeys(filter(None, map(self.passer, range(since, len(self.line) + 1)))))

    def link(self, count: int | None = None, then: str = "", **more: Any) -> str:
        """The address of the position after so many moves, and then one more."""
        kept: dict[str, Any] = {
            key: value
            for key, value in msgspec.structs.asdict(self.given).items()
            if value and key != "moves"
        }
        moves = "".join(name for name, _ in self.line[:count]) + then
        return url_for(more.pop("endpoint", request.endpoint), **kept | more, moves=moves or None)


def _game(given: PositionFields) -> MoveList:
    try:
        board = given.board or None
        start = read_position(given.size or (None if board else "6"), board, given.side or "X")
        return MoveList(start, read_line(start, given.moves), given)
    except BadPosition as error:
        raise InputError(str(error)) from error


def _analysis(position: Position) -> Analysis | None:
    return analyse(db(), position) if position.legal() else None


def _solves() -> list[dict[str, Any]]:
    trees = [(each, solves.tree_of(db(), each)) for each in reversi.solves(db())[:10]]
    return [
        msgspec.structs.asdict(each) | {"bounds": tree.bounds, "depths": tree.counts()}
        for each, tree in trees
    ]


@routes.get("/labs/reversi")
def status() -> ResponseReturnValue:
    return render_template("labs/reversi.html", solves=_solves(), census=census())


@endpoint("GET", "/labs/reversi")
def reversi_status() -> dict[str, Any]:
    """The solver's latest solves, and the census of 4x4."""
    return {"solves": _solves(), "census": census()}


@routes.post("/labs/reversi/solves")
def start(given: PositionFields) -> ResponseReturnValue:
    user, position = organizer(), _game(given).position
    solve = solves.begin(db(), position, min(solves.LEAF_EMPTIES, max(position.empty.bit_count() - 4, 0)))
    if solve.state != "done":
        reversi.start(db(), solve.id)
        audit.record(db(), user.email, "", Act.STARTED_SOLVE, size=solve.size)
    return redirect(url_for(".status"))


@routes.post(f"/labs/reversi/solves/<{ID}:id>/stop")
def stop(id: int) -> ResponseReturnValue:
    user, solve = organizer(), reversi.by_id(db(), id) or abort(404, "There is no such solve.")
    if reversi.stop(db(), id):
        audit.record(db(), user.email, "", Act.STOPPED_SOLVE, size=solve.size)
    return redirect(url_for(".status"))


@routes.get("/labs/reversi/explore")
@searching
def explore(given: PositionFields) -> ResponseReturnValue:
    try:
        game = _game(given)
    except InputError as error:
        return render_template("labs/reversi.html", solves=_solves(), census=census(), error=error), 400
    return render_template(
        "labs/reversi_board.html",
        game=game,
        analysis=_analysis(game.position),
        colour=None,
        passers=game.passers(since=len(game.line)),
    )


@endpoint("GET", "/labs/reversi/position", answer=dict[str, Any])
@searching
def reversi_position(given: PositionFields) -> ResponseReturnValue:
    """The value of each move. The status is 202 until a worker has answered."""
    game = _game(given)
    position, analysis = game.position, _analysis(game.position)
    facts = {
        "size": str(position.shape),
        "board": position.cells(),
        "side": "X" if position.is_black else "O",
        "legal": game.legal,
    }
    found = msgspec.to_builtins(analysis) or {
        "value": None if game.legal else position.final_value(),
        "moves": [],
    }
    return jsonify(facts | found), 202 if game.legal and not analysis else 200


@routes.get("/labs/reversi/play")
@searching
def play(given: _PlayFields) -> ResponseReturnValue:
    game, colour = _game(given), given.colour or "black"
    is_solvers = [game.before(count).is_black != (colour == "black") for count in range(len(game.line) + 1)]
    if is_solvers[-1] and (analysis := _analysis(game.position)):
        return redirect(game.link(then=analysis.moves[0].move))
    last = max((count for count in range(len(game.line)) if is_solvers[count]), default=None)
    take_back = max((count for count in range(len(game.line)) if not is_solvers[count]), default=None)
    reasons = None if last is None else _analysis(game.before(last))
    return render_template(
        "labs/reversi_board.html",
        game=game,
        analysis=None,
        colour=colour,
        is_thinking=is_solvers[-1] and bool(game.legal),
        reasons=reasons
        if reasons and last is not None and reasons.moves[0].move == game.line[last][0]
        else None,
        take_back=take_back,
        passers=game.passers(since=0 if take_back is None else take_back + 1),
    )
