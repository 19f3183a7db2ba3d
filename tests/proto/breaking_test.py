"""Each kind of change to a small protocol, against proto/breaking.py."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from proto.breaking import breaks

RELEASED = """syntax = "proto3"; package scenecast.v1;
enum Kind { KIND_UNSPECIFIED = 0; KIND_BOX = 1; }
message Other {}
message Node {
  string name = 1;
  optional float size = 2;
  oneof shape { Kind kind = 3; bool empty = 4; }
  map<string, string> data = 5;
}
service Scenes { rpc Get(Node) returns (stream Node); }
"""


def compiled(text, name="a.proto"):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, name).write_text(text)
        subprocess.run(["protoc", "-oa.desc", name], cwd=folder, check=True)
        return Path(folder, "a.desc").read_bytes()


def breaks_after(old, new):
    return "\n".join(breaks(compiled(RELEASED), compiled(RELEASED.replace(old, new))))


class Breaking(unittest.TestCase):
    def test_additions_pass(self):
        for old, new in [("name = 1;", "name = 1; optional int32 more = 9;"),
                         ("BOX = 1;", "BOX = 1; KIND_BALL = 2;"),
                         ("empty = 4;", "empty = 4; Other other = 8;"),
                         ("rpc Get", "rpc Put(Node) returns (Other); rpc Get")]:
            self.assertEqual(breaks_after(old, new), "")

    def test_each_break_is_named(self):
        for old, new, named in [("string name = 1;", "", "Node.name"),
                                ("name = 1", "title = 1", "Node.name"),
                                ("name = 1", "name = 7", "Node.name"),
                                ("name = 1", 'name = 1 [json_name = "n"]', "Node.name"),
                                ("string name", "bytes name", "Node.name"),
                                ("string name", "repeated string name", "Node.name"),
                                ("optional float", "float", "Node.size"),
                                ("bool empty = 4; }", "} bool empty = 4;", "Node.empty"),
                                ("string, string", "string, int32", "DataEntry.value"),
                                ("BOX = 1", "BOX = 2", "KIND_BOX"),
                                ("KIND_BOX", "KIND_CUBE", "KIND_BOX"),
                                ("message Other {}", "", "Other"),
                                ("rpc Get", "rpc Read", "Scenes.Get"),
                                ("stream Node", "Node", "Scenes.Get"),
                                ("Get(Node)", "Get(Other)", "Scenes.Get"),
                                ("scenecast.v1", "scenecast.v2", "v1.Node")]:
            self.assertIn(named, breaks_after(old, new))

    def test_only_the_fleet_may_retire_a_field(self):
        retired = RELEASED.replace("string name = 1;", 'reserved 1; reserved "name";')
        for name, count in [("fleet.proto", 0), ("a.proto", 1)]:
            self.assertEqual(len(breaks(compiled(RELEASED, name), compiled(retired, name))), count)

    def test_an_empty_release_is_no_pass(self):
        self.assertTrue(breaks(b"", compiled(RELEASED)))
