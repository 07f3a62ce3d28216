"""Turns SIGTERM into an orderly exit, in which `finally` and `with` blocks run."""

import os
import signal
import sys
import threading
from typing import NoReturn

_RETRY_S = 0.05


class _Terminated(SystemExit):
    pass


def exit_on_sigterm(status: int = 0) -> None:
    def terminate(*_: object) -> NoReturn:
        raise _Terminated(status)

    report = sys.unraisablehook

    def retry(lost: "sys.UnraisableHookArgs") -> None:
        """Sends the signal again if Python has dropped the exception, as it does in a fork hook or a
        finalizer.
        """
        if lost.exc_type is _Terminated:
            timer = threading.Timer(_RETRY_S, os.kill, (os.getpid(), signal.SIGTERM))
            timer.daemon = True
            timer.start()
        else:
            report(lost)

    sys.unraisablehook = retry
    signal.signal(signal.SIGTERM, terminate)
