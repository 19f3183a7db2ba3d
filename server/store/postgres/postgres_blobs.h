// Blobs in PostgreSQL, in chunks.
#pragma once

#include "server/store/blob_cache.h"
#include "server/store/postgres/database.h"

namespace scenecast::store {

class PostgresBlobs final : public BlobBackend {
 public:
  // `cache` may be null.
  PostgresBlobs(Database& database, std::unique_ptr<BlobCache> cache)
      : database_(database), cache_(std::move(cache)) {}

  bool shared() const override { return true; }
  std::vector<std::string> Scan() const override { return {}; }
  absl::Status Write(const std::string& digest, std::string_view bytes) const override;
  absl::StatusOr<std::optional<std::string>> Read(const std::string& digest) const override;
  absl::StatusOr<std::vector<std::string>> Keep(
      const std::vector<std::string>& digests) const override;
  // Another server may need it.
  void Remove(const std::string&) const override {}

  // Deletes some of those that no stored scene names, and that no server has written, read or kept
  // for `retention`.
  absl::Status Collect(Seconds retention) const;

 private:
  Database& database_;
  const std::unique_ptr<BlobCache> cache_;
};

}  // namespace scenecast::store
