#include "server/ipc/scene_writer.h"

#include "server/components/node/placement.h"
#include "server/components/particles/emitter_design.h"
#include "server/components/physics/cloth.h"
#include "server/ipc/structs.h"
#include "server/persistence/stored_change.h"
#include "wire/protocol/conventions.h"

namespace scenecast::ipc {
namespace {

// A move is by far the commonest change, and needs no compiling.
bool OnlyMoved(const scene::Record& before, const scene::Record& after) {
  return before.components.front()->source == after.components.front()->source &&
         before.playback == after.playback && before.glide == after.glide &&
         before.history.created() == after.history.created() &&
         std::equal(before.components.begin() + 1, before.components.end(),
                    after.components.begin() + 1, after.components.end());
}

NodeMove MoveOf(const scene::Record& node) {
  const auto& place = node.core<scene::Placement>();
  return {{place.position, place.rotation, place.scale},
          place.has_position,
          place.has_rotation,
          place.has_scale,
          node.simulated == nullptr ? std::nullopt : std::optional(*node.simulated)};
}

}  // namespace

size_t SceneWriter::AddRecord(const scene::Key& key, scene::RecordRef record, SceneUpdate& update) {
  const scene::Record* after = record.get();
  const scene::RecordRef before = std::exchange(records_[key], std::move(record));
  if (after == nullptr) records_.erase(key);
  if (before.get() == after) return 0;
  if (key.kind == scene::Kind::kNode && before != nullptr && after != nullptr &&
      OnlyMoved(*before, *after)) {
    update.add_moved(key.id);
    update.mutable_moves()->append(Pack(MoveOf(*after)));
    return key.id.size() + sizeof(NodeMove);
  }
  SceneUpdate::Record& written = *update.add_records();
  scene::WriteStoredChange(key, before.get(), after, {}, *written.mutable_change());
  written.mutable_change()->clear_writes();
  written.mutable_change()->mutable_change()->clear_claim();
  if (after != nullptr && after->simulated != nullptr)
    written.set_simulated(Pack(*after->simulated));
  if (const auto* cloth = after == nullptr ? nullptr : after->Find<scene::Cloth>();
      cloth != nullptr && cloth->simulated != nullptr)
    written.set_cloth(PackAll(*cloth->simulated));
  return written.ByteSizeLong();
}

SceneWriter::Clouds SceneWriter::AddParticles(const scene::ParticleView& view,
                                              SceneUpdate::End& end) {
  absl::flat_hash_set<const scene::EmitterDesign*> designs;
  absl::flat_hash_set<uint64_t> sent;
  for (size_t i = 0; particles_ != nullptr && i < particles_->size(); ++i) {
    designs.insert((*particles_)[i].design.get());
    sent.insert((*particles_)[i].cloud_number);
  }
  Clouds clouds;
  for (const scene::EmitterView& emitter : view) {
    SceneUpdate::Emitter& written = *end.add_emitters();
    written.set_id(emitter.id);
    written.set_node(emitter.node);
    if (emitter.layers) written.set_layers(*emitter.layers);
    // Holding the last view keeps the addresses of its designs from being used again.
    written.set_design(reinterpret_cast<uintptr_t>(emitter.design.get()));
    if (designs.insert(emitter.design.get()).second)
      written.set_design_source(emitter.design->source.bytes);
    EmitterNumbers numbers{emitter.origin, emitter.rotation, emitter.bounds};
    if (const sim::SpriteCloud* cloud = emitter.cloud.get()) {
      numbers.cloud_number = emitter.cloud_number;
      numbers.sprites = cloud->sprites.size();
      numbers.min = cloud->min;
      numbers.max = cloud->max;
      if (!sent.contains(emitter.cloud_number)) clouds.push_back(cloud);
    }
    written.set_numbers(Pack(numbers));
  }
  return clouds;
}

bool SceneWriter::Write(Channel& channel) {
  scene::Delta delta = take_changes_();
  if (delta.everything && !records_.empty()) {
    const scene::RecordTable present(delta.changes.begin(), delta.changes.end());
    for (const auto& entry : records_) {
      if (!present.contains(entry.first)) delta.changes.emplace_back(entry.first, nullptr);
    }
  }
  Request request;
  SceneUpdate& update = *request.mutable_update();
  update.set_scene(id_);
  size_t bytes = 0;
  for (auto& [key, record] : delta.changes) {
    if ((bytes += AddRecord(key, std::move(record), update)) < wire::kChunkBytes) continue;
    if (!channel.Write(request)) return false;
    update.Clear();
    update.set_scene(id_);
    bytes = 0;
  }

  SceneUpdate::End& end = *update.mutable_end();
  *end.mutable_position() = scene::ToProto(delta.position);
  end.set_geometry_bytes(scene_->published().totals().geometry_bytes);
  end.set_observed(scene_->published().viewed());
  scene::WriteTimestamp(delta.timestamp, end);
  for (const auto& [id, path] : delta.trails) (*end.mutable_trails())[id] = PackAll(path.points());
  end.set_new_particles(delta.particles != particles_);
  const Clouds clouds = end.new_particles() && delta.particles != nullptr
                            ? AddParticles(*delta.particles, end)
                            : Clouds();
  particles_ = std::move(delta.particles);
  return channel.Write(request, /*more=*/true) &&
         std::ranges::all_of(clouds, [&](const sim::SpriteCloud* cloud) {
           return channel.WriteBytes(std::as_bytes(std::span(cloud->sprites)));
         });
}

}  // namespace scenecast::ipc
