// The database that --store names.
#pragma once

#include "server/store/postgres/leases.h"
#include "server/store/postgres/postgres_blobs.h"
#include "server/store/postgres/postgres_store.h"

namespace scenecast::store {

struct SharedStore {
  // `blob_cache` is a folder, or empty for none.
  static absl::StatusOr<std::unique_ptr<SharedStore>> Open(const std::string& url,
                                                           const std::string& blob_cache,
                                                           const Limits& limits);

  SharedStore(std::unique_ptr<Database> opened, std::unique_ptr<BlobCache> cache, Seconds lease)
      : database(std::move(opened)),
        scenes(*database),
        blobs(*database, std::move(cache)),
        leases(*database, lease) {}

  const std::unique_ptr<Database> database;
  PostgresStore scenes;
  PostgresBlobs blobs;
  Leases leases;
};

}  // namespace scenecast::store
