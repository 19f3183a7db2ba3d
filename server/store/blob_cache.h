// Copies of a shared backend's blobs, on this machine's disk.
#pragma once

#include <list>
#include <map>
#include <mutex>

#include "server/store/blob_files.h"

namespace scenecast::store {

// Thread-safe. Those that were used longest ago make room. A file that cannot be written or read,
// or that is damaged, is only a miss.
class BlobCache {
 public:
  // It makes the folder, and takes in what is there.
  static absl::StatusOr<std::unique_ptr<BlobCache>> Open(const std::filesystem::path& folder,
                                                         uint64_t most_bytes);
  BlobCache(const std::filesystem::path& folder, uint64_t most_bytes)
      : files_(folder), most_bytes_(most_bytes) {}

  std::optional<std::string> Find(const std::string& digest);
  void Add(const std::string& digest, std::string_view bytes);

 private:
  void NoteUse(const std::string& digest, uint64_t size);

  const BlobFiles files_;
  const uint64_t most_bytes_;
  std::mutex mutex_;
  // Digests and sizes, the latest last.
  using Order = std::list<std::pair<std::string, uint64_t>>;
  Order order_;
  std::map<std::string, Order::iterator> places_;
  uint64_t bytes_ = 0;
};

}  // namespace scenecast::store
