"""A program's log, of bounded size."""


class Log:
    """Keeps the head and the tail of what is written to it."""

    def __init__(self, max_bytes: int = 16_384) -> None:
        self._half = max_bytes // 2
        self.clear()

    def clear(self) -> None:
        self._head = b""
        self._tail = bytearray()
        self._written = 0

    def write(self, data: bytes) -> None:
        self._written += len(data)
        if room := self._half - len(self._head):
            self._head += data[:room]
            data = data[room:]
        self._tail += data[-self._half :]
        del self._tail[: -self._half]

    def text(self) -> str:
        dropped = self._written - len(self._head) - len(self._tail)
        gap = f"\n[... {dropped:,} bytes left out ...]\n".encode() if dropped else b""
        return (self._head + gap + self._tail).decode(errors="replace")

    def last_words(self) -> str:
        """The end, where a runtime says why it gave up."""
        return "\n".join(self.text()[-1500:].strip().splitlines()[-16:])
