// Copies a data directory into a fleet's database.
#pragma once

#include <functional>
#include <string>

#include <absl/status/status.h>

#include "server/base/limits/limits.h"

namespace scenecast::fleet {

// Each scene arrives whole or not at all, and one that an earlier run copied is passed over. It
// goes on past a scene that fails, and fails at the end. `report` gets a line about each.
absl::Status CopyDataDirectory(const std::string& data_dir, const std::string& url,
                               const Limits& limits,
                               const std::function<void(const std::string&)>& report);

}  // namespace scenecast::fleet
