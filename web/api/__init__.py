"""The JSON API. It shows what the pages show, by the same rules of who may see what.

routing.py   declares an endpoint, for Flask and for the OpenAPI description alike
openapi.py   that description
shapes.py    what the answers look like
keys.py      a contest's keys, from their declarations
public.py    contests, standings and matches
own.py       an entrant's uploads, reports and comparisons
progress.py  when the leaderboard has an upload's matches
kit.py       what an entrant takes home
logins.py    how a terminal gets its token
desk.py      what only an organizer sees
actions.py   what an organizer does
games.py     uploaded games and their versions
"""

from web.api import actions, desk, games, keys, kit, logins, openapi, own, progress, public
from web.api.routing import routes

__all__ = [
    "actions",
    "desk",
    "games",
    "keys",
    "kit",
    "logins",
    "openapi",
    "own",
    "progress",
    "public",
    "routes",
]
