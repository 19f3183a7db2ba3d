#include "server/model/edit_history.h"

#include <algorithm>

namespace scenecast::scene {
namespace {

// Only the keys of a map can make this many paths.
constexpr size_t kMaxWrites = 256;

bool Holds(const std::string& outer, const std::string& inner) {
  return outer.empty() ||
         (inner.starts_with(outer) && (inner.size() == outer.size() || inner[outer.size()] == '.'));
}

}  // namespace

void EditHistory::NoteWrite(const std::string& path, uint64_t revision) {
  if (revision == created_) return;
  std::erase_if(writes_, [&](const Write& write) { return Holds(path, write.path); });
  writes_.push_back({path, revision});
  if (writes_.size() <= kMaxWrites) return;
  // Count the oldest write of a key as one of its whole map. That can only make a condition fail.
  const auto oldest = std::ranges::find_if(writes_, [&](const Write& write) {
    return write.path.starts_with(path.substr(0, path.find('.')) + '.');
  });
  if (oldest == writes_.end()) return;
  const std::string field = oldest->path.substr(0, oldest->path.find('.'));
  const uint64_t then = oldest->revision;
  *oldest = {field, then};
  writes_.erase(std::remove_if(writes_.begin(), oldest,
                               [&](const Write& write) { return write.path == field; }),
                oldest);
}

uint64_t EditHistory::LastWrite(const std::string& path) const {
  uint64_t last = created_;
  for (const Write& write : writes_) {
    if (Holds(path, write.path) || Holds(write.path, path)) last = std::max(last, write.revision);
  }
  return last;
}

}  // namespace scenecast::scene
