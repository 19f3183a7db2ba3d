#include <iostream>

#include <scenecast/scenecast.h>

namespace sc = scenecast;

int main() try {
  const sc::RemoteScene scene = sc::Client::Connect().value().OpenScene("hello").value();
  sc::Edit edit;
  edit.SetMaterial("red", {.base_color = sc::Rgb(0xe03030), .roughness = 0.5});
  edit.SetNode("crate", {.mesh = sc::Mesh{.shape = sc::Box{}, .material = "red"}});
  const absl::Status saved = scene.Render({.edit = edit}).value().Save("hello.png");
  std::cout << (saved.ok() ? "wrote hello.png" : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
