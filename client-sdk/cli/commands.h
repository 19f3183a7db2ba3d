// What each command of the command line does, once its arguments are parsed.
#pragma once

#include <scenecast/client.h>
#include <scenecast/compare.h>

namespace scenecast::cli {

// Each command reads those that it has flags for.
struct Arguments {
  std::string scene;
  std::string input;
  std::string expected;
  std::string output;
  std::string node;
  std::optional<std::string> clip;
  std::optional<UpAxis> up;
  std::optional<LengthUnit> unit;
  std::string root;
  std::optional<std::string> look;
  std::string camera;
  std::string viewpoint;
  PartFilter where;
  std::string depth;
  std::string normals;
  std::string ids;
  std::string checkpoint;
  std::string epoch;
  std::optional<uint64_t> from;
  std::optional<uint64_t> to;
  std::optional<uint64_t> revision;
  std::optional<uint64_t> tick;
  std::optional<double> max_rate;
  std::optional<double> expires;
  std::optional<std::string> revoke;
  uint64_t count = UINT64_MAX;
  NodeFilter filter;
  Tolerance tolerance;
  uint32_t width = 1280;
  uint32_t height = 720;
  std::optional<double> seconds;
  double fps = 30;
  bool mute = false;
  bool replace = false;
  bool watch = false;
  bool remove = false;
  bool list = false;
  bool ephemeral = false;
  bool live = false;
  bool json = false;
  bool part_ids = false;
  bool transparent = false;
  bool colliders = false;
  std::vector<std::string> nodes;
  Quality quality = Quality::kUnspecified;

  // 0 if none was given.
  uint64_t epoch_number() const { return epoch.empty() ? 0 : std::stoull(epoch, nullptr, 16); }
  std::optional<Moment> moment() const {
    return revision ? std::optional(Moment{epoch_number(), *revision, tick}) : std::nullopt;
  }
};

using Command = absl::Status (*)(const Client& client, const Arguments& arguments);

// diff_command.cc
absl::Status Diff(const Client& client, const Arguments& arguments);

// edit_commands.cc
absl::Status Apply(const Client& client, const Arguments& arguments);
absl::Status Import(const Client& client, const Arguments& arguments);
absl::Status Get(const Client& client, const Arguments& arguments);
absl::Status Step(const Client& client, const Arguments& arguments);

// history_commands.cc
absl::Status Log(const Client& client, const Arguments& arguments);
absl::Status Purge(const Client& client, const Arguments& arguments);
absl::Status Backup(const Client& client, const Arguments& arguments);

// link_commands.cc
absl::Status Share(const Client& client, const Arguments& arguments);

// parts_command.cc
absl::Status Parts(const Client& client, const Arguments& arguments);

// picture_commands.cc
absl::Status Render(const Client& client, const Arguments& arguments);
absl::Status RecordVideo(const Client& client, const Arguments& arguments);
absl::Status CompareFiles(const Arguments& arguments);
Shot ShotOf(const Arguments& arguments);
// A name with no extension, such as /dev/stdout, will do too.
absl::Status CheckExtension(const std::string& path, const std::string& wanted);

// sharing_commands.cc
absl::Status WatchScene(const Client& client, const Arguments& arguments);
absl::Status Who(const Client& client, const Arguments& arguments);
absl::Status Checkpoints(const Client& client, const Arguments& arguments);
absl::Status Restore(const Client& client, const Arguments& arguments);
absl::Status Create(const Client& client, const Arguments& arguments);
absl::Status Export(const Client& client, const Arguments& arguments);

// server_commands.cc
absl::Status List(const Client& client, const Arguments& arguments);
absl::Status Delete(const Client& client, const Arguments& arguments);
absl::Status Particles(const Client& client, const Arguments& arguments);
absl::Status PrintPoses(const Client& client, const Arguments& arguments);
absl::Status Stats(const Client& client, const Arguments& arguments);
absl::Status Info(const Client& client, const Arguments& arguments);

void PrintWarnings(const CommitResponse& answer);

}  // namespace scenecast::cli
