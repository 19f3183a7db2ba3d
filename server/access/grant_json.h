// A grant from its JSON, which an entry of the token file and a JWT's claim both have.
#pragma once

#include <absl/status/statusor.h>
#include <nlohmann/json_fwd.hpp>

#include "server/access/grant.h"

namespace scenecast::access {

// Empty if the key is absent. No error of these two quotes a value, as that could be a secret.
absl::StatusOr<std::string> TextOf(const nlohmann::json& object, const char* key);
// `rights` has a role, perhaps with scenes, a subtree and the like, and no other keys.
absl::StatusOr<Grant> ReadGrant(const std::string& name, const nlohmann::json& rights,
                                const Limits& limits);

// With the defaults of the role that has that name.
absl::StatusOr<Grant> GrantOfRole(const std::string& name, const std::string& role,
                                  const Limits& limits);

}  // namespace scenecast::access
