"""The schema's history. A released migration never changes: add the next one. ../schema.sql shows the result.

Times are seconds since 1970. Columns of type `JSON TEXT` are decoded as they are read.
"""

from sqlite_utils import Migrations

from judge.store.migrations import (
    drafts_and_repeats,
    exhibitions,
    facts_and_freezes,
    format_1,
    format_2,
    insiders,
    ladders,
    marks,
    numbered_versions,
    offered_libraries,
    offered_versions,
    one_table_of_jobs,
    staff_seats,
    terminal_logins,
)

_STEPS = {  # by the name that a data folder records
    "m001_contests": format_1.m001_contests,
    "m002_labs": format_1.m002_labs,
    "m003_stage_states": format_2.m003_stage_states,
    "m004_judging": format_2.m004_judging,
    "m005_uploaded_games": format_2.m005_uploaded_games,
    "m006_accounts": format_2.m006_accounts,
    "m007_courses": format_2.m007_courses,
    "m008_studio": format_2.m008_studio,
    "m009_events": format_2.m009_events,
    "m010_workbench": format_2.m010_workbench,
    "m011_facts_and_freezes": facts_and_freezes.migrate,
    "m012_offered_libraries": offered_libraries.record,
    "m013_drafts_and_repeats": drafts_and_repeats.migrate,
    "m014_offered_versions": offered_versions.record,
    "m015_one_table_of_jobs": one_table_of_jobs.migrate,
    "m016_exhibitions": exhibitions.migrate,
    "m017_numbered_versions": numbered_versions.migrate,
    "m018_ladders": ladders.migrate,
    "m019_staff_seats": staff_seats.migrate,
    "m020_marks": marks.migrate,
    "m021_insiders": insiders.migrate,
    "m022_terminal_logins": terminal_logins.migrate,
}

MIGRATIONS = Migrations("judge")
for _name, _step in _STEPS.items():
    MIGRATIONS(name=_name)(_step)
