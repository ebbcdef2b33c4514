from tests.support.client import ok


def notices_of(staff, cursor="0", **query):
    found = []
    while cursor:
        page = ok(staff.get("/v1/notices", cursor=cursor, **query))
        found, cursor = found + page["items"], page["next"]
    return found


def end_of(staff):
    page = {"next": "0"}
    while page["next"]:
        page = ok(staff.get("/v1/notices", cursor=page["next"], limit=1000))
    return page["cursor"]
