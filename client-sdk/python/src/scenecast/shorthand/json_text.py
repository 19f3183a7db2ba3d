"""JSON as people type it: with comments, trailing commas and numbers such as .5."""

import json
import re
from typing import Any

from ..errors import InvalidArgument

_STRING = r'"(?:[^"\\\r\n]|\\.)*"'
# A no-break space comes with text that was pasted from a web page.
_BLANKS = re.compile(rf"{_STRING}|(//[^\r\n]*|/\*[\s\S]*?\*/|\xa0)|/\*[\s\S]*")
_COMMAS = re.compile(rf"{_STRING}|[\[{{]\s*,|(,)(?=\s*[\]}}])")
_LOOSE_NUMBERS = re.compile(
    rf"{_STRING}|(?<![\w.+-])(?=\+|-?\.|-?0\d|-?\d+\.(?!\d))"
    r"([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)", re.ASCII)


def _blanked(found: re.Match[str]) -> str:
    """So that lines and columns stay as they were."""
    return re.sub(r"[^\r\n]", " ", found[0]) if found[1] else found[0]


def _object_of(members: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in members:
        if key in result:
            raise ValueError(f'an object has "{key}" twice')
        result[key] = value
    return result


def parse_json(data: bytes, name: str) -> Any:
    """An error gives the file's name, and the line and column if it has them."""
    try:
        text = re.sub(r"\r\n?", "\n", data.decode(json.detect_encoding(data)))
        text = _COMMAS.sub(_blanked, _BLANKS.sub(_blanked, text))
        text = _LOOSE_NUMBERS.sub(lambda found: repr(float(found[1])) if found[1] else found[0],
                                  text)
        return json.loads(text, object_pairs_hook=_object_of, strict=False)
    except json.JSONDecodeError as error:
        problem = re.sub("( starting)? at$", "", error.msg[0].lower() + error.msg[1:])
        raise InvalidArgument(f"{name}:{error.lineno}:{error.colno}: {problem}") from None
    except UnicodeDecodeError:
        raise InvalidArgument(f"{name} is not Unicode text; save it as UTF-8") from None
    except RecursionError:
        raise InvalidArgument(f"{name} is nested too deeply") from None
    except ValueError as error:
        raise InvalidArgument(f"{name}: {error}") from None
