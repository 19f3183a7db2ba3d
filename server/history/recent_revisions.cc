#include "server/history/recent_revisions.h"

namespace scenecast::scene {
namespace {

// The latest is kept this long whatever its size, so that the watches which are keeping up get it.
constexpr auto kLatestStays = std::chrono::seconds(5);

}  // namespace

std::vector<RevisionRef> RecentRevisions::Add(RevisionRef revision) {
  bytes_ += revision->bytes;
  revisions_.push_back(std::move(revision));
  return Trim(revisions_.back()->made);
}

std::vector<RevisionRef> RecentRevisions::Trim(Instant now) {
  std::vector<RevisionRef> dropped;
  while (!revisions_.empty()) {
    const Instant::duration age = now - revisions_.front()->made;
    if (revisions_.size() <= limits_.retained_revisions &&
        age <= std::chrono::seconds(limits_.history_seconds) &&
        ((revisions_.size() == 1 && age < kLatestStays) ||
         (bytes_ <= limits_.max_history_bytes && account_.Resize(bytes_).ok())))
      break;
    bytes_ -= revisions_.front()->bytes;
    dropped.push_back(std::move(revisions_.front()));
    revisions_.pop_front();
  }
  account_.Force(bytes_);
  return dropped;
}

void RecentRevisions::Prepend(const std::deque<RevisionRef>& earlier, uint64_t latest) {
  if (earlier.empty() || earlier.back()->number() != latest - revisions_.size()) return;
  revisions_.insert(revisions_.begin(), earlier.begin(), earlier.end());
  for (const RevisionRef& revision : earlier) bytes_ += revision->bytes;
  account_.Force(bytes_);
}

void RecentRevisions::DropUpTo(uint64_t revision) {
  for (; !revisions_.empty() && revisions_.front()->number() <= revision; revisions_.pop_front())
    bytes_ -= revisions_.front()->bytes;
  account_.Force(bytes_);
}

std::optional<std::vector<RevisionRef>> RecentRevisions::After(uint64_t revision, uint64_t latest,
                                                               size_t most) const {
  if (revision > latest || latest - revision > revisions_.size()) return std::nullopt;
  const auto first = revisions_.end() - static_cast<ptrdiff_t>(latest - revision);
  return std::vector<RevisionRef>(
      first, first + static_cast<ptrdiff_t>(std::min<uint64_t>(most, latest - revision)));
}

}  // namespace scenecast::scene
