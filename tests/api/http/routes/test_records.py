"""What the desk looks up: players, their timelines, significant events and parts of reports."""

from tests.support.client import ok, refused


def test_a_player_is_found_by_id_or_by_part_of_a_reference(site):
    made = {
        name: ok(site.admin.post("/v1/players", {"external_id": name, "currency": "EUR"}))["id"]
        for name in ("Shop-100%", "shop-1001", "other_1")
    }

    def found(text):
        return [each["external_id"] for each in site.admin.items("/v1/players", search=text)]

    assert found("SHOP-100") == ["shop-1001", "Shop-100%"]
    assert found("%") == ["Shop-100%"]
    assert found("_") == found(made["other_1"]) == ["other_1"]
    assert found("f" * 32) == []


def test_support_reads_all_that_happened_on_one_account_and_why(site):
    admin = site.admin
    player, other = admin.new_player(), admin.new_player()
    path, round_ = f"/v1/players/{player.id}", site.deal(player)
    ok(admin.post(f"/v1/rounds/{round_['id']}/void", {"reason": "frozen"}))
    ok(admin.post(f"/v1/players/{other.id}/adjustments", {"amount": 1, "reason": "not theirs"}))
    ok(admin.post(f"{path}/adjustments", {"amount": 500, "reason": "goodwill"}))
    limit = {"kind": "loss", "period": "day", "amount": 900, "reason": "review"}
    ok(admin.send("PUT", f"{path}/limits", json=limit))
    stop = {"scope": "player", "target": player.id, "enabled": False, "reason": "checks"}
    ok(admin.send("PUT", "/v1/switches", json=stop))
    ok(admin.pay(player.id, "withdrawals", 700, reference="out-1"))

    support = admin.with_role("support")
    moments = support.items(f"{path}/timeline")
    assert [
        (m["command"], m["significant"] and m["significant"]["reason"]) for m in moments[:6]
    ] == [
        ("payment.withdrawal", None),
        ("switch.set", "checks"),
        ("limit.set", "review"),
        ("account.adjust", "goodwill"),
        ("round.void", "frozen"),
        ("round.bet", None),
    ]
    assert moments[0]["payment"]["reference"] == "out-1"
    assert moments[0]["balance_before"] - moments[0]["balance_after"] == 700
    assert (moments[5]["round"]["id"], moments[5]["round"]["status"]) == (round_["id"], "voided")

    paged, query = [], {"limit": 1}
    while query.get("cursor", "") is not None:
        page = ok(support.get(f"{path}/timeline", **query))
        paged, query["cursor"] = paged + page["items"], page["next"]
    assert paged == moments
    assert support.items(f"{path}/timeline", topic="protection") == moments[1:3]
    refused(support.get(f"/v1/players/{'f' * 32}/timeline"), 404)
    assert admin.items("/v1/switches", target=player.id) == [stop]
    assert admin.items("/v1/switches", target=other.id) == []


def test_significant_events_are_listed_newest_first_by_kind_and_player(site):
    admin = site.admin
    first, second = admin.new_player(1_000_000), admin.new_player(2_000_000)
    ok(admin.pay(second.id, "withdrawals", 1_500_000))
    large = admin.items("/v1/significant-events", kind="large")
    assert [(each["kind"], each["amount"]) for each in large] == [
        ("large-withdrawal", 1_500_000),
        ("large-deposit", 2_000_000),
        ("large-deposit", 1_000_000),
    ]
    assert admin.items("/v1/significant-events", player=first.id) == large[2:]
    for path in ("/v1/significant-events", "/v1/audit", f"/v1/players/{first.id}/timeline"):
        about_them = [each for each in admin.items(path) if each["player"] == first.id]
        assert {each["external_id"] for each in about_them} == {first.account()["external_id"]}


def test_a_report_that_is_cut_short_says_so(site):
    player = site.admin.new_player()
    for _ in range(2):
        ok(site.admin.pay(player.id, "deposits", 100))

    def statement(**query):
        return ok(site.admin.get("/v1/reports/statement", period="ltd", player=player.id, **query))

    whole, exact, part = statement(), statement(limit=3), statement(limit=1)
    assert (exact["rows"], exact["notes"]) == (whole["rows"], whole["notes"])
    assert part["rows"] == whole["rows"][:1]
    assert part["notes"][0].startswith("Incomplete") and part["notes"][1:] == whole["notes"]
    uses = {each["name"]: each["player"] for each in site.admin.items("/v1/reports")}
    assert (uses["statement"], uses["aml"], uses["revenue"]) == ("required", "optional", "never")
