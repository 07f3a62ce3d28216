"""The published limits on an upload and on its build."""

from typing import NamedTuple

MB = 1 << 20

PACKED_MB = 20  # unless a contest says otherwise
MAX_PACKED_MB = 200
UNPACKED_MB = 100  # also the most that source text and pasted answers may ever have
FILES = 2000
FOLDER_DEPTH = 20
NAME_BYTES = 200
THINK_SOURCE_MB = 2

BUILD_CPU_S = 120
GAME_BUILD_CPU_S = 600  # for a game's own program, which may have to compile many libraries
BUILD_MEMORY_MB = 2048
BUILD_DISK_MB = 512


def unpacked_mb(upload_mb: int) -> int:
    return max(UNPACKED_MB, upload_mb + 50)


class Room(NamedTuple):
    """What an archive or a folder may hold."""

    unpacked_mb: int
    files: int


def room_for(upload_mb: int) -> Room:
    return Room(unpacked_mb(upload_mb), FILES)


USUAL_ROOM = room_for(PACKED_MB)
LARGEST_ROOM = room_for(MAX_PACKED_MB)
