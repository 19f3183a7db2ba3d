"""Reads what client-sdk/python/generate.py writes into this folder."""

import json
from importlib import resources
from typing import Any

_FOLDER = resources.files(__name__)
_FACTS = json.loads((_FOLDER / "facts.json").read_bytes())

DESCRIPTORS = (_FOLDER / "protocol.desc").read_bytes()
COLOR_NAMES: dict[str, str] = _FACTS["colors"]
STUDIO_LOOK: dict[str, Any] = _FACTS["studio"]
