"""The Reversi solver's pages: its solves, and an explorer whose position is in the address."""

from typing import Annotated, Any, NamedTuple

import msgspec
from flask import Blueprint, abort, jsonify, redirect, render_template, url_for
from flask.typing import ResponseReturnValue
from msgspec import Meta, Struct

from games.reversi import GAME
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
from web.studio.play import own_exhibitions

routes = Blueprint("reversi_lab", __name__)
searching = limiter.shared_limit("3000 per minute", "reversi")


class PositionFields(Struct):
    size: Annotated[str, Meta(description="4, 6 or 8.")] = ""
    board: Annotated[str, Meta(description="The cells row by row, as X, O and -. Left out, the start.")] = ""
    side: Annotated[str, Meta(description="X or O, to move.")] = ""
    moves: Annotated[str, Meta(description="Played from there, as c2b4.")] = ""


class MoveList(NamedTuple):
    """A start, and the moves from there with the position after each."""

    start: Position
    line: list[tuple[str, Position]]
    given: PositionFields

    def after(self, count: int) -> Position:
        """The position after so many moves."""
        return self.line[count - 1][1] if count else self.start.settled()

    @property
    def position(self) -> Position:
        return self.after(len(self.line))

    @property
    def legal(self) -> list[str]:
        return list(map(name_of, squares_in(self.position.legal())))

    def passer(self, count: int) -> str | None:
        """The colour that had to pass after so many moves."""
        position = self.after(count)
        is_blacks_turn = not self.after(count - 1).is_black if count else self.start.is_black
        if position.is_black == is_blacks_turn or not position.legal():
            return None
        return "Black" if is_blacks_turn else "White"

    def link(self, count: int | None = None, then: str = "") -> str:
        """The explorer's address for the position after so many moves, and then one more."""
        moves = "".join(name for name, _ in self.line[:count]) + then
        fields = msgspec.structs.asdict(self.given) | {"moves": moves}
        query: dict[str, Any] = {key: value for key, value in fields.items() if value}
        return url_for(".explore", **query)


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


def _status_page(error: InputError | None = None) -> str:
    return render_template(
        "labs/reversi.html",
        exhibitions=GAME.exhibitions,
        games=own_exhibitions(GAME),
        solves=_solves(),
        census=census(),
        error=error,
    )


@routes.get("/labs/reversi")
def status() -> ResponseReturnValue:
    return _status_page()


@endpoint("GET", "/labs/reversi")
def reversi_status() -> dict[str, Any]:
    """The solver's latest solves, and the census of 4x4."""
    return {"solves": _solves(), "census": census()}


@routes.post("/labs/reversi/solves")
def start(given: PositionFields) -> ResponseReturnValue:
    user = organizer()
    position = _game(given).position
    solve = solves.begin(db(), position, min(solves.LEAF_EMPTIES, max(position.empty.bit_count() - 4, 0)))
    if solve.state != "done":
        reversi.start(db(), solve.id)
        audit.record(db(), user.email, "", Act.STARTED_SOLVE, size=solve.size)
    return redirect(url_for(".status"))


@routes.post(f"/labs/reversi/solves/<{ID}:id>/stop")
def stop(id: int) -> ResponseReturnValue:
    user = organizer()
    solve = reversi.by_id(db(), id) or abort(404, "There is no such solve.")
    if reversi.stop(db(), id):
        audit.record(db(), user.email, "", Act.STOPPED_SOLVE, size=solve.size)
    return redirect(url_for(".status"))


@routes.get("/labs/reversi/explore")
@searching
def explore(given: PositionFields) -> ResponseReturnValue:
    try:
        game = _game(given)
    except InputError as error:
        return _status_page(error), 400
    return render_template(
        "labs/reversi_explorer.html",
        game=game,
        analysis=_analysis(game.position),
        passer=game.passer(len(game.line)),
    )


@endpoint("GET", "/labs/reversi/position", answer=dict[str, Any])
@searching
def reversi_position(given: PositionFields) -> ResponseReturnValue:
    """The value of each move. The status is 202 until a worker has answered."""
    game = _game(given)
    position = game.position
    analysis = _analysis(position)
    facts = {
        "size": str(position.shape),
        "board": position.cells(),
        "side": "X" if position.is_black else "O",
        "legal": game.legal,
    }
    if analysis:
        return jsonify(facts | msgspec.to_builtins(analysis))
    if game.legal:
        return jsonify(facts | {"value": None, "moves": []}), 202
    return jsonify(facts | {"value": position.final_value(), "moves": []})
