"""Seeded fuzzing of what the package parses. $SCENECAST_FUZZ_ROUNDS makes it longer."""

import os
import random
import re
import struct
import zlib
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest

import scenecast
from scenecast import names, proto
from scenecast.png import decode_png, encode_png
from scenecast.scene_file import load_scene
from scenecast.schema import fields_of, folded
from scenecast.shorthand.reader import Reader
from scenecast.shorthand.writer import to_dict

ROOT = Path(__file__).resolve().parents[2]
SCENES = sorted((ROOT / "client-sdk/examples/scenes").glob("*.json"))
ROUNDS = int(os.environ.get("SCENECAST_FUZZ_ROUNDS", 1500))
TOKENS = [b"null", b"[]", b"{}", b'"', b"/*", b"//", b",", b"1e999", b'"\\ud800"', b"true", b"-.5",
          b"[[1]]", b"NaN", b'"rgb(1,2"', b"\xff", b"9" * 400, b'""', b"[" * 2000, b"[[],[],[]]"]


def test_escaping_is_reversible_both_ways():
    chance = random.Random(0)
    for _ in range(ROUNDS):
        name = "".join(chance.choices(["/", "%", "25", "2F", "2", "F", "a"], k=chance.randrange(8)))
        assert "/" not in names.escape(name) and names.unescape(names.escape(name)) == name
        assert "/" in name or names.escape(names.unescape(name)) == name
    assert names.escape("100%/a") == "100%%2Fa"


def test_each_field_that_is_listed_as_a_name_exists():
    for full_name in names._IDS | names._PARTS:
        message, field = full_name.split(".")
        assert folded(field) in fields_of(message), full_name


def test_the_version_is_the_projects():
    version = re.search(r"scenecast VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    assert f'version = "{version}"' in (ROOT / "client-sdk/python/pyproject.toml").read_text()


@pytest.mark.parametrize("path", SCENES, ids=lambda path: path.stem)
def test_what_is_written_reads_back_the_same(path):
    scene = load_scene(path).scene
    assert Reader().read(proto.Scene(), to_dict(scene)) == scene


def test_a_damaged_scene_file_gives_an_error_of_ours(tmp_path):
    chance, file, loaded = random.Random(1), tmp_path / "scene.json", 0
    for _ in range(ROUNDS):
        words = re.split(rb'("[^"]*"|[-\d.]+|\[[^][]*\])',
                         chance.choice(SCENES).read_bytes()[:9000])
        for _ in range(chance.randrange(1, 3)):
            words[chance.randrange(1, len(words),
                                   2)] = chance.choice(chance.choice([TOKENS, words]))
        file.write_bytes(b"".join(words))
        with suppress(scenecast.InvalidArgument):
            loaded += load_scene(file).scene.ByteSize() > 0
    assert 0 < loaded < ROUNDS / 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_scene_file_may_be_in_any_unicode(tmp_path, encoding):
    (tmp_path / "a.json").write_bytes('// Größe\r\n{"nodes":\xa0{"Größe": {},},}'.encode(encoding))
    assert list(load_scene(tmp_path / "a.json").scene.nodes) == ["Größe"]


def test_pngs_of_the_server_decode_to_its_raw_pixels(scene):
    scene.apply(SCENES[0].with_name("sunset.json"))
    raw, png = (scene.render((90, 70), codec=codec) for codec in ("raw", "png"))
    assert np.array_equal(raw.color, png.color)
    assert np.array_equal(decode_png(encode_png(raw.color), "")[0][..., :3], raw.color)


def png_of(header, rows):
    chunks = [b"IHDR" + header, b"IDAT" + zlib.compress(rows), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(one) - 4) + one + struct.pack(">I", zlib.crc32(one))
        for one in chunks)


def test_each_png_filter():
    rows = bytes([0, 10, 200, 1, 20, 5, 2, 1, 250, 3, 4, 4, 4, 7, 9])
    grey = decode_png(png_of(struct.pack(">IIBBBBB", 2, 5, 8, 0, 0, 0, 0), rows), "")[0][..., 0]
    assert grey.tolist() == [[10, 200], [20, 25], [21, 19], [14, 20], [21, 30]]


def test_a_damaged_png_gives_an_error_of_ours():
    chance, decoded = random.Random(2), 0
    for _ in range(ROUNDS):
        parts = [bytearray(struct.pack(">IIBBBBB", 3, 2, 8, 2, 0, 0, 0)), bytearray(20)]
        part = chance.choice(parts)
        part[chance.randrange(len(part))] = chance.choice([0, 1, 4, 6, 16, 255])
        file = png_of(*map(bytes, parts))
        with suppress(scenecast.InvalidArgument):
            decoded += decode_png(file[:chance.choice([999, chance.randrange(70)])],
                                  "")[0].ndim == 3
    assert 0 < decoded < ROUNDS
