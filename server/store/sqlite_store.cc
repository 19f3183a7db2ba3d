#include "server/store/sqlite_store.h"

#include <fcntl.h>
#include <unistd.h>

#include "server/base/concurrency/combiner.h"
#include "server/store/disk.h"
#include "server/store/segment_files.h"
#include "server/store/space_reserve.h"
#include "server/store/sqlite.h"
#include "server/store/write_mark.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

using Row = Sqlite::Row;

// With the exclusive lock there is no mapped index, which a full disk would turn into a signal.
constexpr const char* kSettings[] = {
    "PRAGMA locking_mode = EXCLUSIVE", "PRAGMA journal_mode = WAL", "PRAGMA synchronous = FULL",
    "PRAGMA journal_size_limit = 4194304", "PRAGMA temp_store = MEMORY"};

// The snapshot with the empty name is the scene's own, and the others are its checkpoints.
constexpr const char* kSchema[] = {
    "CREATE TABLE IF NOT EXISTS progress (id INTEGER PRIMARY KEY, writes INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS scenes (id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL "
    "UNIQUE,"
    " log_start INTEGER NOT NULL)",
    "CREATE TABLE IF NOT EXISTS log (scene INTEGER, number INTEGER, digest BLOB, bytes BLOB,"
    " PRIMARY KEY (scene, number))",
    "CREATE TABLE IF NOT EXISTS snapshots (scene INTEGER, name BLOB, number INTEGER, digest BLOB, "
    "bytes BLOB,"
    " PRIMARY KEY (scene, name, number))"};

int64_t Signed(uint64_t number) { return static_cast<int64_t>(number); }

class SqliteStore final : public Store {
 public:
  explicit SqliteStore(const std::string& path)
      : database_(path),
        mark_(path + "-mark"),
        reserve_(path + "-reserve"),
        segments_(std::filesystem::path(path).parent_path() / "history") {}

  absl::Status Open(bool create) {
    // It holds connection tokens, and SQLite gives its log the same mode.
    if (create) close(open(database_.path().c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
    RETURN_IF_ERROR(database_.Open());
    // Until it is known to be whole, closing must not fold the log in and delete it.
    database_.KeepLogOnClose(true);
    for (const char* sql : kSettings) RETURN_IF_ERROR(database_.Run(sql));
    RETURN_IF_ERROR(database_.Run("PRAGMA integrity_check(1)", {}, [&](const Row& row) {
      return row.Bytes(0) == "ok" ? absl::OkStatus() : Damaged(database_.path(), row.Bytes(0));
    }));
    for (const char* sql : kSchema) {
      if (create) RETURN_IF_ERROR(database_.Run(sql));
    }
    ASSIGN_OR_RETURN(written_, database_.Number("SELECT writes FROM progress"));
    RETURN_IF_ERROR(mark_.Check(written_, database_.path()));
    database_.KeepLogOnClose(false);
    reserve_.Check().IgnoreError();
    ASSIGN_OR_RETURN(const auto scenes, ListAll());
    std::set<int64_t> numbers;
    for (const auto& entry : scenes) numbers.insert(entry.second);
    return segments_.KeepScenes(numbers);
  }

  bool shared() const override { return false; }

  absl::Status CheckHealth() override {
    // It must not wait behind a large write.
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) {
      health_ = reserve_.Check();
      if (failed_) health_.Update(Transact([] { return absl::OkStatus(); }));
    }
    return health_;
  }

  absl::StatusOr<std::map<std::string, WriteLease>> List() override {
    ASSIGN_OR_RETURN(const auto all, ListAll());
    std::map<std::string, WriteLease> scenes;
    for (const auto& [name, scene] : all) scenes[name] = {scene};
    return scenes;
  }

  absl::StatusOr<StoredScene> Load(WriteLease write_lease) override {
    return Read(write_lease.scene, /*with_checkpoints=*/true);
  }

  absl::StatusOr<std::map<std::string, int64_t>> ListAll() override {
    const std::lock_guard lock(mutex_);
    std::map<std::string, int64_t> scenes;
    RETURN_IF_ERROR(database_.Run("SELECT name, id FROM scenes", {}, [&](const Row& row) {
      scenes[row.Bytes(0)] = row.Number(1);
      return absl::OkStatus();
    }));
    return scenes;
  }

  absl::StatusOr<StoredScene> Read(int64_t scene, bool with_checkpoints) override {
    struct Piece {
      int64_t number = 0;
      std::string digest;
      std::string bytes;
      // Nothing for one of the log.
      std::optional<std::string> snapshot;
    };
    std::vector<Piece> rows;
    std::unique_lock lock(mutex_);
    StoredScene stored;
    ASSIGN_OR_RETURN(stored.log_start,
                     database_.Number("SELECT log_start FROM scenes WHERE id = ?", {scene}));
    RETURN_IF_ERROR(
        database_.Run("SELECT number, digest, bytes FROM log WHERE scene = ? ORDER BY number",
                      {scene}, [&](const Row& row) {
                        rows.push_back({row.Number(0), row.Bytes(1), row.Bytes(2), std::nullopt});
                        return absl::OkStatus();
                      }));
    RETURN_IF_ERROR(
        database_.Run("SELECT number, digest, bytes, name FROM snapshots WHERE scene = ? AND (? OR "
                      "coalesce(length(name), 0) = 0) ORDER BY name, number",
                      {scene, int64_t{with_checkpoints}}, [&](const Row& row) {
                        rows.push_back({row.Number(0), row.Bytes(1), row.Bytes(2), row.Bytes(3)});
                        return absl::OkStatus();
                      }));
    lock.unlock();
    // SQLite checks its own structure, but not what a row holds. Commits need not wait for that.
    for (auto& [number, digest, bytes, snapshot] : rows) {
      RETURN_IF_ERROR(TakePiece(database_.path(), number, digest, std::move(bytes),
                                snapshot ? 0 : stored.log_start, stored.RunOf(snapshot)));
    }
    return stored;
  }

  absl::StatusOr<std::optional<std::string>> ReadSegment(int64_t scene,
                                                         const std::string& digest) override {
    return segments_.Read(scene, digest);
  }

  absl::StatusOr<WriteLease> Create(const std::string& name, const Run& snapshot) override {
    int64_t scene = 0;
    RETURN_IF_ERROR(Write([&]() -> absl::Status {
      ASSIGN_OR_RETURN(
          scene, database_.Number("INSERT INTO scenes (name, log_start) VALUES (?, 0) RETURNING id",
                                  {name}));
      return PutSnapshot(scene, "", snapshot.pieces);
    }));
    return WriteLease{scene};
  }

  absl::Status Delete(WriteLease write_lease) override {
    RETURN_IF_ERROR(DeleteRows(write_lease.scene));
    // If this fails, the next start does it.
    segments_.DeleteScene(write_lease.scene).IgnoreError();
    EraseDeleted().IgnoreError();
    return absl::OkStatus();
  }

  absl::Status Append(WriteLease write_lease, uint64_t first, const Run& run) override {
    const Pieces& entry = run.pieces;
    return Write([&] {
      for (size_t i = 0; i < entry.size(); ++i) {
        RETURN_IF_ERROR(database_.Run(
            "INSERT INTO log VALUES (?, ?, ?, ?)",
            {write_lease.scene, Signed(first + i), wire::DigestOf(entry[i]), entry[i]}));
      }
      return absl::OkStatus();
    });
  }

  absl::Status Compact(WriteLease write_lease, uint64_t log_start, const Run& snapshot) override {
    const int64_t scene = write_lease.scene;
    return Write([&] {
      RETURN_IF_ERROR(database_.Run("UPDATE scenes SET log_start = ? WHERE id = ?",
                                    {Signed(log_start), scene}));
      RETURN_IF_ERROR(database_.Run("DELETE FROM log WHERE scene = ? AND number < ?",
                                    {scene, Signed(log_start)}));
      return PutSnapshot(scene, "", snapshot.pieces);
    });
  }

  absl::Status PutCheckpoint(WriteLease write_lease, const std::string& name,
                             const Run& checkpoint) override {
    return Write([&] { return PutSnapshot(write_lease.scene, name, checkpoint.pieces); });
  }

  absl::Status PutSegment(WriteLease write_lease, const std::string& digest,
                          std::string_view bytes) override {
    RETURN_IF_ERROR(segments_.Put(write_lease.scene, digest, bytes));
    const std::lock_guard lock(mutex_);
    ASSIGN_OR_RETURN(const int64_t exists,
                     database_.Number("SELECT 1 FROM scenes WHERE id = ?", {write_lease.scene}));
    return exists != 0 ? absl::OkStatus() : segments_.DeleteScene(write_lease.scene);
  }

  absl::Status KeepSegments(WriteLease write_lease, const std::set<std::string>& digests) override {
    return segments_.Keep(write_lease.scene, digests);
  }

  absl::Status EraseDeleted() override {
    const std::lock_guard lock(mutex_);
    return database_.Run("PRAGMA wal_checkpoint(TRUNCATE)");
  }

 private:
  struct Job {
    std::function<absl::Status()> body;
    absl::Status status;
  };

  absl::Status Write(std::function<absl::Status()> body) {
    Job mine{std::move(body)};
    writes_.Run({&mine, 1}, [&](const std::vector<Job*>& jobs) {
      const std::lock_guard lock(mutex_);
      const absl::Status together = Transact([&] {
        for (const Job* job : jobs) RETURN_IF_ERROR(job->body());
        return absl::OkStatus();
      });
      // One that is too large for the disk must not fail the small ones beside it.
      for (Job* job : jobs)
        job->status = together.ok() || jobs.size() == 1 ? together : Transact(job->body);
    });
    return mine.status;
  }

  absl::Status Transact(const std::function<absl::Status()>& body) {
    failed_ = true;
    RETURN_IF_ERROR(database_.Transact([&] {
      RETURN_IF_ERROR(body());
      return database_.Run("REPLACE INTO progress VALUES (0, ?)", {written_ + 1});
    }));
    failed_ = false;
    mark_.Set(++written_);
    return absl::OkStatus();
  }

  absl::Status DeleteRows(int64_t scene) {
    const auto remove = [this, scene] {
      RETURN_IF_ERROR(database_.Run("DELETE FROM log WHERE scene = ?", {scene}));
      RETURN_IF_ERROR(database_.Run("DELETE FROM snapshots WHERE scene = ?", {scene}));
      return database_.Run("DELETE FROM scenes WHERE id = ?", {scene});
    };
    if (Write(remove).ok()) return absl::OkStatus();
    // The disk may be full. To overwrite what is deleted would need a log as large as the scene.
    const std::lock_guard lock(mutex_);
    reserve_.Release();
    database_.Run("PRAGMA wal_checkpoint(RESTART)").IgnoreError();
    RETURN_IF_ERROR(database_.Run("PRAGMA secure_delete = FAST"));
    absl::Status removed = Transact(remove);
    database_.Run("PRAGMA secure_delete = ON").IgnoreError();
    return removed;
  }

  absl::Status PutSnapshot(int64_t scene, const std::string& name, const Pieces& pieces) {
    ASSIGN_OR_RETURN(const int64_t exists,
                     database_.Number("SELECT 1 FROM scenes WHERE id = ?", {scene}));
    RETURN_IF_ERROR(
        database_.Run("DELETE FROM snapshots WHERE scene = ? AND name = ?", {scene, name}));
    for (size_t i = 0; exists != 0 && i < pieces.size(); ++i) {
      RETURN_IF_ERROR(
          database_.Run("INSERT INTO snapshots VALUES (?, ?, ?, ?, ?)",
                        {scene, name, Signed(i), wire::DigestOf(pieces[i]), pieces[i]}));
    }
    return absl::OkStatus();
  }

  Combiner<Job> writes_;
  std::mutex mutex_;
  Sqlite database_;
  WriteMark mark_;
  SpaceReserve reserve_;
  const SegmentFiles segments_;
  // The last write did.
  bool failed_ = false;
  // For the one thread that asks.
  absl::Status health_;
  int64_t written_ = 0;
};

}  // namespace

absl::StatusOr<std::unique_ptr<Store>> OpenSqliteStore(const std::string& path, bool create) {
  auto store = std::make_unique<SqliteStore>(path);
  RETURN_IF_ERROR(store->Open(create));
  return store;
}

}  // namespace scenecast::store
