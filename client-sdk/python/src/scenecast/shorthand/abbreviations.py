"""The forms that some messages take besides a dict."""

from numbers import Real
from typing import Any

import numpy as np

from ..schema import fields_of

VECTORS = ("Vec2", "Vec3", "Quat", "Color")
_MAIN_FIELDS = {"Texture": "asset", "Shader": "asset", "MaterialGraph": "asset",
                "CameraTexture": "node", "Text": "content"}


def is_list(value: Any) -> bool:
    return isinstance(value, (list, tuple, range)) or (
        isinstance(value, np.ndarray) and value.ndim > 0)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def expanded(message: str, value: Any) -> dict[str, Any] | None:
    """The dict that `value` stands for, or None if the message has no such form."""
    if message in _MAIN_FIELDS:
        return {_MAIN_FIELDS[message]: value}
    items = value if is_list(value) else [value]
    if message in VECTORS:
        # A colour may leave out its alpha.
        fits = len(items) == len(fields_of(message)) or (message, len(items)) == ("Color", 3)
        named = zip(fields_of(message), items)
        return {name: "nothing" if item is None else item for name, item in named} if fits else None
    of_numbers = len(items) > 0 and _is_number(items[0])
    if message == "Amount" and len(items) == 2:
        return {"min": items[0], "max": items[1]}
    if message == "Amount":
        return {"value": value} if _is_number(value) else None
    if message == "ShaderValue":
        return {"numbers": items} if of_numbers else {
            "color" if isinstance(value, str) else "flag": value}
    if message == "GraphValue":
        return {"numbers": items} if of_numbers else {
            "color" if isinstance(value, str) and value.startswith("#") else "name": value}
    if message == "Colors":
        # A list of numbers is one colour.
        return {"values": [value] if of_numbers else items}
    return {"numbers" if of_numbers else "names": items} if message == "Frames" else None


def forms_of(message: str) -> str:
    """For an error."""
    if message == "Color":
        return "a CSS colour, or from 0 to 1 [r, g, b]"
    if message in VECTORS:
        return f"[{', '.join(fields_of(message))}]"
    if message == "Amount":
        return 'a number, [min, max], or an object such as {"values": [...]}'
    return "an object"
