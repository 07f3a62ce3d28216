"""Mail domains, by which a contest or a site admits people.

`example.org` is that domain alone, and `*.example.org` is all of its subdomains.
"""

import re
from collections.abc import Iterable

import idna

from judge.errors import Complaint
from judge.store.users import User

_SUBDOMAINS = "*."
_ROUTING = re.compile(r"[%!]|=\?")  # before the @, these make some mail servers deliver to another domain


def read_domain(typed: str) -> str:
    """A domain as people type it, such as `@Example.org`, in small letters and in its own script."""
    text = typed.strip().removeprefix("*@").removeprefix("@").removesuffix(".")
    name = text.removeprefix(_SUBDOMAINS)
    try:
        domain = idna.decode(idna.encode(name, uts46=True))
    except ValueError:
        domain = ""
    if "." not in domain.strip("."):
        raise Complaint(f'takes domains such as "example.org" or "*.example.org", not {typed!r:.100}.')
    return domain if name == text else _SUBDOMAINS + domain


def is_at(email: str, domains: Iterable[str]) -> bool:
    """Whether an address has one of the domains, which `read_domain` has read."""
    mailbox, _, own = email.rpartition("@")
    if _ROUTING.search(mailbox):
        return False
    for domain in domains:
        name = domain.removeprefix(_SUBDOMAINS)
        spellings = (name, idna.encode(name).decode())
        if domain.startswith(_SUBDOMAINS):
            if any(own.endswith(f".{spelling}") for spelling in spellings):
                return True
        elif own in spellings:
            return True
    return False


def is_proven_at(user: User, domains: Iterable[str]) -> bool:
    return user.is_proven and is_at(user.email, domains)
