"""Who may see a game's files: its viewer, pictures, starters, folder and wheel."""

from games.openspiel.catalogue import PREFIX
from judge.contests.contest import listed
from judge.contests.visibility import sees_contest
from judge.plugins.packages import own_game_names, plugin_package
from judge.store import Database
from judge.store.users import User


def sees_game(db: Database, name: str, user: User | None) -> bool:
    """Whether a user may see a game's files.

    Games that come with judge are public knowledge. Any other is seen through a contest that plays it.
    """
    if user and user.is_organizer:
        return True
    if name in own_game_names() or (name.startswith(PREFIX) and not plugin_package(name)):
        return True
    return any(each.config.game == name and sees_contest(db, each, user) for each in listed(db))
