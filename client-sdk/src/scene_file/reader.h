// A scene file's JSON into a message, driven by the message's descriptors.
#pragma once

#include <filesystem>

#include "client-sdk/src/local_asset.h"
#include "client-sdk/src/scene_file/json.h"
#include "scenecast/v1/scene.pb.h"

namespace scenecast::scene_file {

// Starts a string that names an uploaded asset, as opposed to a path.
inline constexpr std::string_view kDigestPrefix = "sha256:";

// Asset paths start from `folder`, and their files are added to `files`. The server checks ranges
// and references.
absl::StatusOr<v1::Scene> ReadScene(const Source& source, const Json& root,
                                    const std::filesystem::path& folder, LocalFiles& files);

// A name without its letter case, "_" and "-", so that snake_case and camelCase compare equal.
std::string Folded(std::string_view name);

}  // namespace scenecast::scene_file
