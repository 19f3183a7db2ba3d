// The files of a backup, from what a store holds. backup.proto defines them.
#pragma once

#include <functional>

#include "server/store/blob_backend.h"
#include "server/store/store.h"

namespace scenecast::scene {

struct BackupSink {
  // Whether the backup has the file from an earlier run, in which case it stays.
  std::function<absl::StatusOr<bool>(const std::string& path)> keep;
  std::function<absl::Status(const std::string& path, std::string_view bytes)> write;
};

// It gives `sink` each file once, and the manifest last. Each scene is as the store had it at one
// instant, with all that it and its history need. Commits go on meanwhile. What is
// damaged is left out and named in the manifest, and the result is then false.
absl::StatusOr<bool> WriteBackup(const std::string& source, store::Store& scenes,
                                 const store::BlobBackend& blobs, const BackupSink& sink);

}  // namespace scenecast::scene
