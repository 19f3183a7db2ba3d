"""What the protocol's descriptors say of its messages, enums and calls."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from . import proto
from .wire import bytes_of_field

# As in options.proto.
_RULE_OPTION = 74210
_REPEATED = 3
_KINDS = {1: "double", 2: "float", 3: "int64", 4: "uint64", 5: "int32", 6: "fixed64", 7: "fixed32",
          8: "bool", 9: "string", 11: "message", 12: "bytes", 13: "uint32", 14: "enum"}


@dataclass(frozen=True)
class Field:
    name: str
    json_name: str
    # With its message's name, such as "Node.parent".
    full_name: str
    number: int
    # Of a map, these two are of its values.
    kind: str
    type_name: str
    repeated: bool
    is_map: bool
    # The fields of one oneof share it.
    slot: int
    rule: proto.Rule


def folded(name: str) -> str:
    """The same for all ways to spell a name."""
    return name.replace("_", "").replace("-", "").lower()


def _last_name(full_name: str) -> str:
    return full_name.rpartition(".")[2]


_MESSAGES = {one.name: one for file in proto.FILES for outer in file.message_type
             for one in (outer, *outer.nested_type) if not one.options.map_entry}
_ENUMS = {one.name: one for file in proto.FILES
          for scope in (file, *file.message_type) for one in scope.enum_type}
METHODS: dict[str, Any] = {method.name: method for file in proto.FILES
                           for service in file.service for method in service.method}


@cache
def fields_of(message: str) -> dict[str, Field]:
    """By their folded names, in the order of the proto file."""
    described = _MESSAGES[message]
    entries = {one.name: one for one in described.nested_type if one.options.map_entry}
    fields = {}
    for field in described.field:
        entry = entries.get(_last_name(field.type_name))
        value = entry.field[1] if entry else field
        fields[folded(field.name)] = Field(
            field.name, field.json_name, f"{message}.{field.name}", field.number,
            _KINDS[value.type], _last_name(value.type_name), field.label == _REPEATED, bool(entry),
            -1 - field.oneof_index if field.HasField("oneof_index") else field.number,
            proto.Rule.FromString(bytes_of_field(field.options.SerializeToString(), _RULE_OPTION)))
    return fields


@cache
def short_names_of(enum: str) -> dict[int, str]:
    """LIGHT_TYPE_SPOT is "spot". Every enum's first value is its prefix and UNSPECIFIED."""
    values = _ENUMS[enum].value
    return {one.number: one.name[values[0].name.rfind("_") + 1:].lower() for one in values}


@cache
def numbers_of(enum: str) -> dict[str, int]:
    """By each way to give a value, folded."""
    return {folded(name): one.number for one in _ENUMS[enum].value
            for name in (one.name, short_names_of(enum)[one.number], str(one.number))}


def class_of(full_name: str) -> type[proto.Message]:
    found: type[proto.Message] = getattr(proto, _last_name(full_name))
    return found
