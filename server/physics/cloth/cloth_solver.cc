#include "server/physics/cloth/cloth_solver.h"

#include <algorithm>

#include <glm/gtc/matrix_inverse.hpp>

#include "server/physics/cloth/cloth_contacts.h"
#include "server/physics/settings.h"

namespace scenecast::physics {
namespace {

constexpr int kSubsteps = 10;
// Half the density of air, times the drag coefficient of a plate that faces the wind, and of one
// that lies along it.
constexpr double kFacingDrag = 0.6 * 1.2;
constexpr double kSkinDrag = 0.6 * 0.04;
// The least share of a squeeze or a shear that a substep undoes. Cloth that undid all would lock.
constexpr double kLeastRecovery = 0.02;
// In metres a second.
constexpr double kClothAtRest = 0.02;

// Each of its numbers is from -1 to 1, and varies over about one unit.
glm::dvec3 Turbulence(const glm::dvec3& at) {
  const glm::dmat3 broad(2.1, 3.3, 3.9, 1.3, -2.3, 1.7, 2.9, 2.7, -3.1);
  const glm::dmat3 fine(-5.3, 6.1, 7.9, 4.7, 5.9, -4.3, 6.7, -7.3, 5.1);
  return 0.6 * glm::sin(broad * at) + 0.4 * glm::sin(fine * at + 1.0);
}

// One tick of one cloth. Points are measured from the origin of its state.
class ClothSolver {
 public:
  ClothSolver(const ClothMesh& mesh, const Fabric& fabric, const ClothState& state,
              const ClothSurroundings& around)
      : mesh_(mesh),
        fabric_(fabric),
        state_(state),
        around_(around),
        offset_from_node_(glm::affineInverse(state.node_from_offset)),
        points_(state.offsets.begin(), state.offsets.end()),
        velocities_(state.velocities.begin(), state.velocities.end()),
        weights_(points_.size(), 1) {
    for (const uint32_t pin : mesh.pinned) weights_[pin] = 0;
  }

  ClothStep Run() {
    const double thickness =
        fabric_.thickness.value_or(std::clamp(mesh_.mean_thread / 2, 0.001, 0.1));
    const double reach = Reach();
    const std::vector<MovingCollider> colliders = FindColliders(thickness + reach);
    ClothContacts contacts(state_.origin, thickness, fabric_.friction, reach,
                           kSubsteps * kMostFacesAtAParticle * points_.size());
    for (const MovingCollider& collider : colliders) {
      contacts.Add(collider, points_);
      if (contacts.pairs() > kMostCollidersAtAParticle * points_.size())
        return {Stopped(), contacts.pairs(), /*held=*/true};
    }
    // Looking for a collider's particles takes a small part of what stepping them does.
    const uint64_t search = points_.size() * (1 + colliders.size()) / 64;
    if (state_.asleep() && !contacts.any_moves()) return {.work = search};
    SampleAir();
    bool held = false;
    for (int substep = 0; substep < kSubsteps && !held; ++substep)
      held = !Substep(substep, contacts);
    return {held ? Stopped() : Result(),
            search + points_.size() + contacts.pairs() +
                contacts.tests() / (kSubsteps * kFacesInAUnitOfWork),
            held};
  }

 private:
  glm::dvec3 PinTarget(uint32_t pin) const {
    return offset_from_node_ * glm::dvec4(mesh_.rest[pin], 1);
  }

  // More than any particle moves in the tick.
  double Reach() const {
    double farthest = 0;
    for (const glm::dvec3& velocity : velocities_)
      farthest = std::max(farthest, glm::length(velocity) * around_.seconds);
    for (const uint32_t pin : mesh_.pinned)
      farthest = std::max(farthest, glm::distance(points_[pin], PinTarget(pin)));
    const double gain = glm::length(around_.gravity) * around_.seconds + glm::length(around_.wind);
    return 2 * farthest + gain * around_.seconds + mesh_.mean_thread;
  }

  std::vector<MovingCollider> FindColliders(double margin) const {
    glm::dvec3 low(HUGE_VAL);
    glm::dvec3 high(-HUGE_VAL);
    for (const glm::dvec3& point : points_) {
      low = glm::min(low, point);
      high = glm::max(high, point);
    }
    std::vector<MovingCollider> colliders =
        around_.find(state_.origin + low - margin, state_.origin + high + margin);
    // So that nothing presses the cloth into the floor.
    std::stable_partition(colliders.begin(), colliders.end(),
                          [](const MovingCollider& one) { return one.from != one.to; });
    return colliders;
  }

  void SampleAir() {
    normals_.assign(points_.size(), glm::dvec3(0));
    for (const glm::uvec3& corners : mesh_.triangles) {
      const glm::dvec3& first = points_[corners[0]];
      const glm::dvec3 area = glm::cross(points_[corners[1]] - first, points_[corners[2]] - first);
      for (int i = 0; i < 3; ++i) normals_[corners[i]] += area;
    }
    for (glm::dvec3& normal : normals_) normal /= std::max(glm::length(normal), 1e-30);
    air_.assign(points_.size(), around_.wind);
    const double gust = around_.gusts * glm::length(around_.wind);
    // The gusts drift with the wind, and are about as large as the cloth.
    for (size_t i = 0; gust > 0 && i < points_.size(); ++i)
      air_[i] += gust * Turbulence((points_[i] - around_.wind * around_.now) / mesh_.size);
  }

  // False if it met too many faces.
  bool Substep(int number, ClothContacts& contacts) {
    const double seconds = around_.seconds / kSubsteps;
    earlier_ = points_;
    MoveFreely(seconds);
    for (const uint32_t pin : mesh_.pinned)
      points_[pin] =
          glm::mix(glm::dvec3(state_.offsets[pin]), PinTarget(pin), (number + 1.0) / kSubsteps);
    const double bending = std::pow(fabric_.stiffness, 3);
    const double recovery = std::max(bending, kLeastRecovery);
    if (bending > 0) Relax(mesh_.bends, bending, bending);
    Relax(mesh_.diagonals, recovery, recovery);
    Relax(mesh_.threads, 1, recovery);
    Relax(mesh_.tethers, 1, 0);
    if (!contacts.Resolve(static_cast<double>(number) / kSubsteps, (number + 1.0) / kSubsteps,
                          earlier_, points_, weights_))
      return false;
    for (size_t i = 0; i < points_.size(); ++i)
      velocities_[i] = (points_[i] - earlier_[i]) / seconds;
    return true;
  }

  // Drag is taken implicitly, so the lightest cloth never outruns the wind.
  void MoveFreely(double seconds) {
    const double kept = std::exp(-fabric_.damping * seconds);
    for (size_t i = 0; i < points_.size(); ++i) {
      const glm::dvec3 flow = air_[i] - velocities_[i];
      const double exposure = glm::length(flow) * seconds / fabric_.density;
      const glm::dvec3 against = normals_[i] * glm::dot(flow, normals_[i]);
      const double facing = kFacingDrag * exposure;
      const double skin = kSkinDrag * exposure;
      velocities_[i] =
          (velocities_[i] + around_.gravity * seconds + against * (facing / (1 + facing)) +
           (flow - against) * (skin / (1 + skin))) *
          kept;
      points_[i] += velocities_[i] * seconds;
    }
  }

  // It undoes those shares of each link's stretch and of its squeeze.
  void Relax(const std::vector<ClothMesh::Link>& links, double of_stretch, double of_squeeze) {
    for (const auto& [a, b, rest] : links) {
      const glm::dvec3 line = points_[b] - points_[a];
      const double length = glm::length(line);
      const double share = length > rest ? of_stretch : of_squeeze;
      const double divisor = length * (weights_[a] + weights_[b]);
      if (share == 0 || divisor < 1e-12) continue;
      const glm::dvec3 pull = line * (share * (length - rest) / divisor);
      points_[a] += pull * weights_[a];
      points_[b] -= pull * weights_[b];
    }
  }

  std::optional<ClothState> Stopped() const {
    if (state_.asleep()) return std::nullopt;
    ClothState stopped = state_;
    std::ranges::fill(stopped.velocities, glm::vec3(0));
    stopped.still_ticks = ClothState::kTicksUntilSleep;
    return stopped;
  }

  std::optional<ClothState> Result() const {
    ClothState next{.origin = state_.origin, .node_from_offset = state_.node_from_offset};
    // The origin keeps up with the pins, so that floats hold the offsets.
    const glm::dvec3 shift =
        mesh_.pinned.empty() ? glm::dvec3(0)
                             : (state_.origin + glm::dvec3(offset_from_node_[3])) - state_.origin;
    next.origin += shift;
    next.node_from_offset[3] = state_.node_from_offset * glm::dvec4(shift, 1);
    double farthest = 0;
    for (size_t i = 0; i < points_.size(); ++i) {
      if (!(glm::length(points_[i] - shift) < mesh_.radius + mesh_.size + around_.max_fall))
        return Stopped();
      farthest = std::max(farthest, glm::distance(points_[i], glm::dvec3(state_.offsets[i])));
      next.offsets.emplace_back(points_[i] - shift);
      next.velocities.emplace_back(AtMost(kFastest, velocities_[i]));
    }
    if (farthest < kClothAtRest * around_.seconds)
      next.still_ticks = state_.asleep() ? 1 : state_.still_ticks + 1;
    return next;
  }

  const ClothMesh& mesh_;
  const Fabric& fabric_;
  const ClothState& state_;
  const ClothSurroundings& around_;
  const glm::dmat4 offset_from_node_;
  std::vector<glm::dvec3> points_;
  std::vector<glm::dvec3> velocities_;
  // 0 for a pin, and otherwise 1.
  std::vector<double> weights_;
  std::vector<glm::dvec3> earlier_;
  std::vector<glm::dvec3> normals_;
  // Its velocity at each particle.
  std::vector<glm::dvec3> air_;
};

}  // namespace

ClothStep StepCloth(const ClothMesh& mesh, const Fabric& fabric, const ClothState& state,
                    const ClothSurroundings& around) {
  return ClothSolver(mesh, fabric, state, around).Run();
}

}  // namespace scenecast::physics
