"""A contest's seeds and match keys, which all come from its secret. Stored results depend on both."""

import hmac
from collections.abc import Callable
from functools import partial

import msgspec

from judge.formats import Fixture
from judge.matches.values import derive_seed
from judge.store.results import Pool


def stage_seeds(secret: bytes, stage: int, locked: bool) -> Callable[..., int]:
    return partial(derive_seed, secret, stage, "locked" if locked else "open")


def match_key(secret: bytes, pool: Pool, fixture: Fixture) -> int:
    digest = hmac.digest(secret, msgspec.json.encode(("match", pool, fixture)), "sha256")
    return int.from_bytes(digest[:8]) >> 1
