#include "server/history/watch.h"

#include <thread>

#include "server/components/node/placement.h"
#include "server/history/selection.h"
#include "server/model/field_rules.h"
#include "server/transaction/record_difference.h"

namespace scenecast::scene {
namespace {

// Nothing signals a cancelled call.
constexpr Seconds kPoll(0.1);

bool Reparents(const RecordChange& change) {
  return change.key.kind == Kind::kNode && change.before != nullptr && change.after != nullptr &&
         change.before->core<Placement>().parent() != change.after->core<Placement>().parent();
}

class Watch {
 public:
  Watch(History& history, const v1::WatchRequest& request, const Watcher& watcher)
      : history_(history), scene_(history.published()), request_(request), watcher_(watcher) {}

  absl::Status Run() {
    if (const v1::Position& from = request_.resume_from();
        watcher_.may_replay && from.epoch() == scene_.position().epoch) {
      // After any other failure it makes do with a snapshot.
      absl::Status recalled = history_.RecallRevisionsAfter(from.revision());
      if (absl::IsUnavailable(recalled)) return recalled;
    }
    for (bool open = Resume() ? Send(v1::WATCH_EVENT_KIND_RESUMED, {}) : SendSnapshot();
         open && !watcher_.gone();) {
      const bool merges = request_.has_max_rate();
      if (const Seconds early =
              After(last_sent_, merges ? 1 / request_.max_rate() : 0) - SteadyNow();
          early > Seconds(0)) {
        std::this_thread::sleep_for(std::min(early, kPoll));
        RETURN_IF_ERROR(scene_.status());
        continue;
      }
      // Read first, so that the last commits of a scene that closes are still sent.
      absl::Status closed = scene_.status();
      auto revisions = history_.RevisionsAfter(position_.revision, merges ? SIZE_MAX : 1, kPoll);
      if (!revisions) {
        open = SendSnapshot();
      } else if (!revisions->empty()) {
        open = SendTransaction(*std::move(revisions));
      } else if (!closed.ok()) {
        return closed;
      }
    }
    return absl::OkStatus();
  }

 private:
  bool Resume() {
    position_ = PositionOf(request_.resume_from());
    if (position_.epoch != scene_.position().epoch) return false;
    if (!watcher_.may_replay && position_.revision != scene_.position().revision) return false;
    selection_.emplace(request_.filter(), watcher_.readable);
    if (!selection_->by_subtree())
      return history_.RevisionsAfter(position_.revision, 0, {}).has_value();
    // The hierarchy as it was then is the present one, with the revisions since taken back.
    const Delta snapshot = scene_.Snapshot();
    const auto since = history_.RevisionsAfter(position_.revision,
                                               snapshot.position.revision - position_.revision, {});
    if (!since || position_.revision > snapshot.position.revision) return false;
    for (const auto& [key, record] : snapshot.changes) selection_->Note(key, record);
    for (const RecordChange& change : Merged(*since)) selection_->Note(change.key, change.before);
    return true;
  }

  bool SendSnapshot() {
    Delta snapshot = scene_.Snapshot();
    position_ = snapshot.position;
    selection_.emplace(request_.filter(), watcher_.readable);
    for (const auto& [key, record] : snapshot.changes) selection_->Note(key, record);
    std::vector<RecordChange> changes;
    for (auto& [key, record] : std::exchange(snapshot.changes, {})) {
      if (selection_->Includes(key, *record))
        changes.push_back({std::move(key), nullptr, std::move(record)});
    }
    return Send(v1::WATCH_EVENT_KIND_SNAPSHOT, std::move(changes));
  }

  bool SendTransaction(std::vector<RevisionRef> revisions) {
    const v1::CommitResponse& last = revisions.back()->commit;
    position_ = PositionOf(last.position());
    v1::WatchEvent event;
    event.set_author(last.author());
    event.set_client(revisions.back()->client);
    *event.mutable_time() = last.time();
    WriteTimestamp(TimestampOf(last), event);
    std::vector<RecordChange> changes = Filtered(Merged(std::exchange(revisions, {})));
    if (changes.empty() && !watcher_.readable.empty()) event.Clear();
    return Send(v1::WATCH_EVENT_KIND_TRANSACTION, std::move(changes), std::move(event));
  }

  // A record that is outside the filter counts as absent.
  std::vector<RecordChange> Filtered(std::vector<RecordChange> changes) {
    // A node takes its descendants into or out of the subtree with it.
    if (selection_->by_subtree() && std::ranges::any_of(changes, Reparents)) {
      absl::flat_hash_set<Key> changed;
      for (const RecordChange& change : changes) changed.insert(change.key);
      for (const auto& [key, record] : selection_->nodes()) {
        if (!changed.contains(key)) changes.push_back({key, record, record});
      }
    }
    const auto hide = [&](const Key& key, RecordRef& record) {
      if (record != nullptr && !selection_->Includes(key, *record)) record = nullptr;
    };
    for (RecordChange& change : changes) hide(change.key, change.before);
    for (const RecordChange& change : changes) selection_->Note(change.key, change.after);
    for (RecordChange& change : changes) hide(change.key, change.after);
    std::erase_if(changes,
                  [](const RecordChange& change) { return change.before == change.after; });
    return changes;
  }

  bool Send(v1::WatchEventKind kind, std::vector<RecordChange> changes, v1::WatchEvent event = {}) {
    std::ranges::sort(changes, {}, [](const RecordChange& change) {
      return std::tie(change.key.kind, change.key.id);
    });
    event.set_kind(kind);
    *event.mutable_position() = ToProto(position_);
    if (kind != v1::WATCH_EVENT_KIND_TRANSACTION && watcher_.resume_key)
      resume_key_ = watcher_.resume_key(position_);
    event.set_resume_key(resume_key_);
    last_sent_ = SteadyNow();
    size_t bytes = 0;
    for (const RecordChange& change : changes) {
      if (bytes >= wire::kChunkBytes) {
        event.set_more(true);
        if (!watcher_.send(event)) return false;
        event.clear_changes();
        bytes = 0;
      }
      v1::Change& written = *event.add_changes();
      WriteChange(change.key, change.before.get(), change.after.get(), scene_.now(), written);
      bytes += written.ByteSizeLong() + 4;
    }
    event.set_more(false);
    return watcher_.send(event);
  }

  History& history_;
  const PublishedState& scene_;
  const v1::WatchRequest& request_;
  const Watcher& watcher_;
  // Both are of what the client has.
  Position position_;
  std::optional<Selection> selection_;
  std::string resume_key_;
  Instant last_sent_;
};

}  // namespace

absl::Status RunWatch(History& history, const v1::WatchRequest& request, const Watcher& watcher) {
  RETURN_IF_ERROR(CheckFields(request));
  RETURN_IF_ERROR(CheckFilter(request.filter()));
  return Watch(history, request, watcher).Run();
}

}  // namespace scenecast::scene
