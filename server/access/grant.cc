#include "server/access/grant.h"

#include <algorithm>

#include "wire/status/errors.h"

namespace scenecast::access {

bool Grant::Covers(const std::string& scene) const {
  return scenes.empty() || std::ranges::any_of(scenes, [&](const std::string& pattern) {
           return pattern.ends_with('*') ? scene.starts_with(pattern.substr(0, pattern.size() - 1))
                                         : scene == pattern;
         });
}

absl::Status Grant::Require(Role needed) const {
  if (role >= needed) return absl::OkStatus();
  const char* who = needed == Role::kAdmin       ? "an admin"
                    : needed == Role::kViewer    ? "a viewer"
                    : role == Role::kContributor ? "an editor who is not limited to a subtree"
                                                 : "an editor";
  return wire::Error(
      v1::REASON_PERMISSION_DENIED,
      fmt::format("this is for {}, and the token {} is not one", who, wire::Quoted(name)));
}

absl::Status Grant::Require(const std::string& scene) const {
  if (Covers(scene)) return absl::OkStatus();
  return wire::Error(
      v1::REASON_PERMISSION_DENIED,
      fmt::format("the token {} is not for the scene {}", wire::Quoted(name), wire::Quoted(scene)));
}

}  // namespace scenecast::access
