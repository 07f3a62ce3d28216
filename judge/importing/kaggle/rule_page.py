"""Writes the rule page from an environment's README and specification."""

import re
from pathlib import Path
from typing import Any

from judge.importing.game_draft import GameDraft
from judge.importing.kaggle.manifest import settings_of
from judge.importing.kaggle.package import EnvironmentFacts, KagglePackage

_AGENTS = """## Your agent

Upload it as on Kaggle: a Python file, or a tar.gz or a zip with `main.py` at its top. The last function
in that file is the agent.

```python
def agent(observation, configuration):
    return ...  # an action
```

- Fields can be read by key or by attribute. Globals last for a match, and what you print goes to your log.
- Your files are in `/kaggle_simulations/agent/`. You can import your own modules and `kaggle_environments`.
- A step may take **$actTimeout s of CPU time**. Time past that comes out of **$remainingOverageTime s** for
  the whole match, of which `observation.remainingOverageTime` is what is left.
- You have **$memory_mb MB** of memory and no network, and cannot start other programs or processes.
- Your score is your reward. An agent that crashes, runs out of time or makes an invalid action does not
  act again. If that leaves it with no reward, it ranks last.

In another language, read one line for each step, with the two arguments as a JSON list. Answer with one
line of JSON.
"""


def _cell(text: str) -> str:
    return " ".join(text.split()).replace("|", r"\|").replace("$", "$$")


def _described(schema: dict[str, Any]) -> str:
    choices = ", ".join(f"`{each}`" for each in schema.get("enum", []))
    text = schema.get("description", "")
    return _cell(f"{text} One of {choices}." if choices else text)


def _introduction(folder: Path, specification: dict[str, Any]) -> str:
    readme = folder / "README.md"
    if not readme.is_file():
        return f"# {specification['title']}\n\n{specification['description']}"
    text = readme.read_text(encoding="utf-8")
    return re.sub(r"!?\[([^\]\n]*)\]\((?!https?:|#)[^)\s]*\)", r"\1", text)  # files that are not on the page


def write_rule_page(draft: GameDraft, package: KagglePackage, facts: EnvironmentFacts) -> None:
    specification = facts.specification
    fields = {key: each for key, each in specification["observation"].items() if not each.get("hidden")}
    lines = [
        _AGENTS,
        "## The observation\n\n| Field | Meaning |\n| --- | --- |",
        *(f"| `{key}` | {_described(schema)} |" for key, schema in fields.items()),
        f"\n## The action\n\n{_described(specification['action'])}",
        f"\n## The reward\n\n{_described(specification['reward'])}",
        "\n## The configuration\n\nThe values here are the ones that count in this contest.\n",
        "| Key | Value | Meaning |\n| --- | --- | --- |",
        *(
            f"| `{key}` | ${key} | {_cell(terms['about'])} |"
            for key, terms in settings_of(specification).items()
            if key in specification["configuration"]
        ),
        f"\nThis game is `{package.name}` of kaggle-environments {package.version},"
        " under the Apache License 2.0.",
    ]
    draft.write_rules(_introduction(package.folder, specification), "\n".join(lines))
