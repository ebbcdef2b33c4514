"""Which deposit's chargeback an account's debt came from, so that it can be won back exactly."""

from msgspec import Struct


class ChargebackDebts(Struct, frozen=True):
    """By deposit, oldest first: what is still `owed`, and what was `written_off`."""

    owed: dict[str, int] = {}
    written_off: dict[str, int] = {}

    def after_reversal(self, payment: str, debt: int) -> "ChargebackDebts":
        return ChargebackDebts(_plus(self.owed, payment, debt), self.written_off)

    def after_winning(self, payment: str, cleared: int, recovered: int) -> "ChargebackDebts":
        return ChargebackDebts(
            _plus(self.owed, payment, -cleared), _plus(self.written_off, payment, -recovered)
        )

    def after_settling(self, debt_left: int, is_write_off: bool) -> "ChargebackDebts":
        """Debts from other causes are settled first, and then the oldest chargeback's."""
        owed, written_off = self.owed, self.written_off
        for payment, amount in self.owed.items():
            settled = max(0, min(amount, sum(owed.values()) - debt_left))
            owed = _plus(owed, payment, -settled)
            written_off = _plus(written_off, payment, settled * is_write_off)
        return ChargebackDebts(owed, written_off)


def _plus(amounts: dict[str, int], payment: str, change: int) -> dict[str, int]:
    changed = amounts | {payment: amounts.get(payment, 0) + change}
    return {key: amount for key, amount in changed.items() if amount > 0}
