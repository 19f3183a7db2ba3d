"""Each folder of server/ may include lower rows, or its own row where that makes no cycle."""

import graphlib
import pathlib
import re
import unittest

ROOT = pathlib.Path(__file__).parents[1]

# The lowest is first. docs/internals/architecture.md says what each folder is for.
ROWS = [
    ["base"],
    ["store"],
    ["model", "assets", "sim", "physics", "access"],
    ["components", "convert"],
    ["transaction"],
    ["simulation"],
    ["state"],
    ["persistence", "replication", "history"],
    ["scene"],
    ["replica"],
    ["batch", "overlay", "encode"],
    ["render", "audio"],
    ["ipc"],
    ["worker", "scheduler"],
    ["stream", "fleet"],
    ["api"],
    ["transport"],
    ["app"],
]
ROW_OF = {folder: number for number, row in enumerate(ROWS) for folder in row}

# Other people's headers, and the only folders of server/ that may include them.
CONFINED = {
    r"(filament|backend|utils|math|EGL|GL)/": ("render/filament/",),
    r"grpc": ("transport/grpc/", "fleet/"),
    r"boost/": ("transport/web/",),
    r"AL/|opus": ("audio/",),
    r"sndfile|mpg123|ogg/": ("convert/",),
    r"libav": ("encode/",),
    r"(assimp|avif|webp|stb|urdf_parser)/|Imf|zip\.h|\w+\.hxx": ("convert/",),
    r"CGAL/": ("convert/solids/",),
    r"(bt|Bullet|LinearMath)": ("physics/",),
    r"(sqlite3|libpq)": ("store/",),
}


def includes_below(folder):
    for path in sorted((ROOT / folder).rglob("*")):
        if path.suffix in (".h", ".cc"):
            for header in re.findall(r'^#include [<"]([^>"]+)', path.read_text(), re.MULTILINE):
                yield path.relative_to(ROOT).as_posix(), header


def faults_of(includes):
    faults = []
    uses = {}
    for source, header in includes:
        own = source.split("/")[1]
        for pattern, folders in CONFINED.items():
            if re.match(pattern, header) and not source.removeprefix("server/").startswith(folders):
                faults.append(f"{source} includes {header}, which is for {folders[0]}")
        used = header.split("/")[1] if header.startswith("server/") else own
        if ROW_OF[used] > ROW_OF[own]:
            faults.append(f"{source} includes {header}, which is in a higher row")
        elif used != own:
            uses.setdefault(own, set()).add(used)
    try:
        graphlib.TopologicalSorter(uses).prepare()
    except graphlib.CycleError as cycle:
        faults.append("these include one another: " + ", ".join(sorted(set(cycle.args[1]))))
    return faults


class Layers(unittest.TestCase):
    def test_every_folder_has_a_row(self):
        folders = {path.name for path in (ROOT / "server").iterdir() if path.is_dir()}
        self.assertEqual(folders, set(ROW_OF))

    def test_no_include_points_up(self):
        self.assertEqual(faults_of(includes_below("server")), [])

    def test_nothing_of_the_clients_includes_the_server(self):
        for folder in ("wire", "image", "client-sdk", "viewer"):
            found = [pair for pair in includes_below(folder) if pair[1].startswith("server/")]
            self.assertEqual(found, [])

    def test_each_kind_of_fault_is_found(self):
        self.assertEqual(
            faults_of([
                ("server/model/a.h", "server/scene/b.h"),
                ("server/api/c.cc", "grpcpp/grpcpp.h"),
                ("server/stream/d.h", "server/fleet/e.h"),
                ("server/fleet/e.h", "server/stream/d.h"),
                ("server/fleet/e.h", "server/base/f.h"),
            ]),
            [
                "server/model/a.h includes server/scene/b.h, which is in a higher row",
                "server/api/c.cc includes grpcpp/grpcpp.h, which is for transport/grpc/",
                "these include one another: fleet, stream",
            ],
        )
