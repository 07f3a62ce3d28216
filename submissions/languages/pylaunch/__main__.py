"""Usage: -m pylaunch check|warm-up|run|run-cached think|program ENTRY [ARGUMENT...]"""

import _multiprocessing
import builtins
import os
import runpy
import sys
from pathlib import Path
from types import ModuleType, TracebackType

from .one_core import count_one_core
from .pickles import finder_in
from .semaphores import SemLock


def report(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    """The usual traceback, from the first line that is the bot's own."""
    while trace and not trace.tb_frame.f_code.co_filename.startswith(str(folder)):
        trace = trace.tb_next
    sys.__excepthook__(kind, error.with_traceback(trace), trace)


def check() -> None:
    import compileall

    for path in {entry, folder / os.environ.get("JUDGE_BOT_FILE", entry)}:
        compile(path.read_bytes(), path, "exec")
    compileall.compile_dir(folder, quiet=2)  # a broken file that is never imported does no harm


def run() -> None:
    top = entry.parent
    while top != folder and (top / "__init__.py").exists():
        top = top.parent
    sys.path[:0] = map(str, dict.fromkeys([top, entry.parent, folder]))
    sys.argv[:4] = [str(entry)]
    vars(builtins).update(exit=sys.exit, quit=sys.exit)  # the site module, which has these, is off
    vars(_multiprocessing).update(SemLock=SemLock)
    count_one_core()
    main_globals = {"__getattr__": finder_in(folder)}
    module = ".".join(entry.relative_to(top).with_suffix("").parts)
    if is_called:
        from .calls import serve

        sys.modules["__main__"] = ModuleType("__main__")  # without the names of this launcher
        vars(sys.modules["__main__"]).update(main_globals)
        serve(entry, module, report)
    elif top == entry.parent:
        runpy.run_path(str(entry), main_globals, run_name="__main__")
    else:
        runpy.run_module(module, main_globals, run_name="__main__", alter_sys=True)


mode = sys.argv[1]
folder = Path.cwd()
is_called = sys.argv[2] == "think"
entry = folder / sys.argv[3]
sys.excepthook = report
if mode == "warm-up":
    os.environ["JUDGE_WARM_UP"] = "1"
if mode in ("warm-up", "run-cached"):
    from .jit_cache import keep_compiled_code

    keep_compiled_code(folder, writable=mode == "warm-up")
if mode == "check":
    check()
else:
    run()
