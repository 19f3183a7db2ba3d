// Blobs as files, each named by its digest.
#pragma once

#include <filesystem>

#include "server/store/blob_backend.h"

namespace scenecast::store {

class BlobFiles final : public BlobBackend {
 public:
  explicit BlobFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  bool shared() const override { return false; }
  // It also removes the writes that a crash left unfinished.
  std::vector<std::string> Scan() const override;
  absl::Status Write(const std::string& digest, std::string_view bytes) const override;
  absl::StatusOr<std::optional<std::string>> Read(const std::string& digest) const override;
  // A file stays until it is removed.
  absl::StatusOr<std::vector<std::string>> Keep(const std::vector<std::string>&) const override {
    return std::vector<std::string>();
  }
  void Remove(const std::string& digest) const override;

 private:
  const std::filesystem::path folder_;
};

}  // namespace scenecast::store
