"""Writes an uploaded picture anew, so that nothing in it can run as code.

A large picture takes hundreds of MB to decode. So that happens in a short process of its own, one at a time.
"""

import base64
import io
import re
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from judge.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image as Picture

MAX_MEGAPIXELS = 60
KEPT_PIXELS = 2400  # along the longer side
_STRIP_ROWS = 256
_TIMEOUT_S = 120
_REFUSED = 3  # the process's exit status, when its output is a message for the organizer
_SVG = "http://www.w3.org/2000/svg"
_UNREADABLE = "That is not a picture that can be read. Save it as PNG, JPEG, GIF, WebP or SVG."
_TOO_COSTLY = (
    f"The server ran out of memory or time for this picture. Save it at most {KEPT_PIXELS:,} pixels wide and"
    " high, and try again."
)

_one_at_a_time = threading.Lock()


def rewrite(data: bytes) -> tuple[str, bytes]:
    """The picture's media type, and its new content."""
    command = [sys.executable, "-P", "-m", __name__]
    try:
        with _one_at_a_time:
            done = subprocess.run(
                command, input=data, stdout=subprocess.PIPE, timeout=_TIMEOUT_S, check=False
            )
    except subprocess.TimeoutExpired:
        raise InputError(_TOO_COSTLY) from None
    if done.returncode == _REFUSED:
        raise InputError(done.stdout.decode())
    if done.returncode != 0:  # a signal ended it, or else its traceback is in the server's log
        raise InputError(_TOO_COSTLY if done.returncode < 0 else _UNREADABLE)
    media_type, _, content = done.stdout.partition(b"\n")
    return media_type.decode(), content


def _main() -> int:
    with suppress(OSError):  # if memory runs out, the kernel is to end this process and not the server
        Path("/proc/self/oom_score_adj").write_text("1000")
    data = sys.stdin.buffer.read()
    try:
        media_type, content = _raster(data) or _vector(data)
    except (InputError, MemoryError) as error:
        message = _TOO_COSTLY if isinstance(error, MemoryError) else str(error)
        sys.stdout.buffer.write(message.encode())
        return _REFUSED
    sys.stdout.buffer.write(f"{media_type}\n".encode() + content)
    return 0


def _raster(data: bytes) -> tuple[str, bytes] | None:
    """Rewrites a raster picture: upright, no larger than a screen needs, and without a photograph's place and
    time.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    too_many = InputError(f"The picture is too large: the limit is {MAX_MEGAPIXELS} megapixels.")
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "GIF", "WEBP")) as image:
            kind = "JPEG" if image.format == "MPO" else str(image.format)  # as phones save them
            frames = 1 if kind == "JPEG" else getattr(image, "n_frames", 1)
            if image.width * image.height * frames > MAX_MEGAPIXELS * 10**6:
                raise too_many
            packed = io.BytesIO()
            if frames > 1:
                image.save(packed, kind, save_all=True)
            else:
                upright = ImageOps.exif_transpose(_shrunk(image))
                upright.save(
                    packed, kind, quality=90, icc_profile=image.info.get("icc_profile"), xmp=b"", comment=b""
                )
    except UnidentifiedImageError:
        return None
    except Image.DecompressionBombError:
        raise too_many from None
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(f"The picture is damaged: {error}.") from error
    return f"image/{kind.lower()}", packed.getvalue()


def _shrunk(image: "Picture") -> "Picture":
    """Shrinks a picture.

    One with transparency is resized in strips, since Pillow would first copy all of it.
    """
    from PIL import Image

    scale = KEPT_PIXELS / max(image.size)
    if scale >= 1:
        return image
    width, height = (max(round(side * scale), 1) for side in image.size)
    if image.mode not in ("RGBA", "LA"):
        image.draft(None, (width, height))  # a JPEG can be decoded at a fraction of its size
        image.thumbnail((KEPT_PIXELS, KEPT_PIXELS))
        return image
    narrow = Image.new(image.mode, (width, image.height))
    for top in range(0, image.height, _STRIP_ROWS):
        strip = image.crop((0, top, image.width, min(top + _STRIP_ROWS, image.height)))
        narrow.paste(strip.resize((width, strip.height)), (0, top))
    narrow.info = image.info
    image.close()
    return narrow.resize((width, height))


def _vector(data: bytes) -> tuple[str, bytes]:
    """An SVG that shows this one as an image, where no script runs, even in an archive."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError):
        raise InputError(_UNREADABLE) from None
    if root.tag != f"{{{_SVG}}}svg":
        raise InputError(_UNREADABLE)
    box = re.findall(r"-?[\d.]+(?:e-?\d+)?", root.get("viewBox", ""))[2:4]
    sides = box or re.findall(r"[\d.]+", f"{root.get('width', '')} {root.get('height', '')}")
    width, height = sides if len(sides) == 2 else ("300", "150")
    size = f'width="{width}" height="{height}"'
    image = f'<image {size} href="data:image/svg+xml;base64,{base64.b64encode(data).decode()}"/>'
    return (
        "image/svg+xml",
        f'<svg xmlns="{_SVG}" {size} viewBox="0 0 {width} {height}">{image}</svg>'.encode(),
    )


if __name__ == "__main__":
    sys.exit(_main())
