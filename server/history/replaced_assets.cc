#include "server/history/replaced_assets.h"

#include "server/persistence/stored_change.h"

namespace scenecast::scene {

std::optional<ReplacedAsset> OldestReplaced(std::span<const RevisionRef> revisions,
                                            const Records& present) {
  std::set<std::string> shown;
  for (const auto& [key, record] : present) AddDigests(*record, nullptr, shown);
  std::optional<ReplacedAsset> oldest;
  for (const RevisionRef& revision : revisions) {
    if (oldest && oldest->replaced <= revision->made) continue;
    std::set<std::string> earlier;
    for (const RecordChange& change : revision->changes) {
      if (change.before != nullptr) AddDigests(*change.before, change.after.get(), earlier);
    }
    const auto gone = std::ranges::find_if(
        earlier, [&](const std::string& digest) { return !shown.contains(digest); });
    if (gone != earlier.end()) oldest = {*gone, revision->made};
  }
  return oldest;
}

bool HoldsAsset(const Revision& revision, const std::string& digest) {
  std::set<std::string> held;
  for (const RecordChange& change : revision.changes) {
    for (const RecordRef& record : {change.before, change.after}) {
      if (record != nullptr) AddDigests(*record, nullptr, held);
    }
  }
  return held.contains(digest);
}

}  // namespace scenecast::scene
