"""Suggests the name that was meant."""

import difflib
from typing import Iterable


def hint_for(given: str, names: Iterable[str]) -> str:
    return "".join(f'; did you mean "{name}"?'
                   for name in difflib.get_close_matches(given[:100], list(names), n=1))
