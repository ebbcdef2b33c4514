"""Keeps the Python names of earlier releases working, each with a DeprecationWarning.

`moved.py` lists the old names. An old module name imports the very same module as the new name.
An old class, function or method name is added to its module when that module is first imported.
Nothing else in the project may use an old name.
"""

import inspect
import sys
import warnings
from collections.abc import Sequence
from functools import wraps
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pkgutil import resolve_name
from types import ModuleType
from typing import Any

from compat.moved import MEMBERS, MODULES, NAMES, NOW_PACKAGES

# Both are keyed by the module's name of today.
_NAMES = {MODULES.get(module, module): names for module, names in NAMES.items()}
_MEMBERS = {MODULES.get(module, module): members for module, members in MEMBERS.items()}
_PARENTS = {module.rpartition(".")[0] for module in MODULES}
_WITH_OLD_NAMES = {*_NAMES, *_MEMBERS, *_PARENTS, *NOW_PACKAGES}


def keep_old_names(package: str) -> None:
    """Each top-level package calls this first, so it runs before any old module is asked for."""
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
    _add_old_names(sys.modules[package])


class _OldNameFinder(Loader):
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MODULES and name not in NOW_PACKAGES:
            return ModuleSpec(name, self)
        if name in _WITH_OLD_NAMES and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _LoaderThatAddsOldNames(name, spec.origin)
            return spec
        return None

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__
        _warn(old, MODULES[old])
        # An import gives whatever it finds in sys.modules once the loader has run.
        sys.modules[old] = import_module(MODULES[old])


class _LoaderThatAddsOldNames(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _add_old_names(module)


_FINDER = _OldNameFinder()


def _add_old_names(module: ModuleType) -> None:
    here = module.__name__
    renamed = _NAMES.get(here, {})

    def find_old_name(name: str) -> Any:
        if name in renamed:
            _warn(f"{here}.{name}", renamed[name])
            return resolve_name(renamed[name])
        if (old := f"{here}.{name}") in MODULES and old not in NOW_PACKAGES:
            _warn(old, MODULES[old])
            return import_module(MODULES[old])
        if name == "__all__" and (renamed or here in NOW_PACKAGES):
            # For `from module import *`.
            names = NOW_PACKAGES.get(here) or (*vars(module), *renamed)
            return [each for each in names if not each.startswith("_")]
        if name in NOW_PACKAGES.get(here, ()):
            _warn(f"{here}.{name}", f"{MODULES[here]}.{name}")
            return getattr(import_module(MODULES[here]), name)
        raise AttributeError(f"module {here!r} has no attribute {name!r}")

    vars(module)["__getattr__"] = find_old_name
    for path, new in _MEMBERS.get(here, {}).items():
        class_name, old = path.split(".")
        owner = getattr(module, class_name)
        if inspect.isfunction(inspect.getattr_static(owner, new, None)):
            _add_old_method(owner, old, new)
        else:
            _add_old_attribute(owner, old, new)


def _add_old_attribute(owner: type, old: str, new: str) -> None:
    names = f"{owner.__name__}.{old}", f"{owner.__name__}.{new}"

    def read(instance: object) -> Any:
        _warn(*names)
        return getattr(instance, new)

    def write(instance: object, value: object) -> None:
        _warn(*names)
        setattr(instance, new, value)

    setattr(owner, old, property(read, write))


def _add_old_method(owner: Any, old: str, new: str) -> None:
    """The old name is a real function, so that introspection finds the same signature as before."""
    names, method = (f"{owner.__name__}.{old}", f"{owner.__name__}.{new}"), getattr(owner, new)

    def call(*arguments: Any, **keywords: Any) -> Any:
        _warn(*names)
        return method(*arguments, **keywords)

    async def call_async(*arguments: Any, **keywords: Any) -> Any:
        _warn(*names)
        return await method(*arguments, **keywords)

    earlier_hook = vars(owner).get("__init_subclass__")

    def adopt_override(subclass: type) -> None:
        """Pitledger calls the new name, so an override of the old one must answer to that too."""
        if earlier_hook:
            earlier_hook.__func__(subclass)
        if old in vars(subclass) and new not in vars(subclass):
            setattr(subclass, new, vars(subclass)[old])

    setattr(owner, old, wraps(method)(call_async if inspect.iscoroutinefunction(method) else call))
    owner.__init_subclass__ = classmethod(adopt_override)


def _warn(old: str, new: str) -> None:
    message = f"{old} is an old Pitledger name: use {new.replace(':', '.')}"
    warnings.warn(message, DeprecationWarning, stacklevel=3)
