#include <cstring>
#include <fstream>
#include <iostream>
#include <iterator>

#include <fmt/core.h>
#include <scenecast/looks.h>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/followed_files.h"
#include "client-sdk/cli/progress_bar.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

// `created` says that the scene is new.
using Editor = std::function<absl::StatusOr<CommitResponse>(const RemoteScene& scene, bool created,
                                                            const Progress&)>;

// Creates the scene if it is missing, and takes that back if the change fails. `remark` is read
// after the change, and ends the report.
absl::Status ChangeScene(const Client& client, const std::string& name, const Editor& change,
                         const std::string& remark = "") {
  absl::StatusOr<RemoteScene> scene = client.CreateScene(name);
  const bool created = scene.ok();
  if (absl::IsAlreadyExists(scene.status())) scene = client.OpenScene(name);
  RETURN_IF_ERROR(scene.status());
  const absl::StatusOr<CommitResponse> answer =
      change(*scene, created, ProgressBar("uploading", "MB", 1e6).callback());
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

// Calls `commit` now and after each save of the files that it reads, until the program is ended.
// Only a first attempt that no save could mend returns.
absl::Status FollowSaves(const std::string& input,
                         const std::function<absl::Status(FollowedFiles&)>& commit) {
  if (std::error_code error; !std::filesystem::is_regular_file(input, error) || input == "-")
    return absl::InvalidArgumentError(input + " is not a file, so --watch cannot follow it");
  absl::Status previous;
  for (bool first = true;; first = false) {
    FollowedFiles files;
    absl::Status status = commit(files);
    const bool unreachable = absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status);
    if (first && (unreachable || absl::IsUnauthenticated(status))) return status;
    if (!status.ok() && !files.Changed() && !(unreachable && status == previous))
      fmt::print(stderr, "scenecast: {}\n", std::string(status.message()));
    previous = status;
    std::fflush(stdout);
    if (unreachable) {
      files.WaitForSave(std::chrono::seconds(1));
    } else {
      files.WaitForSave();
    }
  }
}

FileObserver ObserverFor(FollowedFiles& files) {
  return [&files](const std::filesystem::path& path) { files.Add(path); };
}

absl::Status CheckUnchanged(const FollowedFiles& files) {
  return files.Changed() ? absl::AbortedError("a file was saved while it was being read")
                         : absl::OkStatus();
}

absl::Status ApplyEachSave(const Client& client, const Arguments& arguments) {
  std::optional<SceneFile> applied;
  return FollowSaves(arguments.input, [&](FollowedFiles& files) {
    ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Load(arguments.input, ObserverFor(files)));
    RETURN_IF_ERROR(CheckUnchanged(files));
    RETURN_IF_ERROR(
        ChangeScene(client, arguments.scene,
                    [&](const RemoteScene& scene, bool created, const Progress& progress) {
                      if (created) applied.reset();
                      return scene.Apply(file, {arguments.replace && !applied, progress, applied});
                    }));
    applied = file;
    return absl::OkStatus();
  });
}

// Imports a model, and then each later version of it into the same node.
class ModelImport {
 public:
  explicit ModelImport(const Arguments& arguments) : arguments_(arguments), node_(arguments.node) {}

  // `files` is null unless they are followed.
  absl::Status Run(const Client& client, FollowedFiles* files) {
    // So that it is followed even if the server cannot be reached.
    if (files != nullptr) files->Add(arguments_.input);
    const auto import = [&](const RemoteScene& scene, bool created,
                            const Progress& progress) -> absl::StatusOr<CommitResponse> {
      if (created) imported_.reset();
      ASSIGN_OR_RETURN(const Asset asset,
                       scene.UploadFile(arguments_.input, progress, arguments_.root,
                                        files != nullptr ? ObserverFor(*files) : nullptr));
      if (files != nullptr) RETURN_IF_ERROR(CheckUnchanged(*files));
      ASSIGN_OR_RETURN(const Edit edit, EditFor(scene, asset));
      absl::StatusOr<CommitResponse> answer = scene.Commit(edit);
      if (!answer.ok()) return InFile(answer.status());
      imported_ = asset;
      remark_ = fmt::format(", with the model as node \"{}\"", node_);
      return answer;
    };
    return ChangeScene(client, arguments_.scene, import, remark_);
  }

 private:
  absl::StatusOr<Edit> EditFor(const RemoteScene& scene, const Asset& asset) {
    if (imported_ && imported_->sha256 == asset.sha256 && imported_->files == asset.files)
      return Edit();
    Node patch{.model = Model{.asset = asset, .up = arguments_.up, .unit = arguments_.unit}};
    if (imported_) return Edit().SetNode(node_, patch);
    if (arguments_.node.empty()) {
      const std::string stem = std::filesystem::path(arguments_.input).stem().string();
      ASSIGN_OR_RETURN(node_, FreeNodeId(scene, stem, asset));
    }
    if (arguments_.clip) patch.animation = Animation{.clip = arguments_.clip};
    ASSIGN_OR_RETURN(Edit edit, WithLook(scene, arguments_.look));
    return edit.SetNode(node_, patch);
  }

  // The file says more to the user than the operation and the field do.
  absl::Status InFile(const absl::Status& refusal) const {
    constexpr std::string_view kField = "node.model.asset: ";
    const std::string text(refusal.message());
    const size_t field = text.find(kField);
    return {refusal.code(),
            arguments_.input + ": " +
                text.substr(field == std::string::npos ? 0 : field + kField.size())};
  }

  const Arguments& arguments_;
  std::string node_;
  std::optional<Asset> imported_;
  std::string remark_;
};

}  // namespace

absl::Status Apply(const Client& client, const Arguments& arguments) {
  if (arguments.watch) return ApplyEachSave(client, arguments);
  ASSIGN_OR_RETURN(
      const SceneFile file,
      arguments.input == "-"
          ? SceneFile::Parse(std::string(std::istreambuf_iterator<char>(std::cin), {}), "stdin")
          : SceneFile::Load(arguments.input));
  return ChangeScene(
      client, arguments.scene, [&](const RemoteScene& scene, bool, const Progress& progress) {
        return scene.Apply(file, {.replace = arguments.replace, .progress = progress});
      });
}

absl::Status Import(const Client& client, const Arguments& arguments) {
  const std::filesystem::path path = arguments.input;
  const bool model = !IsArchive(path);
  const bool for_model = !arguments.node.empty() || arguments.clip || arguments.up ||
                         arguments.unit || !arguments.root.empty() || arguments.look ||
                         arguments.watch;
  if (model ? arguments.replace : for_model)
    return absl::InvalidArgumentError(
        "--replace is for an exported scene, and the other options are for a model");
  if (!model) {
    return ChangeScene(
        client, arguments.scene, [&](const RemoteScene& scene, bool, const Progress& progress) {
          return scene.Import(path, {.replace = arguments.replace, .progress = progress});
        });
  }
  ModelImport import(arguments);
  if (!arguments.watch) return import.Run(client, nullptr);
  return FollowSaves(arguments.input,
                     [&](FollowedFiles& files) { return import.Run(client, &files); });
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
