"""An account's whole life: statuses, people, sessions, chargebacks and erasure."""

from playwright.sync_api import expect

from tests.browser.test_players import begin, confirm, fill, foresees, reports
from tests.browser.test_records import MARKUP, shows
from tests.support.client import fresh, ok
from tests.support.play_page import AtPlay


def put(site, player, what, **body):
    return ok(site.admin.send("PUT", f"/v1/players/{player.id}/{what}", json=body))


def exclude(site, player, days, party):
    body = {"days": days, "requested_by": party}
    ok(site.admin.post(f"/v1/players/{player.id}/exclusions", body))


def test_a_link_shows_whose_accounts_it_ties_and_a_freeze_acts_on_both(site, visit):
    own, other, person = site.admin.new_player(), site.admin.new_player(), MARKUP.format(fresh())
    put(site, other, "person", person=person)
    page = visit(f"/players/{own.id}/account", key=site.admin.with_role("operator").secret)
    page.get_by_label("Person’s id").fill(person)
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text(other.account()["external_id"])
    foresees(page, "There is no exclusion or freeze to carry now")
    exclude(site, other, 30, "player")
    confirm(page)
    foresees(page, "person’s exclusion is carried to this account, and no one can undo that")
    assert own.account()["person"] is None
    confirm(page)
    reports(page, "The account is linked, and is excluded")

    begin(page, "Freeze", reason="documents")
    foresees(page, "This freezes the person’s other account too")
    confirm(page)
    reports(page, "The account is frozen")
    begin(page, "Close", reason="asked to")
    foresees(page, "The freeze stays, so nothing can be paid out")
    confirm(page)
    reports(page, "The account is closed and frozen")

    page.get_by_role("link", name=person).first.click()
    rows = page.get_by_role("row").filter(has_text="Frozen")
    expect(rows).to_have_count(2)
    page.get_by_label("Status").select_option("closed")
    page.get_by_role("button", name="Search").click()
    expect(rows).to_have_count(1)
    page.goto(f"/players/{own.id}/account")
    begin(page, "Reopen", reason="cleared")
    foresees(page, "stays excluded. The account stays frozen")
    confirm(page)
    reports(page, "The account is frozen")
    begin(page, "Unfreeze", reason="cleared")
    foresees(page, "This unfreezes the person’s other account too")
    confirm(page)
    reports(page, "The account is active")
    assert other.account()["status"] == "active"


def test_closing_keeps_a_freeze_and_unfreezing_does_not_reopen(site, visit):
    player = site.admin.new_player()
    put(site, player, "status", status="frozen", reason="documents")
    page = visit(f"/players/{player.id}/account", key=site.admin.secret)
    begin(page, "Close", reason="asked to")
    confirm(page)
    reports(page, "The account is closed and frozen.")
    begin(page, "Unfreeze", reason="cleared")
    confirm(page)
    reports(page, "The account is closed.")


def test_withdrawing_an_exclusion_tells_of_the_players_own_beneath_it(site, visit):
    player = site.admin.new_player()
    exclude(site, player, 300, "operator")
    page = visit(f"/players/{player.id}/protection", key=site.admin.secret)
    begin(page, "Lengthen", days="7", requested_by="player")
    foresees(page, "kept beneath the operator’s exclusion")
    confirm(page)
    begin(page, "Withdraw the exclusion", reason="wrong customer")
    confirm(page)
    reports(page, "The player is still excluded until 2026-01-08")
    expect(page.get_by_role("region", name="Exclusion")).to_contain_text("Never")
    expect(page.get_by_role("button", name="Withdraw the exclusion")).to_have_count(0)


def test_a_chargeback_is_taken_in_part_once_and_won_back(site, visit):
    player = site.admin.new_player(10_000)
    ok(site.admin.pay(player.id, "withdrawals", 9000, pending=True))
    page = visit(f"/players/{player.id}/payments", key=site.admin.secret)
    begin(page, "Reverse", amount="100.01", reference="cb-1")
    foresees(page, "at most €100.00 can be reversed")
    fill(page, amount="30")
    foresees(page, "Only €10.00 can be taken from the balance. The other €20.00 becomes a debt")
    confirm(page)
    reports(page, "is partly reversed, by €30.00. The balance is now €0.00. The player owes €20.00")
    expect(page.get_by_role("row", name="Deposit")).to_contain_text("€30.00 reversed")
    begin(page, "Reverse", amount="30", reference="cb-1")
    confirm(page)
    reports(page, "That reference was used before, so no money moved")
    begin(page, "Win back")
    confirm(page)
    reports(page, "is confirmed. The balance is now €10.00. The debt is cleared")
    page.get_by_role("link", name="Timeline").click()
    shows(page, "Payment reversed · €30.00 of €100.00")


def test_sessions_are_ended_and_reasons_and_addresses_erased(site, visit):
    player = site.admin.new_player()
    for address in ("192.0.2.7", "192.0.2.8"):
        ok(site.admin.post(f"/v1/players/{player.id}/sessions", {"address": address}))
    put(site, player, "status", status="frozen", reason=MARKUP.format("private"))
    page = visit(f"/players/{player.id}/account", key=site.admin.secret)
    page.get_by_role("row", name="192.0.2.8").get_by_role("button", name="End").click()
    confirm(page)
    expect(page.get_by_role("row", name="192.0.2.")).to_have_count(1)
    begin(page, "End all")
    confirm(page)
    reports(page, "2 sessions have ended")
    page.get_by_role("link", name="Timeline", exact=True).click()
    shows(page, "from 192.0.2.7")
    shows(page, MARKUP.format("private"))

    page.go_back()
    begin(page, "Erase", reason="request 2291")
    confirm(page)
    reports(page, "Erased: 4 reasons and addresses")
    page.get_by_role("link", name="Timeline", exact=True).click()
    shows(page, "This text has been erased")
    expect(page.get_by_role("main")).not_to_contain_text("192.0.2.7")


def test_a_player_is_told_of_a_freeze_and_not_invited_back_to_a_closed_account(site, visit):
    at = AtPlay(visit, site, refusals=[401])
    at.start_blackjack()
    expect(at.button("Double")).to_be_enabled()
    put(site, at.player, "status", status="frozen", reason="documents")
    at.page.reload()
    expect(at.controls).to_contain_text("your account is frozen, so you can only finish this round")
    at.press("Stand")
    shows(at.page, "Your account is frozen, so you cannot bet")
    put(site, at.player, "status", status="closed", reason="asked to")
    at.page.reload()
    shows(at.page, "Your account is closed.")
