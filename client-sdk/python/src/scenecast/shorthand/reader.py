"""Fills messages from dicts, lists and arrays."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from .. import names, proto
from ..schema import Field, fields_of, folded
from ..wire import append_packed
from .abbreviations import expanded, forms_of, is_list
from .scalars import DTYPES, read_array, read_color, read_scalar, read_text, refusal, wrong
from .spelling import hint_for

DIGEST_PREFIX = "sha256:"

M = TypeVar("M", bound=proto.Message)


@dataclass(frozen=True)
class PendingAsset:
    """A file's path, its bytes or an image's pixels, which must be uploaded to fill in `asset`."""

    source: Any
    asset: proto.Asset
    path: str


class Reader:
    """`wire_id` gives the ID of a name that is a string. None leaves all names as they are."""

    def __init__(self, wire_id: Callable[[str], str] | None = names.escape) -> None:
        self.pending: list[PendingAsset] = []
        self._wire_id = wire_id

    def read(self, message: M, value: Any, path: str = "") -> M:
        """Merges `value` into `message`, and returns that."""
        kind = message.DESCRIPTOR.name
        message.SetInParent()
        if isinstance(value, type(message)):
            message.MergeFrom(value)
        elif isinstance(value, Mapping):
            self._read_members(message, value, path)
        elif isinstance(message, proto.Asset):
            self._read_asset(message, value, path)
        else:
            members = expanded(kind, read_color(value, path)
                               if kind == "Color" and isinstance(value, str) else value)
            if members is None:
                raise wrong(value, path, forms_of(kind))
            self._read_members(message, members, path)
        # So that every way to write a colour gives the same message.
        if kind == "Color" and getattr(message, "a") == 1:
            message.ClearField("a")
        return message

    def _read_members(self, message: proto.Message, members: Mapping[Any, Any], path: str) -> None:
        fields = fields_of(message.DESCRIPTOR.name)
        seen: dict[int, str] = {}
        for key, value in members.items():
            inner = f"{path}.{key}" if path else str(key)
            field = fields.get(key) or fields.get(folded(str(key)))
            if field is None:
                hint = hint_for(str(key), (one.json_name for one in fields.values()))
                raise refusal(inner, f"is not a field of {message.DESCRIPTOR.name}{hint}")
            if value is None:
                continue
            if seen.setdefault(field.slot, key) != key:
                raise refusal(path, f'has both "{seen[field.slot]}" and "{key}"; give only one')
            if field.is_map:
                self._read_map(getattr(message, field.name), field, value, inner)
            elif field.repeated:
                self._read_list(message, field, value, inner)
            elif field.kind == "message":
                self.read(getattr(message, field.name), value, inner)
            else:
                setattr(message, field.name, self._scalar(field, value, inner))

    def _name(self, field: Field, value: Any, path: str) -> str:
        if self._wire_id is None:
            return read_text(value, path)
        if names.holds_parts(field):
            return names.part_name(read_text(value, path))
        if not names.holds_ids(field):
            return read_text(value, path)
        if is_list(value) and len(value) == 2:
            return names.to_wire((read_text(value[0], path), read_text(value[1], path)))
        return self._wire_id(read_text(value, path))

    def _scalar(self, field: Field, value: Any, path: str) -> Any:
        return (self._name if field.kind == "string" else read_scalar)(field, value, path)

    def _read_map(self, entries: Any, field: Field, value: Any, path: str) -> None:
        if not isinstance(value, Mapping):
            raise wrong(value, path, "an object, keyed by name")
        for given, entry in value.items():
            key = self._name(field, given, f"a key of {path}")
            if field.kind == "message":
                self.read(entries[key], entry, f"{path}.{given}")
            else:
                entries[key] = read_scalar(field, entry, f"{path}.{given}")

    def _read_list(self, message: proto.Message, field: Field, value: Any, path: str) -> None:
        if hasattr(value, "__array__"):
            value = np.asarray(value)
        if not is_list(value):
            raise wrong(value, path, "a list")
        if isinstance(value, np.ndarray) and field.kind in DTYPES and value.dtype.kind in "iuf":
            append_packed(message, field.number, read_array(field, value, path),
                          varints=field.kind == "uint32")
            return
        items, stride = getattr(message, field.name), field.rule.stride
        for index, item in enumerate(value):
            inner = f"{path}[{index}]"
            if field.kind == "message":
                self.read(items.add(), item, inner)
            elif not (stride and is_list(item)):
                items.append(self._scalar(field, item, inner))
            elif len(item) == stride:
                items.extend(read_scalar(field, one, inner) for one in item)
            else:
                raise wrong(item, inner, f"a list of {stride}")

    def _read_asset(self, asset: proto.Asset, value: Any, path: str) -> None:
        if isinstance(value, str) and value.startswith(DIGEST_PREFIX):
            asset.sha256 = read_text(value, path).removeprefix(DIGEST_PREFIX)
        elif isinstance(value, (str, os.PathLike, bytes, bytearray, memoryview, np.ndarray)):
            self.pending.append(PendingAsset(value, asset, path))
        else:
            raise wrong(value, path, "a file's path")
