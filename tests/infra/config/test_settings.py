import re
from datetime import date

import pytest

from domain.games.catalogue import CATALOGUE
from domain.games.rule_set import Limits
from infra.config.settings import Settings, read_settings
from infra.system.errors import SetupError
from tests.support.paths import ROOT

WALLET = b'[wallets.site]\nprotocol = "beexar"\nurl = "http://127.0.0.1:9100"\nsecret_env = "S"\n'


def read(folder, content):
    (folder / "pitledger.toml").write_bytes(content)
    return read_settings(folder)


def test_the_file_is_optional(tmp_path):
    assert read_settings(tmp_path) == Settings(
        session_idle_seconds=1800, round_timeout_seconds=86_400, guests=False
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_is_read_as_editors_save_it(tmp_path, encoding):
    assert read(tmp_path, "# für alle\r\n\r\nguests = true\r\n".encode(encoding)).guests


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"gests = true", "gests: no such setting; did you mean guests?"),
        (b"guests = 1", "guests: expected bool"),
        (b"session_idle_seconds = 0", "session_idle_seconds: expected int >= 1"),
        (b"round_timeout_seconds = 1.5", "round_timeout_seconds: expected int"),
        (b"\nguests = yes", "line 2.*guests = yes"),
        (b"guests = true\nguests = false", "guests = false"),
        (b"# f\xfcr", "not UTF-8 text at line 1"),
        (b"guests = " + b"[" * 5000, "nested"),
        (b'public_url = "games.example"', "public_url: must be an address"),
        (WALLET.replace(b"site", b"own"), "wallets.own: a name is"),
        (WALLET.replace(b"beexar", b"other"), "wallets.site.protocol: 'other' is not one"),
        (WALLET.replace(b"//", b"//me:secret@"), "wallets.site.url: must hold no password"),
        (WALLET.replace(b"9100", b"99999"), "wallets.site.url: must be an address"),
        (WALLET.replace(b'"S"', b'"a+secret"'), "wallets.site.secret_env: must be the name"),
        (WALLET + b'secret = "x"', "wallets.site.secret: no such setting"),
        (WALLET + b"timeout_seconds = nan", "wallets.site.timeout_seconds: expected"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_mistake_is_reported_with_its_key(tmp_path, content, message):
    with pytest.raises(SetupError, match=f"pitledger.toml: .*{message}"):
        read(tmp_path, content)


def test_without_changes_the_games_are_those_that_ship():
    assert Settings().rule_sets() == CATALOGUE


def test_the_manuals_example_of_variants_means_what_it_says(tmp_path):
    page = (ROOT / "docs/integrate/variants.md").read_text()
    games = read(tmp_path, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1].encode()).rule_sets()
    strip = games["blackjack-strip"]
    assert (strip.rules.decks, strip.rules.blackjack_pays, strip.rules.surrender) == (
        8,
        (6, 5),
        True,
    )
    assert strip.limits_in("EUR") == Limits(500, 100_000, 100)
    assert strip.limits_in("JPY") == Limits(1000, 1_000_000, 1000)
    assert games["baccarat"].limits_in("GBP") == Limits(100, 200_000, 100)
    assert (games["baccarat"].rules.pays.tie, games["baccarat"].rules.pays.pair) == (
        (9, 1),
        (11, 1),
    )
    assert games["poker-caribbean"].rules.pays.royal_flush == 200


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("games.baccarat.rules.decks = 9", "games.baccarat.rules.decks: expected int <= 8"),
        ("games.baccarat.rules.deks = 6", "games.baccarat.rules.deks: no such setting"),
        ("games.baccarat.rules.pays.tie = 'x'", "games.baccarat.rules.pays.tie: expected"),
        ("games.baccarat.limits.step = 10", "games.baccarat: limits.step .* multiple of 20"),
        ("currency_limits.JPY.step = 10", "games.baccarat: currency_limits.JPY.step"),
        ("games.baccarat.shared_tables = true", "games.baccarat: shared_tables"),
        ("games.baccarat = 1", "games.baccarat: expected"),
        ("games.baccarat.limits = 1", "games.baccarat.limits: expected"),
        ("games.baccarat.title = ''", "games.baccarat.title: must not be blank"),
        ("games.mine.rules.decks = 2", "games.mine.based_on: must name"),
        ("games.'My Game'.based_on = 'baccarat'", "games.My Game: a game's id"),
        ("games.blackjack-open.rules.hole_card = 'up'", "rules.hole_card: 'up' is not one"),
        ("games.poker-oasis.rules.exchange_fees = [1]", "poker-oasis.rules: oasis poker needs 5"),
        ("games.blackjack-open.rules.blackjack_pays = 1.2", "blackjack_pays: expected odds"),
        ("games.poker-oasis.rules.pays.flush = '6:5'", 'pays.flush: expected odds .* "7:1"'),
        ("games.blackjack-european.rules.double_on_hard = '9:11'", "double_on_hard: '9:11'"),
        ("games.blackjack-european.rules.double_on_soft = [9]", "double_on_soft"),
        ("limits.min = 150", "limits: min and max must be multiples"),
        ("currency_limits.EURO.max = 100", "currency_limits.EURO: 'EURO' is not an ISO"),
        ("currency_limits.EUR.max = 1.5", "currency_limits.EUR.max: expected int"),
    ],
)
def test_a_mistake_in_a_variant_is_reported_with_its_key(tmp_path, content, message):
    with pytest.raises(SetupError, match=message):
        read(tmp_path, content.encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("time_zone = 'Copenhagen'", "time_zone: 'Copenhagen' is not an IANA zone"),
        ("time_zone = '../x'", "time_zone: "),
        ("cutoff_hour = 24", "cutoff_hour: expected int <= 23"),
        ("operator = ''", "operator: must not be blank"),
        ("duty = [{from = 2026-01-01, percent = 101}]", r"duty\[0\]: percent must be"),
        ("duty = [{from = 2026-01-01, percent = nan}]", r"duty\[0\]: percent must be"),
        ("duty = [{from = '01/02/2026', percent = 1}]", r"duty\[0\].from: "),
        ("duty = [{from = 2026-01-01, percent = 1}, {from = 2026-01-01, percent = 2}]", "same day"),
        ("currency_thresholds.JPY.aml_days = 0", "currency_thresholds.JPY.aml_days: expected"),
    ],
)
def test_a_mistake_in_the_policy_is_reported_with_its_key(tmp_path, content, message):
    with pytest.raises(SetupError, match=message):
        read(tmp_path, content.encode())


def test_the_manuals_example_of_a_policy_means_what_it_says(tmp_path):
    page = (ROOT / "docs/comply/books.md").read_text()
    policy = read(tmp_path, re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1].encode()).policy()
    rates = [policy.duty_percent(date(year, 1, 1), "DKK") for year in (2020, 2021, 2027)]
    assert list(map(str, rates)) == ["0", "28", "29.5"]
    yen = policy.thresholds_in("JPY")
    assert (yen.aml_amount, yen.aml_days) == (300_000, 14)
