"""Webhooks and the newest notices."""

import pytest
from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.browser.test_players import begin, confirm, foresees, reports
from tests.support.processes import wait_until
from tests.support.receiver import SECRET, Receiver
from tests.support.site import Site


@pytest.fixture(scope="module")
def receiver():
    with Receiver() as running, pytest.MonkeyPatch.context() as patch:
        patch.setenv("HOOK_SECRET", SECRET)
        yield running


@pytest.fixture(scope="module")
def site(tmp_path_factory, receiver):
    hooks = {"crm": receiver.settings(types=["payment.confirmed"])}
    settings = Settings(time_zone="Asia/Tokyo", webhooks=hooks)
    with Site(Config(tmp_path_factory.mktemp("data"), settings)) as running:
        yield running


def test_an_admin_resumes_a_webhook_and_sends_it_notices_again(site, receiver, visit):
    receiver.status = 410
    site.admin.new_player(1000)
    site.clock.advance(minutes=10)
    site.admin.new_player(2000)
    page = visit("/", key=site.admin.secret)
    page.get_by_role("link", name="Webhooks").click()
    card = page.get_by_role("region", name="crm")
    expect(card).to_contain_text("Disabled")
    expect(card).to_contain_text("10 minutes")
    page.get_by_label("Type").select_option("payment.confirmed")
    rows = page.get_by_role("row").filter(has_text="Deposit of")
    expect(rows).to_contain_text(["€20.00", "€10.00"])
    expect(rows).to_have_count(2)

    receiver.status = 204
    begin(page, "Resume", reason="it is back")
    confirm(page)
    wait_until(lambda: len(receiver.taken) == 2, 30)
    expect(card).to_contain_text("Nothing is waiting")
    begin(page, "Send again", since="2026-01-01T21:05", reason="it lost some")
    foresees(page, "since 2026-01-01 21:05 GMT+9")
    confirm(page)
    reports(page, "being sent again")
    wait_until(lambda: len(receiver.taken) >= 3, 30)
    assert [notice["data"]["amount"] for notice in receiver.taken] == [1000, 2000, 2000]

    page = visit("/audit/notices", key=site.admin.with_role("auditor").secret)
    expect(page.get_by_role("region", name="crm")).to_contain_text("Last failure")
    expect(page.get_by_role("button", name="Send again")).to_have_count(0)
