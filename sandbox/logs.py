"""A program's log, of bounded size."""

import codecs
import re
from collections import deque
from itertools import pairwise

LOG_BYTES = 16_384
_MAX_DATA_BYTES = 1 << 20
_MAX_DATA_LINE = 1000
_DATA_LINE = re.compile(rb"\[[PT]?DATA\+?\][^\n]{0,200}")


class Log:
    """Keeps the head and the tail of what is written to it, and during which move each part was.

    Lines with a tag such as [DATA] are also kept apart, since they count wherever they stand.
    """

    def __init__(self, max_bytes: int = LOG_BYTES) -> None:
        self._half = max_bytes // 2
        self.clear()

    def clear(self) -> None:
        self.move = 0  # for the owner to set
        self._head = bytearray()
        self._tail = bytearray()
        self._written = self._marked = 0
        self._head_marks: list[tuple[int, int]] = []  # where a move's part starts, and the move
        self._tail_marks: deque[tuple[int, int]] | None = None  # most logs stay empty
        self._data_lines = bytearray()
        self._open_line = b""

    def write(self, data: bytes) -> None:
        if not data:
            return
        if self.move != self._marked:
            self._mark()
        self._keep_data_lines(data)
        self._written += len(data)
        if room := self._half - len(self._head):
            self._head += data[:room]
            data = data[room:]
        self._tail += data[-self._half :]
        del self._tail[: -self._half]

    def _keep_data_lines(self, data: bytes) -> None:
        whole, _, rest = (self._open_line + data).rpartition(b"\n")
        self._open_line = rest[-_MAX_DATA_LINE:]
        if b"DATA" in whole and len(self._data_lines) < _MAX_DATA_BYTES:
            self._data_lines += b"".join(line + b"\n" for line in _DATA_LINE.findall(whole))

    @property
    def data_lines(self) -> bytes:
        return bytes(self._data_lines) + self._open_line

    def _mark(self) -> None:
        self._marked = self.move
        if self._written < self._half:
            self._head_marks.append((self._written, self.move))
        else:
            self._tail_marks = self._tail_marks or deque(maxlen=self._half + 1)
            self._tail_marks.append((self._written, self.move))

    def parts(self) -> list[tuple[int, str]]:
        """The text, cut by move. What came before the first is under 0."""
        if not self._written:
            return []
        head = len(self._head)
        tail_start = self._written - len(self._tail)
        dropped = tail_start - head
        gap = f"\n[... {dropped:,} bytes left out ...]\n".encode() if dropped else b""
        kept = self._head + gap + self._tail
        starts = {0: 0} | dict(self._head_marks)
        starts |= {head + len(gap) + max(at - tail_start, 0): move for at, move in self._tail_marks or ()}
        decode = codecs.getincrementaldecoder("utf-8")("replace").decode
        return [
            (starts[start], decode(kept[start:end], end == len(kept)))
            for start, end in pairwise([*starts, len(kept)])
        ]

    def text(self) -> str:
        return "".join(text for _, text in self.parts())

    def last_words(self) -> str:
        """The end, where a runtime says why it gave up."""
        return "\n".join(self.text()[-1500:].strip().splitlines()[-16:])
