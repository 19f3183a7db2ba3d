#include "server/replication/replication_source.h"

#include "wire/status/status_macros.h"

namespace scenecast::scene {

ReplicationSource::ReplicationSource(WorkingState& state, const SceneAssets& assets)
    : state_(state), assets_(assets) {
  state.published.AddListener(*this);
}

absl::StatusOr<std::shared_ptr<ReplicationStream>> ReplicationSource::Open() {
  auto stream = std::make_shared<ReplicationStream>(state_.services.limits.max_history_bytes);
  const std::lock_guard lock(state_.mutex);
  RETURN_IF_ERROR(state_.published.status());
  Revision all;
  all.changes.reserve(state_.published.records().size());
  for (const auto& [key, record] : state_.published.records())
    all.changes.push_back({key, nullptr, record});
  const Position now = state_.published.position();
  const std::set<std::string> assets = assets_.All();
  stream->Add({.revisions = {std::make_shared<const Revision>(std::move(all))},
               .simulation = state_.simulation.Replicate(/*everything=*/true),
               .start = now.tick,
               .reached = now,
               .assets = {assets.begin(), assets.end()},
               .timestamp = TimestampOf(state_.published.last_edit())});
  streams_.push_back(stream);
  return stream;
}

void ReplicationSource::OnPublish(const Publication& publication) {
  std::erase_if(streams_, [](const auto& stream) { return stream.expired(); });
  if (streams_.empty()) return;
  ReplicationStep step{.simulation = state_.simulation.Replicate(/*everything=*/false),
                       .start = publication.start,
                       .reached = publication.reached,
                       .assets = {publication.uploads.begin(), publication.uploads.end()},
                       .timestamp = TimestampOf(state_.published.last_edit())};
  if (publication.revision != nullptr) step.revisions.push_back(publication.revision);
  for (const auto& weak : streams_) {
    if (const std::shared_ptr<ReplicationStream> stream = weak.lock()) stream->Add(step);
  }
}

}  // namespace scenecast::scene
