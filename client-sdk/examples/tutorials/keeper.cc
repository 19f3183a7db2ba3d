// Shows the lighthouse's beam while a boat is in the scene "coast", and ends when the last boat has
// left. docs/tutorials/shared-scene.md explains it.

#include <iostream>
#include <set>

#include <scenecast/scenecast.h>

namespace sc = scenecast;

int main() try {
  const sc::Client client = sc::Client::Connect({.author = "keeper"}).value();
  const sc::RemoteScene scene = client.GetScene("coast").value();
  sc::Watch watch = scene.OpenWatch({.filter = {.tag = "boat"}}).value();

  std::set<std::string> boats;
  bool lit = false;
  while (true) {
    const sc::WatchEvent event = watch.Next(std::chrono::milliseconds::max()).value();
    if (event.kind == sc::WatchEventKind::kSnapshot) boats.clear();
    for (const sc::Change& change : event.changes) {
      if (change.node_id && change.deleted) boats.erase(*change.node_id);
      if (change.node_id && !change.deleted) boats.insert(*change.node_id);
    }
    if (lit == !boats.empty()) continue;

    lit = !boats.empty();
    const sc::Position done =
        scene.Commit(sc::Edit().UpdateNode("beam", {.visible = lit})).value().position;
    std::cout << "keeper: the beam is " << (lit ? "on" : "off") << " at revision " << done.revision
              << "\n";
    if (!lit) return 0;
  }
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
