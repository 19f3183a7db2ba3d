// A Store in one SQLite file, in WAL mode.
#pragma once

#include <memory>

#include "server/store/store.h"

namespace scenecast::store {

// It checks the file's structure first. Writes that wait together share one sync.
absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path, bool create);

}  // namespace scenecast::store
