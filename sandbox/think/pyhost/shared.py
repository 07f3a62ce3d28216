"""The objects that outlive a call, and how they are put back as they were.

No list names the places where a bot could leave something. Instead, all that can be reached from its
builtins and modules is saved once, and compared later: classes, functions, instances and containers.
"""

import abc
import builtins
import functools
import gc
import random
from _abc import _get_dump  # type: ignore[import-not-found]
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain
from operator import is_not
from types import (
    BuiltinFunctionType,
    CodeType,
    FunctionType,
    MappingProxyType,
    MethodType,
    ModuleType,
)
from typing import Any

_IMMUTABLE_TYPE = 1 << 8  # Py_TPFLAGS_IMMUTABLETYPE
_CACHE = type(functools.cache(len))
_ABC_DATA = type(vars(abc.ABC)["_abc_impl"])
_NEVER_CHANGES = (str, bytes, int, float, complex, bool, type(None), CodeType)
# A bot gets copies of modules. Generators are seeded for each call, and `_Registries` has the rest.
_LEFT_OUT = (ModuleType, random.Random, _ABC_DATA)
# Types whose contents are fixed, or else are attributes, whose dictionary is compared.
_NOT_COMPARED = (type, FunctionType, BuiltinFunctionType, MethodType, tuple, frozenset, MappingProxyType)
_LABELS = ("__class__", "__name__", "__qualname__", "__doc__", "__module__")
_FUNCTION_LABELS = (*_LABELS, "__dict__", "__annotations__", "__defaults__", "__kwdefaults__")
_MISSING = object()
_set_attribute = setattr  # `SharedState` replaces the builtin


def _attributes(thing: Any) -> dict[str, Any] | None:
    if isinstance(thing, type):
        behind_proxy: dict[str, Any] = gc.get_referents(vars(thing))[0]
        return behind_proxy
    found = None if isinstance(thing, MethodType) else getattr(thing, "__dict__", None)
    return found if type(found) is dict else None


def _label(thing: Any, name: str) -> Any:
    try:
        return getattr(thing, name)
    except Exception:
        return _MISSING


def _differ(these: list[Any], those: list[Any]) -> bool:
    """Whether two sequences differ.

    Items are compared by identity, since a bot's object can claim to equal anything.
    """
    return len(these) != len(those) or any(map(is_not, these, those))


class Saved:
    """One object's attributes and contents, as they were."""

    def __init__(self, thing: Any) -> None:
        self._thing = thing
        names = _FUNCTION_LABELS if type(thing) is FunctionType else _LABELS
        self._labels = {name: _label(thing, name) for name in names}
        self._attributes = _attributes(thing)
        self._attributes_before = dict(self._attributes or {})
        self._contents: Any = thing.copy() if isinstance(thing, dict | list | set) else None

    def restore(self) -> bool:
        """Restores the object, and says whether its attributes or contents had changed."""
        thing = self._thing
        had_changed = False
        if isinstance(thing, type):
            had_changed = self._restore_class()
        elif self._attributes is not None:
            had_changed = _refill(self._attributes, self._attributes_before)
        if self._contents is not None:
            had_changed |= _refill(thing, self._contents)
        for name, before in self._labels.items():
            now = _label(thing, name)
            if now is not before and not (type(now) is str and now == before):
                with suppress(AttributeError, TypeError):  # nobody can set this attribute
                    _set_attribute(thing, name, before)
        return had_changed

    def _restore_class(self) -> bool:
        """Restores a class, but not through its dictionary, since Python caches what it finds there."""
        now = self._attributes or {}
        before = self._attributes_before
        added = now.keys() - before.keys()
        replaced = [name for name, value in before.items() if now.get(name, _MISSING) is not value]
        for name in added:
            type.__delattr__(self._thing, name)
        for name in replaced:
            type.__setattr__(self._thing, name, before[name])
        return bool(added or replaced)


def _refill(container: Any, before: Any) -> bool:
    has_other_values = isinstance(before, dict) and _differ([*container.values()], [*before.values()])
    if not has_other_values and not _differ([*container], [*before]):
        return False
    container.clear()
    if isinstance(container, list):
        container.extend(before)
    else:
        container.update(before)
    return True


def _reachable(roots: Iterable[Any]) -> Iterator[Any]:
    """Each object that could be changed, or that leads to one. A function does not lead to its globals."""
    seen: dict[int, Any] = {}
    waiting = list(roots)
    while waiting:
        thing = waiting.pop()
        if id(thing) in seen or type(thing) in _NEVER_CHANGES or isinstance(thing, _LEFT_OUT):
            continue
        seen[id(thing)] = thing
        if isinstance(thing, type) and thing.__flags__ & _IMMUTABLE_TYPE:
            continue
        yield thing
        waiting += type(thing), _attributes(thing)
        if isinstance(thing, type):
            waiting += thing.__bases__
        elif isinstance(thing, FunctionType):
            waiting += thing.__defaults__, thing.__kwdefaults__, _label(thing, "__annotations__")
            if not str(thing.__module__).startswith(f"{__package__}."):  # ours lead to the host itself
                waiting += thing.__closure__ or ()
        elif not isinstance(thing, _CACHE):
            waiting += gc.get_referents(thing)


class _Registries:
    """What abstract base classes know of other classes. They keep it in C, out of the collector's sight."""

    def __init__(self, classes: list[Any]) -> None:
        self._registered = {each: _get_dump(each)[0] for each in classes}
        self._token: object = abc.get_cache_token()
        make_class = abc.ABCMeta.__new__

        def make_noted_class(*args: Any, **options: Any) -> Any:
            self._token = None  # a subclass has a say in what its bases cache
            return make_class(*args, **options)

        type.__setattr__(abc.ABCMeta, "__new__", staticmethod(make_noted_class))

    def restore(self) -> None:
        if self._token == abc.get_cache_token():
            return
        for base, registered in self._registered.items():
            if _get_dump(base)[0] != registered:
                base._abc_registry_clear()
                base._abc_caches_clear()
                for each in filter(None, (reference() for reference in registered)):
                    abc.ABCMeta.register(base, each)
        for base in self._registered:
            base._abc_caches_clear()
        self._token = abc.get_cache_token()


class SharedState:
    """The saved state of all shared objects. A process has only one."""

    def __init__(self) -> None:
        self._saved: dict[int, Saved] = {}
        self._written: dict[int, Saved] = {}
        self._changed_before: set[Saved] = set()

    def save(self, roots: list[Any], clear_caches: list[Callable[[], object]]) -> None:
        found = list(_reachable(roots))
        self._registries = _Registries([each for each in found if isinstance(each, abc.ABCMeta)])
        self._clear_caches = clear_caches + [each.cache_clear for each in found if isinstance(each, _CACHE)]
        self.undo_known_changes()

        things = list(_reachable(roots))
        of_classes = {id(_attributes(each)) for each in things if isinstance(each, type)}
        self._saved = {id(each): Saved(each) for each in things if id(each) not in of_classes}
        containers = [each for each in things if type(each) in (dict, list, set)]
        self._empty = [each for each in containers if not each]
        self._filled = [each for each in containers if each]
        self._keyed = [each for each in self._filled if type(each) is dict and id(each) not in of_classes]
        self._others = [
            each
            for each in things
            if not isinstance(each, (*_NOT_COMPARED, _CACHE)) and type(each) not in (dict, list, set)
        ]
        self._contents = self._read_contents()
        self._parts_of_others = gc.get_referents(*self._others)
        builtins.setattr = self._set_for_library

    def _read_contents(self) -> list[Any]:
        return [*gc.get_referents(*self._filled), *chain.from_iterable(self._keyed)]

    def _set_for_library(self, thing: Any, name: str, value: Any) -> None:
        """Sets an attribute for a library.

        A library may be asked to write for a bot, as `functools.update_wrapper` can.
        """
        if saved := self._saved.get(id(thing)):
            self._written[id(thing)] = saved
        _set_attribute(thing, name, value)

    def note_write(self, thing: Any) -> None:
        """Notes that a bot is about to set an attribute of an object that may not be its own."""
        if id(thing) not in self._written:
            self._written[id(thing)] = self._saved.get(id(thing)) or Saved(thing)

    def undo_known_changes(self) -> None:
        """Undoes the changes that were noted, which is quick enough for every call.

        It also runs the finalizers of the call's garbage.
        """
        while True:
            while self._written:
                self._written.popitem()[1].restore()
            for clear in self._clear_caches:
                clear()
            if not gc.collect() and not self._written:
                break
        self._registries.restore()

    def has_changed(self) -> bool:
        return any(self._empty) or _differ(self._read_contents(), self._contents) or self._others_differ()

    def _others_differ(self) -> bool:
        return _differ(gc.get_referents(*self._others), self._parts_of_others)

    def restore(self) -> bool:
        """Puts everything back, and says whether that could be done."""
        for saved in self._changed_before:  # most bots change the same few at every call
            saved.restore()
        self.undo_known_changes()  # what was taken out may have had a finalizer
        if not self.has_changed():
            return True
        self._changed_before.update(saved for saved in self._saved.values() if saved.restore())
        self._contents = self._read_contents()  # the items' order may have changed
        self.undo_known_changes()
        return not self.has_changed()
