"""All that a bot finds around it: builtins, modules and its log, each as new for every call."""

import builtins
import copy
import importlib
import random
import sys
from collections.abc import Callable, Collection, Sequence
from types import FunctionType, ModuleType
from typing import Any, NoReturn

from .guards import BOT_MODULE, Denied, Guards, Namespace, needs_guard
from .modules import MODULES
from .shared import SharedState

MAX_LOG = 4000
RECURSION_LIMIT = 5000
# These are withheld since they hold state, evaluate text, or reach attributes past the guards.
_WITHHELD = {
    "abc": "get_cache_token",
    "contextlib": "chdir redirect_stdout redirect_stderr",
    "copy": "dispatch_table",
    "decimal": "BasicContext DefaultContext ExtendedContext",
    "functools": "get_cache_token",
    "pprint": "pp PrettyPrinter",
    "string": "Formatter",
    "time": "clock_settime clock_settime_ns tzset",
    "types": "CodeType FunctionType LambdaType",
    "typing": "ForwardRef get_overloads get_type_hints",
}
# Asking for one of these is flagged at the desk. Any other that we lack is a plain error.
_REACH_OUTSIDE = (
    "builtins ctypes gc http importlib inspect os posix requests socket subprocess urllib".split()
)
# The caches that are not made by functools, with the function that empties each.
_CLEARS_CACHE = {"re": "purge", "struct": "_clearcache"}
_BRINGS_ALONG = {
    "collections": ["collections.abc"],
    "fractions": ["decimal"],
    "statistics": ["random", "decimal"],
}
_NO_IO = "open input eval exec compile breakpoint"


def _refusal(name: str) -> Callable[..., NoReturn]:
    def refuse(*args: object, **options: object) -> NoReturn:
        raise Denied(f"A think bot cannot use {name}().")

    return refuse


def _exit(status: object = None) -> NoReturn:
    raise SystemExit(status)


class BotGlobals:
    def __init__(self, imports: Collection[str]) -> None:
        self.globals: dict[str, Any] = {}
        self._held_by_nothing: dict[str, Any] = {}
        self._shared = SharedState()
        guards = Guards(self._shared.note_write)
        self._templates: dict[str, tuple[dict[str, Any], list[str]]] = {}
        self._modules: dict[str, ModuleType] = {}
        self._log = ""
        self._seed = 0
        self._builtins = {name: value for name, value in vars(builtins).items() if not name.startswith("_")}
        self._builtins |= {name: _refusal(name) for name in _NO_IO.split()}
        self._builtins |= {
            "__build_class__": builtins.__build_class__,
            "print": lambda *values, sep=" ", end="\n", file=None, flush=False: self._print(values, sep, end),
            "exit": _exit,
            "quit": _exit,
            "getattr": lambda thing, name, *default: getattr(guards.checked(thing, name), name, *default),
            "setattr": lambda thing, name, value: setattr(
                guards.write(guards.checked(thing, name)), name, value
            ),
            "delattr": lambda thing, name: delattr(guards.write(guards.checked(thing, name)), name),
            "globals": lambda: Namespace(self.globals),
            "locals": lambda: Namespace(sys._getframe(1).f_locals),
            "vars": lambda *of: Namespace(
                guards.read(of[0], "__dict__").__dict__ if of else sys._getframe(1).f_locals
            ),
        }
        self._save_shared_state(imports)
        self._builtins |= {"_read_": guards.read, "_write_": guards.write, "__import__": self._import}
        sys.setrecursionlimit(RECURSION_LIMIT)

    def _save_shared_state(self, imports: Collection[str]) -> None:
        """Imports all that the bot's text names, and saves whatever can be reached from there."""
        names = {each for name in imports if name in MODULES for each in (name, name.partition(".")[0])}
        names.update(*(_BRINGS_ALONG.get(name, ()) for name in names.copy()))
        roots: list[Any] = [*self._builtins.values(), Namespace, Denied]
        for name in sorted(names):
            public = self._public_names(name)
            mutable = [key for key, value in public.items() if type(value) in (list, dict, set)]
            self._templates[name] = public, mutable
            roots += public.values()
        for name, module in sys.modules.items():
            if name.partition(".")[0] in names - {"sys"}:
                roots += _own_values(module)
        clear_caches = [getattr(sys.modules[name], _CLEARS_CACHE[name]) for name in names & {*_CLEARS_CACHE}]
        self._shared.save(roots, clear_caches)

    def begin(self, seed: int) -> None:
        self._seed = seed
        self._modules.clear()
        sys.modules[BOT_MODULE] = module = ModuleType(BOT_MODULE)  # dataclasses look it up
        self.globals = vars(module)
        self.globals["__builtins__"] = self._builtins

    def end(self) -> str:
        """Forgets the call, and returns its log."""
        self.globals.clear()
        self._modules.clear()
        del sys.modules[BOT_MODULE]
        self._shared.undo_known_changes()
        log = self._log
        self._log = ""
        return log

    def has_survivor(self) -> bool:
        """Whether something still holds a function or a frame of the call, since those hold its globals."""
        return sys.getrefcount(self.globals) > sys.getrefcount(self._held_by_nothing)

    def has_changed(self) -> bool:
        return self.has_survivor() or self._shared.has_changed()

    def restore(self) -> bool:
        """Undoes every change, and says whether that could be done."""
        is_restored = self._shared.restore() and not self.has_survivor()
        self._log = ""
        return is_restored

    def _print(self, values: Sequence[object], sep: str | None, end: str | None) -> None:
        if len(self._log) < MAX_LOG:
            self._log += (" " if sep is None else sep).join(map(str, values)) + ("\n" if end is None else end)
            if len(self._log) >= MAX_LOG:
                self._log = self._log[:MAX_LOG] + " [the rest of this call's log is left out]\n"

    def _import(self, name: str, _globals: object, _locals: object, names: object, level: int) -> object:
        if names == []:  # only C code passes a list, and it takes the module from sys.modules
            importlib.import_module(name)
            return None
        if level or name not in self._templates:
            kind = Denied if name.partition(".")[0] in _REACH_OUTSIDE else ModuleNotFoundError
            raise kind(
                f"A think bot is one file, and cannot import {name}. It can import: {', '.join(MODULES[1:])}."
            )
        return self._module(name if names else name.partition(".")[0])

    def _module(self, name: str) -> ModuleType:
        if module := self._modules.get(name):
            return module
        public, mutable = self._templates[name]
        module = self._modules[name] = ModuleType(name)
        vars(module).update(public)
        for key in mutable:
            vars(module)[key] = copy.deepcopy(public[key])
        for other in _BRINGS_ALONG.get(name, ()):
            self._module(other)
        if name == "collections":
            vars(module)["abc"] = self._module("collections.abc")
        elif name == "random":
            random.seed(self._seed)
        elif name == "decimal":
            public["setcontext"](public["Context"]())
        return module

    def _public_names(self, name: str) -> dict[str, Any]:
        if name == "sys":
            methods = {"write": lambda _, text: self._print([text], "", ""), "flush": lambda _: None}
            stream = type("Log", (), methods)()
            facts = {key: getattr(sys, key) for key in ("maxsize", "version", "version_info", "float_info")}
            limits = {"getrecursionlimit": sys.getrecursionlimit, "setrecursionlimit": lambda limit: None}
            return {**facts, **limits, "stdout": stream, "stderr": stream, "exit": _exit}
        real = importlib.import_module(name)
        withheld = _WITHHELD.get(name, "").split()
        public = {
            key: value
            for key, value in vars(real).items()
            if not key.startswith("_") and key not in withheld and not isinstance(value, ModuleType)
        }
        if name == "random":
            public |= {"Random": _SeededRandom, "SystemRandom": _SeededRandom, "seed": _reseed}
        elif name == "operator":
            public |= {key: _public_only(public[key]) for key in ("attrgetter", "methodcaller")}
        elif name == "pprint":
            public["pprint"] = lambda value, **how: self._print([real.pformat(value, **how)], "", "\n")
        return public


def _own_values(module: ModuleType) -> list[Any]:
    """What a module defines, private or not, without the classes and functions that it has imported."""
    return [
        value
        for key, value in vars(module).items()
        if not key.startswith("__")
        if not isinstance(value, type | FunctionType) or value.__module__ == module.__name__
    ]


class _SeededRandom(random.Random):
    """Draws from the call's seed where Python would ask the system."""

    def seed(self, a: Any = None, version: int = 2) -> None:
        super().seed(random.getrandbits(64) if a is None else a, version)


def _reseed(a: Any = None, version: int = 2) -> None:
    random.seed(random.getrandbits(64) if a is None else a, version)


def _public_only(make_getter: Callable[..., object]) -> Callable[..., object]:
    def checked(*args: Any, **options: Any) -> object:
        for part in (part for arg in args if isinstance(arg, str) for part in arg.split(".")):
            if needs_guard(part) and (part.endswith("__") or not part.startswith("_")):
                raise Denied(f"A think bot cannot use the attribute {part} of that object.")
        return make_getter(*args, **options)

    return checked
