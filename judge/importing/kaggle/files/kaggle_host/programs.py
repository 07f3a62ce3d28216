"""Explains to an agent that it cannot start other programs. The sandbox is what prevents it."""

import multiprocessing.process
import os
import subprocess
import sys
from pathlib import Path
from typing import Any, NoReturn

NO_PROGRAMS = (
    "An agent cannot start another program or process here, though it can on Kaggle."
    " Use threads, or load compiled code as a library with ctypes."
)
_NOT_FOUND = 127 << 8  # what `os.system` returns for a command that could not be run
_STANDARD_LIBRARY = (str(Path(subprocess.__file__).parent), "<frozen", str(Path(__file__).parent))


class ProgramRefusal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.attempt = ""  # the agent's latest, in words

    def install(self) -> None:
        def popen(process: Any, args: Any, *arguments: Any, **options: Any) -> NoReturn:
            raise PermissionError(self._explain(f"run {args!r:.100}"))

        def start_process(*arguments: Any) -> NoReturn:
            raise PermissionError(self._explain("start a process"))

        def system(command: Any) -> int:
            self._explain(f"run {command!r:.100}")
            return _NOT_FOUND  # many agents can do without their command, which is often chmod

        subprocess.Popen.__init__ = popen  # type: ignore[method-assign, assignment]
        multiprocessing.process.BaseProcess.start = start_process  # type: ignore[method-assign, assignment]
        os.fork = start_process
        os.system = system

    def _explain(self, act: str) -> str:
        """Words a refusal. If the attempt was the agent's own, it is also kept and logged."""
        text = f"It tried to {act}. {NO_PROGRAMS}"
        if self._is_called_by_agent() and text != self.attempt:
            self.attempt = text
            print(text, file=sys.stderr)
        return text

    def _is_called_by_agent(self) -> bool:
        """Libraries try programs such as uname by themselves, and do without them."""
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_filename.startswith(_STANDARD_LIBRARY):
            frame = frame.f_back
        return Path(frame.f_code.co_filename).is_relative_to(self._folder)
