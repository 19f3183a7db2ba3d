#include "server/simulation/particles/obstacle_set.h"

#include <glm/gtc/matrix_transform.hpp>

#include "server/physics/sweep.h"

namespace scenecast::scene {
namespace {

glm::dmat4 MatrixOf(const physics::Frame& frame) {
  return sim::Pose{frame.position, frame.rotation}.matrix();
}

// Along each axis, for two shapes of one kind.
glm::dvec3 Growth(const physics::Shape& before, const physics::Shape& after) {
  if (before.kind == physics::Shape::Kind::kPlane) return glm::dvec3(1);
  if (before.kind == physics::Shape::Kind::kMesh) return after.size / before.size;
  return after.HalfExtent() / before.HalfExtent();
}

// It is narrower than the region along the axis that the plane faces most.
sim::Obstacles::Box PlaneWithin(const physics::Frame& plane, const assets::Bounds& region) {
  const glm::dvec3 normal = plane.rotation * glm::dvec3(0, 1, 0);
  const glm::dvec3 size = glm::abs(normal);
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : (size.y >= size.z ? 1 : 2);
  const double middle =
      region.center()[axis] - glm::dot(normal, region.center() - plane.position) / normal[axis];
  const double spread = glm::dot(size, region.half_size()) / size[axis] - region.half_size()[axis];
  sim::Obstacles::Box box{region.min, region.max};
  box.min[axis] = middle - spread;
  box.max[axis] = middle + spread;
  return box;
}

}  // namespace

assets::Bounds ObstacleSet::Entry::BoundsInTick() const {
  const glm::dvec3 half = glm::abs(obstacle.shape.HalfExtent());
  assets::Bounds bounds;
  for (const physics::Frame& frame : {earlier, obstacle.frame})
    bounds.Add({-half, half}, MatrixOf(frame));
  return bounds;
}

void ObstacleSet::Change(const ChangesByNode<Obstacle>& changes, bool gradually) {
  bool still_changed = false;
  for (const auto& [id, obstacle] : changes) {
    auto found = entries_.find(id);
    if (found != entries_.end() &&
        (!obstacle || obstacle->number != found->second.obstacle.number ||
         obstacle->shape.kind != found->second.obstacle.shape.kind ||
         obstacle->shape.mesh != found->second.obstacle.shape.mesh)) {
      moves_[found->second.obstacle.number].gone = true;
      ids_.erase(found->second.obstacle.number);
      entries_.erase(std::exchange(found, entries_.end()));
      still_changed = true;
    }
    if (!obstacle) continue;
    if (found == entries_.end()) {
      found = entries_.emplace(id, Entry{*obstacle, obstacle->frame}).first;
      ids_[obstacle->number] = id;
      still_changed = true;
    } else if (const physics::Shape& before = found->second.obstacle.shape;
               obstacle->frame != found->second.earlier || obstacle->shape != before) {
      moves_[obstacle->number] = {.resized = obstacle->shape != before,
                                  .after_from_before = glm::scale(MatrixOf(obstacle->frame),
                                                                  Growth(before, obstacle->shape)) *
                                                       MatrixOf(found->second.earlier.Inverse())};
      still_changed = !std::exchange(found->second.has_moved, true) || still_changed;
    }
    Entry& entry = found->second;
    entry.obstacle = *obstacle;
    entry.shape_from_world = glm::mat3_cast(glm::conjugate(obstacle->frame.rotation));
    if (!gradually) entry.earlier = obstacle->frame;
  }
  if (!changes.empty()) Arrange(still_changed);
}

void ObstacleSet::Settle() {
  for (const auto& move : moves_) {
    const auto id = ids_.find(move.first);
    if (id == ids_.end()) continue;
    Entry& entry = entries_.at(id->second);
    entry.earlier = entry.obstacle.frame;
  }
  moves_.clear();
}

void ObstacleSet::Arrange(bool with_still) {
  const auto build = [](Tree& tree) {
    std::vector<assets::Bounds> boxes;
    boxes.reserve(tree.entries.size());
    for (const Entry* entry : tree.entries) boxes.push_back(entry->BoundsInTick());
    tree.boxes = assets::BoxTree(boxes);
  };
  if (with_still) {
    still_ = moving_ = {};
    planes_.clear();
    by_handle_.clear();
    for (auto& [id, entry] : entries_) {
      entry.handle = by_handle_.size();
      by_handle_.push_back(&entry);
      if (entry.obstacle.shape.kind == physics::Shape::Kind::kPlane) {
        planes_.push_back(&entry);
      } else {
        (entry.has_moved ? moving_ : still_).entries.push_back(&entry);
      }
    }
    build(still_);
  }
  build(moving_);
}

std::string ObstacleSet::IdOf(uint32_t number) const {
  const auto found = ids_.find(number);
  return found == ids_.end() ? "" : found->second;
}

const sim::Obstacles::Move* ObstacleSet::MoveOf(uint32_t obstacle) const {
  const auto found = moves_.find(obstacle);
  return found == moves_.end() ? nullptr : &found->second;
}

template <typename Visit>
void ObstacleSet::ForEachNear(const assets::Bounds& region, uint32_t layer_mask,
                              const Visit& visit) const {
  const auto consider = [&](const Entry* entry) {
    if ((entry->obstacle.layers & layer_mask) != 0) visit(*entry);
  };
  std::ranges::for_each(planes_, consider);
  for (const Tree* tree : {&still_, &moving_})
    tree->boxes.ForEachOverlap(region, [&](uint32_t index) { consider(tree->entries[index]); });
}

void ObstacleSet::Sweep(const Entry& entry, const Path& path, std::optional<Impact>& first) const {
  if (++tests_ > most_tests_) return;
  const physics::Frame& frame = entry.obstacle.frame;
  const bool moves = path.while_moving && entry.has_moved && entry.earlier != frame;
  const physics::PointSweep sweep{
      moves ? glm::conjugate(entry.earlier.rotation) * (path.from - entry.earlier.position)
            : entry.shape_from_world * (path.from - frame.position),
      entry.shape_from_world * (path.to - frame.position), path.margin, path.tolerance};
  const std::optional<physics::SweepHit> hit =
      physics::SweepPoint(entry.obstacle.shape, sweep, tests_);
  if (!hit || (first && std::pair(first->share, first->obstacle) <
                            std::pair(hit->share, entry.obstacle.number)))
    return;
  const glm::dvec3 local = glm::mix(sweep.from, sweep.to, hit->share) + hit->normal * hit->lift;
  const glm::dvec3 point = frame.position + local * entry.shape_from_world;
  first = {hit->share, point, hit->normal * entry.shape_from_world,
           moves ? point - (entry.earlier * physics::Frame{local}).position : glm::dvec3(0),
           entry.obstacle.number};
}

std::optional<sim::Obstacles::Impact> ObstacleSet::CastAmong(
    const Path& path, std::span<const uint32_t> handles) const {
  std::optional<Impact> first;
  for (const uint32_t handle : handles) Sweep(*by_handle_[handle], path, first);
  return first;
}

std::optional<sim::Obstacles::Impact> ObstacleSet::Cast(const Path& path) const {
  std::optional<Impact> first;
  if (tests_ > most_tests_) return first;
  const Box box = path.Reach();
  const assets::Bounds region{box.min, box.max};
  ForEachNear(region, path.layer_mask, [&](const Entry& entry) { Sweep(entry, path, first); });
  return first;
}

void ObstacleSet::AddCandidates(const Box& region, uint32_t layer_mask,
                                std::vector<Candidate>& candidates) const {
  const assets::Bounds bounds{region.min, region.max};
  ForEachNear(bounds, layer_mask, [&](const Entry& entry) {
    if (entry.obstacle.shape.kind != physics::Shape::Kind::kPlane) {
      const assets::Bounds own = entry.BoundsInTick();
      candidates.push_back({{own.min, own.max}, entry.handle});
    } else {
      candidates.push_back({entry.earlier == entry.obstacle.frame
                                ? PlaneWithin(entry.obstacle.frame, bounds)
                                : region,
                            entry.handle});
    }
  });
}

}  // namespace scenecast::scene
