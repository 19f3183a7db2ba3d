#!/usr/bin/env python3
"""Writes sofa.glb and building.glb, the models of the examples here: make_models.py FOLDER"""
import itertools
import json
import math
import struct
import sys
import zlib
from pathlib import Path
from typing import Any, Sequence

Vector = Sequence[float]


def weave_png() -> bytes:
    """A grey cloth, so that a material's colour can tint it."""
    def chunk(body: bytes) -> bytes:
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    def level(x: int, y: int) -> int:
        across = x if (x // 8 + y // 8) % 2 else y
        return round(170 + 85 * math.sin(math.pi * (across % 8 + 0.5) / 8))

    rows = b"".join(bytes([0, *(level(x, y) for x in range(16))]) for y in range(16))
    header = b"IHDR" + struct.pack(">IIBBBBB", 16, 16, 8, 0, 0, 0, 0)
    chunks = [header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


class Model:
    """A glTF file in which each part is a box."""

    def __init__(self, colors: dict[str, Vector]) -> None:
        self.materials = list(colors)
        self.data = bytearray()
        self.meshes: dict[str, int] = {}
        self.file: dict[str, Any] = {
            "asset": {"version": "2.0"}, "nodes": [], "meshes": [], "accessors": [],
            "bufferViews": [], "materials": [
                {"name": name, "pbrMetallicRoughness": {
                    "baseColorFactor": [*rgb, 1], "metallicFactor": 0, "roughnessFactor": 0.8}}
                for name, rgb in colors.items()]}

    def append(self, kind: str, entry: dict[str, Any]) -> int:
        self.file.setdefault(kind, []).append(entry)
        return len(self.file[kind]) - 1

    def view(self, data: bytes) -> int:
        entry = {"buffer": 0, "byteOffset": len(self.data), "byteLength": len(data)}
        self.data += data + bytes(-len(data) % 4)
        return self.append("bufferViews", entry)

    def accessor(self, rows: Sequence[Vector]) -> int:
        width = len(rows[0])
        data = b"".join(struct.pack(f"<{width}f" if width > 1 else "<I", *row) for row in rows)
        return self.append("accessors", {
            "bufferView": self.view(data), "count": len(rows),
            "componentType": 5126 if width > 1 else 5125,
            "type": f"VEC{width}" if width > 1 else "SCALAR",
            "min": [min(column) for column in zip(*rows)],
            "max": [max(column) for column in zip(*rows)]})

    def texture(self, material: str, png: bytes) -> None:
        image = self.append("images", {"bufferView": self.view(png), "mimeType": "image/png"})
        surface = self.file["materials"][self.materials.index(material)]["pbrMetallicRoughness"]
        surface["baseColorTexture"] = {"index": self.append("textures", {"source": image})}

    def box(self, size: Vector, radius: float, material: str) -> int:
        """Each face is a grid, whose outer rows bend around the edges."""
        steps = [-1, -0.6, -0.3, -1e-9, 1e-9, 0.3, 0.6, 1] if radius else [-1e-9, 1e-9]
        count = len(steps)
        positions: list[Vector] = []
        normals: list[Vector] = []
        uvs: list[Vector] = []
        indices: list[Vector] = []
        grid = range(count)
        for axis, side, row, column in itertools.product(range(3), (1, -1), grid, grid):
            if max(row, column) < count - 1:
                indices += [[len(positions) + k] for k in (0, 1, count + 1, 0, count + 1, count)]
            turned = [side, steps[column] * side, steps[row]]
            way = turned[-axis:] + turned[:-axis]
            normal = [one / math.hypot(*way) for one in way]
            at = [math.copysign(s / 2 - radius, n) + n * radius for s, n in zip(size, normal)]
            positions.append(at)
            normals.append(normal)
            uvs.append([30 * at[axis - 1], 30 * at[axis - 2]])
        attributes = {"POSITION": positions, "NORMAL": normals, "TEXCOORD_0": uvs}
        return self.append("meshes", {"primitives": [{
            "attributes": {name: self.accessor(rows) for name, rows in attributes.items()},
            "indices": self.accessor(indices), "material": self.materials.index(material)}]})

    def part(self, name: str, material: str, size: Vector, place: Vector, radius: float = 0,
             **extras: Any) -> None:
        key = repr((size, radius, material))
        if key not in self.meshes:
            self.meshes[key] = self.box(size, radius, material)
        self.append("nodes", {
            "name": name, "mesh": self.meshes[key], "translation": place, "extras": extras})

    def save(self, path: Path) -> None:
        self.append("scenes", {"nodes": list(range(len(self.file["nodes"])))})
        self.append("buffers", {"byteLength": len(self.data)})
        text = json.dumps(self.file).encode()
        text += b" " * (-len(text) % 4)
        chunks = b"".join(struct.pack("<I4s", len(body), kind) + body
                          for kind, body in ((b"JSON", text), (b"BIN", bytes(self.data))))
        path.write_bytes(struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks)


def sofa() -> Model:
    model = Model({"fabric": [0.5, 0.5, 0.5], "pillows": [0.9, 0.8, 0.6], "wood": [0.4, 0.2, 0.1]})
    model.texture("fabric", weave_png())
    model.texture("pillows", weave_png())
    model.part("frame", "fabric", [1.8, 0.16, 0.85], [0, 0.24, 0], 0.03)
    model.part("back", "fabric", [1.8, 0.5, 0.14], [0, 0.53, -0.36], 0.04)
    for name, side in ("left", -1), ("right", 1):
        model.part(f"seat-{name}", "fabric", [0.89, 0.17, 0.72], [0.45 * side, 0.4, 0.08], 0.06)
        model.part(f"rest-{name}", "fabric", [0.88, 0.44, 0.2], [0.45 * side, 0.68, -0.21], 0.09)
        model.part(f"arm-{name}", "fabric", [0.17, 0.5, 0.86], [0.98 * side, 0.41, 0], 0.06)
        model.part(f"pillow-{name}", "pillows", [0.4, 0.34, 0.14], [0.64 * side, 0.65, -0.05], 0.07)
        for end, z in ("front", 0.34), ("back", -0.34):
            model.part(f"leg-{name}-{end}", "wood", [0.06, 0.2, 0.06], [0.8 * side, 0.1, z], 0.02)
    return model


def building() -> Model:
    model = Model({"concrete": [0.5] * 3, "plaster": [0.8, 0.72, 0.6], "pipe": [0.7, 0.1, 0.1]})
    for storey in range(4):
        y = 3 * storey
        model.part(f"slab-{storey}", "concrete", [20, 0.3, 12], [0, y, 0], storey=storey)
        for number, (x, z) in enumerate(itertools.product(range(-8, 9, 4), (-4, 0, 4))):
            model.part(f"wall-{storey}-{number}", "plaster", [3, 2.7, 0.2], [x, y + 1.5, z],
                       storey=storey)
        for number, z in enumerate((-2, 2)):
            model.part(f"pipe-{storey}-{number}", "pipe", [18, 0.3, 0.3], [0, y + 2.4, z], 0.14,
                       storey=storey, system="heating")
    return model


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sofa().save(Path(sys.argv[1], "sofa.glb"))
    building().save(Path(sys.argv[1], "building.glb"))
