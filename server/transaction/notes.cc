#include "server/transaction/notes.h"

#include "scenecast/v1/scene.pb.h"
#include "server/components/animation/poser.h"
#include "server/components/record_builder.h"
#include "server/components/review/note.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

const Note* NoteOf(const RecordRef& record) {
  return record == nullptr ? nullptr : record->Find<Note>();
}

bool TargetExists(const Note& note, const Transaction& transaction) {
  const NodeOrPart target(note.target);
  const RecordRef& node = transaction.Find({Kind::kNode, target.node});
  return node != nullptr && (!target.part || FindPart(*node, *target.part) != nullptr);
}

std::set<std::string> NotesTouchedBy(const Transaction& transaction) {
  std::set<std::string> ids;
  for (const auto& [key, staged] : transaction.staged()) {
    if (key.kind != Kind::kNode) continue;
    const bool stays = staged.before != nullptr && staged.after != nullptr;
    // Most edits only move a node.
    if (stays && std::ranges::equal(std::span(staged.before->components).subspan(1),
                                    std::span(staged.after->components).subspan(1)))
      continue;
    if (NoteOf(staged.after) != nullptr) ids.insert(key.id);
    for (const Key& user : transaction.index().UsersOfNode(key.id)) {
      if (NoteOf(transaction.Find(user)) != nullptr) ids.insert(user.id);
    }
  }
  return ids;
}

}  // namespace

absl::Status MarkNotes(Transaction& transaction, bool strict, assets::AssetCache& cache,
                       std::vector<std::string>& warnings) {
  for (const std::string& id : NotesTouchedBy(transaction)) {
    const Key key{Kind::kNode, id};
    const RecordRef record = transaction.Find(key);
    const Note& note = *NoteOf(record);
    const Note* before = NoteOf(transaction.head().Find(key));
    const bool newly_pinned = before == nullptr ? !note.orphaned : before->target != note.target;
    const bool orphaned = !TargetExists(note, transaction) && !(strict && newly_pinned);
    if (orphaned == note.orphaned) continue;
    v1::Node patch;
    patch.mutable_note()->set_orphaned(orphaned);
    ASSIGN_OR_RETURN(
        RecordRef marked,
        BuildRecord(record.get(), {.patch = patch, .revision = transaction.position().revision},
                    cache));
    transaction.StageConsequence(key, std::move(marked));
    if (orphaned)
      warnings.push_back(fmt::format("{}: its note is marked as orphaned, since {} is gone",
                                     Describe(key), wire::Quoted(note.target)));
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
