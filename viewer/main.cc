// scenecast-viewer: a window on a scene. It uses only the public SDK.

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "viewer/viewer.h"

namespace scenecast::viewer {
namespace {

absl::Status Show(const ClientOptions& client_options, std::string name,
                  const ViewOptions& options) {
  const absl::StatusOr<Client> client = Client::Connect(client_options);
  if (!client.ok()) return client.status();
  if (name.empty()) {
    const auto scenes = client->ListScenes();
    if (!scenes.ok()) return scenes.status();
    if (scenes->empty())
      return absl::NotFoundError(
          "the server has no scenes; make one with scenecast apply or import");
    name = scenes->front().name;
  }
  const absl::StatusOr<RemoteScene> scene = client->GetScene(name);
  return scene.ok() ? RunViewer(*client, *scene, options) : scene.status();
}

int Main(int argc, char** argv) {
  const std::map<std::string, Codec> codecs = {
      {"h264", Codec::kH264}, {"jpeg", Codec::kJpeg}, {"png", Codec::kPng}, {"raw", Codec::kRaw}};
  // It waits for its server for as long as the window is open.
  ClientOptions client{.reconnect_for = std::chrono::milliseconds::max()};
  if (const char* user = std::getenv("USER")) client.author = user;
  ViewOptions options;
  std::string scene;
  std::string size = "1280x720";
  std::string camera;
  std::string codec = "h264";

  CLI::App app("Shows a scene of a Scenecast server in a window.", "scenecast-viewer");
  app.set_version_flag("--version", SCENECAST_VERSION);
  app.add_option("SCENE", scene, "The scene's name; default the server's first")->type_name("");
  app.add_option("-s,--server", client.address,
                 "The server; default $SCENECAST_SERVER or 127.0.0.1:7421")
      ->type_name("HOST:PORT");
  app.add_option("--name", client.author, "Yours, for others in the scene; default $USER")
      ->type_name("NAME");
  app.add_option("--size", size, "The window's first size; default 1280x720")
      ->type_name("WxH")
      ->check(
          [](const std::string& text) { return std::string(ParseSize(text).status().message()); });
  app.add_option("--camera", camera, "A node with a camera; default the scene's")
      ->type_name("NODE");
  app.add_option("--codec", codec, "h264, jpeg, png or raw; default h264")
      ->type_name("NAME")
      ->check(CLI::IsMember(codecs).description(""));
  app.add_option("--bitrate", options.stream.bitrate, "The most bits a second")->type_name("N");
  app.add_option("--fps", options.stream.max_fps, "The most frames a second; default 60")
      ->type_name("N");
  app.footer(
      "Drag to orbit, drag with the right button or Shift to pan, and scroll to zoom.\n"
      "R returns to the scene's camera, S saves a screenshot, O hides the overlay,\nP pauses, and "
      "Q quits.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  options.shot = *ParseSize(size);
  if (!camera.empty()) options.shot.viewpoint = camera;
  options.stream.codecs = {codecs.at(codec), Codec::kJpeg};

  const absl::Status status = Show(client, scene, options);
  if (!status.ok()) fmt::print(stderr, "scenecast-viewer: {}\n", std::string(status.message()));
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace scenecast::viewer

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) { return scenecast::viewer::Main(argc, argv); }
