"""Who is meant by an address, and the names that they are known by."""

import re
from dataclasses import dataclass

from judge.errors import InputError
from judge.people import accounts
from judge.store import Database, places, users
from judge.store.places import Place
from judge.store.users import User
from judge.text.names import name_key


@dataclass(frozen=True)
class Person:
    """Someone with an account, places on class lists, or both."""

    account: User | None
    places: list[Place]
    addresses: set[str]  # also former ones
    names: set[str]
    is_own_wish: bool = False  # they erase themselves, so no organizer checks what their names would change


def find_person(db: Database, typed: str) -> Person:
    """Finds the person who has an address. A place counts even if the account has not confirmed its address.

    An erased account has the address "erased account ID", by which an erasure of format 2 can be completed.
    """
    address = accounts.tidy_email(typed)
    listed = places.of_person(db, address, None) if address.isprintable() else []
    holders = (users.by_id(db, each.user_id) for each in listed if each.user_id)
    account = accounts.find(db, address) or next(holders, None)
    if not account and not listed:
        raise InputError(f"There is no account for {typed!r:.100}, and it is on no class list.")
    known = [address]
    if account:
        # A place with this address may be held by another account, which has since changed its own.
        unclaimed = [each for each in listed if not each.user_id]
        own = [each for each in places.of_person(db, account.email, account.id) if each not in unclaimed]
        listed = unclaimed + [each for each in own if each.user_id in (None, account.id)]
        known += [account.email, account.name, *users.former_names(db, account.id)]
    known += [text for each in listed for text in (each.email, each.name)]
    addresses = {each for each in known if "@" in each}
    return Person(account, listed, addresses, set(known) - addresses - {""})


def own_person(db: Database, account: User) -> Person:
    """Someone who erases themselves. Anyone can type an address, so only those that are proven count."""
    claimed = [each for each in places.of_person(db, account.email, account.id) if each.user_id == account.id]
    addresses = {each.email for each in claimed}
    if account.is_proven:
        addresses.add(account.email)
    names = {account.name, *users.former_names(db, account.id), *(each.name for each in claimed)}
    return Person(account, claimed, addresses, {each for each in names if each and "@" not in each}, True)


def _words_of(text: str) -> set[str]:
    """The words of a text, without numbers and initials.

    A capital after a small letter begins a word, as in AnnLee.
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return {word for word in re.findall(r"[^\W\d_]+", name_key(spaced)) if len(word) > 1}


def bears_name(label: str, person: Person, teammates: list[str]) -> bool:
    """Whether a team's or a file's name has a word of the person's name that no teammate shares."""
    own = {word for name in person.names for word in _words_of(name)}
    own |= {"".join(name_key(name).split()) for name in person.names}
    own |= {name_key(address.partition("@")[0]) for address in person.addresses}
    own -= {word for name in teammates for word in _words_of(name)}
    key = name_key(label)
    if own & (_words_of(label) | set(re.findall(r"[^\W_]+", key))):
        return True
    # Chinese, Japanese and Korean put no space between a name and what follows it.
    return any(word in key for word in own if word.isalpha() and word.upper() == word)
