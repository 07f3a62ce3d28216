"""Makes /kaggle_simulations/agent/, where Kaggle unpacks an upload, lead to the agent's own folder.

A sandbox without privileges cannot have that folder. So the path is replaced in the texts of the agent's
code as it is loaded, which also serves libraries that open files natively. A path that the agent puts
together, or reads from a file, is replaced when it reaches one of Python's functions for files.
"""

import builtins
import ctypes
import io
import os
import re
import sys
import tempfile
from collections.abc import Callable
from importlib import machinery
from pathlib import Path
from types import CodeType
from typing import Any

_AGENT_FOLDER = re.compile(r"(?<![\w./-])\.?/+kaggle_simulations/+agent(?![\w-])")
# Agents look for the folder above theirs, to learn whether they are on Kaggle, or to search it.
_FOLDER_ABOVE = re.compile(r"\A/kaggle_simulations(?=/|\Z)")
_TEMPORARY_FOLDER = re.compile(r"\A/tmp(?=/|\Z)")
_OS_FUNCTIONS = ("open", "stat", "lstat", "access", "listdir", "scandir", "chdir", "chmod", "mkdir", "remove")


class _Redirected:
    """A function whose first argument is a path. Like a built-in one, it never becomes a method."""

    def __init__(self, function: Callable[..., Any], redirect: Callable[[Any], Any]) -> None:
        self.__wrapped__ = function
        self._redirect = redirect

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if arguments:
            arguments = (self._redirect(arguments[0]), *arguments[1:])
        return self.__wrapped__(*arguments, **options)

    def __getattr__(self, name: str) -> Any:
        return getattr(object.__getattribute__(self, "__wrapped__"), name)


class KagglePaths:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def in_code(self, code: CodeType) -> CodeType:
        return code.replace(co_consts=self._in_constant(code.co_consts))

    def _in_constant(self, value: Any) -> Any:
        if isinstance(value, CodeType):
            return self.in_code(value)
        if isinstance(value, tuple):
            return tuple(map(self._in_constant, value))
        if isinstance(value, str) and _TEMPORARY_FOLDER.match(value):  # agents unpack their weights there
            return tempfile.gettempdir() + value.removeprefix("/tmp")
        return self._redirect(value)

    def _redirect(self, path: Any) -> Any:
        text = os.fspath(path) if isinstance(path, os.PathLike) else path
        if isinstance(text, str) and "kaggle_simulations" in text:
            return _AGENT_FOLDER.sub(lambda _: self._folder.as_posix(), text)
        if isinstance(text, bytes) and text.startswith(b"/kaggle_simulations"):
            return os.fsencode(self._redirect(os.fsdecode(text)))
        return path

    def _to_open(self, path: Any) -> Any:
        """Like `_redirect`, for a path that is finished."""
        path = self._redirect(path)
        if isinstance(path, str) and _FOLDER_ABOVE.match(path):
            return _FOLDER_ABOVE.sub(lambda _: self._folder.as_posix(), path)
        return path

    def install(self) -> None:
        places = [(builtins, "open"), (io, "open"), *((os, name) for name in _OS_FUNCTIONS)]
        for module, name in places:
            setattr(module, name, _Redirected(getattr(module, name), self._to_open))

        join = os.path.join
        load_library = ctypes.CDLL.__init__

        def join_redirected(*parts: Any) -> Any:
            return self._redirect(join(*parts))

        def load_redirected(library: ctypes.CDLL, name: Any, *arguments: Any, **options: Any) -> None:
            load_library(library, self._to_open(name), *arguments, **options)

        os.path.join = join_redirected
        ctypes.CDLL.__init__ = load_redirected  # type: ignore[method-assign, assignment]
        sys.path_hooks.insert(0, self._finder_for)
        sys.path_importer_cache.clear()

    def _finder_for(self, entry: str) -> machinery.FileFinder:
        """Finds the agent's own modules, and replaces the path in their code too."""
        folder = Path(self._to_open(entry)).absolute()
        if not (folder.is_relative_to(self._folder) and folder.is_dir()):
            raise ImportError(f"{entry} is not one of the agent's folders.")
        in_code = self.in_code

        class Loader(machinery.SourceFileLoader):
            def get_code(self, fullname: str) -> CodeType | None:
                code = super().get_code(fullname)
                return code and in_code(code)

        return machinery.FileFinder(
            str(folder),
            (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
            (Loader, machinery.SOURCE_SUFFIXES),
            (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
        )
