"""Checks who erased text, and that each erasure counts all that was kept. It needs no text."""

from domain.protection.kept_texts import TextKept, TextsErased
from projections.verifier.context import CheckContext
from projections.verifier.entries import Entry


class Texts:
    def __init__(self, context: CheckContext) -> None:
        self._context = context
        self._counts = context.scratch.table(int)

    def follow(self, entry: Entry) -> None:
        if isinstance(event := entry.event, TextKept):
            self._counts.put(entry.stream, (self._counts.get(entry.stream) or 0) + 1)
        elif isinstance(event, TextsErased):
            self._context.require_protector(entry)
            if event.count != (kept := self._counts.get(entry.stream) or 0):
                self._context.fail(entry, f"{event.count} texts are erased, but {kept} were kept")
            self._counts.put(entry.stream, 0)
