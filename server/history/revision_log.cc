#include "server/history/revision_log.h"

#include "server/persistence/stored_change.h"
#include "server/transaction/edit_scope.h"
#include "server/transaction/record_difference.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr int kMostListedChanges = 20;

v1::ChangeSummary SummaryOf(const v1::Change& change) {
  v1::ChangeSummary summary;
  if (change.has_node_id()) summary.set_node_id(change.node_id());
  if (change.has_material_id()) summary.set_material_id(change.material_id());
  summary.set_kind(change.deleted() ? v1::CHANGE_KIND_DELETED
                   : change.whole() ? v1::CHANGE_KIND_CREATED
                                    : v1::CHANGE_KIND_UPDATED);
  if (change.whole()) return summary;
  *summary.mutable_fields() = change.fields();
  if (!change.written_instances().empty() || change.has_visible_instances())
    summary.add_fields("instances");
  if (change.has_written_vertices()) summary.add_fields("mesh");
  if (change.has_claim()) summary.add_fields("claim");
  return summary;
}

v1::RevisionKind RevisionKindOf(const v1::StoredRevision& end) {
  if (end.restores()) return v1::REVISION_KIND_RESTORE;
  if (end.undo_step() == v1::STORED_UNDO_STEP_UNDO) return v1::REVISION_KIND_UNDO;
  return end.undo_step() == v1::STORED_UNDO_STEP_REDO ? v1::REVISION_KIND_REDO
                                                      : v1::REVISION_KIND_EDIT;
}

v1::RevisionInfo InfoOf(const v1::Position& position, const v1::CommitResponse& commit) {
  v1::RevisionInfo info;
  *info.mutable_position() = position;
  info.set_last_tick(position.tick());
  info.set_author(commit.author());
  if (commit.has_time()) *info.mutable_time() = commit.time();
  return info;
}

// Lists the revisions of one segment, the oldest first.
class SegmentLister {
 public:
  SegmentLister(const v1::ListRevisionsRequest& request, uint64_t last, const std::string& subtree)
      : request_(request), last_(last), subtree_(subtree) {}

  absl::Status Run(const store::StoredScene& segment) {
    v1::StoredPiece piece;
    for (size_t i = 0; !subtree_.empty() && i < segment.snapshot.size(); ++i) {
      RETURN_IF_ERROR(Parse(segment.snapshot[i], piece));
      for (const v1::StoredChange& stored : piece.changes()) NoteParent(stored.change());
      ApplyMoves();
    }
    return VisitLog(segment.log,
                    {[this](const v1::StoredChange& stored) { return Take(stored.change()); },
                     [this](const v1::StoredRevision& end) { return End(end); },
                     [this](const v1::StoredHead& head) {
                       NoteTick(head.position().revision(), head.position().tick());
                     }});
  }

  void NoteTick(uint64_t revision, uint64_t tick) {
    last_ticks[revision] = std::max(last_ticks[revision], tick);
  }

  std::vector<v1::RevisionInfo> revisions;
  // By revision.
  absl::flat_hash_map<uint64_t, uint64_t> last_ticks;

 private:
  struct Subject {
    Key key;
    v1::ChangeSummary summary;
    bool was_readable = true;
  };

  absl::Status Take(const v1::Change& change) {
    const Key key = KeyOf(change);
    subjects_.push_back({key, SummaryOf(change), IsReadable(key)});
    if (!subtree_.empty()) NoteParent(change);
    return absl::OkStatus();
  }

  absl::Status End(const v1::StoredRevision& end) {
    ApplyMoves();
    std::vector<Subject> subjects = std::exchange(subjects_, {});
    if (!end.has_commit()) return absl::OkStatus();
    const uint64_t revision = end.commit().position().revision();
    NoteTick(revision - 1, end.start_tick());
    std::erase_if(subjects, [&](const Subject& subject) {
      return (!subject.was_readable && !IsReadable(subject.key)) ||
             (!request_.node().empty() && subject.key != Key{Kind::kNode, request_.node()});
    });
    if (end.is_volatile() || revision < request_.first() || revision > last_ ||
        (subjects.empty() && !(subtree_.empty() && request_.node().empty())))
      return absl::OkStatus();
    v1::RevisionInfo& info = revisions.emplace_back(InfoOf(end.commit().position(), end.commit()));
    info.set_kind(RevisionKindOf(end));
    info.set_client(end.client());
    info.set_change_count(subjects.size());
    std::ranges::sort(subjects, {},
                      [](const Subject& one) { return std::tie(one.key.kind, one.key.id); });
    subjects.resize(std::min<size_t>(subjects.size(), kMostListedChanges));
    for (Subject& subject : subjects) *info.add_changes() = std::move(subject.summary);
    return absl::OkStatus();
  }

  void NoteParent(const v1::Change& change) {
    if (!change.has_node_id()) return;
    if (change.deleted()) moves_.emplace_back(change.node_id(), std::nullopt);
    if (change.whole() || std::count(change.fields().begin(), change.fields().end(), "parent") > 0)
      moves_.emplace_back(change.node_id(), NodeOrPart(change.node().parent()).node);
  }

  // All of a revision's at once, since some of them alone may make a cycle.
  void ApplyMoves() {
    for (auto& [id, parent] : std::exchange(moves_, {})) {
      parents_.erase(id);
      if (parent) parents_[id] = *std::move(parent);
    }
  }

  bool IsReadable(const Key& key) const {
    if (subtree_.empty()) return true;
    if (key.kind != Kind::kNode) return IsMaterialOf(subtree_, key);
    for (auto node = parents_.find(key.id); node != parents_.end();
         node = parents_.find(node->second)) {
      if (node->first == subtree_) return true;
    }
    return false;
  }

  const v1::ListRevisionsRequest& request_;
  const uint64_t last_;
  const std::string& subtree_;
  std::vector<Subject> subjects_;
  // Only with a subtree.
  absl::flat_hash_map<std::string, std::string> parents_;
  std::vector<std::pair<std::string, std::optional<std::string>>> moves_;
};

}  // namespace

absl::StatusOr<v1::RevisionList> ListRevisions(SegmentList& segments,
                                               const v1::ListRevisionsRequest& request,
                                               const std::string& subtree) {
  v1::RevisionList page;
  if (!segments.oldest()) return page;
  page.set_oldest(*segments.oldest());
  const int size =
      request.page_size() == 0 ? 100 : static_cast<int>(std::min(request.page_size(), 1000U));
  const uint64_t last = std::min(segments.StartOf(segments.size()).revision,
                                 request.has_last() ? request.last() : UINT64_MAX);
  const std::optional<size_t> newest = segments.Find(last, UINT64_MAX);
  // A revision can last through many segments. This has the last tick that a later one gives it.
  Position later = segments.StartOf(newest.value_or(0) + 1);
  for (size_t number = newest ? *newest + 1 : 0; number-- > 0;) {
    const Position& start = segments.StartOf(number);
    ASSIGN_OR_RETURN(const store::StoredScene* segment, segments.Read(number));
    SegmentLister lister(request, last, subtree);
    RETURN_IF_ERROR(lister.Run(*segment));
    lister.NoteTick(later.revision, later.tick);
    lister.NoteTick(start.revision, start.tick);
    later = {start.epoch, start.revision, lister.last_ticks[start.revision]};
    if (number == 0 && start.revision == page.oldest() && start.revision >= request.first() &&
        request.node().empty()) {
      ASSIGN_OR_RETURN(const SegmentOutline outline, OutlineOf(segment->snapshot, {}));
      lister.revisions
          .insert(lister.revisions.begin(),
                  InfoOf(outline.start.position(),
                         subtree.empty() ? outline.start.last_edit() : v1::CommitResponse()))
          ->set_kind(v1::REVISION_KIND_START);
    }
    for (size_t i = lister.revisions.size(); i-- > 0;) {
      v1::RevisionInfo& info = lister.revisions[i];
      const uint64_t revision = info.position().revision();
      if (page.revisions_size() == size) {
        page.set_next_last(revision);
        return page;
      }
      info.set_last_tick(std::max(info.last_tick(), lister.last_ticks[revision]));
      *page.add_revisions() = std::move(info);
    }
    if (start.revision < request.first()) break;
  }
  return page;
}

}  // namespace scenecast::scene
