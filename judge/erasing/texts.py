"""Takes a person's names out of what organizers have typed, such as announcements and reasons.

All else that the site says of a person refers to them by id, and needs no search.
"""

import re
from collections.abc import Collection
from dataclasses import replace

from judge.erasing.person import Person
from judge.store import Database, erasure

ERASED_PERSON = "an erased person"
ERASED_ADDRESS = "an erased account"


def _whole(name: str) -> str:
    """A pattern for a name that is no part of a longer word. Scripts without capitals have no such gaps."""
    if "@" in name:
        return rf"(?<![\w.+@-])(?i:{re.escape(name)})(?![\w@-]|\.\w)"
    starts_word = name[0].isdigit() or name[0].lower() != name[0].upper()
    ends_word = name[-1].isdigit() or name[-1].lower() != name[-1].upper()
    text = r"\s+".join(map(re.escape, name.split()))
    if " " in name:
        text = f"(?i:{text})"
    return (r"(?<![\w@.])" if starts_word else "") + text + (r"(?![\w@])" if ends_word else "")


class _Replacer:
    def __init__(self, replacements: dict[str, str], others: Collection[str]) -> None:
        """`others` are the names of everybody else, which stay even where they contain one of these."""
        lowered = [name.lower() for name in replacements]
        kept = {other: "" for other in others if any(name in other.lower() for name in lowered)}
        wanted = {name: new for name, new in replacements.items() if len(name) > 1} | kept
        longest_first = sorted(wanted, key=len, reverse=True)
        self._new = [wanted[name] for name in longest_first]
        self._pattern = re.compile("|".join(f"({_whole(name)})" for name in longest_first))

    def rewrite(self, text: str) -> str:
        if not self._new:
            return text
        return self._pattern.sub(lambda found: self._new[(found.lastindex or 1) - 1] or found[0], text)


def take_out_names(
    db: Database, person: Person, bot_names: dict[str, dict[str, str]], others: Collection[str]
) -> list[str]:
    """Takes a person's names out of typed texts. Returns the texts that were changed, as they were before.

    `bot_names` has, for the slug of each of their contests, the new name of each bot name that goes. One word
    of a name may be an ordinary word too, so it is looked for in those contests only.
    """
    addresses = dict.fromkeys(person.addresses, ERASED_ADDRESS)
    names = dict.fromkeys(person.names, ERASED_PERSON)
    shared = {word for name in others for word in name.split()}
    parts = {word for name in person.names for word in re.split(r"[\s,]+", name)} - shared
    names |= {word: ERASED_PERSON for word in parts if len(word) > 2 and not word.islower()}
    elsewhere = _Replacer(addresses | {name: new for name, new in names.items() if " " in name}, others)
    by_slug: dict[str | None, _Replacer] = {
        slug: _Replacer(addresses | names | renamed, others) for slug, renamed in bot_names.items()
    }
    of_all_bots = {old: new for renamed in bot_names.values() for old, new in renamed.items()}
    by_slug[None] = _Replacer(addresses | of_all_bots, others)  # for letters, which name no contest
    changed = []

    def rewrite(text: str, slug: str | None) -> str:
        if (new := by_slug.get(slug, elsewhere).rewrite(text)) != text:
            changed.append(text)
        return new

    erasure.rewrite_typed_texts(db, rewrite)
    return list(dict.fromkeys(changed))


def take_out_own_names(db: Database, person: Person, slugs: Collection[str], others: Collection[str]) -> None:
    """Like `take_out_names`, for someone who erases themselves. `slugs` are those of their contests.

    They could call themselves "The deadline", to spoil every text that has those words. So only names that an
    organizer gave them are searched for as usual. Their own choice counts as a whole, and in later texts.
    """
    account = person.account
    assert account
    given = {each.name for each in person.places if each.name}
    if account.is_vouched_for and account.renamed_at is None:
        given.add(account.name)
    take_out_names(db, replace(person, names=given), {slug: {} for slug in slugs}, others)
    chosen = _Replacer({account.name: ERASED_PERSON}, others)

    def rewrite(text: str, slug: str | None) -> str:
        return chosen.rewrite(text) if slug in slugs or " " in account.name else text

    erasure.rewrite_typed_texts(db, rewrite, after=account.renamed_at or account.created_at)
