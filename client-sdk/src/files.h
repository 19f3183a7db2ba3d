// Reading and writing files, with errors that name the path and the cause.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include <absl/status/statusor.h>

namespace scenecast {

using TakeBytes = std::function<absl::Status(std::string_view)>;

absl::Status ReadInPieces(const std::filesystem::path& path, const TakeBytes& take);
absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path);
absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes);

// In lower case, with its dot.
std::string ExtensionOf(const std::filesystem::path& path);

}  // namespace scenecast
