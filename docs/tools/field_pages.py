"""A page for each public .proto file, and their index."""

import re
from pathlib import PurePosixPath
from typing import Any, Iterator

from google.protobuf import descriptor_pb2, message as protobuf_message  # type: ignore

from tools.field_rules import GRPC_CODES, Options, range_of
from tools.markdown import anchor, code_block, escape, page, paragraph, table

PACKAGE = "scenecast.v1"
INTERNAL = {"fleet", "options", "stored", "stored_particles"}

# Where an element is in its file: field numbers of descriptor.proto, each followed by an index.
Location = tuple[int, ...]
FILE_MESSAGE, FILE_ENUM, FILE_SERVICE, FILE_SYNTAX = 4, 5, 6, 12
MESSAGE_MESSAGE, MESSAGE_ENUM, MESSAGE_ONEOF = 3, 4, 8
MEMBER = 2  # A message's field, an enum's value or a service's method.

INTRODUCTION = """\
These pages are generated from the [`.proto` files](../../../proto/scenecast/v1). A scene starts at
[`Scene`](scene.md#scene), and the calls are in [the service](service.md).

- Fields have the names that [scene files](../scene-files.md) use, such as `baseColor`. The `.proto`
  files, their comments and the C++ SDK spell the same name `base_color`.
- Numbers must be finite. The range of a vector or a list holds for each of its numbers.
- An ID must name something that exists when the commit ends. An empty ID names nothing.
- A field that is marked *optional* can be left out, which is not the same as setting it to zero."""


def stem(file: Any) -> str:
    return PurePosixPath(file.name).stem


def types_in(file: Any) -> Iterator[tuple[str, Any, Location]]:
    """Each message and enum with its name, such as Outer.Inner, and its location."""
    def walk(scope: str, types: Any, where: Location) -> Iterator[tuple[str, Any, Location]]:
        for i, type_ in enumerate(types):
            name = scope + type_.name
            yield name, type_, (*where, i)
            if isinstance(type_, descriptor_pb2.DescriptorProto):
                yield from walk(f"{name}.", type_.nested_type, (*where, i, MESSAGE_MESSAGE))
                yield from walk(f"{name}.", type_.enum_type, (*where, i, MESSAGE_ENUM))

    yield from walk("", file.message_type, (FILE_MESSAGE,))
    yield from walk("", file.enum_type, (FILE_ENUM,))


def is_map_entry(type_: Any) -> bool:
    return isinstance(type_, descriptor_pb2.DescriptorProto) and bool(type_.options.map_entry)


class Protocol:
    """What the pages need to know about one another."""

    def __init__(self, files: Any) -> None:
        self.files = sorted((file for file in files
                             if file.package == PACKAGE and stem(file) not in INTERNAL), key=stem)
        if not self.files or not all(file.HasField("source_code_info") for file in self.files):
            raise ValueError(f"the descriptors must hold {PACKAGE}, with --include_source_info")
        self.options = Options(files)
        self._types = {f".{PACKAGE}.{name}": (stem(file), type_)
                       for file in self.files for name, type_, _ in types_in(file)}

    def link(self, full_name: str) -> str:
        name = full_name.removeprefix(f".{PACKAGE}").removeprefix(".")
        if full_name not in self._types:
            return name
        return f"[{name}]({self._types[full_name][0]}.md#{anchor(name)})"

    def type_of(self, field: Any) -> str:
        _, target = self._types.get(field.type_name, ("", None))
        if target is not None and is_map_entry(target):
            return "map from {} to {}".format(*map(self.type_of, target.field))
        name = (self.link(field.type_name) if field.type_name
                else str(field.Type.Name(field.type)).removeprefix("TYPE_").lower())
        if field.label == field.LABEL_REPEATED:
            return f"list of {name}"
        return f"optional {name}" if field.proto3_optional else name

    def prose(self, comment: str) -> str:
        """A comment as one line of Markdown, with links to the .proto files that it names."""
        pages = "|".join(map(stem, self.files))
        return re.sub(rf"`[^`]+`|(?<![\w/])({pages})\.proto\b",
                      lambda found: f"[{found[0]}]({found[1]}.md)" if found[1] else found[0],
                      escape(" ".join(comment.split())))


class FilePage:
    def __init__(self, protocol: Protocol, file: Any) -> None:
        self._protocol = protocol
        self._file = file
        self._locations = {tuple(location.path): location
                           for location in file.source_code_info.location}

    def summary(self) -> str:
        """The first sentence of the file's comment."""
        return self._protocol.prose(re.split(r"(?<=\.)\s", self._comment((FILE_SYNTAX,)))[0])

    def text(self) -> str:
        source = f"proto/{self._file.name}"
        blocks = [*self._paragraphs((FILE_SYNTAX,)),
                  paragraph(f"Generated from [{source}](../../../{source}). "
                            "[The index](README.md) says how to read the tables.")]
        for i, service in enumerate(self._file.service):
            blocks += [f"## {service.name}", *self._service(service, (FILE_SERVICE, i))]
        in_source_order = sorted(
            (found for found in types_in(self._file) if not is_map_entry(found[1])),
            key=lambda found: list(self._locations[found[2]].span[:2]))
        for name, type_, where in in_source_order:
            is_message = isinstance(type_, descriptor_pb2.DescriptorProto)
            blocks += [f"## {name}", *self._paragraphs(where),
                       *(self._message if is_message else self._enum)(type_, where)]
        return page(f"{stem(self._file)}.proto", source, blocks)

    def _comment(self, where: Location) -> str:
        location = self._locations[where]
        comments = [*location.leading_detached_comments, location.leading_comments,
                    location.trailing_comments]
        return "\n".join(filter(None, comments))

    def _cell(self, where: Location) -> str:
        return self._protocol.prose(self._comment(where))

    def _paragraphs(self, where: Location) -> Iterator[str]:
        """A paragraph with an indented line or a list keeps its layout."""
        for text in re.split(r"\n\s*\n", self._comment(where).strip("\n")):
            if text.startswith(" - "):
                yield "\n".join("- " + paragraph(self._protocol.prose(item)).replace("\n", "\n  ")
                                for item in re.split(r"^ - ", text, flags=re.M)[1:])
            elif re.search(r"^   ", text, re.M):
                yield code_block(text)
            else:
                yield paragraph(self._protocol.prose(text))

    def _service(self, service: Any, where: Location) -> Iterator[str]:
        link = self._protocol.link
        yield from self._paragraphs(where)
        yield table(["Method", "Request", "Response", "Meaning"],
                    ([f"`{method.name}`",
                      "stream of " * method.client_streaming + link(method.input_type),
                      "stream of " * method.server_streaming + link(method.output_type),
                      self._cell((*where, MEMBER, i))] for i, method in enumerate(service.method)))

    def _message(self, message: Any, where: Location) -> Iterator[str]:
        rows = []
        for i, field in enumerate(message.field):
            rule = self._protocol.options.of(field).get("rule")
            kind = self._protocol.type_of(field)
            rows.append([f"`{field.json_name}`",
                         f"{kind}, a component" if rule and rule.component else kind,
                         range_of(rule) if rule else "", self._cell((*where, MEMBER, i))])
        yield table(["Field", "Type", "Range", "Meaning"], rows) or "It has no fields."
        for i in range(len(message.oneof_decl)):
            # protoc makes up a oneof for each optional field.
            names = [f"`{field.json_name}`" for field in message.field if not field.proto3_optional
                     and field.HasField("oneof_index") and field.oneof_index == i]
            if names:
                yield paragraph(f"At most one of these is set: {', '.join(names)}. "
                                + self._cell((*where, MESSAGE_ONEOF, i)))
        if self._protocol.options.of(message).get("whole"):
            yield "A patch replaces this message whole, and never merges into it."

    def _enum(self, enum: Any, where: Location) -> Iterator[str]:
        # The same rule as ShortName, by which scene files are read.
        prefix = enum.value[0].name.rpartition("_")[0] + "_"
        rows = []
        for i, value in enumerate(enum.value):
            short, meaning = value.name.removeprefix(prefix), self._cell((*where, MEMBER, i))
            if short == "UNSPECIFIED" and not meaning:
                continue
            # Errors give their reasons in upper case, and scene files use lower case.
            code = self._protocol.options.of(value).get("code")
            rows.append([f"`{short if code else short.lower()}`", f"`{value.name}`",
                         f"`{GRPC_CODES[code]}`" if code else "", meaning])
        yield table(["Value", "Full name", "gRPC code", "Meaning"], rows)


def field_pages(descriptors: bytes) -> dict[str, str]:
    """The pages' texts, by their paths in docs/reference."""
    try:
        protocol = Protocol(descriptor_pb2.FileDescriptorSet.FromString(descriptors).file)
    except (protobuf_message.DecodeError, TypeError) as error:
        raise ValueError(f"not the output of protoc --include_imports: {error}") from error
    files = {stem(file): FilePage(protocol, file) for file in protocol.files}
    index = table(["Page", "Subject"],
                  ([f"[{name}]({name}.md)", file.summary()] for name, file in files.items()))
    return {"fields/README.md": page("Fields", "docs/tools/field_pages.py", [INTRODUCTION, index]),
            **{f"fields/{name}.md": file.text() for name, file in files.items()}}
