// Admits the users of an identity provider by the JWTs that it signs.
#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <thread>

#include <absl/status/statusor.h>

#include "server/access/grant.h"

namespace scenecast::access {

// As the flags that start with --jwt- have them.
struct JwtOptions {
  // A file or a URL. Empty to accept no JWTs.
  std::string keys;
  std::string issuer;
  std::string audience;
  // For a JWT that has no claim "scenecast". Empty to refuse those.
  std::string role;
  std::string name_claim = "sub";
};

// Thread-safe. It reads the keys again on a thread of its own.
class JwtVerifier {
 public:
  // A file of keys must be sound. A URL that does not answer is tried again.
  static absl::StatusOr<std::unique_ptr<JwtVerifier>> Start(const JwtOptions& options,
                                                            const Limits& limits);
  JwtVerifier(JwtOptions options, const Limits& limits)
      : options_(std::move(options)), limits_(limits) {}

  // Whether it has the form of one.
  static bool IsJwt(const std::string& token);
  // UNAUTHENTICATED, with the cause, or UNAVAILABLE while there are no keys.
  absl::StatusOr<std::shared_ptr<const Grant>> Verify(const std::string& token,
                                                      std::chrono::system_clock::time_point now);

 private:
  using Keys = std::shared_ptr<const std::vector<std::string>>;

  absl::Status Reload();
  void KeepKeysFresh(const std::stop_token& stop);

  const JwtOptions options_;
  const Limits limits_;

  std::mutex mutex_;
  // Null until some have been read.
  Keys keys_;
  // A token has failed under `keys_`, as the first one under a new key does.
  bool suspect_ = false;
  // By the token's digest, since checking a signature takes far longer than most calls.
  std::map<std::string, std::shared_ptr<const Grant>> verified_;
  std::condition_variable_any wake_;
  std::jthread thread_;
};

absl::Status TokenExpired();

}  // namespace scenecast::access
