"""Player protection: limits, exclusion and the pace of play. Its state is part of the account."""
