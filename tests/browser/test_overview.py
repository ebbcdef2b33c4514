import os
import re
import subprocess

from playwright.sync_api import expect

from infra.config.settings import Config, Settings
from projections.storage import schema
from tests.support.busy_day import Floor
from tests.support.client import ok
from tests.support.processes import wait_until
from tests.support.proof import note_of, play
from tests.support.site import Site, forge


def pounds(amount, plus=""):
    return f"{'-' if amount < 0 else plus * (amount > 0)}£{abs(amount) / 100:,.2f}"


def tile(page, label):
    return page.locator(".stat").filter(has=page.get_by_text(label, exact=True))


def test_the_figures_shown_are_the_apis(site, visit):
    floor = Floor(site)
    play(site, 1)
    floor.win(floor.player(currency="GBP"))
    floor.wait(hours=24)
    winner = floor.player(currency="GBP")
    for _ in range(3):
        floor.win(winner)
    play(site, 2, site.admin.new_player(currency="GBP"))
    floor.deal(floor.player(currency="GBP"), "blackjack-six-deck", offering="stand")

    page = visit("/", key=site.admin.with_role("auditor").secret)
    page.get_by_role("button", name="GBP").click()
    for period, query in (("Today", {}), ("7 days", {"days": 7})):
        page.get_by_role("button", name=period).click()
        figures = ok(site.admin.get("/v1/figures", currency="GBP", **query))
        totals = figures["totals"]
        shown = {
            "Rounds": str(totals["rounds"]),
            "GGR": pounds(totals["ggr"]),
            "Turnover": pounds(totals["staked"]),
            "Hold": f"{totals['hold_percent']:.2f}%",
            "Active players": str(totals["players"]),
            "Liability": pounds(totals["liability"]),
        }
        for label, text in shown.items():
            expect(tile(page, label).locator("strong")).to_have_text(text)
        earlier = [pounds(each["totals"]["ggr"]) for each in figures["earlier"]]
        expect(tile(page, "GGR").locator("b")).to_have_text(earlier)
        expect(page.get_by_label("Totals")).to_contain_text("£10.00 in play")
        by_game = page.get_by_label("Figures by game").get_by_role("cell")
        expect(by_game.nth(4)).to_have_text(pounds(figures["games"][0]["ggr"], "+"))
        page.get_by_role("img", name="Turnover by").wait_for()
        drawn = page.evaluate(
            "() => Object.values(Chart.instances).map((chart) => chart.data.datasets[0].data)"
        )
        assert drawn[0][-1] == totals["ggr"]
        assert drawn[1] == [point["staked"] for point in figures["series"]]
    best = page.get_by_label("The winners").get_by_role("link").first
    expect(best).to_have_attribute("href", f"/players/{winner.id}")


def test_a_round_appears_as_it_is_played_unless_the_list_is_paused(site, visit):
    player = site.admin.new_player()
    page = visit("/", key=site.admin.secret)
    live = page.get_by_label("Live rounds", exact=True)
    expect(live.get_by_text("Live", exact=True)).to_be_visible()
    newest = live.get_by_role("link").first
    for _ in range(2):
        (played,) = play(site, 1, player)
        expect(newest).to_have_attribute("href", f"/rounds/{played}?player={player.id}")

    page.get_by_label("Pause live rounds").click()
    later = play(site, 12, player)
    page.wait_for_timeout(1200)
    expect(newest).to_have_attribute("title", played)
    page.get_by_label("Resume live rounds").click()
    expect(newest).to_have_attribute("title", later[-1])
    expect(live.get_by_role("link")).to_have_count(8)


def paste(page):
    commands = page.get_by_label("Commands", exact=True).inner_text()
    shell = {"PATH": os.environ["PATH"]}
    return subprocess.run("bash", input=commands, env=shell, capture_output=True, text=True)


def test_a_new_casino_leads_to_its_first_round_and_its_figures(tmp_path, visit):
    with Site(Config(tmp_path, Settings())) as site:
        page = visit("/", key=site.admin.secret, url=site.url)
        done, newest = page.get_by_label("Done"), page.get_by_label("Newest rounds")
        expect(page.get_by_label("To do")).to_have_count(4)
        assert "set it to an operator key" in paste(page).stderr
        Floor(site).win(Floor(site).guest())
        expect(newest.get_by_text("Guest", exact=True)).to_be_visible()
        expect(done).to_have_count(0)

        page.get_by_role("button", name="Make an operator key").click()
        expect(done).to_have_count(1)
        page.get_by_role("button", name="Test account").click()
        assert paste(page).returncode == 0
        expect(done).to_have_count(4)
        expect(newest.get_by_text("Test", exact=True)).to_be_visible()
        expect(page.get_by_text("Only guests and test accounts have played")).to_be_visible()

        page.get_by_role("button", name="Real money").click()
        link = paste(page).stdout.split()[-1]
        expect(tile(page, "Rounds").locator("strong")).to_have_text("1")
        expect(page.get_by_text("Only guests")).to_have_count(0)
        assert link.startswith(f"{site.url}/play#token=")
        balance = site.admin.items("/v1/players", external_id="first-player")[0]["balance"]
        expect(visit(link).get_by_role("banner")).to_contain_text(f"€{balance / 100:.2f}")

        # A currency that sorts first does not take the page over, and its decimals are not guessed.
        for currency in ("CHF", "HUF"):
            player = site.admin.new_player(currency=currency)
        player.finish(site.deal(player, "T T 7 9"))
        expect(newest).to_contain_text("-HUF 10.00")
        expect(page).to_have_url(re.compile(r"/\?period=today&currency=EUR$"))
        page.get_by_role("button", name="HUF").click()
        page.get_by_role("button", name="Players").click()
        page.get_by_role("button", name="7 days").click()
        page.reload()
        expect(page.locator("[aria-pressed=true]")).to_have_text(["7 days", "HUF", "Players"])
        expect(page.get_by_label("The losers")).to_contain_text("-HUF 10.00")
        expect(page.get_by_label("First steps")).to_have_count(0)
        for each in page.context.browser.contexts:
            each.pages[0].close()


def test_a_new_casino_says_so_and_a_troubled_one_says_why(tmp_path, visit):
    with Site(Config(tmp_path, Settings())) as site:
        phone = {"width": 390, "height": 800}
        page = visit("/", key=site.admin.secret, url=site.url, viewport=phone)
        for words in ("First steps", "No rounds yet", "No alerts", "The books reconcile"):
            expect(page.get_by_text(words)).to_be_visible()

        markup = "<img src=x onerror=alert(1)>" + "w" * 80
        player = site.admin.new_player()
        (voided,) = play(site, 1, player)
        reason = f"{markup} at 2026-01-01T11:30:00Z"
        ok(site.admin.post(f"/v1/rounds/{voided}/void", {"reason": reason}))
        site.services.projector.catch_up()
        with site.services.projector.database.writing() as connection:
            connection.execute(schema.players.update().values(pending_withdrawals=1))
        page.reload()
        expect(page.get_by_label("Health")).to_contain_text("The books do not reconcile")
        alerts = page.get_by_label("Open alerts")
        expect(alerts).to_contain_text(f"{markup} at 2026-01-01 11:30 UTC")
        seat = f"/rounds/{voided}?player={player.id}"
        expect(alerts.get_by_title(voided)).to_have_attribute("href", seat)
        expect(page.get_by_label("Totals")).to_be_visible()
        assert page.evaluate("() => document.documentElement.scrollWidth") == phone["width"]
        page.close()


def test_a_stopped_signer_is_told_on_the_overview_the_checkpoints_and_a_receipt(tmp_path, visit):
    with Site(Config(tmp_path, Settings())) as site:
        oldest = play(site, 50)[0]
        note_of(site)
        forge(site.config, oldest, 1, lambda was: was.replace('"s"', '"t"'))
        wait_until(lambda: ok(site.admin.get("/v1/log"))["alarm"])
        (unsigned,) = play(site, 1)

        page = visit("/", key=site.admin.secret, url=site.url, refusals=[503])
        page.get_by_label("Health").get_by_role("link", name="The signer has stopped").click()
        expect(page.get_by_role("alert")).to_contain_text("no longer extends its checkpoint")
        page.goto(f"/rounds/{unsigned}")
        page.get_by_role("button", name="Receipt").click()
        expect(page.get_by_text("signer has stopped, so no receipt can be made")).to_be_visible()
        page.close()
