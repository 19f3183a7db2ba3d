#include "server/transaction/revision.h"

#include <absl/container/flat_hash_set.h>

#include "server/components/drawables/instance_set.h"

namespace scenecast::scene {
namespace {

constexpr uint64_t kRevisionBytes = 400;
constexpr uint64_t kRecordBytes = 300;
constexpr uint64_t kComponentBytes = 200;

// Calls `visit` with the address and the size of each large thing that a component may share.
template <typename Visit>
void ForEachAsset(const Component& component, const Visit& visit) {
  if (const assets::Model* model = component.footprint().model) visit(model, model->geometry_bytes);
  for (const assets::LoadedAsset& asset : component.source->assets) {
    if (asset.image != nullptr) visit(asset.image.get(), asset.image->bitmap.rgba.size());
    if (asset.panorama != nullptr)
      visit(asset.panorama.get(), assets::PanoramaBytes(asset.panorama->side));
    if (asset.backdrop != nullptr)
      visit(asset.backdrop.get(), asset.backdrop->texels.size() * sizeof(uint64_t));
    for (const store::BlobRef& blob : asset.blobs) visit(blob.get(), blob->bytes.size());
  }
}

// What `record` has that `other` lacks, assets apart.
uint64_t BytesApart(const Record& record, const Record* other) {
  uint64_t bytes = kRecordBytes;
  for (const auto& component : record.components) {
    const Component* next = other == nullptr ? nullptr : other->ComponentOf(component->field);
    if (next == component.get()) continue;
    bytes += kComponentBytes;
    if (const auto* set = dynamic_cast<const InstanceSet*>(component.get()))
      bytes += set->BytesApartFrom(static_cast<const InstanceSet*>(next));
    if (next == nullptr || next->source != component->source)
      bytes += component->source->bytes.size();
  }
  return bytes;
}

}  // namespace

std::vector<RecordChange> Merged(const std::vector<RevisionRef>& revisions) {
  if (revisions.size() == 1) return revisions.front()->changes;
  std::vector<RecordChange> merged;
  absl::flat_hash_map<Key, size_t> places;
  for (const RevisionRef& revision : revisions) {
    for (const RecordChange& change : revision->changes) {
      const auto [place, is_new] = places.try_emplace(change.key, merged.size());
      if (is_new) merged.push_back(change);
      merged[place->second].after = change.after;
    }
  }
  return merged;
}

uint64_t BytesOf(const std::vector<RecordChange>& changes) {
  uint64_t bytes = kRevisionBytes;
  absl::flat_hash_set<const void*> seen;
  for (const RecordChange& change : changes) {
    bytes += sizeof(change) + change.key.id.size();
    if (change.before == nullptr) continue;
    bytes += BytesApart(*change.before, change.after.get());
    for (const auto& component : change.before->components) {
      const Component* next =
          change.after == nullptr ? nullptr : change.after->ComponentOf(component->field);
      // A cloth's surface changes with no new source.
      if (next == component.get() || (next != nullptr && next->source == component->source &&
                                      next->footprint().model == component->footprint().model))
        continue;
      if (next != nullptr)
        ForEachAsset(*next, [&](const void* asset, uint64_t) { seen.insert(asset); });
      ForEachAsset(*component, [&](const void* asset, uint64_t size) {
        bytes += seen.insert(asset).second ? size : 0;
      });
    }
  }
  return bytes;
}

uint64_t BytesWrittenBy(const std::vector<RecordChange>& changes) {
  uint64_t bytes = 0;
  for (const RecordChange& change : changes) {
    if (change.after != nullptr) bytes += BytesApart(*change.after, change.before.get());
  }
  return bytes;
}

}  // namespace scenecast::scene
