"""The reverse proxies whose X-Forwarded headers count."""

import socket
from ipaddress import IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from judge.errors import InputError


class TrustedProxies:
    def __init__(self, text: str) -> None:
        """From addresses, ranges and names with commas between, or `*`. Names are looked up once, now."""
        self._networks: list[IPv4Network | IPv6Network] = []
        for part in text.replace("*", "0.0.0.0/0 ::/0").replace(",", " ").split():
            try:
                self._networks.append(ip_network(part.strip("[]"), strict=False))
            except ValueError:
                try:
                    self._networks += {ip_network(each[4][0]) for each in socket.getaddrinfo(part, None)}
                except (OSError, ValueError):
                    raise InputError(
                        f"--trusted-proxy takes addresses, ranges or names, and {part!r:.100} is none."
                    ) from None

    def __contains__(self, peer: str) -> bool:
        address = ip_address(peer.partition("%")[0])
        address = (isinstance(address, IPv6Address) and address.ipv4_mapped) or address
        return any(address in network for network in self._networks)
