// Brings a boat into the scene "coast", waits for the lighthouse's beam, and takes a picture. The
// boat leaves with the program. docs/tutorials/shared-scene.md explains it.

#include <algorithm>
#include <iostream>

#include <scenecast/scenecast.h>

namespace sc = scenecast;

int main() try {
  const sc::Client client = sc::Client::Connect({.author = "sailor"}).value();
  const sc::RemoteScene scene = client.GetScene("coast").value();
  const sc::Presence presence = scene.Join().value();

  const sc::Node boat{.position = {-11, 0, 6},
                      .tags = {"boat"},
                      .model = sc::Model{.asset = scene.UploadFile("boat.obj").value()}};
  const sc::Position arrived =
      scene.Commit(sc::Edit().CreateNode("boat", boat).OwnNode("boat")).value().position;
  std::cout << "sailor: the boat arrived at revision " << arrived.revision << "\n";

  sc::Watch watch = scene.OpenWatch({.filter = {.ids = {"beam"}}}).value();
  const auto shows_beam = [](const sc::Change& change) {
    return change.node && change.node->visible == true;
  };
  sc::WatchEvent event = watch.Next().value();
  while (std::ranges::none_of(event.changes, shows_beam)) event = watch.Next().value();

  const sc::Still still = scene.Render({.shot = {640, 360}}).value();
  std::cout << "sailor: the picture shows revision " << still.info.position.revision << "\n";

  const absl::Status saved = still.Save("visit.png");
  std::cout << (saved.ok() ? "sailor: wrote visit.png" : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
