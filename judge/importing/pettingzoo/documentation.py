"""Reads an environment's source, without running it: its version, arguments and documentation."""

import ast
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from judge.errors import InputError
from judge.importing.pettingzoo.catalogue import ZooEntry

# Arguments that are no settings. They are about drawing, or change the agents, their order or their spaces.
_FIXED = re.compile(
    r"render_\w+|screen_\w+|dynamic_rescaling|benchmark_data|curriculum|knn_mode|continuous_actions|obs_method"
    r"|random_start_player|N|num_(good|adversaries|archers|knights|collectors|deposits)"
)
_FOR_ITS_USERS = ("Version History", "Usage", "API")  # headings in the documentation
_MAX_ABOUT_CHARS = 300


class ZooSource:
    def __init__(self, libraries: Path, entry: ZooEntry) -> None:
        self._libraries = libraries
        self._entry = entry
        found = sorted(libraries.joinpath(*entry.package.split(".")).glob(f"*/{entry.name}.py"))
        text = found[0].read_text(encoding="utf-8") if found else ""
        if not (named := re.search(rf"""["']{entry.name}_v(\d+)["']""", text)):
            raise InputError(f"The newest {entry.distribution} has no environment {entry.name}.")
        path = found[0]
        self._version = named[1]
        self._text = ast.get_docstring(ast.parse(text)) or ""
        self.module = ".".join(path.relative_to(libraries).with_suffix("").parts)
        self.full_name = f"{entry.family}/{entry.name}_v{self._version}"
        self.defaults = _defaults_in(path) or _defaults_in(path.with_stem(f"{entry.name}_base"))
        heading = re.search(r"(?m)^# (.+)", self._text)
        self.title = heading[1].strip() if heading else entry.name

    def require_version(self, version: str) -> None:
        if version and version != self._version:
            raise InputError(
                f"PettingZoo has {self.full_name}, and no version {version} of it. Leave the version out."
            )

    def settings(self) -> dict[str, dict[str, Any]]:
        """The environment's arguments, as settings in game.toml."""
        settings = {}
        for name, default in self.defaults.items():
            if _FIXED.fullmatch(name) or name == self._entry.seats_argument:
                continue
            if isinstance(default, bool | int | float | str):
                settings[name] = {"default": default, "about": self._about(name)}
            if type(default) is int and default >= 0:
                settings[name]["min"] = 0
        return settings

    def _about(self, argument: str) -> str:
        found = re.search(rf"(?m)^`{argument}`: +(.+?)(?:\.\s|\.?$)", self._text)
        words = found[1] if found else argument.replace("_", " ")
        return (words[0].upper() + words[1:])[:_MAX_ABOUT_CHARS]

    def action_names(self) -> dict[str, str]:
        """The names of the actions by their numbers, if the documentation has a table of just those."""
        section = self._text.partition("### Action Space")[2].partition("\n### ")[0]
        table = re.search(r"(?m)(?:^\|.*\n)+", section)
        return dict(re.findall(r"(?m)^\| *(\d+) *\| *([^|\n]+?) *\| *$", table[0])) if table else {}

    def rule_page(self) -> str:
        """The documentation, without its title and what only makes sense on PettingZoo's own site."""
        text = re.sub(r"(?ms)^```(\{|python).*?^```\n", "", self._text + "\n")
        text = re.sub(
            r"(?m)^(# |This environment is part of|\| (Creation|Import|Parallel API|Manual)).*\n", "", text
        )
        text = re.sub(r"(?m)^\|[-| ]+\|\n(?=\| Actions)", "| | |\n| --- | --- |\n", text)
        sections = re.split(r"(?m)^(?=### )", text)
        kept = [each for each in sections if not each.removeprefix("### ").startswith(_FOR_ITS_USERS)]
        text = re.sub(r"(?m)^#(#+ )", r"\1", "".join(kept))
        return re.sub(r"\n{3,}", "\n\n", text.replace("<br>", " ")).strip()

    def licence(self) -> bytes:
        files = self._libraries.glob(f"{self._entry.distribution}-*.dist-info/**/LICEN[CS]E*")
        return b"\n".join(path.read_bytes() for path in sorted(files) if path.is_file())


def _defaults_in(path: Path) -> dict[str, Any]:
    """The arguments of the environment's class in a module, with those defaults that are plain values."""
    for node in ast.walk(ast.parse(path.read_bytes() if path.exists() else b"")):
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            names = [each.arg for each in node.args.args]
            if "render_mode" in names:
                defaults = {}
                optional = names[len(names) - len(node.args.defaults) :]
                for name, value in zip(optional, node.args.defaults, strict=True):
                    with suppress(ValueError):
                        defaults[name] = ast.literal_eval(value)
                return defaults
    return {}
