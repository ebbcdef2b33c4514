"""A way in for whoever tries the demo, as a player whose money is in the wallet."""

from api.demo.staff import SITE_KEY, staff_member
from api.demo.wallet import WALLET_NAME, DemoWallet
from domain.accounts.account import Account
from infra.commands import players
from infra.commands.opening import open_pit
from infra.config.settings import Config
from infra.runner.callers import Call
from infra.system.ids import system_clock

_ACCOUNT, _CURRENCY = "visitor", "EUR"


async def launch_path(config: Config, wallet: DemoWallet) -> str:
    """Opens a session as a launch does, and gives the path of its link."""
    wallet.welcome(_ACCOUNT, _CURRENCY)
    async with open_pit(config, system_clock) as pit:
        site = Call(await staff_member(pit, "operator", SITE_KEY))
        registered = await players.register(pit, site, _ACCOUNT, _CURRENCY, wallet=WALLET_NAME)
        _, token = await players.open_session(pit, site, registered.state_of(Account).id)
    return f"/play#token={token}&game=blackjack-six-deck"
