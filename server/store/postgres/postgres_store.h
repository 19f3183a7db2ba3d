// Scenes in PostgreSQL.
#pragma once

#include "server/base/concurrency/combiner.h"
#include "server/store/postgres/database.h"
#include "server/store/store.h"

namespace scenecast::store {

// Its writes, all but Import, need the server to have a lease.
class PostgresStore final : public Store {
 public:
  explicit PostgresStore(Database& database) : database_(database) {}

  bool shared() const override { return true; }
  absl::StatusOr<std::map<std::string, WriteLease>> List() override;
  absl::StatusOr<StoredScene> Load(WriteLease write_lease) override;
  absl::StatusOr<std::string> Lineage() override;
  absl::StatusOr<std::map<std::string, int64_t>> ListAll() override;
  absl::StatusOr<StoredScene> Read(int64_t scene, bool with_checkpoints) override;
  absl::StatusOr<std::optional<std::string>> ReadSegment(int64_t scene,
                                                         const std::string& digest) override;
  absl::StatusOr<WriteLease> Create(const std::string& name, const Run& snapshot) override;
  absl::Status Delete(WriteLease write_lease) override;
  absl::Status Append(WriteLease write_lease, uint64_t first, const Run& entry) override;
  absl::Status Compact(WriteLease write_lease, uint64_t log_start, const Run& snapshot) override;
  absl::Status PutCheckpoint(WriteLease write_lease, const std::string& name,
                             const Run& checkpoint) override;
  absl::Status PutSegment(WriteLease write_lease, const std::string& digest,
                          std::string_view bytes) override;
  absl::Status KeepSegments(WriteLease write_lease, const std::set<std::string>& digests) override;

  // A whole scene from another store.
  struct ImportedScene {
    std::string name;
    // It tells a second try from another scene of that name.
    std::string origin;
    // Its snapshot has the empty name, and the others are checkpoints.
    std::map<std::string, Run> runs;
    // As in Leases::Summary.
    std::string summary;
    double expire_after_seconds = 0;
    // The number of its log's first piece, and the log.
    uint64_t log_start = 0;
    Run log{};
    // By digest.
    std::map<std::string, std::string> segments{};
  };
  // It then has no owner. False if it has arrived before, and ALREADY_EXISTS if another has the
  // name.
  absl::StatusOr<bool> Import(const ImportedScene& imported);

 private:
  struct Appended {
    WriteLease write_lease;
    uint64_t first = 0;
    const Run* entry = nullptr;
    absl::Status status{};
  };

  Statement Hold(WriteLease write_lease) const;
  // `batch` runs first, in the same transaction.
  absl::StatusOr<StoredScene> ReadAfter(Batch batch, int64_t scene, bool with_checkpoints);
  absl::Status AppendAll(std::span<Appended* const> entries, Purpose purpose);

  Database& database_;
  Combiner<Appended> appends_;
};

}  // namespace scenecast::store
