"""CSS colours, in the forms that the other SDKs take."""

import re

from ..generated import COLOR_NAMES
from .spelling import hint_for

_HEX = r"([0-9a-f]{3,4}|[0-9a-f]{6}|[0-9a-f]{8})"


def _from_arguments(arguments: str) -> list[float]:
    words = [re.fullmatch(r"\+?((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)(%?)", word, re.ASCII)
             for word in re.findall(r"[^, /\t]+", arguments)]
    channels = [float(word[1]) / (100 if word[2] else 255 if index < 3 else 1)
                for index, word in enumerate(words) if word]
    if len(channels) == len(words) and len(channels) in (3, 4) and max(channels) <= 1:
        return channels
    raise ValueError("; rgb() takes three numbers from 0 to 255, and perhaps an alpha from 0 to 1")


def parse_color(css: str) -> list[float]:
    """Three or four channels from 0 to 1. A ValueError has advice, to end a sentence with."""
    text = css.strip().lower()
    text = COLOR_NAMES.get(text, text)
    if re.fullmatch(f"#{_HEX}", text):
        digits = text[1:] if len(text) > 5 else re.sub("(.)", r"\1\1", text[1:])
        return [byte / 255 for byte in bytes.fromhex(digits)]
    if found := re.fullmatch(r"rgba?\((.*)\)", text):
        return _from_arguments(found[1])
    if text.startswith("#"):
        raise ValueError("; after # come 3, 4, 6 or 8 hexadecimal digits")
    raise ValueError(hint_for(text, COLOR_NAMES) or "; write #rrggbb, rgb() or a CSS name")
