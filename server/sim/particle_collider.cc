#include "server/sim/particle_collider.h"

#include <algorithm>
#include <bit>

namespace scenecast::sim {
namespace {

using Response = Collision::Response;

// The filter is fitted to a sample of this many.
constexpr size_t kFewestFiltered = 128;
constexpr uint32_t kLargeGroups = 4;
// With more, the obstacles' own tree is quicker than a bit for each.
constexpr size_t kMostCandidates = 1024;
// In one step. A particle that is caught in a corner then waits for the next.
constexpr int kMostImpacts = 4;

// In metres, at this distance from the pool's origin.
double ToleranceAt(double distance) { return 2e-4 + 5e-7 * distance; }

// Some of a step, with the velocities at its two ends.
struct Flight {
  glm::dvec3 first;
  glm::dvec3 last;
  double seconds;
};

glm::dvec3 Slowed(const glm::dvec3& velocity, double by) {
  const double speed = glm::length(velocity);
  return speed > by ? velocity * (1 - by / speed) : glm::dvec3(0);
}

// What follows an impact, relative to the surface. Friction is Coulomb's.
Flight Rebound(const Collision& rules, const glm::dvec3& velocity, const glm::dvec3& normal,
               const glm::dvec3& acceleration, double seconds, bool slides) {
  const double away = glm::dot(velocity, normal);
  const double impulse = std::max(-away, 0.0) * (slides ? 1 : 1 + rules.bounciness);
  const glm::dvec3 first =
      Slowed(velocity - normal * away, rules.friction * impulse) + normal * (away + impulse);
  const double pressing = slides ? std::max(-glm::dot(acceleration, normal), 0.0) : 0;
  return {first,
          Slowed(first + (acceleration + normal * pressing) * seconds,
                 rules.friction * pressing * seconds),
          seconds};
}

}  // namespace

ParticleCollider::ParticleCollider(const Setting& setting, const Motion& motion)
    : setting_(setting) {
  if (setting.pool.size() >= kFewestFiltered) BuildFilter(motion);
}

void ParticleCollider::BuildFilter(const Motion& motion) {
  const ParticlePool& pool = setting_.pool;
  glm::vec3 low(HUGE_VALF);
  glm::vec3 high(-HUGE_VALF);
  glm::vec3 fastest(0);
  for (size_t i = 0; i < kFewestFiltered; ++i) {
    const size_t index = i * (pool.size() - 1) / (kFewestFiltered - 1);
    low = glm::min(low, pool.Vector(ParticlePool::kX, index));
    high = glm::max(high, pool.Vector(ParticlePool::kX, index));
    fastest = glm::max(fastest, glm::abs(pool.Vector(ParticlePool::kVelocityX, index)));
  }
  const glm::vec3 longest =
      (1.05F * fastest + glm::abs(motion.acceleration) * motion.seconds + 0.5F) * motion.seconds;
  const glm::vec3 spare = (high - low) / 8.0F + longest;
  low -= spare;
  high += spare;
  const float farthest = glm::length(low) + glm::length(high);
  if (!(farthest < 1e9F)) return;
  filter_.low = low;
  filter_.slabs_per_metre = float{CollisionFilter::kSlabs} / (high - low);
  filter_.longest_step = longest;

  // With room for rounding, and for a margin around the corner of a turned box.
  const glm::dvec3 reach = glm::dvec3(longest) / 2.0 +
                           2 * (setting_.rules.radius * setting_.scale + ToleranceAt(farthest));
  const glm::dvec3 start = setting_.origin + glm::dvec3(low);
  setting_.obstacles.AddCandidates({start - reach, setting_.origin + glm::dvec3(high) + reach},
                                   setting_.rules.layer_mask, candidates_);
  filter_.words = candidates_.size() <= kMostCandidates ? (candidates_.size() + 63) / 64 : 0;
  filter_.members.resize(filter_.words * 3 * CollisionFilter::kSlabs);
  const auto slab_of = [&](const glm::dvec3& point) {
    return glm::ivec3(glm::clamp((point - start) * glm::dvec3(filter_.slabs_per_metre), 0.0,
                                 CollisionFilter::kSlabs - 1.0));
  };
  uint32_t large = 0;
  for (size_t i = 0; i < candidates_.size(); ++i) {
    const glm::ivec3 first = slab_of(candidates_[i].box.min - reach);
    const glm::ivec3 last = slab_of(candidates_[i].box.max + reach);
    const glm::ivec3 wide(glm::greaterThan(last - first, glm::ivec3(CollisionFilter::kSlabs / 4)));
    // A floor or a wall would widen any group that it shared.
    const uint32_t group = wide.x + wide.y + wide.z >= 2
                               ? large++ % kLargeGroups
                               : kLargeGroups + i * (32 - kLargeGroups) / candidates_.size();
    for (int axis = 0; axis < 3; ++axis) {
      for (int slab = first[axis]; slab <= last[axis]; ++slab) {
        filter_.groups[axis][slab] |= 1U << group;
        if (filter_.words > 0)
          filter_.members[filter_.FirstWord(axis, slab) + i / 64] |= uint64_t{1} << i % 64;
      }
    }
  }
}

std::optional<Obstacles::Impact> ParticleCollider::Cast(const Obstacles::Path& path) const {
  const glm::vec3 middle((path.from + path.to) / 2.0 - setting_.origin);
  const glm::vec3 place = (middle - filter_.low) * filter_.slabs_per_metre;
  constexpr glm::vec3 kHalf(CollisionFilter::kSlabs / 2.0F);
  if (filter_.words == 0 || !glm::all(glm::lessThan(glm::abs(place - kHalf), kHalf)) ||
      !glm::all(glm::lessThanEqual(glm::vec3(glm::abs(path.to - path.from)), filter_.longest_step)))
    return setting_.obstacles.Cast(path);
  const glm::ivec3 slab(place);
  const Obstacles::Box reach = path.Reach();
  std::array<uint32_t, kMostCandidates> handles;
  size_t count = 0;
  for (size_t word = 0; word < filter_.words; ++word) {
    for (uint64_t bits = filter_.MembersIn(slab, word); bits != 0; bits &= bits - 1) {
      const auto& [box, handle] = candidates_[64 * word + std::countr_zero(bits)];
      const glm::dvec3 gap = glm::max(box.min - reach.max, reach.min - box.max);
      handles[count] = handle;
      count += std::max(std::max(gap.x, gap.y), gap.z) <= 0 ? 1 : 0;
    }
  }
  return count == 0 ? std::nullopt : setting_.obstacles.CastAmong(path, {handles.data(), count});
}

bool ParticleCollider::Collide(size_t index, const glm::vec3& position, const glm::vec3& velocity,
                               float seconds) const {
  const ParticlePool& pool = setting_.pool;
  const Collision& rules = setting_.rules;
  const double tolerance =
      ToleranceAt(std::abs(position.x) + std::abs(position.y) + std::abs(position.z));
  Obstacles::Path path{setting_.origin + glm::dvec3(position),
                       setting_.origin + glm::dvec3(pool.Vector(ParticlePool::kX, index)),
                       std::max<double>(rules.radius * setting_.scale, tolerance),
                       tolerance,
                       rules.layer_mask,
                       setting_.moving_seconds > 0};
  std::optional<Obstacles::Impact> impact = Cast(path);
  if (!impact || !(seconds > 0)) return false;

  Flight flight{velocity, pool.Vector(ParticlePool::kVelocityX, index), seconds};
  const glm::dvec3 acceleration = (flight.last - flight.first) / flight.seconds;
  // An impact that is no faster than a tick's fall is a slide.
  const double sliding_speed = 1.5 * glm::length(acceleration) * seconds + 1e-3;
  bool rests = false;
  for (int count = 1; impact; ++count) {
    const glm::dvec3 arriving = glm::mix(flight.first, flight.last, impact->share);
    const glm::dvec3 surface =
        path.while_moving ? impact->shift / setting_.moving_seconds : glm::dvec3(0);
    const bool slides = -glm::dot(arriving - surface, impact->normal) <= sliding_speed;
    flight = {arriving, arriving, flight.seconds * (1 - impact->share)};
    path.from = path.to = impact->point;
    if (!slides || rules.response != Response::kBounce)
      Report(index, *impact, arriving, flight.seconds);
    if (rules.response == Response::kDie) break;

    const Flight rebound =
        Rebound(rules, arriving - surface, impact->normal, acceleration, flight.seconds, slides);
    rests = rules.response == Response::kStick ||
            (slides && rebound.last == glm::dvec3(0) && surface == glm::dvec3(0));
    flight = {rebound.first + surface, rebound.last + surface, flight.seconds};
    if (rests || count == kMostImpacts) break;
    const glm::dvec3 way = (rebound.first + rebound.last) * (flight.seconds / 2);
    path.to += way - impact->normal * std::min(glm::dot(way, impact->normal), 0.0);
    path.while_moving = false;
    impact = Cast(path);
  }
  pool.SetVector(ParticlePool::kX, index, path.to - setting_.origin);
  pool.SetVector(ParticlePool::kVelocityX, index, rests ? glm::dvec3(0) : flight.last);
  if (rests) pool[ParticlePool::kSupport][index] = impact->obstacle;
  return rules.response == Response::kDie;
}

void ParticleCollider::Report(size_t index, const Obstacles::Impact& impact,
                              const glm::dvec3& velocity, double seconds_left) const {
  if (setting_.listener == nullptr) return;
  ParticleEvent event =
      ParticleEvent::Of(ParticleEvent::Kind::kCollision, setting_.pool, index, setting_.origin);
  event.position = impact.point;
  event.velocity = velocity;
  event.age = std::max(event.age - static_cast<float>(seconds_left), 0.0F);
  event.normal = impact.normal;
  event.obstacle = impact.obstacle;
  setting_.listener->OnEvent(event);
}

void FollowObstacles(const Collision& rules, const Obstacles& obstacles, const ParticlePool& pool,
                     const glm::dvec3& origin) {
  for (size_t i = 0; i < pool.size(); ++i) {
    uint32_t& support = pool[ParticlePool::kSupport][i];
    const Obstacles::Move* move = support == 0 ? nullptr : obstacles.MoveOf(support);
    if (move == nullptr) continue;
    const bool sticks = rules.response == Response::kStick;
    if (move->gone || !sticks) support = 0;
    if (move->gone || !(sticks || move->resized)) continue;
    const glm::dvec4 before(origin + glm::dvec3(pool.Vector(ParticlePool::kX, i)), 1);
    pool.SetVector(ParticlePool::kX, i, glm::dvec3(move->after_from_before * before) - origin);
  }
}

}  // namespace scenecast::sim
