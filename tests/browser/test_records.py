"""The pages of players, reports and the audit."""

import csv
import json
import re

from playwright.sync_api import expect

from tests.support.client import Staff, fresh, ok, refused
from tests.support.processes import pitledger

MARKUP = "<img/src=x/onerror=alert(1)><b>{}</b>"
CHANGES = re.compile(
    "^(Deposit|Withdraw|Adjust|Settle debt|Confirm|Cancel|Reverse|Set a limit|Exclude|Lengthen"
    "|End the exclusion|Stop play|Resume play|Create a key|Revoke"
    "|Freeze|Close|Link|End|End all|Erase)$"
)


def command(page, button, **fields):
    """Opens a dialog, fills in its fields by name, and confirms."""
    page.get_by_role("button", name=button, exact=True).first.click()
    for name, value in fields.items():
        field = page.locator(f"dialog [name={name}]")
        is_choice = field.evaluate("field => field.tagName") == "SELECT"
        (field.select_option if is_choice else field.fill)(value)
    page.locator("dialog button").last.click()


def follow(page, link):
    page.get_by_role("main").get_by_role("link", name=link, exact=True).click()


def shows(page, text):
    expect(page.get_by_role("main")).to_contain_text(text)


def download(page, button):
    with page.expect_download() as started:
        page.get_by_role("button", name=button).click()
    return started.value


def test_support_goes_from_a_reference_to_the_round_in_two_clicks(site, visit):
    player = site.admin.new_player()
    round_, reference = player.finish(site.deal(player)), player.account()["external_id"]
    ok(site.admin.post("/v1/players", {"external_id": f"{reference}-2", "currency": "EUR"}))
    page = visit("/players", key=site.admin.with_role("support").secret)
    page.get_by_label("Reference or id").fill(reference)
    page.keyboard.press("Enter")
    found = page.get_by_role("table").get_by_role("link")
    expect(found).to_have_text([reference, f"{reference}-2"])
    found.first.click()
    page.get_by_role("region", name="Rounds", exact=True).get_by_role("link").click()
    expect(page).to_have_url(re.compile(f"/rounds/{round_['id']}"))


def test_amounts_are_read_exactly_and_a_lost_answer_moves_money_once(site, visit):
    player = site.admin.new_player(0)
    page = visit(f"/players/{player.id}/payments", key=site.admin.secret, refusals=[409, "failed"])
    command(page, "Deposit", amount="1,000", reference="in-1")
    expect(page.get_by_role("alert")).to_contain_text("like 1250.00")
    page.keyboard.press("Escape")
    command(page, "Deposit", amount="19.99", reference="in-1", timing="pending")
    shows(page, "Deposit of €19.99 is pending")
    command(page, "Confirm")
    shows(page, "€19.99 is confirmed")
    command(page, "Withdraw", amount="20", reference="out-1")
    expect(page.get_by_role("alert")).to_contain_text("needs €20.00, and €19.99 is available")
    page.keyboard.press("Escape")

    page.route("**/adjustments", lambda route: (route.fetch(), route.abort()), times=1)
    command(page, "Adjust", sign="-1", amount="4,35", reason="paid twice")
    shows(page, "adjusted by -€4.35")
    assert player.account()["balance"] == 1564

    command(page, "Reverse", reason="chargeback")
    expect(page.get_by_role("group", name="Standing")).to_contain_text("Debt€4.35")
    command(page, "Settle debt", how="write-off", amount="4.35", reason="too small to chase")
    shows(page, "The debt is settled")
    assert (player.account()["balance"], player.account()["debt"]) == (0, 0)


def test_a_lost_answer_moves_money_once_though_the_dialog_is_reopened_or_edited(site, visit):
    player = site.admin.new_player(0, "KWD")
    page = visit(f"/players/{player.id}", key=site.admin.secret, refusals=[422, "failed"])
    page.route("**/adjustments", lambda route: (route.fetch(), route.abort()))
    command(page, "Adjust", amount="1.25", reason="goodwill")
    expect(page.get_by_role("alert")).to_contain_text("It may have been done")
    page.unroute("**/adjustments")
    page.get_by_role("button", name="Cancel").click()
    command(page, "Adjust", amount="1.25", reason="a gesture of goodwill")
    expect(page.get_by_role("alert")).to_contain_text("An earlier try did go through")
    assert player.account()["balance"] == 1250

    page.get_by_role("button", name="Cancel").click()
    command(page, "Adjust", amount="999999999999", reason="a slip")
    expect(page.get_by_role("alert")).to_contain_text("KWD")
    page.get_by_role("button", name="Cancel").click()
    command(page, "Adjust", amount="0.005", reason="more")
    shows(page, "The balance was adjusted")
    assert player.account()["balance"] == 1255


def test_a_limit_a_stop_and_an_exclusion_take_effect(site, visit):
    player = site.admin.new_player()
    page = visit(f"/players/{player.id}/protection", key=site.admin.secret, refusals=[409])
    command(page, "Set a limit", kind="stake", period="week", amount="5")
    shows(page, "€0.00 used of €5.00")
    refused(player.bet(600), 409, "limit-exceeded")
    command(page, "Set a limit", kind="stake", period="week", amount="")
    shows(page, "Waiting: the player's limit ends")

    command(page, "Stop play", reason="checks")
    shows(page, "This player's play is stopped")
    refused(player.bet(100), 409, "game-disabled")
    command(page, "Resume play", reason="checked")
    shows(page, "Play is resumed")

    command(page, "Exclude", days="30")
    shows(page, "Excluded until")
    refused(player.bet(100), 409, "excluded")
    command(page, "Lengthen", term="indefinite")
    shows(page, "Excluded indefinitely")
    command(page, "End the exclusion", reason="too soon")
    expect(page.get_by_role("alert")).to_contain_text("cannot end before")


def test_markup_stays_text_wherever_it_is_shown(site, visit):
    admin, (name, reference, reason) = site.admin, (MARKUP.format(fresh()) for _ in range(3))
    player = ok(admin.post("/v1/players", {"external_id": name, "currency": "EUR"}))["id"]
    ok(admin.pay(player, "deposits", 500, reference=reference))
    ok(admin.post(f"/v1/players/{player}/adjustments", {"amount": 100, "reason": reason}))
    page = visit("/players", key=admin.secret)

    def as_text(*texts):
        for text in texts:
            shows(page, text)
        assert page.locator("main :is(img, b)").count() == 0

    as_text(name)
    follow(page, name)
    follow(page, "Timeline")
    as_text(name, reference, reason)
    follow(page, "Statement")
    as_text(f"({name})", reference)
    follow(page, "Payments")
    page.get_by_role("button", name="Reverse", exact=True).click()
    as_text(f"has the reference {reference}")
    for path, text in (
        ("/audit/events", reason),
        ("/reports/significant-events?period=ltd", reason),
        ("/reports/player-summary?period=ltd", name),
    ):
        page.goto(path)
        as_text(text)


def test_a_report_is_viewed_and_downloaded_and_a_refusal_is_not_saved(site, visit):
    player = site.admin.new_player(12_345)
    page = visit("/reports", key=site.admin.with_role("auditor").secret, refusals=[409, 422])
    saved = []
    page.on("download", lambda file: saved.append(file.suggested_filename))
    page.get_by_role("link", name="Player statement").click()
    page.get_by_label("Player", exact=True).fill(player.account()["external_id"])
    page.get_by_role("button", name="Yesterday").click()
    shows(page, "No Activity")
    page.get_by_role("button", name="Today").click()
    shows(page, "Provisional")
    expect(page.get_by_role("row").last).to_contain_text("€123.45")

    lines = download(page, "Download CSV").path().read_text().splitlines()
    (deposit,) = csv.DictReader(lines)
    assert (deposit["kind"], deposit["amount"], deposit["balance"]) == ("deposit", "12345", "12345")
    report = json.loads(download(page, "Download JSON").path().read_text())
    assert [(row["kind"], row["amount"]) for row in report["rows"]] == [("deposit", 12_345)]

    page.goto("/reports/days")
    page.get_by_label("Gaming day", exact=True).fill("2026-01-01")
    page.get_by_role("button", name="Download the filing").click()
    expect(page.get_by_role("alert")).to_contain_text("is not a closed gaming day")
    name = f"statement_2026-01-01_2026-01-01_{player.id[-8:]}"
    assert saved == [f"{name}.csv", f"{name}.json"]


def test_support_and_auditors_are_offered_no_change(site, visit):
    admin, player = site.admin, site.admin.new_player()
    ok(admin.pay(player.id, "withdrawals", 100, pending=True))
    tabs = {"Payments": "Withdrawal", "Limits": "No limits", "Statement": "Closing balance"}
    tabs["Account"] = "127.0.0.1"
    for role in ("operator", "support", "auditor"):
        page, offered = visit(f"/players/{player.id}", key=admin.with_role(role).secret), set()
        for tab, sign in tabs.items():
            follow(page, tab)
            expect(page.locator("main .card").get_by_text(sign).first).to_be_visible()
            offered |= set(page.get_by_role("button", name=CHANGES).all_inner_texts())
        payments = {"Deposit", "Withdraw", "Confirm", "Cancel", "Reverse"}
        others = {"Set a limit", "Exclude", "Freeze", "Close", "Link", "End", "End all", "Erase"}
        assert offered == (payments | others if role == "operator" else set())
    page.goto("/audit/keys")
    shows(page, "In force")
    assert page.get_by_role("button", name=CHANGES).count() == 0


def test_a_key_is_created_traced_and_revoked(site, visit):
    page = visit("/audit/keys", key=site.admin.secret)
    command(page, "Create a key", name="night desk", role="operator")
    writer = Staff(site.admin.http, page.locator("dialog pre").inner_text())
    page.get_by_role("button", name="Done").click()
    writer.new_player(0)
    row = page.get_by_role("row", name="night desk")
    row.get_by_role("button", name="Revoke").click()
    page.get_by_role("button", name="Revoke the key").click()
    expect(row.get_by_text("Revoked")).to_be_visible()
    refused(writer.get("/v1/players"), 401, "key-revoked")

    follow(page, "night desk")
    expect(page.locator("tbody tr")).to_contain_text(["Signed in", "Account opened"])
    expect(page.locator("[name=staff_key] :checked")).to_contain_text("night desk")


def test_the_checkpoint_and_key_that_are_downloaded_verify_an_export(site, visit, tmp_path):
    page = visit("/audit/checkpoints", key=site.admin.secret)
    for button in ("Download the latest checkpoint", "Download the verifier key"):
        file = download(page, button)
        file.save_as(tmp_path / file.suggested_filename)
    for line in (
        page.get_by_role("region", name="How to verify").locator("pre").inner_text().splitlines()
    ):
        done = pitledger(*line.split()[1:], config=site.config, cwd=tmp_path)
        assert done.returncode == 0, done.stdout + done.stderr
