// A scene file's JSON into a message, driven by the message's descriptors.
#pragma once

#include <functional>

#include "scenecast/v1/values.pb.h"
#include "wire/scene_file/json.h"

namespace scenecast::scene_file {

// Starts a string that names an uploaded asset, as opposed to a path.
inline constexpr std::string_view kDigestPrefix = "sha256:";

struct ReadOptions {
  // Fills in an asset that is given as a path.
  std::function<absl::Status(const std::string& path, v1::Asset& asset)> find_asset;
  // 0 and 1 may stand for false and true.
  bool numbers_as_flags = false;
};

// `path` is what errors call the object, and is empty for a whole scene. It checks no ranges and no
// references.
absl::Status ReadFields(const Source& source, const Json& object, const std::string& path,
                        const ReadOptions& options, google::protobuf::Message& message);

// A name without its letter case, "_" and "-", so that snake_case and camelCase compare equal.
std::string Folded(std::string_view name);

}  // namespace scenecast::scene_file
