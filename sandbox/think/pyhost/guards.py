"""Keeps a bot away from the interpreter's insides, and notes what it writes to shared objects."""

from collections.abc import Callable, Iterator, MutableMapping
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

from RestrictedPython.transformer import INSPECT_ATTRIBUTES

BOT_MODULE = "bot"
RESERVED_NAMES = frozenset(("_read_", "_write_", "__builtins__", "__import__", "__del__"))

_OPERATORS = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
_HARMLESS = """
    init new post_init init_subclass call class name qualname doc slots annotations members version
    repr str format hash bool int float index round neg pos abs invert eq ne lt le gt ge
    len iter next reversed contains getitem setitem delitem missing enter exit copy deepcopy
"""
_HARMLESS_DUNDERS = frozenset(
    [f"__{name}__" for name in _HARMLESS.split()]
    + [f"__{prefix}{name}__" for name in _OPERATORS.split() for prefix in ("", "r", "i")]
)
_NAMEDTUPLE_API = frozenset(("_asdict", "_replace", "_fields", "_field_defaults", "_make"))


class Denied(ImportError):
    """The bot asked for something that the rules keep from it. It may catch this as a missing module."""


def needs_guard(name: str) -> bool:
    return name.startswith("_") or name in INSPECT_ATTRIBUTES


def _is_own(thing: Any) -> bool:
    """Whether an object was made by this call. Modules count, since each call gets copies."""
    if isinstance(thing, (type, FunctionType)):
        return thing.__module__ == BOT_MODULE
    return type(thing).__module__ == BOT_MODULE or type(thing) in (ModuleType, SimpleNamespace, super)


class Guards:
    def __init__(self, note_write: Callable[[Any], None]) -> None:
        self._note_write = note_write

    def read(self, thing: Any, name: str) -> Any:
        if name in _HARMLESS_DUNDERS or name in _NAMEDTUPLE_API:
            return thing
        if name in ("__setattr__", "__delattr__") and isinstance(thing, type):
            method = getattr(thing, name)  # frozen dataclasses use object.__setattr__
            return SimpleNamespace(**{name: lambda target, *rest: method(self.write(target), *rest)})
        if name in ("__dict__", "__setattr__", "__delattr__"):
            allowed = _is_own(thing) and (name == "__dict__" or not isinstance(thing, ModuleType))
        elif name in INSPECT_ATTRIBUTES or (name.startswith("__") and name.endswith("__")):
            allowed = False
        else:
            allowed = _is_own(thing) or not isinstance(thing, type)
        if not allowed:
            raise Denied(f"A think bot cannot use the attribute {name} of that object.")
        return thing

    def write(self, thing: Any) -> Any:
        if type(thing).__module__ != BOT_MODULE and not _is_own(thing):
            self._note_write(thing)
        return thing

    def checked(self, thing: Any, name: str) -> Any:
        """The guard `read`, for a name that is known only at run time."""
        return self.read(thing, name) if isinstance(name, str) and needs_guard(name) else thing


class Namespace(MutableMapping[str, Any]):
    """What `globals()` returns: the real thing, less the names by which the guards could be replaced."""

    def __init__(self, names: dict[str, Any]) -> None:
        def allowed(name: str) -> str:
            if name in RESERVED_NAMES:
                raise KeyError(name)
            return name

        # In closures, since a bot can read the private attributes of an instance.
        self._get: Callable[[str], Any] = lambda name: names[allowed(name)]
        self._set: Callable[[str, Any], None] = lambda name, value: names.update({allowed(name): value})
        self._pop: Callable[[str], Any] = lambda name: names.pop(allowed(name))
        self._keys: Callable[[], list[str]] = lambda: [name for name in names if name not in RESERVED_NAMES]

    def __getitem__(self, name: str) -> Any:
        return self._get(name)

    def __setitem__(self, name: str, value: Any) -> None:
        self._set(name, value)

    def __delitem__(self, name: str) -> None:
        self._pop(name)

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys())

    def __len__(self) -> int:
        return len(self._keys())
