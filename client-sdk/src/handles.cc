#include <glm/gtc/constants.hpp>
#include <scenecast/handles.h>

namespace scenecast {
namespace {

// In lengths of a handle.
constexpr double kGripReach = 0.12;

double DistanceToLine(const glm::dvec2& point, const glm::dvec2& from, const glm::dvec2& to) {
  const double share =
      glm::dot(point - from, to - from) / std::max(glm::dot(to - from, to - from), 1e-9);
  return glm::distance(point, glm::mix(from, to, std::clamp(share, 0.0, 1.0)));
}

}  // namespace

Handles::Handles(Movable subject, HandleMode mode, const Projection& projection, double length)
    : subject_(std::move(subject)), mode_(mode), projection_(projection), length_(length) {
  const glm::dvec3& center = subject_.center;
  const auto seen = projection.ToScreen(center);
  const auto above = projection.ToScreen(center + glm::dvec3(projection.world_from_camera[1]));
  if (!seen || !above) return;
  middle_ = *seen;
  const double metres = length / (seen->y - above->y);
  const auto add = [&](int handle, const glm::dvec3& way) {
    lines_.at(handle).emplace_back(projection.ToScreen(center + way * metres).value_or(*seen));
  };
  for (int handle = 0; handle < 3; ++handle) {
    constexpr int kSteps = 48;
    for (int i = 0; mode == HandleMode::kTurn && i <= kSteps; ++i) {
      const double angle = glm::two_pi<double>() * i / kSteps;
      add(handle,
          AxisOf((handle + 1) % 3) * std::cos(angle) + AxisOf((handle + 2) % 3) * std::sin(angle));
    }
    if (mode == HandleMode::kTurn) continue;
    add(handle, AxisOf(handle) * 0.2);
    add(handle, AxisOf(handle));
    // It points at the camera.
    if (glm::distance(lines_.at(handle)[1], middle_) < 0.15 * length) lines_.at(handle).clear();
  }
  if (mode == HandleMode::kScale) lines_[kUniform] = {middle_, middle_};
}

glm::dvec3 Handles::AxisOf(int handle) const {
  const glm::dvec3 axis = glm::dmat3(1)[handle];
  return mode_ == HandleMode::kScale
             ? glm::normalize(glm::dmat3(subject_.world_from_parent) * (subject_.rotation * axis))
             : axis;
}

std::optional<int> Handles::HandleAt(const glm::dvec2& pixel) const {
  std::optional<int> nearest;
  double least = kGripReach * length_;
  for (int handle = 0; handle <= kUniform; ++handle) {
    const std::vector<glm::dvec2>& line = lines_.at(handle);
    for (size_t i = 1; i < line.size(); ++i) {
      const double distance = DistanceToLine(pixel, line[i - 1], line[i]);
      if (distance < least) nearest = handle;
      least = std::min(least, distance);
    }
  }
  return nearest;
}

double Handles::Along(int handle, const glm::dvec2& pixel) const {
  const Ray ray = projection_.RayAt(pixel);
  const glm::dvec3 axis = AxisOf(handle);
  const glm::dvec3 across = axis - ray.direction * glm::dot(axis, ray.direction);
  return glm::dot(ray.origin - subject_.center, across) / std::max(glm::dot(across, across), 1e-4);
}

Movable Handles::Dragged(int handle, const glm::dvec2& from, const glm::dvec2& to) const {
  Movable moved = subject_;
  const glm::dmat4 parent_from_world = glm::inverse(subject_.world_from_parent);
  const glm::dvec3 center = parent_from_world * glm::dvec4(subject_.center, 1);
  if (mode_ == HandleMode::kMove) {
    const glm::dvec3 way = AxisOf(handle) * (Along(handle, to) - Along(handle, from));
    moved.center += way;
    moved.position += glm::dmat3(parent_from_world) * way;
  } else if (mode_ == HandleMode::kTurn) {
    const auto bearing = [&](const glm::dvec2& pixel) {
      return std::atan2(middle_.y - pixel.y, pixel.x - middle_.x);
    };
    const bool away = glm::dot(AxisOf(handle), projection_.RayAt(middle_).direction) > 0;
    const bool mirrored = glm::determinant(parent_from_world) < 0;
    const glm::dquat turn =
        glm::angleAxis((bearing(to) - bearing(from)) * (away == mirrored ? 1 : -1),
                       glm::normalize(glm::dmat3(parent_from_world) * AxisOf(handle)));
    moved.rotation = turn * moved.rotation;
    moved.position = center + turn * (moved.position - center);
  } else {
    glm::dvec3 factors(std::exp2((to.x - from.x + from.y - to.y) / length_));
    if (handle != kUniform) {
      factors = glm::dvec3(1);
      factors[handle] = std::max(Along(handle, to) / Along(handle, from), 0.01);
    }
    moved.scale *= factors;
    moved.position =
        center +
        moved.rotation * (factors * (glm::inverse(moved.rotation) * (moved.position - center)));
  }
  return moved;
}

}  // namespace scenecast
