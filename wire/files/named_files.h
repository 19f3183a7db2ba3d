// Finds the other files that a model or a graph names, which a client must upload with it.
#pragma once

#include <functional>
#include <optional>

#include <absl/status/statusor.h>

#include "wire/files/file_names.h"

namespace scenecast::wire {

// It may return the bytes of materials or of a mesh, and the files that those name then follow.
// The bytes must last until the next call.
using VisitNamedFile =
    std::function<absl::StatusOr<std::optional<std::string_view>>(const NamedFile&)>;

// Visits each once. INVALID_ASSET if the model is of a format that cannot be opened.
absl::Status VisitNamedFiles(std::string_view model, const VisitNamedFile& visit);

// Whether a file of that kind can name others.
inline bool NamesFiles(const NamedFile& file) {
  return file.kind == NamedFile::Kind::kMaterials || file.kind == NamedFile::Kind::kMesh;
}

}  // namespace scenecast::wire
