#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

#include <fmt/core.h>
#include <scenecast/looks.h>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/progress_bar.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

using Editor = std::function<absl::StatusOr<CommitResponse>(const RemoteScene&, const Progress&)>;

// Creates the scene if it is missing, and takes that back if the change fails. `remark` is read
// after the change, and ends the report.
absl::Status ChangeScene(const Client& client, const std::string& name, const Editor& change,
                         const std::string& remark = "") {
  absl::StatusOr<RemoteScene> scene = client.CreateScene(name);
  const bool created = scene.ok();
  if (absl::IsAlreadyExists(scene.status())) scene = client.OpenScene(name);
  RETURN_IF_ERROR(scene.status());
  const absl::StatusOr<CommitResponse> answer =
      change(*scene, ProgressBar("uploading", "MB", 1e6).callback());
  if (!answer.ok()) {
    // The condition spares a scene that someone else has begun to fill.
    if (created) client.DeleteScene(name, Position()).IgnoreError();
    return answer.status();
  }
  PrintWarnings(*answer);
  fmt::print("{} is at revision {}{}\n", name, answer->position.revision, remark);
  return absl::OkStatus();
}

// Many files are called scene.gltf, so the name of a file must not take over another node.
absl::StatusOr<std::string> FreeNodeId(const RemoteScene& scene, const std::string& stem,
                                       const Asset& asset) {
  for (int number = 1;; ++number) {
    std::string id = number == 1 ? stem : fmt::format("{}-{}", stem, number);
    ASSIGN_OR_RETURN(Snapshot found, scene.Read({.ids = {id}}));
    // A look may be about to add a node of that name.
    if (found.scene.nodes.empty() && id != "camera") return id;
    const Asset held = found.scene.nodes[id].model.value_or(Model()).asset.value_or(Asset());
    if (held.sha256 == asset.sha256 && held.files == asset.files) return id;
  }
}

absl::StatusOr<Edit> WithLook(const RemoteScene& scene, const std::optional<std::string>& given) {
  ASSIGN_OR_RETURN(Snapshot found, scene.Read({.ids = {"camera"}}));
  // A scene that has ever been changed has the look that its users gave it.
  const std::string name = given.value_or(found.position.revision == 0 ? "studio" : "none");
  if (name == "none") return Edit();
  ASSIGN_OR_RETURN(Scene look, Look(name));
  if (const Node& named = found.scene.nodes["camera"]; named.mesh || named.model)
    look.nodes = {{"camera-2", look.nodes.at("camera")}};
  return Edit().SetScene(look);
}

// An exported scene is known by its first line, whatever it is called. A pipe cannot be a model.
bool IsArchive(const std::filesystem::path& path) {
  std::error_code error;
  if (path.extension() == ".scenecast" || std::filesystem::is_fifo(path, error)) return true;
  std::string start(std::strlen("scenecast archive"), '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start));
  return start == "scenecast archive";
}

}  // namespace

absl::Status Apply(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(
      const SceneFile file,
      arguments.input == "-"
          ? SceneFile::Parse(std::string(std::istreambuf_iterator<char>(std::cin), {}), "stdin")
          : SceneFile::Load(arguments.input));
  return ChangeScene(
      client, arguments.scene, [&](const RemoteScene& scene, const Progress& progress) {
        return scene.Apply(file, {.replace = arguments.replace, .progress = progress});
      });
}

absl::Status Import(const Client& client, const Arguments& arguments) {
  const std::filesystem::path path = arguments.input;
  const bool model = !IsArchive(path);
  const bool for_model = !arguments.node.empty() || arguments.clip || arguments.up ||
                         arguments.unit || !arguments.root.empty() || arguments.look;
  if (model ? arguments.replace : for_model)
    return absl::InvalidArgumentError(
        "--replace is for an exported scene, and the other options are for a model");
  if (!model) {
    return ChangeScene(
        client, arguments.scene, [&](const RemoteScene& scene, const Progress& progress) {
          return scene.Import(path, {.replace = arguments.replace, .progress = progress});
        });
  }
  std::string remark;
  const auto import = [&](const RemoteScene& scene,
                          const Progress& progress) -> absl::StatusOr<CommitResponse> {
    ASSIGN_OR_RETURN(const Asset asset, scene.UploadFile(path, progress, arguments.root));
    std::string node = arguments.node;
    if (node.empty()) {
      ASSIGN_OR_RETURN(node, FreeNodeId(scene, path.stem().string(), asset));
    }
    remark = fmt::format(", with the model as node \"{}\"", node);
    Node patch{.model = Model{.asset = asset, .up = arguments.up, .unit = arguments.unit}};
    if (arguments.clip) patch.animation = Animation{.clip = arguments.clip};
    ASSIGN_OR_RETURN(Edit edit, WithLook(scene, arguments.look));
    absl::StatusOr<CommitResponse> answer = scene.Commit(edit.SetNode(node, patch));
    if (answer.ok()) return answer;
    // The file says more to the user than the operation and the field do.
    constexpr std::string_view kField = "node.model.asset: ";
    const std::string text(answer.status().message());
    const size_t field = text.find(kField);
    return absl::Status(answer.status().code(),
                        arguments.input + ": " +
                            text.substr(field == std::string::npos ? 0 : field + kField.size()));
  };
  return ChangeScene(client, arguments.scene, import, remark);
}

absl::Status Get(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const Snapshot snapshot, scene.Read(arguments.filter, arguments.moment()));
  const std::string text = FormatScene(snapshot.scene);
  std::fwrite(text.data(), 1, text.size(), stdout);
  return absl::OkStatus();
}

absl::Status Step(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  ASSIGN_OR_RETURN(const CommitResponse answer, scene.Commit(Edit().Step(*arguments.seconds)));
  PrintWarnings(answer);
  const uint64_t tick = answer.position.tick;
  fmt::print("{} is at tick {} ({:.3f} s)\n", arguments.scene, tick,
             static_cast<double>(tick) / 60);
  return absl::OkStatus();
}

void PrintWarnings(const CommitResponse& answer) {
  for (const std::string& warning : answer.warnings)
    fmt::print(stderr, "scenecast: warning: {}\n", warning);
}

}  // namespace scenecast::cli
