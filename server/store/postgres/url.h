// The URL of a PostgreSQL database.
#pragma once

#include <string>

#include <absl/status/statusor.h>

namespace scenecast::store {

struct DatabaseUrl {
  // It may hold a password, so it goes nowhere but to libpq.
  std::string text;
  // For messages, such as "PostgreSQL at db:5432/scenes".
  std::string label;
};

// An error repeats nothing of `text`.
absl::StatusOr<DatabaseUrl> ParseDatabaseUrl(const std::string& text);

}  // namespace scenecast::store
