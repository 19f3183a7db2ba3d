// Blobs as files, each named by its digest.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::store {

// Thread-safe. Every digest has passed CheckDigest.
class BlobFiles {
 public:
  explicit BlobFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // Call it once, before any write: it also removes the writes that a crash left unfinished.
  std::vector<std::string> Scan() const;

  absl::Status Write(const std::string& digest, std::string_view bytes) const;
  // DATA_DAMAGED unless the bytes have that digest.
  absl::StatusOr<std::string> Read(const std::string& digest) const;
  void Remove(const std::string& digest) const;

 private:
  const std::filesystem::path folder_;
};

}  // namespace scenecast::store
