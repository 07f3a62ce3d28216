"""Keeps what numba compiles at build time, with or without `cache=True`, for every later run."""

import hashlib
import pickle
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from numba.core import caching, dispatcher


def keep_compiled_code(folder: Path, writable: bool) -> None:
    class Locator(caching.InTreeCacheLocator):  # type: ignore[misc]
        def get_cache_path(self) -> str:
            own_name = self._py_file.removeprefix(str(folder))  # the folder is another in every match
            return str(folder / ".numba" / hashlib.sha256(own_name.encode()).hexdigest()[:16])

        def ensure_cache_path(self) -> None:
            if writable:
                super().ensure_cache_path()

    class Cache(caching.FunctionCache):  # type: ignore[misc]
        # numba bakes the values of globals into the code. If one comes from the input, such as a board's
        # size, then code compiled for the sample input would be silently wrong for another.
        def _index_key(self, signature: Any, codegen: Any) -> Any:
            constants = pickle.dumps(list(_constants(self._py_func, folder, set())))
            return super()._index_key(signature, codegen), hashlib.sha256(constants).hexdigest()

        def load_overload(self, signature: Any, context: Any) -> Any:
            with suppress(Exception):  # what cannot be cached is compiled as usual
                return super().load_overload(signature, context)

        def save_overload(self, signature: Any, result: Any) -> None:
            if writable:
                with suppress(Exception):
                    super().save_overload(signature, result)

    plain_init = dispatcher.Dispatcher.__init__

    def init(self: Any, py_func: Any, *args: Any, **options: Any) -> None:
        plain_init(self, py_func, *args, **options)
        if py_func.__code__.co_filename.startswith(str(folder)):
            self.enable_caching()

    caching.CacheImpl._locator_classes = [Locator]
    vars(dispatcher)["FunctionCache"] = Cache
    dispatcher.Dispatcher.__init__ = init  # type: ignore[method-assign]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _constants(function: Any, folder: Path, seen: set[int]) -> Iterator[Any]:
    """What a function reads from outside, also through other compiled functions and the bot's modules."""
    names = sorted(set(_names(function.__code__)))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    modules = set()
    for value in values:
        if isinstance(value, dispatcher.Dispatcher):
            if id(value) not in seen:
                seen.add(id(value))
                yield from _constants(value.py_func, folder, seen)
        elif not isinstance(value, ModuleType):
            yield getattr(value, "__qualname__", value) if callable(value) else value
        elif value not in modules and str(getattr(value, "__file__", "")).startswith(str(folder)):
            modules.add(value)
            values += [vars(value)[name] for name in names if name in vars(value)]
