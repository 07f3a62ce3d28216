"""The parts of the state machine in test_any_sequence.py.

contests.py    the contests that it plays, and the options that it may change
model.py       what the machine expects of its contest, and how it posts a change
entrants.py    what entrants do
organizer.py   what the organizer does
invariants.py  what must hold after every step
"""

import pytest

pytest.register_assert_rewrite(
    *(f"{__name__}.{part}" for part in ("model", "entrants", "organizer", "invariants"))
)
