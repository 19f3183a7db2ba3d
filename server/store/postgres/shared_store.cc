#include "server/store/postgres/shared_store.h"

#include "wire/status/status_macros.h"

namespace scenecast::store {

absl::StatusOr<std::unique_ptr<SharedStore>> SharedStore::Open(const std::string& url,
                                                               const std::string& blob_cache,
                                                               const Limits& limits) {
  std::unique_ptr<BlobCache> cache;
  if (!blob_cache.empty()) {
    ASSIGN_OR_RETURN(cache, BlobCache::Open(blob_cache, limits.max_blob_cache_bytes));
  }
  ASSIGN_OR_RETURN(auto database, Database::Open(url, limits));
  return std::make_unique<SharedStore>(std::move(database), std::move(cache),
                                       std::chrono::milliseconds(limits.lease_milliseconds));
}

}  // namespace scenecast::store
