"""Counts the accounts that would be tied together, directly or through others."""


class Groups:
    """A disjoint-set forest of accounts and persons. Ids are kept as numbers, to save memory."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}
        # Of each group's root.
        self._accounts: dict[int, int] = {}

    def join(self, account: str, person: str) -> int:
        """Ties the two streams, and returns how many accounts their group has."""
        own, root = self._root(account), self._root(person)
        if own != root:
            self._parents[own] = root
            self._accounts[root] = self._accounts.get(root, 0) + self._accounts.pop(own, 1)
        return self._accounts[root]

    def _root(self, stream_id: str) -> int:
        node, passed = int(stream_id, 16), []
        while node in self._parents:
            passed.append(node)
            node = self._parents[node]
        self._parents.update(dict.fromkeys(passed, node))
        return node
