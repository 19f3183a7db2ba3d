// Our tables in PostgreSQL, which are all in the schema "scenecast".
#pragma once

#include "server/store/postgres/session.h"

namespace scenecast::store {

// The newest that this server reads, and the one that it writes.
inline constexpr int kSchemaVersion = 2;

// Makes them where there are none, migrates earlier ones in one transaction, and leaves alone those
// that are too new. Returns the secret by which the servers know one another.
absl::StatusOr<std::string> PrepareSchema(Session& session, const DatabaseUrl& url);

}  // namespace scenecast::store
