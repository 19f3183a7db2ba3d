"""Reads a scene, from a file or from a dict of the same form."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from . import names, proto
from .errors import Error, InvalidArgument, NotFound
from .generated import STUDIO_LOOK
from .schema import folded
from .shorthand.json_text import parse_json
from .shorthand.reader import PendingAsset, Reader
from .shorthand.scalars import wrong

Source = Mapping[str, Any] | str | os.PathLike[str]


@dataclass(frozen=True)
class SceneFile:
    scene: proto.Scene
    pending: list[PendingAsset]
    # None for a dict.
    path: Path | None = None


def _fill_in(message: Any, defaults: Any) -> None:
    """Copies each field that `message` lacks."""
    missing = Reader().read(type(message)(), defaults)
    for field, _ in message.ListFields():
        missing.ClearField(field.name)
    message.MergeFrom(missing)


def _add_studio_look(scene: proto.Scene) -> None:
    _fill_in(scene.environment, STUDIO_LOOK["environment"])
    camera = STUDIO_LOOK["nodes"]["camera"]["camera"]
    cameras = [node.camera for node in scene.nodes.values() if node.HasField("camera")]
    for own in cameras:
        _fill_in(own.post, camera["post"])
    if not cameras:
        # A model of a camera may have that name.
        taken = scene.nodes["camera"].HasField("mesh") or scene.nodes["camera"].HasField("model")
        Reader().read(scene.nodes["camera-2" if taken else "camera"].camera, camera)


def _read(value: Any, reader: Reader) -> proto.Scene:
    if not isinstance(value, Mapping):
        raise wrong(value, "the scene", "an object")
    looks = {key: look for key, look in value.items() if folded(str(key)) == "look"}
    scene = reader.read(proto.Scene(), {key: value[key] for key in value if key not in looks})
    for look in looks.values():
        if look not in ("studio", "none", None):
            raise wrong(look, "look", '"studio" or "none"')
        if look == "studio":
            _add_studio_look(scene)
    return scene


def _ids_in(scene: Mapping[str, Any]) -> Callable[[str], str]:
    """As in a file, "car/door" is a part where the dict has the node "car" and no "car/door"."""
    def table(name: str) -> Mapping[str, Any]:
        entries = scene.get(name)
        return entries if isinstance(entries, Mapping) else {}

    def wire_id(name: str) -> str:
        node, slash, part = name.partition("/")
        whole = name in table("nodes") or name in table("materials")
        owner = table("nodes").get(node) if slash and not whole else None
        has_parts = isinstance(owner, Mapping) and ("model" in owner or "mesh" in owner)
        return names.to_wire((node, part) if has_parts else name)

    return wire_id


def read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise NotFound(f"there is no file {path}") from None
    except (OSError, ValueError) as error:
        raise InvalidArgument(f"cannot read {path}: {error}") from None


def load_scene(source: Source) -> SceneFile:
    if isinstance(source, Mapping):
        reader = Reader(_ids_in(source))
        return SceneFile(_read(source, reader), reader.pending)
    if not isinstance(source, (str, os.PathLike)) or str(source).lstrip().startswith("{"):
        raise wrong(source, "the scene", "a dict, or the path of a scene file")
    path, reader = Path(source), Reader(None)
    value = parse_json(read_file(path), str(path))
    try:
        return SceneFile(_read(value, reader), reader.pending, path)
    except Error as error:
        raise error.within(str(path)) from None


def operations_of(scene: proto.Scene) -> list[proto.Operation]:
    """They merge it into a scene. It is left with only its settings."""
    operations = [proto.Operation(upsert_material=proto.MaterialPatch(id=key, material=value))
                  for key, value in sorted(scene.materials.items())]
    operations += [proto.Operation(upsert_node=proto.NodePatch(id=key, node=value))
                   for key, value in sorted(scene.nodes.items())]
    scene.ClearField("materials")
    scene.ClearField("nodes")
    if scene.ByteSize() > 0:
        operations.insert(0, proto.Operation(update_scene=proto.ScenePatch(scene=scene)))
    return operations
