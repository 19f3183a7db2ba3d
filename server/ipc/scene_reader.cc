#include "server/ipc/scene_reader.h"

#include "scenecast/v1/emitter.pb.h"
#include "server/components/node/placement.h"
#include "server/components/particles/emitter_design.h"
#include "server/components/physics/cloth.h"
#include "server/ipc/structs.h"
#include "server/persistence/stored_change.h"
#include "server/transaction/record_difference.h"
#include "wire/status/status_macros.h"

namespace scenecast::ipc {
namespace {

std::shared_ptr<const sim::Pose> Shared(const std::optional<sim::Pose>& pose) {
  return pose ? std::make_shared<const sim::Pose>(*pose) : nullptr;
}

scene::RecordRef Moved(scene::Record node, const NodeMove& move) {
  auto place = std::make_shared<scene::Placement>(node.core<scene::Placement>());
  place->position = move.written.position;
  place->rotation = move.written.rotation;
  place->scale = move.written.scale;
  place->has_position = move.has_position;
  place->has_rotation = move.has_rotation;
  place->has_scale = move.has_scale;
  node.components.front() = std::move(place);
  node.simulated = Shared(move.simulated);
  return std::make_shared<const scene::Record>(std::move(node));
}

}  // namespace

absl::Status SceneReader::TakeRecords(const SceneUpdate& update) {
  for (const SceneUpdate::Record& written : update.records()) {
    scene::Key key = scene::KeyOf(written.change().change());
    const auto before = records_.find(key);
    ASSIGN_OR_RETURN(scene::RecordRef after,
                     scene::Changed(before == records_.end() ? nullptr : before->second,
                                    written.change(), services_));
    if (after != nullptr) {
      after = std::make_shared<const scene::Record>(
          scene::Record{.components = after->components,
                        .history = scene::EditHistory(after->history.created()),
                        .glide = after->glide,
                        .playback = after->playback,
                        .simulated = Shared(Unpack<sim::Pose>(written.simulated()))});
      after = scene::WithClothVertices(after, written.cloth().empty()
                                                  ? nullptr
                                                  : std::make_shared<const std::vector<glm::vec3>>(
                                                        UnpackAll<glm::vec3>(written.cloth())));
    }
    incoming_.emplace_back(std::move(key), std::move(after));
  }
  const std::vector<NodeMove> moves = UnpackAll<NodeMove>(update.moves());
  for (int i = 0; i < update.moved_size(); ++i) {
    const scene::Key key{scene::Kind::kNode, update.moved(i)};
    incoming_.emplace_back(key, Moved(*records_.at(key), moves.at(i)));
  }
  return absl::OkStatus();
}

SceneReader::CloudRef SceneReader::SpareCloud() {
  while (!old_clouds_.empty()) {
    CloudRef cloud = std::move(old_clouds_.back());
    old_clouds_.pop_back();
    if (cloud.use_count() > 1) continue;
    // The count is read with no ordering, and the last reader's reads must come before our writes.
    std::atomic_thread_fence(std::memory_order_acquire);
    return cloud;
  }
  return std::make_shared<sim::SpriteCloud>();
}

absl::StatusOr<scene::ParticleView> SceneReader::ReadParticles(const SceneUpdate::End& end,
                                                               const Channel& channel) {
  auto earlier_designs = std::exchange(designs_, {});
  auto earlier_clouds = std::exchange(clouds_, {});
  scene::ParticleView view;
  for (const SceneUpdate::Emitter& written : end.emitters()) {
    if (v1::Emitter source;
        written.has_design_source() && source.ParseFromString(written.design_source())) {
      ASSIGN_OR_RETURN(earlier_designs[written.design()], scene::CompileDesign(source, &assets()));
    }
    const EmitterNumbers numbers = Unpack<EmitterNumbers>(written.numbers()).value();
    scene::EmitterView& emitter = view.emplace_back(scene::EmitterView{
        .id = written.id(),
        .design = designs_[written.design()] = earlier_designs.at(written.design()),
        .node = written.node(),
        .layers = written.has_layers() ? std::optional(written.layers()) : std::nullopt,
        .origin = numbers.origin,
        .rotation = numbers.rotation,
        .cloud_number = numbers.cloud_number,
        .bounds = numbers.bounds});
    if (numbers.cloud_number == 0) continue;
    if (!clouds_.insert(earlier_clouds.extract(numbers.cloud_number)).inserted) {
      sim::SpriteCloud& cloud = *(clouds_[numbers.cloud_number] = SpareCloud());
      cloud.sprites.resize(numbers.sprites);
      cloud.min = numbers.min;
      cloud.max = numbers.max;
      if (!channel.ReadBytes(std::as_writable_bytes(std::span(cloud.sprites))))
        return absl::UnavailableError("the server has gone");
    }
    emitter.cloud = clouds_.at(numbers.cloud_number);
  }
  // The last is taken first, so an emitter tends to get its own again.
  old_clouds_.clear();
  for (auto last = earlier_clouds.rbegin(); last != earlier_clouds.rend(); ++last)
    old_clouds_.push_back(last->second);
  return view;
}

absl::Status SceneReader::Take(const SceneUpdate& update, const Channel& channel) {
  RETURN_IF_ERROR(TakeRecords(update));
  if (!update.has_end()) return absl::OkStatus();
  const SceneUpdate::End& end = update.end();
  scene::Delta next{.position = scene::PositionOf(end.position()),
                    .particles = latest_.particles,
                    .timestamp = scene::TimestampOf(end)};
  for (const auto& [id, points] : end.trails())
    next.trails.emplace(id, UnpackAll<sim::TrailPath::Point>(points));
  if (end.new_particles()) {
    ASSIGN_OR_RETURN(scene::ParticleView view, ReadParticles(end, channel));
    next.particles =
        view.empty() ? nullptr : std::make_shared<const scene::ParticleView>(std::move(view));
  }
  geometry_bytes_ = end.geometry_bytes();
  observed_ = end.observed();

  const std::lock_guard lock(mutex_);
  latest_ = std::move(next);
  for (auto& [key, record] : std::exchange(incoming_, {})) {
    if (changed_) changed_->insert(key);
    if (record == nullptr) {
      records_.erase(key);
    } else {
      records_[key] = std::move(record);
    }
  }
  // The keys of deleted records would pile up for a follower that has stopped taking.
  if (changed_ && changed_->size() > 2 * records_.size() + 1024) changed_.reset();
  return absl::OkStatus();
}

std::function<scene::Delta()> SceneReader::Follow() {
  const std::lock_guard lock(mutex_);
  changed_.reset();
  return [this] { return TakeChanges(); };
}

scene::Delta SceneReader::TakeChanges() {
  const std::lock_guard lock(mutex_);
  scene::Delta delta = latest_;
  delta.everything = !changed_;
  if (delta.everything) {
    delta.changes.assign(records_.begin(), records_.end());
  } else {
    for (const scene::Key& key : *changed_) {
      const auto found = records_.find(key);
      delta.changes.emplace_back(key, found == records_.end() ? nullptr : found->second);
    }
  }
  changed_.emplace();
  return delta;
}

}  // namespace scenecast::ipc
