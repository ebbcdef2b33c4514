from playwright.sync_api import expect

from projections.verifier.exports import open_export
from tests.support.proof import play, verdict_on


def test_an_auditor_downloads_the_log_and_then_an_increment(site, visit, tmp_path):
    page = visit("/audit/export", key=site.admin.with_role("auditor").secret)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the log").click()
    with open_export(download.value.path()) as export:
        size = export.checkpoint.size
    assert verdict_on(download.value.path(), state=tmp_path).failures == []

    play(site, 2)
    page.get_by_label("Entries that you have verified").fill("99999999")
    expect(page.get_by_role("button", name="Download the increment")).to_be_disabled()
    page.get_by_label("Entries that you have verified").fill(str(size))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the increment").click()
    verdict = verdict_on(download.value.path(), state=tmp_path)
    assert (verdict.failures, verdict.resumed_at, verdict.examination.rounds) == ([], size, 2)
