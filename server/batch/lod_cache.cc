#include "server/batch/lod_cache.h"

#include <sys/resource.h>
#include <unistd.h>

namespace scenecast::batch {
namespace {

constexpr double kKeptSeconds = 600;
// A geometry that did not fit is tried again after this long.
constexpr double kRetrySeconds = 10;

}  // namespace

LodCache::LodCache(uint64_t most_bytes)
    : most_bytes_(most_bytes), builder_([this](const std::stop_token& stop) { Build(stop); }) {}

const assets::Lod* LodCache::Find(const assets::GeometryRef& geometry) {
  if (!assets::CanHaveLod(*geometry)) return nullptr;
  std::shared_ptr<Entry>& entry = entries_[geometry.get()];
  if (entry == nullptr || entry->geometry.expired()) {
    // Its bytes go when both this and the builder have let go of it.
    entry = std::shared_ptr<Entry>(new Entry{geometry}, [this](const Entry* gone) {
      bytes_ -= gone->lod ? gone->lod->bytes() : 0;
      delete gone;
    });
    ++pending_;
    const std::lock_guard lock(mutex_);
    queue_.push_back(entry);
    wake_.notify_one();
  }
  if (!entry->done || !entry->lod) return nullptr;
  entry->wanted = true;
  return &*entry->lod;
}

void LodCache::Trim(Instant now) {
  absl::erase_if(entries_, [&](const auto& pair) {
    Entry& entry = *pair.second;
    if (std::exchange(entry.wanted, false)) entry.last_wanted = now;
    return entry.geometry.expired() ||
           (entry.done && now > After(entry.last_wanted, entry.lod ? kKeptSeconds : kRetrySeconds));
  });
}

void LodCache::Build(const std::stop_token& stop) {
  // Frames come first.
  setpriority(PRIO_PROCESS, gettid(), 5);
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !queue_.empty(); }) && !stop.stop_requested()) {
    const std::shared_ptr<Entry> entry = std::move(queue_.front());
    queue_.pop_front();
    lock.unlock();
    if (const assets::GeometryRef geometry = entry->geometry.lock()) {
      const uint64_t each = geometry->strokes() ? 16 : 4;
      if (bytes_ + 2 * each * geometry->indices.size() <= most_bytes_)
        entry->lod = assets::BuildLod(
            *geometry, [&] { return stop.stop_requested() || geometry.use_count() == 1; });
    }
    bytes_ += entry->lod ? entry->lod->bytes() : 0;
    entry->done = true;
    --pending_;
    lock.lock();
  }
}

}  // namespace scenecast::batch
