"""A contest's desk: where it stands, and what to do next."""

from flask import abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from games.registry import working_games
from judge.contests import advancing, cutoffs, editing, entries, estimates, reports, show_control
from judge.contests.contest import Contest, listed
from judge.contests.plan import Plan
from judge.contests.roster import roster_at
from judge.errors import InputError
from judge.matches.trials import Trial
from judge.scheduler import status
from judge.store import boards, contests, entrants, notices, results, uploads, users
from web.desk import desk_routes
from web.rendering.formatting import Page, plural
from web.site.context import ID, contest_at, db, organizer, site
from web.views.published import board_name

routes = desk_routes("desk")
routes.add_app_template_global(cutoffs.cutoffs)
routes.add_app_template_global(cutoffs.declared_sample_size)

MAX_ANNOUNCEMENT = 10_000
_MAX_ESTIMATED = 5000


@routes.get("/desk")
def home() -> ResponseReturnValue:
    return render_template(
        "desk/home.html",
        contests=listed(db()),
        games=working_games(),
        status=status.read(db()),
        letters=notices.outbox(db()),
    )


@routes.get("/desk/audit")
@routes.get("/contests/<slug>/desk/audit")
def audit(slug: str | None = None) -> ResponseReturnValue:
    entries = notices.audit_log(db(), slug and contest_at(slug).slug)
    return render_template(
        "desk/audit.html", page=Page(entries, lambda each: f"{each.actor} {each.slug} {each.text}")
    )


@routes.get("/contests/<slug>/desk")
def contest_desk(slug: str) -> ResponseReturnValue:
    contest, state = contest_at(slug), status.read(db())
    plan, names = Plan(db(), contest), entrants.names(db(), contest.id)
    entered = len(plan.current.field.players)
    everyone = sum(entry.is_active for entry in roster_at(entrants.events(db(), contest.id)).values())
    expected = request.args.get("entrants", everyone if plan.is_locked else max(everyone, 100), int)
    expected = min(max(expected, 2), _MAX_ESTIMATED)
    deciding = {board.stage: board for board in reports.deciding_boards(db(), contest)}
    return render_template(
        "desk/contest.html",
        plan=plan,
        names=names,
        entered=entered,
        cautions=editing.cautions(db(), contest),
        advancing=advancing.qualifiers(db(), contest, plan.final)
        if plan.final and not contest.in_last_stage
        else [],
        starts_at=advancing.starts_by_itself_at(contest),
        deciding=deciding,
        content=boards.content(db(), deciding[contest.stage.number])
        if contest.stage.number in deciding
        else None,
        status=state,
        progress=[each for each in state.progress if each.contest_id == contest.id],
        waiting=[each for each in uploads.waiting(db()) if each.contest_id == contest.id],
        faults=notices.faults(db(), contest.id),
        starved=results.starved(db(), plan.current.pool) if plan.is_locked else [],
        expected=expected,
        estimates=list(estimates.estimates(db(), contest, expected, state.jobs or 1)),
        announcements=notices.announcements(db(), contest.id),
        max_announcement=MAX_ANNOUNCEMENT,
    )


@routes.get("/contests/<slug>/desk/boards/<name>")
def board(slug: str, name: str) -> ResponseReturnValue:
    """A board, hidden or not. A rejudge's is shown against the standings that it would replace."""
    contest = contest_at(slug)
    found = next((each for each in boards.of_contest(db(), contest.id) if board_name(each) == name), None)
    if not found:
        abort(404, "There is no such board.")
    present = reports.deciding_boards(db(), contest)[-1] if found.kind == "preview" else None
    content, names = boards.content(db(), found), entrants.names(db(), contest.id)
    return render_template(
        "desk/board.html",
        board=found,
        content=content,
        names=names,
        page=Page(content.lines, lambda line: names[line.entrant]),
        before=present and {line.entrant: line.rank for line in boards.content(db(), present).lines},
        is_pending=found.epoch == contest.stage.rejudge_epoch,
        settings=contests.epoch(db(), found.epoch).settings,
    )


def _back(contest: Contest, message: str) -> ResponseReturnValue:
    flash(message, "good")
    return redirect(url_for(".contest_desk", slug=contest.slug))


@routes.post("/contests/<slug>/desk/close")
def close(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    editing.close_entries(db(), contest, organizer().email)
    return _back(contest, "Entries are closed.")


@routes.post(f"/contests/<slug>/desk/stages/<{ID}:number>/start")
def start_stage(slug: str, number: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    if number != contest.stage.number + 1:
        raise InputError("That stage has begun already, or is not the next.")
    advancing.start_next_stage(db(), contest, organizer().email)
    return _back(contest, f"The stage {contest.stage_title(number)} has begun.")


@routes.post(f"/contests/<slug>/desk/stages/<{ID}:number>/reveal")
def reveal(slug: str, number: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    advancing.reveal(db(), contest, number, organizer().email)
    return _back(contest, "The standings are public now.")


@routes.post("/contests/<slug>/desk/effort")
def declare_effort(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    cutoffs.declare_sample_size(db(), contest, request.form.get("amount", 0, int), organizer().email)
    return _back(contest, "It is declared, and announced on the contest's page.")


@routes.post("/contests/<slug>/desk/tell")
def tell(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        told = advancing.tell_finalists(db(), contest, organizer().email)
        for id in told if site().has_mail else ():
            entrant = entrants.by_id(db(), id)
            if entrant and entrant.user_id and (user := users.by_id(db(), entrant.user_id)):
                link = site().url + url_for("contests.front", slug=slug)
                body = f"Your bot {entrant.name} has reached the next stage.\n\n{link}\n"
                notices.post(db(), user.email, f"{contest.config.title}: you are through", body)
    how = (
        "on their own page and by mail" if site().has_mail else "on their own page; this server sends no mail"
    )
    return _back(contest, f"Told {plural(len(told), 'finalist')}, {how}.")


@routes.post("/contests/<slug>/desk/rehearse")
def rehearse(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    if contest.record.rehearses:
        raise InputError("This is a rehearsal already.")
    return redirect(url_for("show.remote", slug=show_control.rehearse(db(), contest, organizer().email).slug))


@routes.post("/contests/<slug>/desk/rejudge/<any(start, apply, discard):action>")
def rejudge(slug: str, action: str) -> ResponseReturnValue:
    contest, actor = contest_at(slug), organizer().email
    if action == "start":
        editing.start_rejudge(db(), contest, contest.config.settings, actor)
        return _back(contest, "The rejudge has begun. Nothing changes until you apply it.")
    (editing.apply_rejudge if action == "apply" else editing.discard_rejudge)(db(), contest, actor)
    return _back(contest, "The rejudge is applied." if action == "apply" else "The rejudge is discarded.")


@routes.post("/contests/<slug>/desk/retry")
def retry(slug: str) -> ResponseReturnValue:
    contest = contest_at(slug)
    notices.clear_faults(db(), contest.id)
    return _back(contest, "The faults are cleared, and parked work will be tried again.")


@routes.post(f"/contests/<slug>/desk/uploads/<{ID}:id>/reject")
def reject(slug: str, id: int) -> ResponseReturnValue:
    """Rejects an upload that cannot be checked, and so holds up a board."""
    contest, submission = contest_at(slug), uploads.by_id(db(), id)
    if not submission or submission.contest_id != contest.id or not submission.is_waiting:
        raise InputError("That upload is no longer waiting.")
    with db().transaction():
        entries.conclude(
            db(),
            submission,
            Trial(accepted=False, message="It could not be checked, and the organizer rejected it."),
        )
        notices.audit(db(), organizer().email, slug, f"Rejected submission {id}.")
    return _back(contest, "The upload is rejected.")


@routes.post("/contests/<slug>/desk/announcements")
def announce(slug: str) -> ResponseReturnValue:
    contest, text = contest_at(slug), request.form.get("text", "").replace("\r\n", "\n").strip()
    if not 0 < len(text) <= MAX_ANNOUNCEMENT:
        raise InputError(f"An announcement needs some text, of at most {MAX_ANNOUNCEMENT:,} characters.")
    with db().transaction():
        notices.announce(db(), contest.id, text)
        notices.audit(db(), organizer().email, slug, f"Announced: {text[:200]}")
    return _back(contest, "It is on the contest's front page.")


@routes.post(f"/contests/<slug>/desk/announcements/<{ID}:id>/delete")
def retract(slug: str, id: int) -> ResponseReturnValue:
    contest = contest_at(slug)
    with db().transaction():
        notices.retract(db(), contest.id, id)
        notices.audit(db(), organizer().email, slug, "Deleted an announcement.")
    return _back(contest, "The announcement is deleted.")
