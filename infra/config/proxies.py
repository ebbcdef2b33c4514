"""Network addresses, and which proxies are believed about them."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import NamedTuple

from domain.refusals import BadInput
from domain.text import quoted

Address = IPv4Address | IPv6Address

_WITH_PORT = re.compile(r"\[(.+)\](?::\d{1,5})?|([\d.]+):\d{1,5}")
_FORWARDED_FOR = re.compile(r'(?:^|;)\s*for="?([^";]*)', re.IGNORECASE)
_LONGEST_ADDRESS = 100


def read_address(text: object) -> Address | None:
    """An IP address in its usual spelling, less any port or zone. None if it is not one."""
    if not isinstance(text, str) or len(text := text.strip()) > _LONGEST_ADDRESS:
        return None
    if found := _WITH_PORT.fullmatch(text):
        text = found[1] or found[2]
    try:
        address = ip_address(text)
    except ValueError:
        return None
    if isinstance(address, IPv6Address):
        return address.ipv4_mapped or IPv6Address(address.packed)
    return address


class Proxies(NamedTuple):
    header: str
    trusted: Sequence[IPv4Network | IPv6Network]

    def caller(self, peer: str | None, header_lines: Sequence[str]) -> Address | None:
        """Follows the header from its end for as long as a trusted proxy vouches for it.

        Each proxy appends the address that it saw, so whatever lies further left can be made up.
        """
        address = read_address(peer)
        for hop in reversed(",".join(header_lines).split(",")):
            if address is None or not any(address in network for network in self.trusted):
                break
            if (earlier := self._address_in(hop)) is None:
                break
            address = earlier
        return address

    def _address_in(self, hop: str) -> Address | None:
        if self.header.lower() == "forwarded":
            return read_address(found[1]) if (found := _FORWARDED_FOR.search(hop)) else None
        return read_address(hop)


def read_proxies(header: str, trusted: Sequence[str]) -> Proxies:
    if header and not trusted:
        raise BadInput("trusted_proxies", "must list the proxies that may set address_header")
    if trusted and not header:
        raise BadInput("address_header", "must name the header that trusted_proxies set")
    networks = []
    for each in trusted:
        try:
            networks.append(ip_network(each))
        except ValueError:
            cause = f"{quoted(each)} is not an IP address, or a network such as 10.0.0.0/8"
            raise BadInput("trusted_proxies", cause) from None
    return Proxies(header, networks)
