"""A C2SP trust policy, which names logs, witnesses and a quorum: https://c2sp.org/tlog-policy."""

import re
from collections.abc import Collection
from typing import NamedTuple

from infra.keys.cosignatures import WitnessKey
from infra.keys.signed_notes import Malformed, VerifierKey

LARGEST_POLICY_BYTES = 2**18
MOST_OF_A_KIND = 256

_NONE = "none"
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f]")
_ITEM = re.compile("[^ \t]+")
_FORMS = "log KEY [URL], witness NAME KEY [URL], group NAME all|any|N MEMBER…, or quorum NAME"


class Group(NamedTuple):
    needed: int
    members: tuple[str, ...]


class TrustPolicy:
    def __init__(self, data: bytes) -> None:
        """Raises Malformed, which names the line. Bytes that are not UTF-8 stay distinct."""
        self.logs: list[VerifierKey] = []
        self.witnesses: dict[str, WitnessKey] = {}
        self.quorum = ""
        self._groups: dict[str, Group] = {}
        self._members: set[str] = set()
        for number, line in enumerate(data.decode(errors="surrogateescape").split("\n"), start=1):
            try:
                self._read_line(line.removesuffix("\r"))
            except Malformed as error:
                raise Malformed(f"line {number}: {error}") from None
        if not self.quorum:
            raise Malformed("it has no quorum line")

    @property
    def needs_witnesses(self) -> bool:
        return self.quorum != _NONE

    def is_met_by(self, witnesses: Collection[str]) -> bool:
        met = {_NONE, *witnesses}
        # A group names only what came before it, so one pass settles them all.
        for name, group in self._groups.items():
            if len(met.intersection(group.members)) >= group.needed:
                met.add(name)
        return self.quorum in met

    def _read_line(self, line: str) -> None:
        if _CONTROL.search(line):
            raise Malformed("it holds a control character")
        match items := _ITEM.findall(line):
            case ["log", key] | ["log", key, _]:
                self._add_log(VerifierKey.read(key))
            case ["witness", name, key] | ["witness", name, key, _]:
                self._add_witness(name, WitnessKey.read(key))
            case ["group", name, threshold, *members] if members:
                self._add_group(name, threshold, members)
            case ["quorum", name]:
                self._set_quorum(name)
            case _ if items and not items[0].startswith("#"):
                raise Malformed(f"it is not one of {_FORMS}")
        if max(map(len, (self.logs, self.witnesses, self._groups))) > MOST_OF_A_KIND:
            raise Malformed(f"a policy has at most {MOST_OF_A_KIND} lines of each kind")

    def _add_log(self, key: VerifierKey) -> None:
        if any(each.public == key.public for each in self.logs):
            raise Malformed("an earlier log has the same key")
        self.logs.append(key)

    def _add_witness(self, name: str, key: WitnessKey) -> None:
        self._check_new(name)
        if any(each.public == key.public for each in self.witnesses.values()):
            raise Malformed("an earlier witness has the same key")
        self.witnesses[name] = key

    def _add_group(self, name: str, threshold: str, members: list[str]) -> None:
        self._check_new(name)
        for member in members:
            self._check_defined(member)
            if member in self._members:
                raise Malformed("a name may be a member only once")
            self._members.add(member)
        number = int(threshold) if re.fullmatch("[0-9]{1,9}", threshold) else 0
        needed = {"any": 1, "all": len(members)}.get(threshold, number)
        if not 1 <= needed <= len(members):
            raise Malformed(f"the threshold must be all, any, or from 1 to {len(members)}")
        self._groups[name] = Group(needed, tuple(members))

    def _set_quorum(self, name: str) -> None:
        if self.quorum:
            raise Malformed("a policy has only one quorum line")
        if name != _NONE:
            self._check_defined(name)
        self.quorum = name

    def _check_new(self, name: str) -> None:
        if name == _NONE or name in self.witnesses or name in self._groups:
            raise Malformed("its name is taken")

    def _check_defined(self, name: str) -> None:
        if name not in self.witnesses and name not in self._groups:
            raise Malformed("it names a witness or group that no earlier line defines")
