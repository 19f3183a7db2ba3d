// Uploaded bytes in memory, by their SHA-256 digest.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <absl/status/statusor.h>

#include "server/limits/expiring_table.h"
#include "server/limits/memory_budget.h"
#include "wire/digest.h"

namespace scenecast::store {

struct Blob {
  std::string digest;
  std::string bytes;
  MemoryBudget::Lease lease;
};

// Holding one keeps the blob in its store.
using BlobRef = std::shared_ptr<const Blob>;

// Bytes on their way in. Dropping it stores nothing.
class Upload {
 public:
  absl::Status Append(std::string_view bytes);

 private:
  friend class BlobStore;
  Blob blob_;
  uint64_t declared_size_ = 0;
  wire::Hasher hasher_;
};

// Thread-safe.
class BlobStore {
 public:
  BlobStore(const Limits& limits, MemoryBudget& memory, TimeSource now)
      : limits_(limits),
        memory_(memory),
        entries_(limits.asset_retention_seconds, std::move(now)) {}

  absl::StatusOr<Upload> Begin(const std::string& digest, uint64_t size);
  // DIGEST_MISMATCH unless the bytes are what Begin was told.
  absl::Status Finish(Upload upload);

  // Null if it is missing. Finding a blob starts its retention anew.
  BlobRef Find(const std::string& digest);

  // Drops the blobs that nothing has held or found for the retention time.
  void Expire();
  size_t size() const;

 private:
  const Limits& limits_;
  MemoryBudget& memory_;

  mutable std::mutex mutex_;
  ExpiringTable<const Blob> entries_;
};

// INVALID_VALUE, naming `field`, unless `text` has the form of a digest.
absl::Status CheckDigest(const std::string& field, const std::string& text);

}  // namespace scenecast::store
