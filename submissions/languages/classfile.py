"""Reads a JVM class file: the classes that it names, its methods, and the source of its main."""

import io
import struct
from typing import NamedTuple

_CONSTANT_BYTES = {
    3: 4,
    4: 4,
    5: 8,
    6: 8,
    8: 2,
    9: 4,
    10: 4,
    11: 4,
    12: 4,
    15: 3,
    16: 2,
    17: 4,
    18: 4,
    19: 2,
    20: 2,
}
_TEXT = 1
_LONG = 5
_DOUBLE = 6
_CLASS = 7
_PUBLIC_STATIC = 0x9
_PRIVATE = 0x2
_JAVA_25 = 69  # from which a main need be neither public nor static, nor take arguments
_WITH_ARGUMENTS = b"([Ljava/lang/String;)V"


class ClassMember(NamedTuple):
    flags: int
    name: bytes
    kind: bytes
    attributes: dict[bytes, bytes]


class ClassFile(NamedTuple):
    version: int
    texts: dict[int, bytes]  # by their places among the constants
    named_classes: list[bytes]  # as java/lang/String, or [Ljava/lang/String; for an array
    methods: list[ClassMember]
    attributes: dict[bytes, bytes]


def read_class(data: bytes) -> ClassFile:
    """Raises KeyError or struct.error for a damaged file."""
    stream = io.BytesIO(data)

    def take(layout: str) -> tuple[int, ...]:
        return struct.unpack(f">{layout}", stream.read(struct.calcsize(f">{layout}")))

    def attributes() -> dict[bytes, bytes]:
        found = {}
        for _ in range(*take("H")):
            name, size = take("HI")
            found[texts[name]] = stream.read(size)
        return found

    def members() -> list[ClassMember]:
        found = []
        for _ in range(*take("H")):
            flags, name, kind = take("HHH")
            found.append(ClassMember(flags, texts[name], texts[kind], attributes()))
        return found

    version, count = take("6xHH")
    texts = {}
    class_names: list[int] = []
    index = 1
    while index < count:
        if (tag := take("B")[0]) == _TEXT:
            texts[index] = stream.read(*take("H"))
        elif tag == _CLASS:
            class_names += take("H")
        else:
            stream.read(_CONSTANT_BYTES[tag])
        index += 2 if tag in (_LONG, _DOUBLE) else 1
    stream.read(2 * take("6xH")[0])  # the class's interfaces
    members()  # the class's fields
    methods = members()
    return ClassFile(version, texts, [texts[name] for name in class_names], methods, attributes())


def source_of_main(data: bytes) -> str | None:
    """The name of the class's source file, if the class has a main."""
    read = read_class(data)
    mains = [(each.flags, each.kind) for each in read.methods if each.name == b"main"]
    if not any(
        (not flags & _PRIVATE and kind in (_WITH_ARGUMENTS, b"()V"))
        if read.version >= _JAVA_25
        else (flags & _PUBLIC_STATIC == _PUBLIC_STATIC and kind == _WITH_ARGUMENTS)
        for flags, kind in mains
    ):
        return None
    return read.texts[int.from_bytes(read.attributes[b"SourceFile"])].decode(errors="replace")
