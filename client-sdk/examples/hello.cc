#include <iostream>

#include <scenecast/scenecast.h>

namespace sc = scenecast;

absl::Status Hello() {
  const auto client = sc::Client::Connect();
  if (!client.ok()) return client.status();
  const auto scene = client->OpenScene("hello");
  if (!scene.ok()) return scene.status();

  sc::Edit edit;
  edit.SetMaterial("red", {.base_color = sc::Rgb(0xe03030), .roughness = 0.5});
  edit.SetNode("crate", {.mesh = sc::Mesh{.shape = sc::Box{}, .material = "red"}});
  const auto still = scene->Render({.edit = edit});
  return still.ok() ? still->Save("hello.png") : still.status();
}

int main() {
  const absl::Status status = Hello();
  std::cout << (status.ok() ? "wrote hello.png" : status.message()) << "\n";
  return status.ok() ? 0 : 1;
}
