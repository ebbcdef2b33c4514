"""An operator's site, as a client of the HTTP API."""

import uuid

import httpx

GAME = "blackjack-six-deck"
# The server closes an idle connection after five seconds, and a request must not race with that.
_LIMITS = httpx.Limits(max_connections=100, max_keepalive_connections=20, keepalive_expiry=2)


def fresh():
    return uuid.uuid4().hex


def ok(response, status=None):
    assert response.status_code in ((status,) if status else (200, 201)), response.text
    return response.json()


def refused(response, status, code=None):
    problem = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert (response.status_code, problem["status"]) == (status, status), problem
    assert code in (None, problem["code"]), problem
    return problem


class Client:
    def __init__(self, http, secret):
        self.http = http
        self.secret = secret

    def send(self, method, path, headers=None, **options):
        authorization = {"Authorization": f"Bearer {self.secret}"} if self.secret else {}
        return self.http.request(method, path, headers=authorization | (headers or {}), **options)

    def get(self, path, **params):
        return self.send("GET", path, params=params)

    def post(self, path, body=None, key=None):
        return self.send("POST", path, {"Idempotency-Key": key or fresh()}, json=body)

    def items(self, path, **params):
        return ok(self.get(path, **{"limit": 1000} | params))["items"]


class Staff(Client):
    @classmethod
    def at(cls, url, key):
        # There is no TLS here, and loading the certificates takes longer than most tests.
        options = {"trust_env": False, "timeout": 60, "verify": False, "limits": _LIMITS}
        return cls(httpx.Client(base_url=url, **options), key)

    def with_role(self, role):
        return Staff(self.http, ok(self.post("/v1/keys", {"role": role, "name": role}))["key"])

    def anonymous(self):
        return Client(self.http, None)

    def new_player(self, balance=100_000, currency="EUR"):
        player = ok(self.post("/v1/players", {"external_id": fresh(), "currency": currency}))["id"]
        if balance:
            ok(self.pay(player, "deposits", balance))
        return self.sign_in(player)

    def sign_in(self, player):
        session = ok(self.post(f"/v1/players/{player}/sessions", {}))
        return Player(self.http, session["token"], player, session["id"])

    def pay(self, player, direction, amount, key=None, **more):
        body = {"amount": amount, "reference": fresh()} | more
        return self.post(f"/v1/players/{player}/{direction}", body, key)


class Player(Client):
    def __init__(self, http, token, id, session):
        super().__init__(http, token)
        self.id = id
        self.session = session

    def account(self):
        return ok(self.get(f"/v1/players/{self.id}"))

    def bet(self, amount=1000, game=GAME, key=None, **more):
        bets = [{"spot": "1", "amount": amount}]
        return self.post("/v1/rounds", {"game": game, "bets": bets, "client_seed": "s"} | more, key)

    def act(self, round_, action, key=None, **more):
        body = {"action": action, "step": round_["step"]} | more
        return self.post(f"/v1/rounds/{round_['id']}/actions", body, key)

    def finish(self, round_):
        while round_["status"] == "open":
            round_ = ok(self.act(round_, "decline" if "decline" in round_["actions"] else "stand"))
        return round_
