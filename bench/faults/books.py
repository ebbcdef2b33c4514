"""What the clients know, from the answers that they were given and nothing else."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field


@dataclass
class Books:
    """A command is known by its idempotency key, which is also sent as its request id."""

    acknowledged: set[str] = field(default_factory=set)
    refused: set[str] = field(default_factory=set)
    balances: Counter[str] = field(default_factory=Counter)
    # Each wallet player's id at the wallet, and what each round that they played alone staked.
    wallet_accounts: dict[str, str] = field(default_factory=dict)
    wallet_stakes: dict[str, int] = field(default_factory=dict)
    checkpoints: set[str] = field(default_factory=set)
    rounds: Counter[str] = field(default_factory=Counter)
    alarms: set[str] = field(default_factory=set)
    violations: list[str] = field(default_factory=list)
    # The seconds that clients waited in each outage, by what they waited for.
    waits: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    retries: int = 0
    replays: int = 0

    def counts(self) -> Counter[str]:
        return Counter(
            acknowledged=len(self.acknowledged),
            refused=len(self.refused),
            retries=self.retries,
            replays=self.replays,
        )


class Violation(Exception):
    """One after which a client cannot go on."""
