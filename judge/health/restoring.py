"""What a site that was restored from a backup needs, and this machine lacks."""

from collections.abc import Iterator
from pathlib import Path

from games import UnknownGame, load_game
from judge.matches.seats.answers import ANSWERS
from judge.store.backups import Needs
from judge.work.worker import Setup
from submissions import libraries
from submissions.languages import LANGUAGES


def what_is_lacking(needs: Needs, folder: Path) -> Iterator[str]:
    workshop = Setup.for_data(folder).workshop()
    for name in sorted(set(needs.games.values())):
        try:
            load_game(name)
        except UnknownGame:
            slugs = ", ".join(slug for slug, game in needs.games.items() if game == name)
            yield f"The game {name}, of {slugs}, is not installed or does not load. Install its package."
    for name in sorted(set(needs.languages) - {ANSWERS}):
        if not (language := LANGUAGES.get(name)):
            yield f"The added language {name} is missing. Put its {name}.toml in {workshop.libraries}."
        elif not language.version():
            yield f"{language.title} is not installed. {language.how_to_install}"
        else:
            offered = [library for owner, library in needs.libraries if owner == name]
            if lacking := libraries.lacking(offered, workshop.library_titles(language)):
                place = f"{workshop.libraries}/{language.libraries_name or name}"
                names = ", ".join(lacking)
                yield f"These libraries for {language.title} are missing: {names}. Put them in {place}."
