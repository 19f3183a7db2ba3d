"""Turns messages into dicts that the reader takes back."""

from typing import Any

import numpy as np

from .. import names, proto
from ..schema import Field, fields_of, folded, short_names_of
from ..wire import bytes_of_field
from .abbreviations import VECTORS
from .reader import DIGEST_PREFIX
from .scalars import DTYPES


def _name(field: Field, text: str) -> names.Name:
    return names.from_wire(text) if names.holds_ids(field) else text


def _value(field: Field, value: Any) -> Any:
    if field.kind == "enum":
        return short_names_of(field.type_name).get(value, value)
    if field.kind == "float":
        # The fewest digits that give the same float.
        return float(str(np.float32(value)))
    if field.kind != "message":
        return _name(field, value) if field.kind == "string" and not field.is_map else value
    if field.type_name == "Asset" and not value.files and not value.HasField("conversion"):
        return DIGEST_PREFIX + value.sha256
    if field.type_name not in VECTORS:
        return to_dict(value)
    return [_value(one, getattr(value, name)) for name, one in fields_of(field.type_name).items()
            if name != "a" or value.HasField("a")]


def _array(message: proto.Message, field: Field, values: Any) -> Any:
    if field.kind == "uint32":
        array = np.fromiter(values, np.uint32, len(values))
    else:
        packed = bytes_of_field(message.SerializeToString(), field.number)
        array = np.frombuffer(bytearray(packed), DTYPES[field.kind])
    stride = field.rule.stride
    return array.reshape(-1, stride) if stride > 1 and array.size % stride == 0 else array


def to_dict(message: proto.Message) -> dict[str, Any]:
    """With the fields that are set, under their names in the proto files."""
    fields = fields_of(message.DESCRIPTOR.name)
    members: dict[str, Any] = {}
    for described, value in message.ListFields():
        field = fields[folded(described.name)]
        if field.is_map:
            value = {_name(field, key): _value(field, value[key]) for key in sorted(value)}
        elif field.repeated and field.kind in DTYPES:
            value = _array(message, field, value)
        elif field.repeated:
            value = [_value(field, item) for item in value]
        else:
            value = _value(field, value)
        members[field.name] = value
    return members
