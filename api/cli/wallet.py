"""`pitledger wallet`: commands for an operator's own wallet."""

import typer

from api.cli.wallet_check import check
from api.cli.wallet_example import example
from api.cli.wallet_reconcile import reconcile

wallet = typer.Typer(help="Test an operator's wallet, and reconcile with it.", no_args_is_help=True)
wallet.command()(check)
wallet.command()(reconcile)
wallet.command()(example)
