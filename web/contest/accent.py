"""A contest's own colour, made as much darker or lighter as text in it needs."""

import colorsys
from typing import TypeAlias

Colour: TypeAlias = tuple[float, ...]  # red, green and blue, from 0 to 1

# The backgrounds of base.css that are nearest to their text. The margin over WCAG's 4.5 is for tinted ones.
_LIGHT = "#edebe4"
_DARK = "#242836"
_CONTRAST = 5.4


def _read(text: str) -> Colour:
    return tuple(each / 255 for each in bytes.fromhex(text[1:]))


def _luminance(colour: Colour) -> float:
    linear = (each / 12.92 if each <= 0.04045 else ((each + 0.055) / 1.055) ** 2.4 for each in colour)
    return sum(weight * each for weight, each in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def _legible(accent: str, background: str, end: float) -> str:
    """The accent colour, with its lightness moved towards `end` until it stands out from the background."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_read(accent))
    for step in range(101):
        colour = colorsys.hls_to_rgb(hue, lightness + (end - lightness) * step / 100, saturation)
        own = _luminance(colour) + 0.05
        other = _luminance(_read(background)) + 0.05
        if (own / other if end else other / own) >= _CONTRAST:
            break
    return "#" + bytes(round(255 * each) for each in colour).hex()


def accent_style(accent: str) -> str:
    if not accent:
        return ""
    light = _legible(accent, _LIGHT, 0)
    dark = _legible(accent, _DARK, 1)
    return (
        f":root {{ --accent: light-dark({light}, {dark}); --on-accent: light-dark(#ffffff, #11131a);"
        f" --glow: color-mix(in srgb, {light} 45%, #11131a); }}\n"
    )
