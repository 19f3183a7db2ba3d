#include "server/convert/solids/bevel.h"

#include <algorithm>
#include <functional>
#include <queue>
#include <tuple>

#include <glm/glm.hpp>

namespace scenecast::convert {
namespace {

// A side of a shrinking ring, with the corner at which it starts.
struct MovingSide {
  glm::dvec2 normal;
  bool on_axis = false;
  size_t previous = 0;
  size_t next = 0;
  // Once the ring has shrunk by d, the corner is at start - d * mitre.
  glm::dvec2 start;
  glm::dvec2 mitre{0};
  // The distance at which it has no length left.
  double ends = HUGE_VAL;
  bool gone = false;
};

// The move of a corner that takes both its sides outward by 1. A side on the axis stays there.
std::optional<glm::dvec2> MitreOf(const MovingSide& in, const MovingSide& out) {
  const bool on_axis = in.on_axis || out.on_axis;
  const double divisor =
      on_axis ? (in.on_axis ? out : in).normal.y : 1 + glm::dot(in.normal, out.normal);
  if (std::abs(divisor) < 1e-12) return std::nullopt;
  return (on_axis ? glm::dvec2(0, 1) : in.normal + out.normal) / divisor;
}

// Drops the sides that shrink to nothing, the soonest first. False if the whole ring does.
bool Shrink(std::vector<MovingSide>& sides, double distance) {
  using Event = std::pair<double, size_t>;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> events;
  const auto foresee = [&](size_t index) {
    MovingSide& side = sides[index];
    const MovingSide& next = sides[side.next];
    const glm::dvec2 along(-side.normal.y, side.normal.x);
    const double rate = glm::dot(next.mitre - side.mitre, along);
    side.ends = rate > 1e-12 ? glm::dot(next.start - side.start, along) / rate : HUGE_VAL;
    if (side.ends <= distance) events.emplace(side.ends, index);
  };
  for (MovingSide& side : sides) {
    const std::optional<glm::dvec2> mitre = MitreOf(sides[side.previous], side);
    if (!mitre) return false;
    side.mitre = *mitre;
  }
  for (size_t i = 0; i < sides.size(); ++i) foresee(i);
  for (size_t left = sides.size(); !events.empty();) {
    const auto [when, index] = events.top();
    events.pop();
    MovingSide& side = sides[index];
    if (side.gone || side.ends != when) continue;
    MovingSide& next = sides[side.next];
    const std::optional<glm::dvec2> mitre = MitreOf(sides[side.previous], next);
    if (--left < 3 || side.on_axis || !mitre) return false;
    side.gone = true;
    next.start += when * (*mitre - next.mitre);
    next.mitre = *mitre;
    if (sides[side.previous].on_axis) next.start.x = 0;
    next.previous = side.previous;
    sides[side.previous].next = side.next;
    foresee(side.previous);
    foresee(side.next);
  }
  return true;
}

void AddProfileCorner(const MovingSide& in, const MovingSide& out, const BevelOptions& options,
                      Profile& profile) {
  const glm::dvec2 center = out.start - options.radius * out.mitre;
  // At the axis, a side meets its own mirror image, and has half of that corner.
  const bool on_axis = in.on_axis || out.on_axis;
  const glm::dvec2 pole(0, glm::sign((in.on_axis ? out : in).normal.y));
  const glm::dvec2 from = in.on_axis ? pole : in.normal;
  const glm::dvec2 to = out.on_axis ? pole : out.normal;
  const double turn = std::atan2(from.x * to.y - from.y * to.x, glm::dot(from, to));
  const auto turned = [&](double share) {
    const double cosine = std::cos(turn * share);
    const double sine = std::sin(turn * share);
    return share == 1
               ? to
               : glm::dvec2(from.x * cosine - from.y * sine, from.x * sine + from.y * cosine);
  };
  if (std::abs(turn) * (on_axis ? 2 : 1) < std::max(options.smooth_turn - 1e-6, 1e-9)) {
    profile.push_back({center, out.mitre, on_axis ? pole : turned(0.5)});
  } else if (turn < 0 || options.radius == 0) {
    profile.insert(profile.end(), {{center, out.mitre, from}, {center, out.mitre, to}});
  } else if (options.segments == 1 && on_axis) {
    // The chamfer of a tip is a flat disc.
    const glm::dvec2 rim = in.on_axis ? to : from;
    Profile disc = {{center, rim, rim}, {center, rim, pole}, {center, {0, rim.y}, pole}};
    if (in.on_axis) std::ranges::reverse(disc);
    profile.insert(profile.end(), disc.begin(), disc.end());
  } else if (options.segments == 1) {
    profile.insert(profile.end(), {{center, from, from},
                                   {center, from, turned(0.5)},
                                   {center, to, turned(0.5)},
                                   {center, to, to}});
  } else {
    for (uint32_t i = 0; i <= options.segments; ++i) {
      const glm::dvec2 normal = turned(static_cast<double>(i) / options.segments);
      profile.push_back({center, normal, normal});
    }
  }
}

}  // namespace

std::optional<Profile> Bevelled(const Ring& ring, const BevelOptions& options) {
  std::vector<MovingSide> sides;
  for (size_t i = 0; i < ring.size(); ++i) {
    const size_t next = (i + 1) % ring.size();
    const glm::dvec2 along = glm::normalize(ring[next] - ring[i]);
    sides.push_back({.normal = {along.y, -along.x},
                     .on_axis = options.has_axis && ring[i].x == 0 && ring[next].x == 0,
                     .previous = (i + ring.size() - 1) % ring.size(),
                     .next = next,
                     .start = ring[i]});
  }
  if (options.radius > 0 && !Shrink(sides, options.radius)) return std::nullopt;
  // It starts where it leaves the axis, if it does.
  const auto axis = std::ranges::find_if(sides, &MovingSide::on_axis);
  const size_t first = axis == sides.end() ? 0 : axis->next;
  Profile profile;
  for (size_t i = 0; i < sides.size(); ++i) {
    const MovingSide& side = sides[(first + i) % sides.size()];
    if (!side.gone) AddProfileCorner(sides[side.previous], side, options, profile);
  }
  return profile;
}

Ring RingOf(const Profile& profile, double radius) {
  Ring ring;
  for (const ProfilePoint& point : profile) {
    if (ring.empty() || ring.back() != point.At(radius)) ring.push_back(point.At(radius));
  }
  return ring;
}

}  // namespace scenecast::convert
