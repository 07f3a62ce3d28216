class Refusal(ValueError):
    """An upload that cannot be a bot. The text names the cause, for the person who sent them."""


class BuildFailure(Exception):
    """The source does not build. The text is the compiler's, for the bot's owner."""


class CutShort(OSError):
    """An attachment's content is not what its digest says, so nothing was kept."""
