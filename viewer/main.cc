// scenecast-viewer: a window on a scene. It uses only the public SDK.

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include "viewer/viewer.h"

namespace scenecast::viewer {
namespace {

absl::Status Show(const ClientOptions& client_options, std::string name, ViewerOptions options) {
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
  options.subtree = client->info().subtree;
  const absl::StatusOr<RemoteScene> scene = client->GetScene(name);
  return scene.ok() ? RunViewer(*client, *scene, options) : scene.status();
}

int Main(int argc, char** argv) {
  const std::map<std::string, Codec> codecs = {{"h264", Codec::kH264}, {"hevc", Codec::kHevc},
                                               {"av1", Codec::kAv1},   {"jpeg", Codec::kJpeg},
                                               {"png", Codec::kPng},   {"raw", Codec::kRaw}};
  // It waits for its server for as long as the window is open.
  ClientOptions client{.reconnect_for = std::chrono::milliseconds::max()};
  if (const char* user = std::getenv("USER")) client.author = user;
  ViewerOptions viewer;
  ViewOptions& options = viewer.view;
  std::string scene;
  std::string size = "1280x720";
  std::string camera;
  std::string codec = "h264";
  bool mute = false;

  CLI::App app("Shows a scene of a Scenecast server in a window.", "scenecast-viewer");
  app.set_version_flag("--version", SCENECAST_VERSION);
  app.add_option("SCENE", scene, "The scene's name; default the server's first")->type_name("");
  app.add_option("-s,--server", client.address,
                 "The server; default $SCENECAST_SERVER or 127.0.0.1:7421")
      ->type_name("HOST:PORT");
  app.add_option("--name", client.author, "Your name, for others in the scene; default $USER")
      ->type_name("NAME");
  app.add_option("--size", size, "The window's first size; default 1280x720")
      ->type_name("WxH")
      ->check(
          [](const std::string& text) { return std::string(ParseSize(text).status().message()); });
  app.add_option("--camera", camera, "A node with a camera; default the scene's")
      ->type_name("NODE");
  app.add_option("--codec", codec, "h264, hevc, av1, jpeg, png or raw; default h264")
      ->type_name("NAME")
      ->check(CLI::IsMember(codecs).description(""));
  app.add_option("--bitrate", options.stream.bitrate, "The most bits a second")->type_name("N");
  app.add_option("--fps", options.stream.max_fps, "The most frames a second; default 60")
      ->type_name("N");
  app.add_flag("--exact", options.stream.exact, "Keep all detail while the camera moves");
  app.add_flag("--mute", mute, "Start with the sound off");
  app.add_option("--replica", options.replica,
                 "In a fleet, which copy of the scene to view; default 0, its owner's")
      ->type_name("N");
  const std::map<std::string, Quality> qualities = {
      {"draft", Quality::kDraft}, {"balanced", Quality::kBalanced}, {"high", Quality::kHigh}};
  app.add_option("--quality", options.shot.quality,
                 "draft, balanced or high; default as the scene asks")
      ->type_name("NAME")
      ->transform(CLI::CheckedTransformer(qualities).description(""));
  app.add_flag("--fullscreen", viewer.full_screen, "Start on the whole screen");
  app.add_flag("--locked", viewer.locked,
               "Fill the screen, with no keys or panels of its own; Ctrl+Shift+Q quits");
  app.add_option("--viewpoint", options.shot.saved_viewpoint, "Start at a saved viewpoint")
      ->type_name("NODE");
  app.add_flag("--within-content,!--anywhere", viewer.limits.within_content,
               "Keep the content in sight; default only with --locked");
  app.add_option("--home-after", viewer.limits.home_after_seconds,
                 "Fly back to the start when left alone; default 60 with --locked, and else never")
      ->type_name("SECONDS")
      ->check(CLI::Range(0.1, 1e6).description(""));
  app.add_option("--ui-scale", viewer.ui_scale, "Multiplies the size of its text; default 1")
      ->type_name("N")
      ->check(CLI::Range(0.5, 8.0).description(""));
  app.footer("In the window, F1 lists what the mouse and the keys do.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  viewer.author = client.author;
  if (viewer.locked) {
    viewer.limits.within_content = viewer.limits.within_content.value_or(true);
    viewer.limits.home_after_seconds = viewer.limits.home_after_seconds.value_or(60);
  }
  const Shot sized = *ParseSize(size);
  options.shot.width = sized.width;
  options.shot.height = sized.height;
  if (!camera.empty()) options.shot.viewpoint = camera;
  if (!mute) options.stream.audio.emplace();
  options.stream.codecs = {codecs.at(codec), Codec::kH264, Codec::kJpeg};

  const absl::Status status = Show(client, scene, viewer);
  if (!status.ok()) fmt::print(stderr, "scenecast-viewer: {}\n", std::string(status.message()));
  return status.ok() ? 0 : 1;
}

}  // namespace
}  // namespace scenecast::viewer

// NOLINTNEXTLINE(bugprone-exception-escape): only a mistake in declaring a flag would throw.
int main(int argc, char** argv) { return scenecast::viewer::Main(argc, argv); }
