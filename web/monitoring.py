"""For whatever watches the server: its health, and Prometheus metrics."""

from contextlib import suppress
from time import perf_counter
from typing import get_args

from flask import Blueprint, Response, g, jsonify, request
from flask.typing import ResponseReturnValue
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, generate_latest

from judge.contests.contest import find
from judge.contests.visibility import sees_contest
from judge.errors import Problem, ProblemKind
from judge.health import status
from judge.store import notices, uploads
from judge.store.database import DatabaseError
from web.core.context import db, is_let_in, site, visitor

routes = Blueprint("monitoring", __name__)

_traffic = CollectorRegistry()
_requests = Histogram(
    "judge_request_seconds",
    "Time taken by requests",
    ["status"],
    buckets=(0.01, 0.05, 0.25, 1, 5),
    registry=_traffic,
)


@routes.before_app_request
def _start_timing() -> None:
    g.started = perf_counter()


@routes.after_app_request
def _stop_timing(response: Response) -> Response:
    if "started" in g and request.blueprint != routes.name:
        _requests.labels(f"{response.status_code // 100}xx").observe(perf_counter() - g.started)
    return response


def _public_text(problem: Problem) -> str:
    with suppress(DatabaseError):  # health must answer without it
        contest = find(db(), problem.slug) if problem.slug else None
        if not contest or sees_contest(db(), contest, visitor()):
            return problem.text
    return "A contest has a problem, which the desk shows."


def _sees_problems() -> bool:
    with suppress(DatabaseError):
        return not site().is_private or is_let_in(visitor())
    return False


@routes.get("/healthz")
def health() -> ResponseReturnValue:
    problems = site().health.problems()
    is_ok = not any(each.is_fatal for each in problems)
    details = {"problems": list(map(_public_text, problems))} if _sees_problems() else {}
    return jsonify(ok=is_ok, **details), 200 if is_ok else 503


@routes.get("/metrics")
def metrics() -> ResponseReturnValue:
    """The Prometheus metrics.

    Those on the workers need an organizer's token, since their load would tell how a hidden final is going.
    """
    state = status.read(db())
    user = visitor()
    registry = CollectorRegistry()
    problems = site().health.problems()
    by_kind = Gauge("judge_problems", "Present problems", ["kind"], registry=registry)
    for kind in get_args(ProblemKind):
        by_kind.labels(kind).set(sum(each.kind == kind for each in problems))
    figures = [
        ("up", "Whether it can judge and store", not any(each.is_fatal for each in problems)),
        ("worker_slots", "Tasks that can run at once", state.jobs),
    ]
    if user and user.is_organizer:
        figures += [
            ("worker_slots_busy", "Tasks that are running", state.busy),
            ("uploads_waiting", "Uploads without a verdict", len(uploads.waiting(db()))),
            (
                "matches_waiting",
                "Matches that boards lack",
                state.matches_remaining(),
            ),
            ("tasks_parked", "Tasks that keep failing", sum(state.parked.values())),
            ("host_faults", "Host faults that the organizer has not cleared", notices.count_faults(db())),
        ]
    for name, meaning, value in figures:
        Gauge(f"judge_{name}", meaning, registry=registry).set(value)
    return Response(generate_latest(registry) + generate_latest(_traffic), content_type=CONTENT_TYPE_LATEST)
