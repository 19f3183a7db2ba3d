#include "server/persistence/backup.h"

#include "server/base/call/call_scope.h"
#include "server/persistence/scene_decoding.h"
#include "server/persistence/segment.h"
#include "server/store/data_directory.h"
#include "wire/protocol/backup_manifest.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A file ends at each multiple of this in a run, so a log that has grown changes only its last.
constexpr size_t kPiecesInAFile = 256;
constexpr int kMostBackupAttempts = 3;

bool IsDamage(const absl::Status& status) {
  return absl::IsDataLoss(status) || absl::IsNotFound(status);
}

class BackupWriter {
 public:
  BackupWriter(store::Store& scenes, const store::BlobBackend& blobs, const BackupSink& sink)
      : scenes_(scenes), blobs_(blobs), sink_(sink) {}

  absl::StatusOr<bool> Run(const std::string& source) {
    manifest_.set_source(source);
    RETURN_IF_ERROR(sink_.write(wire::kBackupFormat, store::FormatText()));
    ASSIGN_OR_RETURN(const auto all, scenes_.ListAll());
    for (const auto& [name, scene] : all) {
      // History that is dropped meanwhile takes its files with it.
      absl::Status status = absl::NotFoundError("");
      for (int i = 0; i < kMostBackupAttempts && absl::IsNotFound(status); ++i)
        status = AddScene(name, scene, /*last_attempt=*/i + 1 == kMostBackupAttempts);
      status = wire::InContext("scene " + wire::Quoted(name), status);
      if (status.ok()) continue;
      if (!IsDamage(status)) return status;
      manifest_.add_problems(std::string(status.message()));
      manifest_.add_left_out(name);
    }
    RETURN_IF_ERROR(sink_.write(wire::kBackupManifest, wire::SerializeManifest(manifest_)));
    return manifest_.problems().empty();
  }

 private:
  using Fetch = std::function<absl::StatusOr<std::optional<std::string>>()>;

  // NOT_FOUND if `fetch` gives nothing.
  absl::Status AddFile(const std::string& path, const Fetch& fetch) {
    RETURN_IF_ERROR(CheckCancelled());
    if (added_.contains(path)) return absl::OkStatus();
    ASSIGN_OR_RETURN(const bool kept, sink_.keep(path));
    if (!kept) {
      ASSIGN_OR_RETURN(const std::optional<std::string> bytes, fetch());
      if (!bytes) return absl::NotFoundError("the store lacks the file for " + path);
      RETURN_IF_ERROR(sink_.write(path, *bytes));
    }
    added_.insert(path);
    return absl::OkStatus();
  }

  absl::Status AddRun(const store::Pieces& pieces, v1::BackupManifest::Run& run) {
    for (size_t next = 0; next < pieces.size();) {
      v1::BackupPieces file;
      size_t size = 0;
      do {
        file.add_pieces(pieces[next]);
        size += pieces[next].size();
      } while (++next < pieces.size() && next % kPiecesInAFile != 0 && size < wire::kChunkBytes);
      std::string bytes = file.SerializeAsString();
      run.add_files(wire::DigestOf(bytes));
      RETURN_IF_ERROR(AddFile("backup/" + *run.files().rbegin(), [&] { return std::move(bytes); }));
    }
    return absl::OkStatus();
  }

  absl::Status AddScene(const std::string& name, int64_t scene, bool last_attempt) {
    ASSIGN_OR_RETURN(store::StoredScene stored, scenes_.Read(scene, /*with_checkpoints=*/true));
    if (stored.snapshot.empty()) return absl::OkStatus();
    ASSIGN_OR_RETURN(const NeededAssets needed, AssetsNeededBy(stored));
    ASSIGN_OR_RETURN(const std::optional<v1::StoredHistory> index, IndexIn(stored.snapshot));
    // The scene goes on, so a restored copy must not give its later revisions the same names.
    v1::StoredPiece last;
    *last.mutable_head() = needed.head;
    last.mutable_head()->set_loose(true);
    stored.log.push_back(last.SerializeAsString());

    v1::BackupManifest::Entry entry;
    entry.set_name(name);
    entry.set_log_start(stored.log_start);
    for (int i = 0; index && i < index->segments_size(); ++i) {
      const std::string& digest = index->segments(i).digest();
      absl::Status added =
          AddFile("backup/" + digest, [&] { return scenes_.ReadSegment(scene, digest); });
      if (added.ok()) {
        entry.add_segments(digest);
      } else if (last_attempt ? IsDamage(added) : absl::IsDataLoss(added)) {
        manifest_.add_problems(fmt::format("part of the history of {}: {}", wire::Quoted(name),
                                           std::string(added.message())));
      } else {
        return added;
      }
    }
    for (const auto& run : needed.by_run) {
      for (const std::string& digest : run.second)
        RETURN_IF_ERROR(AddFile("blobs/" + digest, [&] { return blobs_.Read(digest); }));
    }
    RETURN_IF_ERROR(AddRun(stored.snapshot, *entry.mutable_snapshot()));
    RETURN_IF_ERROR(AddRun(stored.log, *entry.mutable_log()));
    for (const auto& [checkpoint, pieces] : stored.checkpoints)
      RETURN_IF_ERROR(AddRun(pieces, (*entry.mutable_checkpoints())[checkpoint]));
    *manifest_.add_scenes() = std::move(entry);
    return absl::OkStatus();
  }

  store::Store& scenes_;
  const store::BlobBackend& blobs_;
  const BackupSink& sink_;
  std::set<std::string> added_;
  v1::BackupManifest manifest_;
};

}  // namespace

absl::StatusOr<bool> WriteBackup(const std::string& source, store::Store& scenes,
                                 const store::BlobBackend& blobs, const BackupSink& sink) {
  return BackupWriter(scenes, blobs, sink).Run(source);
}

}  // namespace scenecast::scene
