"""The page on which an entrant writes, runs and submits a bot."""

from flask import render_template

from judge.contests import finalists, joining
from judge.contests.boards.fields import entry_of
from judge.contests.boards.standings import place_in_line
from judge.contests.contest import Contest
from judge.contests.uploads import admission, answer_files, languages, opponents
from judge.matches.bots.starters import starters_of
from judge.practice import comparing, drafting, source_files
from judge.store import entrants, practice
from web.contest.installing import home_commands
from web.contest.published import Published
from web.core.context import db, role_in, signed_in
from web.core.formatting import Page, rule_page
from web.studio import editor_version
from web.studio.editor_state import Editor
from web.studio.own_mark import own_mark
from web.studio.report_and_compare import describe
from web.studio.runs import run_of
from web.studio.versions import likeliest_pair, opponent_groups, versions_of, worth_offering


def studio_page(contest: Contest, editor: Editor, error: Exception | None = None) -> str:
    is_staff, entrant = role_in(contest)
    allowed = languages.allowed(db(), contest)
    now = db().now()
    starters = starters_of(contest.game, allowed)
    versions = versions_of(entrant)
    version = next((each for each in versions if each.submission.id == editor.work.base), None)
    board = (published := Published(contest)).chosen(None)
    barred = joining.why_not_admitted(db(), contest, signed_in())
    titles = {each.id: title for title, each in versions}
    offered = worth_offering(versions)
    practice_runs = [each for each in versions if each.submission.is_practice]
    compares = entrant and comparing.is_offered(db(), contest, entrant)
    comparable = [each for each in offered if compares and each.submission.status == "accepted"]
    drafts = drafting.visible(db(), contest, signed_in())

    def title_of(id: int | None) -> str:
        if id:
            return titles.get(id, "an upload from before you joined this team")
        return "the starter" if starters else "a new file"

    return render_template(
        "studio/submit.html",
        entrant=entrant,
        entry=entrant and entry_of(db(), contest, entrant),
        rank=published.ranks(board).get(entrant.id) if entrant and board else None,
        why_not_playing=entrant and finalists.why_not_playing(db(), contest, entrant.id),
        finalist_notice=entrant and finalists.notice_for(contest, entrant.id),
        why_name_is_locked=entrant and joining.why_name_is_locked(db(), contest, entrant),
        why_closed=None if is_staff else barred or admission.why_closed(db(), contest, entrant, now),
        may_practise=is_staff or (not barred and admission.may_practise(db(), contest, entrant, now)),
        people=entrants.members(db(), entrant.id) if entrant else [],
        needs_code=joining.needs_invite_code(db(), contest, signed_in()),
        left_today=entrant and admission.left_today(db(), contest, entrant, now),
        languages=allowed,
        starters=starters,
        has_editor=editor_version(),
        editor=editor,
        title_of=title_of,
        other_drafts=[each for each in drafts if each.id != editor.saved.id],
        version=version,
        latest=next(iter(versions), None),
        run=entrant and version and run_of(contest, entrant, version),
        opponents=opponent_groups(contest, entrant),
        last_opponent=practice_runs[0].submission.opponent
        if practice_runs
        else contest.game.sparring_partner,
        has_challenges=opponents.has_challenges(contest),
        why_no_challenges=opponents.why_no_challenges(db(), contest),
        rules=rule_page(contest),
        limits=source_files,
        answer_cases=answer_files.case_count(contest),
        place_in_line=entrant and place_in_line(db(), contest, entrant),
        page=Page([each for each in versions if not each.submission.is_practice]),
        practice=Page(practice_runs, key="runs", size=10),
        offered=[(each.id, title) for title, each in offered],
        comparable=[(each.id, title) for title, each in comparable],
        changes_pair=likeliest_pair(offered),
        comparison_pair=likeliest_pair(comparable),
        comparisons=[describe(each, titles) for each in practice.comparisons_of(db(), entrant.id)[:10]]
        if entrant
        else [],
        commands=home_commands(contest, starters),
        mark=own_mark(contest),
        error=error,
    )
