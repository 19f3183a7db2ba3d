// What a caller may do.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "server/base/limits/limits.h"

namespace scenecast::access {

// Each may do what those before it may.
enum class Role {
  // Pictures, picks and input, and nothing of the scene's data.
  kPixels,
  kViewer,
  // An editor who is limited to a subtree.
  kContributor,
  kEditor,
  kAdmin,
};

struct Grant {
  // Empty on a server that has no tokens.
  std::string name;
  Role role = Role::kAdmin;
  // Names, each of which may end in "*". Empty means all.
  std::vector<std::string> scenes;
  // For a contributor, and for a viewer who reads only that.
  std::string subtree;
  bool reads_only_subtree = false;
  bool history = true;
  // It comes from a client certificate, and not from a token.
  bool by_certificate = false;
  // It may bring shader code that the server is not running already.
  bool shaders = true;
  // Only those that are for a client count.
  Limits limits;
  // For a link: its ID, which the scene must still have.
  std::string link;
  // For a link or a JWT.
  std::chrono::system_clock::time_point expires = std::chrono::system_clock::time_point::max();

  bool Covers(const std::string& scene) const;
  // These give PERMISSION_DENIED.
  absl::Status Require(Role needed) const;
  absl::Status Require(const std::string& scene) const;
  absl::Status RequireHistory() const;
  absl::Status RequireWholeScene() const;
  // The node whose subtree is all that it may read. Empty for the whole scene.
  std::string readable() const { return reads_only_subtree ? subtree : ""; }

  // With the quotas that an open call goes on using.
  bool AllowsSameAs(const Grant& other) const {
    return role == other.role && scenes == other.scenes && subtree == other.subtree &&
           shaders == other.shaders && reads_only_subtree == other.reads_only_subtree &&
           history == other.history &&
           limits.max_client_commit_rate == other.limits.max_client_commit_rate;
  }
};

}  // namespace scenecast::access
