"""Checks and converts single values, and whole arrays of numbers."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InvalidArgument
from ..schema import Field, folded, numbers_of, short_names_of
from .abbreviations import is_list
from .colors import parse_color
from .spelling import hint_for

DTYPES = {"float": "<f4", "double": "<f8", "fixed32": "<u4", "uint32": "<u4"}
_RANGES = {"int32": (-2**31, 2**31 - 1), "int64": (-2**63, 2**63 - 1), "uint32": (0, 2**32 - 1),
           "fixed32": (0, 2**32 - 1), "uint64": (0, 2**64 - 1), "fixed64": (0, 2**64 - 1)}
# The least that rounds to a float's infinity.
_FLOAT_OVERFLOW = 2.0**128 - 2.0**103


def refusal(path: str, problem: str) -> InvalidArgument:
    return InvalidArgument(f"{path or 'the value'} {problem}", field=path)


def wrong(value: Any, path: str, wanted: str) -> InvalidArgument:
    if isinstance(value, np.ndarray):
        shown = f"an array of {value.dtype} with the shape {value.shape}"
    elif is_list(value):
        shown = f"a list of {len(value)}"
    elif isinstance(value, Mapping):
        shown = "an object"
    else:
        shown = json.dumps(value[:60]) if isinstance(value, str) else str(value)[:60]
    return refusal(path, f"is {shown}; it must be {wanted}")


def read_color(css: str, path: str) -> list[float]:
    try:
        return parse_color(css)
    except ValueError as advice:
        raise refusal(path, f"is {json.dumps(css[:60])}, which is not a colour{advice}") from None


def read_text(value: Any, path: str) -> str:
    if not isinstance(value, str):
        raise wrong(value, path, "a string")
    try:
        value.encode()
    except UnicodeEncodeError:
        raise wrong(value, path, "Unicode text") from None
    return value


def _read_enum(field: Field, value: Any, path: str) -> int:
    number = numbers_of(field.type_name).get(folded(str(value)))
    if number is None:
        names = list(short_names_of(field.type_name).values())[1:]
        raise wrong(value, path, f"one of {', '.join(names)}{hint_for(str(value), names)}")
    return number


def _read_number(field: Field, value: Any, path: str) -> float:
    if field.kind == "fixed32" and isinstance(value, str) and not value[:1].isdigit():
        return int(_packed_colors(np.array([read_color(value, path)]))[0])
    if field.kind == "fixed32" and is_list(value):
        raise wrong(value, path, "a CSS colour or 0xRRGGBB; give rows of RGB as a NumPy array")
    try:
        if isinstance(value, (bool, np.bool_, bytes)) or is_list(value):
            raise TypeError
        # Protobuf's JSON lets a number be a string.
        number = math.nan if value is None and field.rule.or_nan else float(value)
    except (TypeError, ValueError, OverflowError):
        raise wrong(value, path, "a number") from None
    if field.kind in _RANGES:
        least, most = _RANGES[field.kind]
        # A float has too few digits for an epoch.
        whole = value if isinstance(value, (int, np.integer)) else number
        if not (least <= whole <= most and whole % 1 == 0):
            raise wrong(value, path, f"a whole number from {least} to {most}")
        return int(whole)
    if field.rule.or_nan and not math.isfinite(number):
        return math.nan
    if abs(number) < (_FLOAT_OVERFLOW if field.kind == "float" else math.inf):
        return float(np.float32(number)) if abs(number) > 3e38 and field.kind == "float" else number
    raise wrong(value, path, "finite")


def read_scalar(field: Field, value: Any, path: str) -> Any:
    if field.kind == "string":
        return read_text(value, path)
    if field.kind == "bool":
        if not isinstance(value, (bool, np.bool_)):
            raise wrong(value, path, "true or false")
        return bool(value)
    return (_read_enum if field.kind == "enum" else _read_number)(field, value, path)


def _packed_colors(colors: NDArray[Any]) -> NDArray[Any]:
    levels = (colors if colors.dtype == np.uint8 else colors * 255 + 0.5).astype(np.uint32)
    return levels[:, 0] << 16 | levels[:, 1] << 8 | levels[:, 2]


def read_array(field: Field, array: NDArray[Any], path: str) -> NDArray[Any]:
    """As a repeated field's own dtype. Rows may be grouped, as those of a scan are."""
    if field.kind == "fixed32" and array.ndim > 1:
        in_range = array.dtype == np.uint8 or (
            array.dtype.kind == "f" and bool(((array >= 0) & (array <= 1)).all()))
        if not in_range or array.shape[-1] not in (3, 4):
            raise wrong(array, path, "rows of red, green and blue, as uint8 or floats from 0 to 1")
        return _packed_colors(array.reshape(-1, array.shape[-1]))
    stride = field.rule.stride
    if stride > 1 and array.ndim > 1 and array.shape[-1] != stride and array.size > 0:
        raise wrong(array, path, f"rows of {stride}")
    with np.errstate(all="ignore"):
        values = array.astype(DTYPES[field.kind], copy=False)
    if field.rule.or_nan:
        # ROS gives an infinity for a reading that is out of range.
        return np.where(np.isinf(values), np.float32("nan"), values)
    good = values == array if values.dtype.kind == "u" else np.isfinite(values)
    if not good.all():
        place = np.unravel_index(good.argmin(), good.shape)
        _read_number(field, array[place].item(), path + "".join(f"[{index}]" for index in place))
    return values
