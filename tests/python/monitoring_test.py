"""The alert rules and the dashboard use only metrics that a server has."""

import json
import os
import re
import urllib.request
from pathlib import Path

import scenecast

SERVER = os.environ.get("SCENECAST_TEST_SERVER", "process")
ROOT = Path(__file__).parents[2]
# A server has these only in a fleet, with TLS, or after a backup.
SOMETIMES = "server/fleet/fleet.cc", "server/api/server_reports.cc"


def test_each_metric_that_they_name_exists():
    with scenecast.start_server(SERVER, flags=["--metrics", "127.0.0.1:0"]) as server:
        port = re.search(r'serving metrics port="?(\d+)', server.log)[1]
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        page = opener.open(f"http://127.0.0.1:{port}/metrics").read().decode()
    known = set(re.findall(r"^scenecast_\w+", page, re.MULTILINE))
    for source in SOMETIMES:
        for name, rest in re.findall(r'\{"(\w+)", (.*)', (ROOT / source).read_text()):
            known.add(f"scenecast_{name}{'_total' if 'kCounter' in rest else ''}")
    rules = (ROOT / "deploy/monitoring/alerts.yaml").read_text()
    panels = json.loads((ROOT / "deploy/monitoring/dashboard.json").read_text())["panels"]
    queries = re.findall(r"expr: (.*)", rules) + [
        target["expr"] for panel in panels for target in panel["targets"]]
    assert len(queries) > 30
    for query in queries:
        used = set(re.findall(r"scenecast_\w+", query))
        assert used and used <= known, query
        assert all(f"stage={stage}" in page for stage in re.findall(r'stage=("\w+")', query))
