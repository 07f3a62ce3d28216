"""Loads an entrant's file, and calls its agent, as Kaggle does."""

import os
import sys
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from .chance import take_all_chance_from
from .paths import KagglePaths
from .programs import NO_PROGRAMS, ProgramRefusal


class _Fields(dict[str, Any]):
    """An observation or a configuration, whose fields can be read by key and by attribute."""

    def __init__(self, fields: Any = ()) -> None:
        super().__init__(fields)
        # Kaggle drops a field of this name. It would hide the method.
        vars(self).update({key: value for key, value in self.items() if key != "items"})

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self)[name] = value
        self[name] = value


def _with_attributes(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_attributes(each) for each in value]
    if isinstance(value, dict):
        return _Fields({key: _with_attributes(each) for key, each in value.items()})
    return value


def arguments_for(agent: Callable[..., Any], observation: Any, configuration: Any) -> list[Any]:
    """As many of the two arguments as an agent takes."""
    code = getattr(agent, "__code__", None)
    return [observation, configuration][: code.co_argcount if code else 2]


class KaggleAgent:
    def __init__(self, file: Path) -> None:
        self._file = file.absolute()
        self._agent: Callable[..., Any] | None = None
        self._paths = KagglePaths(self._file.parent)
        self._programs = ProgramRefusal(self._file.parent)

    def act(self, observation: dict[str, Any], configuration: dict[str, Any]) -> Any:
        try:
            if self._agent is None:
                self._agent = self._load()
            configuration["__raw_path__"] = str(self._file)
            given = _with_attributes([observation, configuration])
            return self._agent(*arguments_for(self._agent, *given))
        except Exception as error:
            if self._programs.attempt and NO_PROGRAMS not in str(error):
                explained = RuntimeError(f"{self._programs.attempt} Then it failed with {error!r}")
                raise explained.with_traceback(error.__traceback__) from None
            raise

    def _load(self) -> Callable[..., Any]:
        """Runs the file, and returns the last callable that it defines, whatever its name."""
        self._seed()
        self._paths.install()
        self._programs.install()
        module = sys.modules["__agent__"] = ModuleType("__agent__")
        module.__file__ = str(self._file)
        code = compile(self._file.read_bytes(), self._file, "exec", dont_inherit=True)
        exec(self._paths.in_code(code), vars(module))
        # Python 3.14 adds a function of its own to a module that has annotations.
        found = [each for name, each in vars(module).items() if callable(each) and name != "__annotate__"]
        if not found:
            sys.exit(f"{self._file.name} defines no function. Its last function is the agent.")
        agent: Callable[..., Any] = found[-1]
        return agent

    def _seed(self) -> None:
        seed = int(os.environ.get("JUDGE_SEED", 0))
        take_all_chance_from(seed)
        if any(b"numpy" in path.read_bytes() for path in self._file.parent.rglob("*.py") if path.is_file()):
            import numpy  # only for those who use it, since the import is slow

            numpy.random.seed(seed % 2**32)
