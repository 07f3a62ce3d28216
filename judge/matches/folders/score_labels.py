"""Keeps a bot from forging a score.

A ready-made tester prints its score among other things, and may quote the bot. So the words that announce a
score, called its label, are defaced in all that the bot sends it.
"""

import re

_START = re.compile(r"(?:\(\?[a-z]+\))?(?:\^|\\b)?")
_PIECE = re.compile(r"(?:\\s| )[*+?]?|\\(?P<escaped>\W)(?![*+?{])|(?P<plain>[^\\.^$*+?{}\[\]|()])(?![*+?{])")
_LEAST_CHARS = 3
_UNSEEN = rb"[\x00-\x20\x7f-\xff]"  # a tester may drop these before it quotes


def label_of(pattern: str) -> str:
    """The plain text that a pattern's matches begin with, less its spaces. Empty if that is too little."""
    at = len(_START.findall(pattern)[0])
    label = ""
    while piece := _PIECE.match(pattern, at):
        at = piece.end()
        label = label + (piece["escaped"] or piece["plain"] or "").strip()
    outside_groups = re.sub(r"\\.|\[[^]]*\]|\([^()]*\)", "", pattern)
    return label if len(label.encode()) >= _LEAST_CHARS and "|" not in outside_groups else ""


class LabelMask:
    """Turns the label's last byte into a question mark, however the label is spaced or cut into pieces."""

    def __init__(self, pattern: str) -> None:
        label = label_of(pattern)
        self._unseen = re.compile(_UNSEEN if label.isascii() else rb"[\x00-\x20]")
        self._folds = bool(re.compile(pattern).flags & re.IGNORECASE)
        self._label = self._squeezed(label.encode())
        self._before = b""
        gap = self._unseen.pattern + b"*+"
        spaced = gap.join(re.escape(bytes([byte])) for byte in self._label)
        self._found = re.compile(spaced, re.IGNORECASE * self._folds)
        self._mark = b"!" if label.endswith("?") else b"?"

    def _squeezed(self, data: bytes) -> bytes:
        return self._unseen.sub(b"", data.lower() if self._folds else data)

    def masked(self, data: bytes) -> bytes:
        text = self._found.sub(lambda found: found[0][:-1] + self._mark, self._before + data)
        sent = text[len(self._before) :]
        self._before = self._squeezed(text)[1 - len(self._label) :]
        return sent
