class InputError(ValueError):
    """Something that a person typed or sent cannot be used. The text tells them why."""


class NotAllowed(InputError):
    """A request that is well formed, but not allowed from this person, or not at this time."""


class TooMany(NotAllowed):
    """A limit was reached, which will lift with time."""


class StoreError(Exception):
    """Nothing could be stored, as when the disk is full. What was there before is unharmed."""


class RefereeFault(BaseException):
    """A referee that failed, or would never end. It is no `Exception`, which its own code might catch."""
