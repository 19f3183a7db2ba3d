#include "server/store/blob_cache.h"

#include <unistd.h>

#include "server/store/disk.h"

namespace scenecast::store {

absl::StatusOr<std::unique_ptr<BlobCache>> BlobCache::Open(const std::filesystem::path& folder,
                                                           uint64_t most_bytes) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (access((folder / ".").c_str(), R_OK | W_OK | X_OK) != 0)
    return DiskError("keep a blob cache in", folder);
  auto cache = std::make_unique<BlobCache>(folder, most_bytes);
  for (const std::string& digest : cache->files_.Scan()) {
    const uint64_t size = std::filesystem::file_size(folder / digest, error);
    if (!error) cache->NoteUse(digest, size);
  }
  return cache;
}

std::optional<std::string> BlobCache::Find(const std::string& digest) {
  absl::StatusOr<std::optional<std::string>> bytes = files_.Read(digest);
  if (!bytes.ok()) return std::nullopt;
  NoteUse(digest, (*bytes)->size());
  return *std::move(bytes);
}

void BlobCache::Add(const std::string& digest, std::string_view bytes) {
  if (bytes.size() <= most_bytes_ && files_.Write(digest, bytes).ok())
    NoteUse(digest, bytes.size());
}

void BlobCache::NoteUse(const std::string& digest, uint64_t size) {
  const std::lock_guard lock(mutex_);
  if (const auto known = places_.find(digest); known != places_.end()) {
    bytes_ -= known->second->second;
    order_.erase(known->second);
  }
  places_[digest] = order_.emplace(order_.end(), digest, size);
  for (bytes_ += size; bytes_ > most_bytes_; order_.pop_front()) {
    files_.Remove(order_.front().first);
    places_.erase(order_.front().first);
    bytes_ -= order_.front().second;
  }
}

}  // namespace scenecast::store
