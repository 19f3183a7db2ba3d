// The public keys with which an identity provider's JWTs are checked.
#pragma once

#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::access {

bool IsUrl(const std::string& source);
// Only HTTPS can be trusted, unless the host is this machine.
absl::Status CheckKeySource(const std::string& source);
// From a file or a URL. It may take some seconds.
absl::StatusOr<std::string> FetchKeys(const std::string& source);

// `text` is a JSON Web Key Set, or PEM public keys. It gives its RSA and elliptic-curve signing
// keys, each as PEM, and fails if there are none.
absl::StatusOr<std::vector<std::string>> ParseKeys(const std::string& text);

}  // namespace scenecast::access
