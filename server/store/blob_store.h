// Uploaded bytes, by their SHA-256 digest. Those in use are in memory.
#pragma once

#include <memory>
#include <mutex>
#include <string>

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include "server/base/concurrency/expiring_table.h"
#include "server/base/limits/memory_budget.h"
#include "wire/protocol/digest.h"

namespace scenecast::store {

class BlobBackend;

struct Blob {
  std::string digest;
  std::string bytes;
  MemoryBudget::Lease lease;
};

// Holding one keeps the blob in its store.
using BlobRef = std::shared_ptr<const Blob>;

// Bytes on their way in. Thread-safe, since a stream may take over from one that is not yet known
// to be broken.
class Upload {
 public:
  // `offset` is at most `received()`. The bytes that it has already are skipped.
  absl::Status Write(uint64_t offset, std::string_view bytes);
  uint64_t received() const;
  // While the result is held, `end` is called if another client needs the upload's memory. It is as
  // MemoryBudget::Loan::Revoke.
  std::shared_ptr<void> OnRevoked(MemoryBudget::Loan::Revoke end);

 private:
  friend class BlobStore;

  void Revoke(const absl::Status& reason);
  bool ended() const;

  std::string id_;
  std::string digest_;
  uint64_t declared_size_ = 0;
  mutable std::mutex mutex_;
  Blob blob_;
  wire::Hasher hasher_;
  // Why it takes no more.
  absl::Status ended_;
  std::list<MemoryBudget::Loan::Revoke> streams_;
  // Last, since it uses the rest.
  std::optional<MemoryBudget::Loan> loan_;
};

// Thread-safe.
class BlobStore {
 public:
  // `backend`, if given, outlives it and gets a copy of each blob.
  BlobStore(const Limits& limits, MemoryBudget& memory, TimeSource now,
            const BlobBackend* backend = nullptr);

  // With an `id`, it is kept for a while after it is dropped, and the same arguments find it again.
  absl::StatusOr<std::shared_ptr<Upload>> Begin(const std::string& digest, uint64_t size,
                                                const std::string& id = "");
  uint64_t Received(const std::string& id);
  // DIGEST_MISMATCH unless the bytes are what Begin was told. Either way the upload is over.
  absl::Status Finish(Upload& upload);

  // Null if it is missing, and an error if its file does not load. It starts the retention anew.
  absl::StatusOr<BlobRef> Find(const std::string& digest);
  // This does neither. Of a shared backend it knows only what it has met, or been told to expect.
  bool Has(const std::string& digest) const;
  void Expect(const std::string& digest);

  // Drops the blobs that nothing has held or found for the retention time.
  // Call it about once a second.
  void Expire(bool files_too = true);
  // A commit has used it, so once nothing holds it, it may go before its time.
  void NoteUsed(const std::string& digest);
  // A client is about to use it, so it has its full time again.
  void NoteWanted(const std::string& digest);

  // While the result is held, the backend keeps the blob, though it need not be in memory.
  std::shared_ptr<void> Pin(const std::string& digest);

  // Frees memory, or returns false. With a backend it drops all that nothing holds, which loses
  // nothing. With none it drops the oldest that was used and is no longer held.
  bool Shed();
  // For a full disk: deletes all that were used and are no longer held.
  void DeleteReplaced();

  size_t size() const;

 private:
  void KeepInVault();

  const Limits& limits_;
  MemoryBudget& memory_;
  const TimeSource now_;
  const BlobBackend* const backend_;
  // For Expire.
  Instant last_kept_;

  mutable std::mutex mutex_;
  ExpiringTable<const Blob> entries_;
  ExpiringTable<Upload> uploads_;
  // When each file was last written or read.
  absl::flat_hash_map<std::string, Instant> on_disk_;
  absl::flat_hash_set<std::string> used_;
  absl::flat_hash_map<std::string, uint64_t> pins_;
};

// INVALID_VALUE, naming `field`, unless `text` has the form of a digest.
absl::Status CheckDigest(const std::string& field, const std::string& text);
// ASSET_NOT_FOUND.
absl::Status MissingAsset(const std::string& field, const std::string& digest);

}  // namespace scenecast::store
