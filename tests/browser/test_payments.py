"""Payments, debts and the statement on a player's page."""

from playwright.sync_api import expect

from tests.browser.test_records import command, shows
from tests.support.client import ok


def test_a_reopened_dialog_tells_of_a_try_that_got_no_answer(site, visit):
    player = site.admin.new_player(10_000)
    page = visit(f"/players/{player.id}", key=site.admin.secret, refusals=["failed"])
    page.route("**/adjustments", lambda route: (route.fetch(), route.abort()))
    command(page, "Adjust", amount="5", reason="goodwill")
    expect(page.get_by_role("alert")).to_contain_text("It may have been done")
    page.unroute("**/adjustments")
    page.get_by_role("button", name="Cancel").click()
    page.get_by_role("button", name="Adjust").click()
    expect(page.get_by_role("dialog")).to_contain_text("An earlier try got no answer")
    page.get_by_role("button", name="Cancel").click()

    command(page, "Adjust", amount="5", reason="goodwill")
    shows(page, "to €105.00. It was sent more than once, and done only once.")
    assert player.account()["balance"] == 10_500


def test_a_withdrawal_made_elsewhere_appears_and_is_not_paid_over_a_debt_unwarned(site, visit):
    player = site.admin.new_player(10_000)
    laptop = {"width": 1280, "height": 1200}
    page = visit(f"/players/{player.id}/payments", key=site.admin.secret, viewport=laptop)
    expect(page.get_by_role("row", name="Deposit")).to_contain_text("Confirmed")
    ok(site.admin.pay(player.id, "withdrawals", 10_000, pending=True))
    withdrawal, dialog = page.get_by_role("row", name="Withdrawal"), page.get_by_role("dialog")
    expect(withdrawal).to_contain_text("Pending")

    page.get_by_role("button", name="Reverse", exact=True).click()
    expect(dialog).to_contain_text("Withdrawals of €100.00 are still pending")
    dialog.get_by_role("button").last.click()
    page.get_by_role("button", name="Confirm", exact=True).click()
    expect(dialog).to_contain_text("The player owes €100.00. If you cancel it instead")
    dialog.get_by_role("button").last.press("Enter")
    expect(withdrawal).to_contain_text("Confirmed")
    expect(withdrawal).to_be_focused()

    page.get_by_role("link", name="Statement").click()
    shows(page, "Debt to the house: €0.00 at opening; €100.00 at closing.")
    expect(page.get_by_role("columnheader", name="Debt", exact=True)).to_be_in_viewport(ratio=0.95)


def test_a_used_reference_is_refused_with_what_it_belongs_to(site, visit):
    player = site.admin.new_player(0)
    page = visit(f"/players/{player.id}/payments", key=site.admin.secret, refusals=[409])
    command(page, "Deposit", amount="10", reference="twice", timing="pending")
    shows(page, "Deposit of €10.00 is pending")
    command(page, "Deposit", amount="10", reference="twice")
    expect(page.get_by_role("alert")).to_contain_text("belongs to a pending deposit of €10.00")
    expect(page.get_by_role("dialog")).not_to_contain_text("The balance goes")
