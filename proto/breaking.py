"""Fails if the protocol has changed in a way that breaks a program written against a release.

    breaking.py RELEASED.desc CURRENT.desc

Anything may be added. What a release has must stay, in its file, with its name, number and type.
A field of fleet.proto, which no user's program speaks, may go if its name is then reserved.
It does not see a change of meaning, such as a narrower range.
"""

import sys
from pathlib import Path
from typing import Any, Iterator

from google.protobuf import descriptor_pb2  # type: ignore

Facts = Iterator[tuple[str, str]]


def enum_facts(scope: str, enum: Any, file: str) -> Facts:
    yield f"enum {scope}.{enum.name}", f"in {file}"
    for value in enum.value:
        # A reason's option is its status code.
        yield (f"value {scope}.{enum.name}.{value.name}",
               f"number {value.number}, options [{value.options.SerializeToString().hex()}]")


def field_facts(scope: str, field: Any, oneofs: Any) -> Facts:
    kind = field.type_name or descriptor_pb2.FieldDescriptorProto.Type.Name(field.type)
    if field.label == field.LABEL_REPEATED:
        kind = f"repeated {kind}"
    elif field.proto3_optional:
        kind = f"optional {kind}"
    elif field.HasField("oneof_index"):
        kind += f" in oneof {oneofs[field.oneof_index].name}"
    yield f"field {scope}.{field.name}", f"number {field.number}, {kind}, JSON {field.json_name}"


def message_facts(scope: str, message: Any, file: str) -> Facts:
    name = f"{scope}.{message.name}"
    yield f"message {name}", f"in {file}"
    for field in message.field:
        yield from field_facts(name, field, message.oneof_decl)
    for enum in message.enum_type:
        yield from enum_facts(name, enum, file)
    for nested in message.nested_type:
        yield from message_facts(name, nested, file)


def file_facts(file: Any) -> Facts:
    for message in file.message_type:
        yield from message_facts(file.package, message, file.name)
    for enum in file.enum_type:
        yield from enum_facts(file.package, enum, file.name)
    for extension in file.extension:
        yield from field_facts(file.package, extension, [])
    for service in file.service:
        yield f"service {file.package}.{service.name}", f"in {file.name}"
        for call in service.method:
            yield (f"call {file.package}.{service.name}.{call.name}",
                   f"{'stream ' * call.client_streaming}{call.input_type} to "
                   f"{'stream ' * call.server_streaming}{call.output_type}")


def facts_of(descriptors: bytes) -> dict[str, str]:
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors).file
    return dict(fact for file in files if file.package.startswith("scenecast")
                for fact in file_facts(file))


def retired_in(descriptors: bytes) -> set[str]:
    files = descriptor_pb2.FileDescriptorSet.FromString(descriptors).file
    return {f"field {file.package}.{message.name}.{name}"
            for file in files if Path(file.name).name == "fleet.proto"
            for message in file.message_type for name in message.reserved_name}


def breaks(released: bytes, current: bytes) -> list[str]:
    before, now = facts_of(released), facts_of(current)
    if not before:
        return ["the released descriptors hold nothing of Scenecast"]
    return [f"{name} was {fact}, and is {now.get(name, 'gone')}"
            for name, fact in before.items() if now.get(name) != fact
            and name not in retired_in(current)]


def main() -> int:
    if len(sys.argv) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    found = breaks(Path(sys.argv[1]).read_bytes(), Path(sys.argv[2]).read_bytes())
    print("\n".join(found) or "nothing that was released has changed")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
