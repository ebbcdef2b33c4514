"""The public Python names: module → name → signature, or "" for a constant or an attribute.

A class's members are `Class.member`. In a signature, `=` marks an argument with a default.
"""

import ast
import dis
import inspect
import pkgutil
import warnings
from importlib import import_module
from inspect import Parameter

PACKAGES = ("api", "domain", "infra", "projections")

_STARS = {Parameter.VAR_POSITIONAL: "*", Parameter.VAR_KEYWORD: "**"}
_PROTOCOLS = ("__call__", "__enter__", "__aenter__", "__iter__", "__len__", "__getitem__")


def record():
    modules = []
    for package in map(import_module, PACKAGES):
        below = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        modules += [package, *(import_module(each.name) for each in below)]
    return {module.__name__: dict(_names_in(module)) for module in modules}


def breaks(released):
    """By importing each name as a program would, wherever it is defined today."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        for module_name, names in released.items():
            try:
                module = import_module(module_name)
            except ImportError as error:
                yield f"{module_name} cannot be imported: {error}"
                continue
            for name, old in names.items():
                if fault := _fault(module, name, old):
                    yield f"{module_name}.{name} {fault}"


def signature_fault(old, new):
    if old.startswith("async") != new.startswith("async"):
        return "differs in whether it must be awaited"
    (old_order, old_all), (new_order, new_all) = _arguments(old), _arguments(new)
    if new_order[: len(old_order)] != old_order:
        return "no longer takes its arguments in the same places"
    if gone := old_all.keys() - new_all.keys():
        return f"no longer takes {min(gone)}"
    for name, is_optional in new_all.items():
        if not is_optional and old_all.get(name, True):
            return f"now requires {name}"
    return None


def _arguments(signature):
    """Those that may be given by place, and whether each argument may be left out."""
    parts = [part for part in signature.removeprefix("async ")[1:-1].split(", ") if part]
    starred = [at for at, part in enumerate(parts) if part.startswith("*")]
    order = [part.rstrip("=") for part in parts[: starred[0] if starred else None]]
    return order, {p.rstrip("="): p.endswith("=") or "*" in p for p in parts if p != "*"}


def _fault(module, name, old):
    first, _, member = name.partition(".")
    if not hasattr(module, first):
        return None if member else "is gone"
    value = getattr(module, first)
    if member and member not in _members(value, own_only=False):
        return "is gone"
    if not old:
        return None
    new = _member_signature(value, member) if member else _signature(value)
    fault = signature_fault(old, new) if new else "can no longer be called"
    return fault and f"{fault}: it was {old}, and is {new}"


def _names_in(module):
    for name in _defined_in(ast.parse(inspect.getsource(module)).body):
        if not name.startswith("_"):
            value = getattr(module, name)
            is_own = _is_own(value) and (inspect.isclass(value) or inspect.isroutine(value))
            yield name, _signature(value) if is_own else ""
            if is_own and inspect.isclass(value):
                for member in sorted(_members(value, own_only=True)):
                    yield f"{name}.{member}", _member_signature(value, member)


def _defined_in(statements):
    for statement in statements:
        if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            yield statement.name
        elif isinstance(statement, ast.Assign | ast.AnnAssign):
            for target in getattr(statement, "targets", None) or [statement.target]:
                yield from (node.id for node in ast.walk(target) if isinstance(node, ast.Name))


def _is_own(value):
    return str(getattr(value, "__module__", "")).partition(".")[0] in PACKAGES


def _members(kind, *, own_only):
    """With fields, and the attributes that `__init__` sets."""
    names = set()
    for each in getattr(kind, "__mro__", ()):
        if _is_own(each) or not own_only:
            names |= {*vars(each), *inspect.get_annotations(each)}
            if inspect.isfunction(init := vars(each).get("__init__")):
                steps = dis.get_instructions(init)
                names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_") or name in _PROTOCOLS}


def _member_signature(kind, name):
    found = inspect.getattr_static(kind, name, None)
    if isinstance(found, classmethod | staticmethod):
        return _signature(getattr(kind, name))
    return _signature(found, skip=1) if inspect.isfunction(found) else ""


def _signature(value, skip=0):
    try:
        parameters = list(inspect.signature(value).parameters.values())[skip:]
    except (TypeError, ValueError):
        return ""
    parts = []
    for each in parameters:
        if each.kind is Parameter.KEYWORD_ONLY and not any("*" in part for part in parts):
            parts.append("*")
        if each.kind in _STARS:
            parts.append(f"{_STARS[each.kind]}_")
        else:
            parts.append(each.name + "=" * (each.default is not Parameter.empty))
    return f"{'async ' * inspect.iscoroutinefunction(value)}({', '.join(parts)})"
