#include <iostream>

#include "room.h"

int main() try {
  const scenecast::RemoteScene scene =
      scenecast::Client::Connect().value().OpenScene("room").value();
  const absl::Status saved = scene.Render({.edit = BuildRoom()}).value().Save("room.png");
  std::cout << (saved.ok() ? "wrote room.png" : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
