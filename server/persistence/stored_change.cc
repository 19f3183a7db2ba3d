#include "server/persistence/stored_change.h"

#include "server/components/animation/stored_motion.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/mesh_data.h"
#include "server/components/record_builder.h"
#include "server/store/disk.h"
#include "server/transaction/record_difference.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::StatusOr<RecordRef> WithFields(const Record* base, const v1::Change& change,
                                     assets::AssetCache& cache) {
  const google::protobuf::Message* value = &change.settings();
  if (change.has_node_id()) value = &change.node();
  if (change.has_material_id()) value = &change.material();
  RecordEdit edit{*value, {}};
  for (const std::string& field : change.fields()) {
    ASSIGN_OR_RETURN(edit.clear.emplace_back(), FieldPath::Parse(value->GetDescriptor(), field));
  }
  return BuildRecord(base, edit, cache);
}

absl::Status ChangeInstances(const v1::Change& change, Record& node) {
  const auto* shared = node.Find<InstanceSet>();
  if (shared == nullptr) return store::Damaged("a stored change", "its node has no instances");
  auto own = std::make_shared<InstanceSet>(*shared);
  for (const v1::InstanceRange& range : change.written_instances())
    RETURN_IF_ERROR(own->Write(range));
  RETURN_IF_ERROR(own->Remove(change.removed_instances(), "removed_instances"));
  v1::Instances count;
  count.set_visible_count(change.visible_instances());
  for (auto& component : node.components) {
    if (component.get() == shared)
      component = change.has_visible_instances() ? own->Shortcut(count) : own;
  }
  return absl::OkStatus();
}

}  // namespace

void WriteStoredChange(const Key& key, const Record* before, const Record* after, Instant now,
                       v1::StoredChange& stored) {
  WriteChange(key, before, after, now, *stored.mutable_change());
  if (after == nullptr) return;
  stored.set_created(after->history.created());
  WriteMotion(*after, stored);
  const uint64_t known = before == nullptr ? 0 : before->history.LastWrite("");
  for (const EditHistory::Write& write : after->history.writes()) {
    if (write.revision <= known) continue;
    v1::StoredChange::Write& out = *stored.add_writes();
    out.set_path(write.path);
    out.set_revision(write.revision);
  }
}

void ForEachBlob(const Record& record, const Record* known,
                 absl::FunctionRef<void(const store::Blob&)> visit) {
  for (const auto& component : record.components) {
    const Component* earlier = known == nullptr ? nullptr : known->ComponentOf(component->field);
    if (earlier != nullptr && earlier->source == component->source) continue;
    for (const assets::LoadedAsset& asset : component->source->assets) {
      for (const store::BlobRef& blob : asset.blobs) visit(*blob);
    }
  }
}

void AddDigests(const Record& record, const Record* known, std::set<std::string>& digests) {
  ForEachBlob(record, known, [&](const store::Blob& blob) { digests.insert(blob.digest); });
}

std::set<std::string> DigestsOf(const Records& records) {
  std::set<std::string> digests;
  for (const auto& entry : records) AddDigests(*entry.second, nullptr, digests);
  return digests;
}

absl::Status Parse(const std::string& bytes, v1::StoredPiece& piece) {
  return piece.ParseFromString(bytes) ? absl::OkStatus()
                                      : store::Damaged("a stored piece", "it does not parse");
}

void TakeNotes(const v1::StoredChange& stored, Instant now, Record& record) {
  if (record.history.created() != stored.created()) record.history = EditHistory(stored.created());
  for (const auto& write : stored.writes())
    record.history.NoteWrite(write.path(), write.revision());
  TakeMotion(stored, record);
  if (stored.change().has_claim()) record.claim = ClaimOf(stored.change().claim(), now);
}

absl::StatusOr<RecordRef> Changed(const RecordRef& before, const v1::StoredChange& stored,
                                  const Services& services) {
  const v1::Change& change = stored.change();
  if (change.deleted()) return nullptr;
  const Record* base = change.whole() ? nullptr : before.get();
  if (base == nullptr && !change.whole())
    return store::Damaged("a stored change", Describe(KeyOf(change)) + " is missing");
  ASSIGN_OR_RETURN(RecordRef built, WithFields(base, change, services.assets));
  if (change.has_written_vertices()) {
    ASSIGN_OR_RETURN(built, Rewritten(*built, change.written_vertices(), 0, services.assets));
  }
  Record record = base == nullptr ? Record() : *base;
  record.components = built->components;
  if (!change.written_instances().empty() || change.has_visible_instances())
    RETURN_IF_ERROR(ChangeInstances(change, record));
  TakeNotes(stored, services.now(), record);
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace scenecast::scene
