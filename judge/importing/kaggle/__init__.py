"""An environment of the package kaggle-environments, as `kaggle:ENV` or `kaggle:ENV==VERSION`.

package.py     gathers the environment and its libraries, and asks it about itself
manifest.py    game.toml
rule_page.py   rules.md
"""

import re

from judge.errors import InputError
from judge.importing.game_draft import GameDraft
from judge.importing.kaggle.manifest import manifest_keys
from judge.importing.kaggle.package import FILES, EnvironmentFacts, KagglePackage
from judge.importing.kaggle.rule_page import write_rule_page

WHAT = "ENV"
VERSION = "1.33.3"

_HOUSE_BOT = '''"""Kaggle's own agent "{agent}"."""

from kaggle_environments import make

agent = make("{name}").agents["{agent}"]
'''
_IDLE_BOT = '''"""Leaves every action to the game's default."""


def agent(observation, configuration):
    return None
'''
_STARTER = '''"""The last function in this file is your agent. The rule page says what it gets and returns."""

from kaggle_environments import make

sample_agent = make("{name}").agents["{agent}"]


def agent(observation, configuration):
    # The observation has: {fields}.
    # Put your own action in place of this one, which Kaggle's agent "{agent}" chooses.
    return sample_agent({arguments})
'''


def fill(draft: GameDraft, what: str) -> None:
    named = re.fullmatch(r"(\w{1,100})(?:\s*==\s*(\d[\w.]{0,30}))?", what, re.ASCII)
    if not named:
        raise InputError(
            f"{what!r:.100} is not the name of an environment. Write it as in kaggle:hungry_geese,"
            f" or kaggle:hungry_geese=={VERSION} for one version of the package."
        )
    package = KagglePackage(draft, named[1].lower(), named[2] or VERSION)
    if viewer := package.viewer():
        draft.copy(viewer, "viewer.html")
        for path in FILES.glob("viewer.*"):
            draft.copy(path)
    else:
        draft.left_to_do.append(
            "The package has no viewer for this game. Write a viewer.js to see its matches."
        )
    package.remove_all_but_code()
    facts = package.gather_and_describe()
    draft.copy(FILES / "referee.py")
    draft.copy(FILES / "kaggle_driver.py")
    draft.write("LICENSE", package.licence())
    draft.write_manifest(manifest_keys(package.name, facts, has_viewer=bool(viewer)))
    write_rule_page(draft, package, facts)
    _write_bots(draft, package.name, facts)
    if not (package.folder / "README.md").is_file():
        draft.left_to_do.append(
            "The package only describes this game's fields."
            " Add how it is played to rules.md, from its competition's page."
        )


def _write_bots(draft: GameDraft, name: str, facts: EnvironmentFacts) -> None:
    for agent in facts.agents:
        draft.write(f"house/{agent}.py", _HOUSE_BOT.format(name=name, agent=agent))
    if (our_own := FILES / "house" / f"{name}.py").is_file():  # Kaggle has no random agent for it
        draft.copy(our_own, "house/random.py")
        draft.copy(our_own, "starters/main.py")
    elif agent := facts.sample_agent:
        draft.write("house/random.py", _HOUSE_BOT.format(name=name, agent=agent))
        fields = ", ".join(facts.example[0])
        arguments = ", ".join(facts.sample_arguments)
        draft.write(
            "starters/main.py", _STARTER.format(name=name, agent=agent, fields=fields, arguments=arguments)
        )
    else:
        draft.write("house/random.py", _IDLE_BOT)
        draft.write("starters/main.py", _IDLE_BOT)
        draft.left_to_do.append(
            "The package has no agent for this game. Make house/random.py and the starter play."
        )
