"""A program written against a release keeps working. Never change these records to pass.

Add whatever you like, but give a new argument or request field a default, and keep an old name
working beside a new one.
"""

import json
from pathlib import Path

import pytest

from tests.formats import outer_surface, python_surface

RECORDS = [Path(__file__).with_name("surface-1.json")]


@pytest.fixture(scope="module", params=RECORDS, ids=lambda record: record.stem)
def released(request):
    return json.loads(request.param.read_text())


@pytest.fixture(scope="module")
def today(shared_site):
    return outer_surface.record(shared_site)


@pytest.mark.parametrize("part", ["routes", "commands", "settings", "metrics"])
def test_what_was_released_is_still_offered(released, today, part):
    assert released[part]
    assert "\n".join(outer_surface.breaks(released[part], today[part])) == ""


def test_every_released_python_name_is_still_there_and_takes_its_arguments(released):
    assert "\n".join(python_surface.breaks(released["python"])) == ""


@pytest.mark.parametrize(
    ("new", "is_a_break"),
    [
        ("(a, b=, d=, *, c, e=)", False),
        ("(a=, b=, c=)", False),
        ("(a, b, *, c)", True),
        ("(a, x=, *, c)", True),
        ("(a, d=, b=, *, c)", True),
        ("(a, *, b=, c)", True),
        ("(a, b=)", True),
        ("(a, b=, *, c, d)", True),
        ("async (a, b=, *, c)", True),
    ],
)
def test_a_signature_may_only_grow(new, is_a_break):
    assert bool(python_surface.signature_fault("(a, b=, *, c)", new)) == is_a_break


def test_a_missing_module_name_or_member_is_a_break():
    names = {"Pit": "(casino)", "Pit.casino": "", "Pit.croupier": "", "SHOE": ""}
    found = python_surface.breaks({"infra.runner.pit": names, "infra.cellar": {}})
    expected = [f"infra.runner.pit.{name}" for name in ("Pit", "Pit.croupier", "SHOE")]
    assert [each.split()[0] for each in found] == [*expected, "infra.cellar"]


@pytest.mark.parametrize(
    ("change", "is_a_break"),
    [
        ({"who": "admin auditor support"}, False),
        ({"body.kind": "'a' 'b' 'c'", "answer.more": "required string"}, False),
        ({"body.extra": "object", "body.extra.id": "required string"}, False),
        ({"who": "admin"}, True),
        ({"body.kind": "'a'"}, True),
        ({"body.kind": "required 'a' 'b'"}, True),
        ({"body.extra": "required string"}, True),
        ({"query day": "required string"}, True),
        ({"answer.id": None}, True),
        ({"answer.id": "string"}, True),
        ({"answer.id": "required null string"}, True),
    ],
)
def test_a_route_may_only_accept_and_promise_more(change, is_a_break):
    old = {"who": "admin support", "body": "object", "body.kind": "'a' 'b'"}
    old["answer.id"] = "required string"
    new = {fact: words for fact, words in (old | change).items() if words}
    assert bool(list(outer_surface.breaks({"POST /": old}, {"POST /": new}))) == is_a_break
