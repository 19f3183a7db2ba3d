"""Puts the options of options.proto into words."""

import re
from typing import Any

from google.protobuf import descriptor_pool, message_factory  # type: ignore

GRPC_CODES = """OK CANCELLED UNKNOWN INVALID_ARGUMENT DEADLINE_EXCEEDED NOT_FOUND ALREADY_EXISTS
    PERMISSION_DENIED RESOURCE_EXHAUSTED FAILED_PRECONDITION ABORTED OUT_OF_RANGE UNIMPLEMENTED
    INTERNAL UNAVAILABLE DATA_LOSS UNAUTHENTICATED""".split()

# One phrase for each field of Rule, in the order in which they are shown.
PHRASES = {
    "min": "at least {}",
    "above": "above {}",
    "max": "at most {}",
    "below": "below {}",
    "stride": "in groups of {}",
    "direction": "not zero",
    "opaque": "alpha must be 1",
    "or_nan": "or NaN",
    "content": "{} asset",
    "refers_to": "a {}'s ID",
    "needs": "with the component `{}`",
    "or_part": "or `NODE/PART`",
    "weak": "which may be deleted later",
    "component": "",  # It restricts no value, so the page shows it with the type.
}


class Options:
    """Reads our extensions, which the stock descriptor classes keep as unknown bytes."""

    def __init__(self, files: Any) -> None:
        pool = descriptor_pool.DescriptorPool()
        for file in files:
            pool.Add(file)
        self._classes = message_factory.MessageFactory(pool).GetMessages(
            [file.name for file in files])

    def of(self, element: Any) -> dict[str, Any]:
        """The options that are set on a field, a message or an enum's value, by name."""
        options = element.options
        parsed = self._classes[options.DESCRIPTOR.full_name].FromString(options.SerializeToString())
        return {field.name: value for field, value in parsed.ListFields()}


def number(value: float) -> str:
    if value == int(value) and abs(value) < 1e9:
        return f"{int(value):,}"
    shortest = next(text for n in range(1, 18) if float(text := f"{value:.{n}g}") == value)
    return re.sub(r"e\+?(-?)0*", r"e\1", shortest)


def range_of(rule: Any) -> str:
    """What a field with this Rule may hold, such as "0 to 1"."""
    values = {}
    for field, value in rule.ListFields():
        if field.name not in PHRASES:
            raise ValueError(f"add a phrase for Rule.{field.name} to docs/tools/field_rules.py")
        if field.enum_type:
            value = field.enum_type.values_by_number[value].name.partition("_")[2].lower()
        values[field.name] = number(value) if isinstance(value, float) else value
    phrases = []
    if "min" in values and "max" in values:
        phrases.append(f"{values.pop('min')} to {values.pop('max')}")
    phrases += [phrase.format(values[name]) for name, phrase in PHRASES.items() if name in values]
    return ", ".join(filter(None, phrases))
