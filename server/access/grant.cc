#include "server/access/grant.h"

#include <algorithm>

#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

std::string HolderOf(const Grant& grant) {
  if (!grant.link.empty()) return "a link";
  return (grant.by_certificate ? "the certificate " : "the token ") + wire::Quoted(grant.name);
}

}  // namespace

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
  return wire::Error(v1::REASON_PERMISSION_DENIED,
                     fmt::format("this is for {}, and {} is not one", who, HolderOf(*this)));
}

absl::Status Grant::Require(const std::string& scene) const {
  if (Covers(scene)) return absl::OkStatus();
  return wire::Error(
      v1::REASON_PERMISSION_DENIED,
      fmt::format("{} is not for the scene {}", HolderOf(*this), wire::Quoted(scene)));
}

absl::Status Grant::RequireHistory() const {
  if (history) return absl::OkStatus();
  return wire::Error(v1::REASON_PERMISSION_DENIED,
                     fmt::format("history shows what was deleted, so it is for an editor or a "
                                 "viewer with \"history\": true, and {} does not have that right",
                                 HolderOf(*this)));
}

absl::Status Grant::RequireWholeScene() const {
  if (!reads_only_subtree) return absl::OkStatus();
  return wire::Error(
      v1::REASON_PERMISSION_DENIED,
      fmt::format("this could show any part of the scene, and {} may read only the subtree of {}",
                  HolderOf(*this), wire::Quoted(subtree)));
}

}  // namespace scenecast::access
