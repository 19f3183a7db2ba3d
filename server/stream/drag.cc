#include "server/stream/drag.h"

#include "server/physics/settings.h"

namespace scenecast::stream {
namespace {

constexpr double kLongestTap = 0.25;
// In heights of the picture.
constexpr double kWidestTap = 0.02;
// A throw has the pointer's mean velocity over about this long.
constexpr double kThrowSeconds = 0.1;
// Near the horizon a pixel is a long way, so it goes at most this many times as far as it began.
constexpr double kReach = 5;

}  // namespace

Drag::Drag(const scene::Grabbing& grab_settings, const glm::dvec3& up, const scene::PickRay& line,
           const glm::dvec3& point, const glm::dvec2& place, double seconds)
    : grab_settings_(grab_settings),
      point_(point),
      normal_(up),
      lift_(up * grab_settings.lift),
      reach_(kReach * glm::distance(line.ray.position, point)),
      first_place_(place),
      began_(seconds),
      path_{{seconds, point}} {
  // A floor that is seen nearly edge on is no use.
  if (grab_settings.mode == scene::Grabbing::Mode::kCamera ||
      std::abs(glm::dot(line.direction(), up)) < 0.05) {
    normal_ = line.camera.rotation * glm::dvec3(0, 0, 1);
    lift_ = glm::dvec3(0);
  }
}

void Drag::Move(const scene::PickRay& line, const glm::dvec2& place, double seconds) {
  strayed_ = strayed_ || glm::distance(place, first_place_) > kWidestTap;
  const double distance =
      glm::dot(normal_, point_ - line.ray.position) / glm::dot(normal_, line.direction());
  const glm::dvec3 aim = line.ray.position +
                         line.direction() * (distance > 0 && distance < reach_ ? distance : reach_);
  path_.emplace_back(std::max(seconds, path_.back().first),
                     aim - normal_ * glm::dot(normal_, aim - point_));
  while (path_.size() > 256 || path_[1].first <= path_.back().first - kThrowSeconds)
    path_.pop_front();
}

glm::dvec3 Drag::Velocity() const {
  const double now = path_.back().first;
  if (!strayed_ && now - began_ < kLongestTap) return {0, grab_settings_.tap_speed, 0};
  // A pointer that rests sends nothing, so it was at the first point until not long ago.
  const double seconds = std::clamp(now - path_.front().first, 0.01, 1.2 * kThrowSeconds);
  return physics::AtMost(grab_settings_.max_speed,
                         (path_.back().second - path_.front().second) / seconds);
}

}  // namespace scenecast::stream
