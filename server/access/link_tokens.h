// The secrets of links. Each is signed, so any server of a fleet can refuse a wrong one before it
// reads a request or loads a scene. Only the scene knows whether a link has been revoked.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include <absl/status/statusor.h>

#include "server/access/grant.h"

namespace scenecast::access {

// Thread-safe.
class LinkTokens {
 public:
  // If `key` is an error, Sign fails with that, and no token is valid.
  LinkTokens(absl::StatusOr<std::string> key, const Limits& limits)
      : key_(std::move(key)), limits_(limits) {}

  const absl::Status& status() const { return key_.status(); }
  // `expires` is in seconds since 1970.
  absl::StatusOr<std::string> Sign(const std::string& scene, const std::string& id,
                                   int64_t expires) const;

  // For the server's other proofs. `claims` must not start as a link does.
  absl::StatusOr<std::string> SignatureOf(const std::string& claims) const;
  // In constant time.
  bool HasSigned(const std::string& claims, const std::string& signature) const;

  // Whether it is meant as a link's, even if it is damaged.
  static bool IsLink(const std::string& token);
  // UNAUTHENTICATED, with a message for the link's visitor, if it is wrong or has expired.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(
      const std::string& token, std::chrono::system_clock::time_point now) const;

 private:
  const absl::StatusOr<std::string> key_;
  const Limits limits_{};
};

absl::Status LinkExpired();

}  // namespace scenecast::access
