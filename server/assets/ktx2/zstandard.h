// Levels that are supercompressed with Zstandard.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::assets::ktx2 {

// The level's first `length` bytes. Unless `more_follows`, they must be all that it holds.
absl::StatusOr<std::string> Decompress(std::string_view level, size_t length, bool more_follows);

}  // namespace scenecast::assets::ktx2
