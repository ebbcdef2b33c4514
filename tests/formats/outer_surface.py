"""What a program outside Python relies on: routes, commands, settings and metrics.

Each part is a subject → fact → words. The words of a field are its types, and `required`.
"""

from inspect import unwrap
from typing import Literal, get_args, get_origin, get_type_hints

from msgspec import inspect
from prometheus_client.parser import text_string_to_metric_families
from typer.main import get_command

from api.cli.main import app_for
from api.http.app import create_app
from domain.games.rule_set import Limits, RuleSet
from domain.house.policy import Policy
from infra.config.settings import Settings
from tests.support.processes import wait_until

REQUIRED = "required"
_ANYONE = "anyone"


def record(site):
    return {
        "routes": _routes(site),
        "commands": dict(_commands("pitledger", get_command(app_for([])))),
        "settings": {"pitledger.toml": _settings()},
        "metrics": _metrics(site),
    }


def breaks(released, today):
    for subject, old in released.items():
        if (new := today.get(subject)) is None:
            yield f"{subject} is gone"
            continue
        for fact, words in old.items():
            if fact not in new:
                yield f"{subject}: {fact} is gone"
            elif not _still_holds(fact, set(words.split()), set(new[fact].split())):
                yield f"{subject}: {fact} was `{words}`, and is `{new[fact]}`"
        for fact in new.keys() - old.keys():
            # What is required inside a new, optional object breaks nobody.
            is_reached = "." not in fact or fact.rpartition(".")[0] in old
            if is_reached and not fact.startswith("answer") and REQUIRED in new[fact].split():
                yield f"{subject}: {fact} is new and required"


def _still_holds(fact, old, new):
    was_required, is_required = REQUIRED in old, REQUIRED in new
    old, new = old - {REQUIRED}, new - {REQUIRED}
    if fact.startswith("answer"):
        return is_required >= was_required and (new <= old or "any" in old)
    if "string" in new:
        old = {word for word in old if not word.startswith("'")}
    return is_required <= was_required and (old <= new or bool(new & {"any", _ANYONE}))


def _words(*words, required=False):
    return " ".join([REQUIRED] * bool(required) + sorted(set(words)))


def _routes(site):
    spec = site.admin.http.get("/openapi.json").json()
    routes = {
        f"{method} {route.path}": {}
        for route in create_app(site.services).routes
        for method in sorted(getattr(route, "methods", ["GET"]))
    }
    schemas = spec["components"]["schemas"]
    for path, operations in spec["paths"].items():
        for method, operation in operations.items():
            routes[f"{method.upper()} {path}"] = dict(_operation(operation, schemas))
    problem = spec["paths"]["/v1/rounds"]["post"]["responses"]["422"]["content"]
    (content,) = problem.values()
    routes["any problem"] = dict(_fields("answer", [content["schema"]], True, schemas))
    return routes


def _operation(operation, schemas):
    yield "who", _words(*operation.get("x-roles", [_ANYONE]))
    for each in operation.get("parameters", ()):
        name = f"{each['in']} {each['name']}"
        yield from _fields(name, [each["schema"]], each.get("required"), schemas)
    if body := operation.get("requestBody"):
        schema = body["content"]["application/json"]["schema"]
        yield from _fields("body", [schema], body.get("required"), schemas)
    for status, answer in operation["responses"].items():
        if status < "300":
            yield f"answer {status}", ""
            for media_type, content in answer.get("content", {}).items():
                name = f"answer {status} {media_type.rpartition('/')[2].rpartition('.')[2]}"
                yield from _fields(name, [content.get("schema", {})], True, schemas)


def _fields(name, alternatives, required, schemas):
    """References are followed, so that the names of components do not matter."""
    variants = [variant for each in alternatives for variant in _variants(each, schemas)]
    types = [word for variant in variants for word in _types(variant, name)]
    yield name, _words(*types, required=required)
    objects = [variant for variant in variants if "properties" in variant]
    for field in dict.fromkeys(field for each in objects for field in each["properties"]):
        found = [each["properties"][field] for each in objects if field in each["properties"]]
        is_required = all(field in each.get("required", ()) for each in objects)
        yield from _fields(f"{name}.{field}", found, is_required, schemas)
    for keyword in ("items", "additionalProperties"):
        if found := [each[keyword] for each in variants if isinstance(each.get(keyword), dict)]:
            yield from _fields(f"{name}.*", found, False, schemas)


def _variants(schema, schemas):
    if "$ref" in schema:
        return _variants(schemas[schema["$ref"].rpartition("/")[2]], schemas)
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return [variant for option in options for variant in _variants(option, schemas)]
    return [schema]


def _types(schema, name):
    """A request's choices must all stay. An answer may gain new ones."""
    choices = [schema["const"]] if "const" in schema else schema.get("enum")
    if choices and not name.startswith("answer"):
        return map(repr, choices)
    return [schema.get("type", "any")]


def _commands(name, command):
    facts, place = {}, 0
    for each in command.params:
        choices = _choices(get_type_hints(unwrap(command.callback))[each.name])
        kind = ["flag"] if getattr(each, "is_flag", False) else choices or ["string"]
        if each.param_type_name == "argument":
            names = [f"argument {(place := place + 1)}"]
        else:
            names = [*each.opts, *each.secondary_opts]
        more = ["repeated"] * bool(each.multiple) + [f"${each.envvar}"] * bool(each.envvar)
        facts |= dict.fromkeys(names, _words(*kind, *more, required=each.required))
    yield name, facts
    for sub_name, sub_command in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {sub_name}", sub_command)


def _choices(hint):
    if get_origin(hint) is Literal:
        return [repr(choice) for choice in get_args(hint)]
    return [choice for each in get_args(hint) for choice in _choices(each)]


def _settings():
    """Sections that `Settings` leaves open are read later, as these types."""
    keys = {*_keys("", inspect.type_info(Settings))}
    for prefix, kind in (("", Policy), ("limits", Limits), ("games.*", RuleSet)):
        keys |= {*_keys(prefix, inspect.type_info(kind))}
    return dict.fromkeys(sorted(keys), "")


def _keys(prefix, info):
    for field in getattr(info, "fields", ()):
        yield (key := f"{prefix}.{field.encode_name}".lstrip("."))
        yield from _keys(key, field.type)
    for each in getattr(info, "types", ()):
        yield from _keys(prefix, each)
    if inner := getattr(info, "value_type", None) or getattr(info, "item_type", None):
        yield from _keys(f"{prefix}.*", inner)


def _metrics(site):
    site.admin.get("/v1/games")
    found = {}

    def is_whole():
        text = site.admin.http.get("/metrics").text
        for family in text_string_to_metric_families(text):
            for sample in family.samples:
                found[sample.name] = {"type": family.type, "labels": _words(*sample.labels)}
        # A figure that was not ready in time is left out of a scrape.
        return "pitledger_projector_lag_events" in found

    wait_until(is_whole)
    return found
