"""The rule page of a Pacman contest: the source's own rules, and how teams are run here."""

import re

from judge.importing.pacman.source_folder import PacmanSource

_HEADING = re.compile(r"(#+) +(.*)")
_WANTED = re.compile(r"\brules\b|designing agents|key data structures", re.IGNORECASE)

USUAL_RULES = """## Rules

Red defends the left half of the maze, and Blue the right. An agent is a ghost at home, and a Pacman in the
other half, where it eats food. Each piece of food scores a point when it is brought home.

A Pacman that meets a ghost drops its food and starts again. After it eats a capsule, the other team is scared
for 40 moves, and can be eaten. You see an opponent only within 5 squares of one of your agents, and otherwise
get a rough distance. The match ends when a team has brought home all but two pieces, or the moves run out.
"""


def found_in(documents: list[str]) -> str:
    """The sections on the rules and on writing an agent, from the first document that has any."""
    return next(filter(None, map(_wanted_sections, documents)), "")


def _wanted_sections(document: str) -> str:
    kept = []
    level = 0  # of the heading whose section is being kept
    is_code = False
    for line in document.splitlines():
        if line.lstrip().startswith("```"):
            is_code = not is_code
        if not is_code and (heading := _HEADING.match(line)):
            depth = len(heading[1])
            if depth <= level or not level:
                level = depth if _WANTED.search(heading[2]) else 0
            line = f"{'#' * (2 + depth - level)} {heading[2]}"
        if level:
            kept.append(line)
    return re.sub(r"!\[[^\]]*\]\([^)]*\)", "", "\n".join(kept)).strip()  # without its pictures


def on_this_server(source: PacmanSource) -> str:
    return f"""## In this contest

Where this section differs from the text above, this section holds.

Send `{source.team_file}`, with its function `{source.create_team}`, or a zip of it with your other modules
and data. The contest's own modules are here already. Your two agents share one process, in a sandbox of their
own. Nothing is kept from one match to the next, and `final` is not called.

The maze is `$layout`, and a match has $length moves. The first seat is Red. Your score is your lead in food.

| For one agent | CPU time |
| --- | --- |
| Looking at the maze before the match | $startup_s s |
| A move without a warning | $warning_s s |
| Any move | $move_s s |
| The whole match | $agent_s s |

An agent may get $warnings warnings. A team loses at once, with a score of -1, if an agent gets one more,
passes another limit, raises an exception or makes an illegal move. A team may use $memory_mb MB of memory.

The Pacman AI projects were developed at [UC Berkeley](http://ai.berkeley.edu).
"""
