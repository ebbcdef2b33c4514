import sys
import unicodedata

import pytest

from infra.system.look_alikes import plain_form

SAME = [
    *(("cust-2", f"cust{mark}-2") for mark in "\u200b\u200d\u2060\ufeff\u00ad\ufe0f\u3164\u034f"),
    *(("psp 1", f"{gap}psp{gap}{gap}1{gap}") for gap in " \u00a0\u2003\u3000\u2800"),
    *(("cust-2", f"cust{dash}2") for dash in "\u2010\u2011\u2013\u2014\u2212"),
    ("cust-2", "cust-2\U000e0041"),
    ("cust-2", "ｃｕｓｔ－２"),
    ("cust-2", "𝐜𝐮𝐬𝐭-𝟐"),
    ("cust-2", "\u0441ust-2"),
    ("cust-2", "cu\u202e2-ts"),
    ("ID-O", "\u0406D-\u039f"),
    ("pax", "\u0440\u0430\u0445"),
    ("caf\u00e9", "cafe\u0301"),
    ("\u0413-1", "\u0393-1"),
    ("\uac00", "\u1100\u1161"),
    ("ガ", "ｶﾞ"),
    ("file", "\ufb01le"),
]
DIFFERENT = [
    *(("cust-2", "CUST-2"), ("køb", "KØB"), ("køb", "kob"), ("kær", "kaer"), ("café", "cafe")),
    *(("O1", "0l"), ("Il", "lI"), ("rn", "m"), ("psp 1", "psp1"), ("заказ", "ЗАКАЗ")),
]


@pytest.mark.parametrize(("one", "other"), SAME)
def test_these_look_the_same(one, other):
    assert plain_form(one) == plain_form(other)


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_these_differ(one, other):
    assert plain_form(one) != plain_form(other)


def test_no_letter_is_taken_for_its_other_case():
    capitals = [c for c in map(chr, range(sys.maxunicode)) if unicodedata.category(c) == "Lu"]
    assert [c for c in capitals if c != c.lower() and plain_form(c) == plain_form(c.lower())] == []


def test_every_character_has_a_plain_form_that_can_be_stored():
    characters = (c for c in map(chr, range(0x20000)) if unicodedata.category(c) != "Cs")
    assert plain_form("".join(characters)).encode()
