#include "server/store/postgres/postgres_blobs.h"

#include <set>

#include "server/store/disk.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::store {

absl::Status PostgresBlobs::Write(const std::string& digest, std::string_view bytes) const {
  // Any chunks that are there are replaced, since an upload is how a damaged blob is mended.
  Batch batch = {{"INSERT INTO scenecast.blobs VALUES ($1, $2, now()) ON CONFLICT (digest) DO "
                  "UPDATE SET size = excluded.size, used = now()",
                  {digest, static_cast<int64_t>(bytes.size())}},
                 {"DELETE FROM scenecast.chunks WHERE blob = $1", {digest}}};
  for (size_t offset = 0; offset < bytes.size(); offset += wire::kChunkBytes) {
    batch.push_back({"INSERT INTO scenecast.chunks VALUES ($1, $2, $3)",
                     {digest, static_cast<int64_t>(offset / wire::kChunkBytes),
                      SqlBytes{bytes.substr(offset, wire::kChunkBytes)}}});
  }
  RETURN_IF_ERROR(database_.Run(batch));
  if (cache_ != nullptr) cache_->Add(digest, bytes);
  return absl::OkStatus();
}

absl::StatusOr<std::optional<std::string>> PostgresBlobs::Read(const std::string& digest) const {
  // Even one in the cache must be known to last.
  ASSIGN_OR_RETURN(const std::vector<std::string> gone, Keep({digest}));
  if (!gone.empty()) return std::nullopt;
  if (auto cached = cache_ == nullptr ? std::nullopt : cache_->Find(digest)) return cached;
  std::string bytes;
  RETURN_IF_ERROR(
      database_.Run({{"SELECT bytes FROM scenecast.chunks WHERE blob = $1 ORDER BY number",
                      {digest},
                      [&](const SqlRow& row) {
                        bytes += row.Bytes(0);
                        return absl::OkStatus();
                      }}}));
  if (wire::DigestOf(bytes) != digest)
    return Damaged(database_.label(), "the bytes of blob " + digest + " do not have that digest");
  bytes.shrink_to_fit();
  if (cache_ != nullptr) cache_->Add(digest, bytes);
  return bytes;
}

absl::StatusOr<std::vector<std::string>> PostgresBlobs::Keep(
    const std::vector<std::string>& digests) const {
  std::set<std::string> gone(digests.begin(), digests.end());
  // Locked in one order, since servers keep the same blobs.
  RETURN_IF_ERROR(database_.Run(
      {WithoutFlush(),
       {"UPDATE scenecast.blobs SET used = now() WHERE digest IN (SELECT digest FROM "
        "scenecast.blobs"
        " WHERE digest = ANY ($1) ORDER BY digest FOR NO KEY UPDATE) RETURNING digest",
        {SqlArray(digests)},
        [&](const SqlRow& row) {
          gone.erase(row.Bytes(0));
          return absl::OkStatus();
        }}}));
  return std::vector(gone.begin(), gone.end());
}

absl::Status PostgresBlobs::Collect(Seconds retention) const {
  return database_.Run(
      {{"WITH named AS MATERIALIZED (SELECT unnest(assets) AS digest FROM scenecast.log WHERE "
        "assets <> '{}'"
        " UNION SELECT unnest(assets) FROM scenecast.snapshots WHERE assets <> '{}')"
        " DELETE FROM scenecast.blobs WHERE digest IN (SELECT digest FROM scenecast.blobs b"
        " WHERE used < now() - make_interval(secs => $1) AND NOT EXISTS (SELECT FROM named WHERE "
        "named.digest = b.digest)"
        " LIMIT 1000 FOR UPDATE SKIP LOCKED)",
        {std::to_string(retention.count())}}});
}

}  // namespace scenecast::store
