// Solves the rows of a tree of joints at once, in time that is linear in their number.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "server/physics/joints/joint_constraint.h"

namespace scenecast::physics {

// Bullet's solver takes one row at a time. That needs about as many passes as the ratio of the
// masses that a joint joins, so that chains stretch and an arm's motors sag. This gives the exact
// answer for the joints, with the contacts' impulses as they stand.
class JointTree {
 public:
  // Those of one joint, as Bullet's solver holds them.
  using Rows = std::span<btSolverConstraint>;

  // As a share of a row's inverse mass. With it, rows that say the same thing share their load.
  static constexpr double kLeastSoftness = 1e-8;

  // Trees that span the joined dynamic bodies. What they cannot move is a leaf, once for each
  // joint. A joint that would close a loop of dynamic bodies is in no tree.
  static std::vector<JointTree> Spanning(const std::vector<Rows>& joints,
                                         std::span<btSolverBody> bodies);

  // Limits and motors that are at a bound of their impulse stay there.
  void Solve();

 private:
  static constexpr size_t kMostRows = JointConstraint::kMostRows;
  // The linear part, and then the angular.
  using Vector = std::array<double, 6>;
  using Matrix = std::array<Vector, 6>;

  // A row, less what the joint's earlier rows account for.
  struct Equation {
    btSolverConstraint* row = nullptr;
    Vector on_child{};
    Vector on_parent{};
    // The child's change of velocity for a unit of impulse.
    Vector response{};
    // How much of each earlier equation was taken out.
    std::array<double, kMostRows> earlier{};
    double error = 0;
    double inverse_mass = 0;
    double impulse = 0;
  };
  // A body, and the joint to its parent.
  struct Link {
    int body = 0;
    // Links come after their parents. It is -1 for a root.
    int parent = -1;
    // None for a root.
    Rows rows;
    // Both take in the joints below it.
    Matrix inverse_mass{};
    Vector velocity_change{};
    std::array<Equation, kMostRows> equations{};
    size_t count = 0;
  };

  explicit JointTree(std::span<btSolverBody> bodies) : bodies_(bodies) {}

  void Reset(Link& link) const;
  void AddEquation(Link& link, btSolverConstraint& row) const;
  void PassUp(const Link& link);
  void PassDown(Link& link);
  // It goes toward the answer until a row reaches a bound, and returns whether none did.
  bool Apply();

  std::span<btSolverBody> bodies_;
  std::vector<Link> links_;
  // By a rigid joint to what it cannot move.
  bool anchored_ = false;
};

}  // namespace scenecast::physics
