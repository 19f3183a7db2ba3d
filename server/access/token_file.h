// The access tokens, from a file that may change as the server runs. docs/operations/access.md has
// its form.
#pragma once

#include <filesystem>
#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "server/access/grant.h"

namespace scenecast::access {

// Thread-safe. It keeps only digests, and no error of its own shows a token.
class TokenFile {
 public:
  TokenFile(std::filesystem::path path, const Limits& limits)
      : path_(std::move(path)), limits_(limits) {}

  // Whether the tokens changed. A bad file leaves them as they were, and is reported once.
  absl::StatusOr<bool> Reload();

  // Null for an unknown one. It takes the same time whichever token matches, and however nearly.
  std::shared_ptr<const Grant> Find(const std::string& digest) const;
  // That of the first of a certificate's names that has an entry, or null.
  std::shared_ptr<const Grant> FindCertificate(const std::vector<std::string>& names) const;

 private:
  const std::filesystem::path path_;
  const Limits limits_{};

  mutable std::mutex mutex_;
  std::vector<std::pair<std::string, std::shared_ptr<const Grant>>> grants_;
  // The digest of the file, or of why it could not be read.
  std::string seen_;
};

}  // namespace scenecast::access
