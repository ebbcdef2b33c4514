"""The stored shape of a type: its fields and their types, to any depth."""

from typing import Any

from msgspec import inspect


def shape_of(kind: Any) -> str:
    """Describes a type as text. Class and module names are left out, since they are not stored."""
    return _describe(inspect.type_info(kind))


def _describe(info: inspect.Type) -> str:
    match info:
        case inspect.StructType():
            return f"{info.tag or ''}{_fields(info.fields, positional=info.array_like)}"
        case inspect.NamedTupleType():
            return _fields(info.fields, positional=True)
        case inspect.DataclassType() | inspect.TypedDictType():
            return _fields(info.fields, positional=False)
        case inspect.UnionType():
            return "|".join(sorted(map(_describe, info.types)))
        case inspect.TupleType():
            return f"tuple({', '.join(map(_describe, info.item_types))})"
        case inspect.CollectionType():
            return f"list({_describe(info.item_type)})"
        case inspect.DictType():
            return f"dict({_describe(info.key_type)}, {_describe(info.value_type)})"
        case inspect.LiteralType():
            return "|".join(sorted(map(repr, info.values)))
        case inspect.EnumType():
            return "|".join(sorted(repr(member.value) for member in info.cls))
        case inspect.Metadata():
            return _describe(info.type)
        case inspect.AnyType() | inspect.CustomType():
            raise TypeError(f"{info} would not be read back as it was stored: name a plain type")
    return type(info).__name__.removesuffix("Type").lower()


def _fields(fields: tuple[inspect.Field, ...], *, positional: bool) -> str:
    listed = ", ".join(f"{field.encode_name}: {_describe(field.type)}" for field in fields)
    return f"[{listed}]" if positional else f"{{{listed}}}"
