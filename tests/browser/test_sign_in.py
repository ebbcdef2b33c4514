from playwright.sync_api import expect

from tests.support.client import ok


def test_staff_sign_in_with_a_key_that_no_script_can_read_afterwards(site, visit):
    page = visit("/rounds", refusals=[401])
    page.get_by_label("Staff key").fill("plk_" + "0" * 64)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not known")

    page.get_by_label("Staff key").fill(site.admin.with_role("support").secret)
    page.keyboard.press("Enter")
    sections = page.get_by_role("navigation", name="Sections").get_by_role("link")
    expect(sections).to_have_text(["Rounds", "Players", "Games", "Cases"])
    (cookie,) = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    assert (
        page.evaluate("() => document.cookie + localStorage.length + sessionStorage.length") == "00"
    )

    page.get_by_label("Sign out").click()
    expect(page.get_by_label("Staff key")).to_be_visible()
    assert page.context.cookies() == []


def test_a_revoked_key_is_signed_out_at_its_next_request(site, visit):
    key = ok(site.admin.post("/v1/keys", {"role": "support", "name": "<b>desk</b>"}))
    page = visit("/rounds", key=key["key"], refusals=[401])
    expect(page.get_by_role("banner").first).to_contain_text("<b>desk</b>")
    assert "plk_" not in page.url
    # Or one of the page's own first requests could be the next.
    expect(page.get_by_text("No rounds yet")).to_be_visible()
    page.wait_for_load_state("networkidle")
    ok(site.admin.send("DELETE", f"/v1/keys/{key['id']}"))
    page.get_by_role("searchbox").fill("anyone")
    page.keyboard.press("Enter")
    expect(page.get_by_role("status")).to_contain_text("revoked")


def test_the_apis_documentation_needs_no_other_host(visit):
    page = visit("/docs")
    page.get_by_text("/v1/games", exact=True).click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text("baccarat")
