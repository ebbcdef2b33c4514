"""The Checkpoints page says how far the log is signed, and who witnessed it."""

from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from tests.support.processes import wait_until
from tests.support.site import Site
from tests.support.witnesses import OutsideWitness, states, witnessed


def test_the_checkpoints_page_shows_each_witness(tmp_path, visit):
    with OutsideWitness("regulator") as good, OutsideWitness("lab") as refusing:
        config, _ = witnessed(Config(tmp_path, Settings()), good, refusing)
        refusing.answer = 403, ""
        with Site(config) as site:
            wait_until(lambda: states(site) == {"regulator": "current", "lab": "refused"})
            page = visit("/audit/checkpoints", key=site.admin.secret, url=site.url)
            card = page.get_by_role("region", name="Signatures and witnesses")
            expect(card).to_contain_text("The log is signed up to now")
            expect(card.get_by_role("row", name="regulator")).to_contain_text("Up to date")
            expect(card.get_by_role("row", name="lab")).to_contain_text("does not trust the log")
            with page.expect_download() as download:
                card.get_by_role("link", name="Download the cosigned checkpoint").click()
            assert "— witness.example/regulator " in download.value.path().read_text()
            page.close()
