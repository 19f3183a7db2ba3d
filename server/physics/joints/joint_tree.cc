#include "server/physics/joints/joint_tree.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "server/physics/contacts/contact_solver.h"

namespace scenecast::physics {
namespace {

// Each but the last may bring a limit or a motor to its bound.
constexpr int kMostAttempts = 4;
// As a share of a row's inverse mass. A chain that is taut between two rigid anchors could bear no
// load, and would be flung about. With this it gives by some millimetres.
constexpr double kSoftnessOfSecondAnchor = 1e-3;

using Six = std::array<double, 6>;

Six Joined(const btVector3& linear, const btVector3& angular) {
  return {linear.x(), linear.y(), linear.z(), angular.x(), angular.y(), angular.z()};
}

double Dot(const Six& a, const Six& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

void AddScaled(Six& sum, const Six& term, double factor) {
  for (size_t i = 0; i < sum.size(); ++i) sum[i] += term[i] * factor;
}

Six Product(const std::array<Six, 6>& matrix, const Six& vector) {
  Six product{};
  for (size_t i = 0; i < product.size(); ++i) product[i] = Dot(matrix[i], vector);
  return product;
}

Six VelocityChangeOf(const btSolverBody& body) {
  return Joined(body.getDeltaLinearVelocity(), body.getDeltaAngularVelocity());
}

bool HasMass(const btSolverBody& body) {
  return body.m_originalBody != nullptr && body.m_originalBody->getInvMass() > 0;
}

bool IsUnbounded(const btSolverConstraint& row) {
  return row.m_lowerLimit <= -SIMD_INFINITY && row.m_upperLimit >= SIMD_INFINITY;
}

bool IsRigid(const btSolverConstraint& row) {
  return IsUnbounded(row) && row.m_cfm == JointTree::kLeastSoftness;
}

bool IsWithinBounds(const btSolverConstraint& row) {
  return row.m_lowerLimit < row.m_appliedImpulse && row.m_appliedImpulse < row.m_upperLimit;
}

}  // namespace

std::vector<JointTree> JointTree::Spanning(const std::vector<Rows>& joints,
                                           std::span<btSolverBody> bodies) {
  struct Branch {
    Rows rows;
    int body = 0;
    // Of the link that it starts from, if any.
    int tree = -1;
    int parent = -1;
  };
  std::vector<std::vector<Branch>> branches_of(bodies.size());
  std::deque<Branch> next;
  // Where a spring and a rigid joint make a loop, the spring is the one left out.
  const auto offer = [&](const Branch& branch) {
    std::ranges::any_of(branch.rows, IsRigid) ? next.push_front(branch) : next.push_back(branch);
  };
  for (const Rows& rows : joints) {
    const int a = rows[0].m_solverBodyIdA;
    const int b = rows[0].m_solverBodyIdB;
    if (HasMass(bodies[a])) branches_of[a].push_back({rows, b});
    if (HasMass(bodies[b])) branches_of[b].push_back({rows, a});
  }
  std::vector<JointTree> trees;
  std::vector<bool> taken(bodies.size());
  for (size_t root = 0; !next.empty() || root < bodies.size();) {
    if (next.empty()) {
      if (!branches_of[root].empty()) next.push_back({.body = static_cast<int>(root)});
      ++root;
      continue;
    }
    Branch branch = next.front();
    next.pop_front();
    if (taken[branch.body]) continue;
    taken[branch.body] = HasMass(bodies[branch.body]);
    if (branch.tree < 0) {
      branch.tree = static_cast<int>(trees.size());
      trees.push_back(JointTree(bodies));
    }
    std::vector<Link>& links = trees[branch.tree].links_;
    for (const Branch& onward : branches_of[branch.body])
      offer({onward.rows, onward.body, branch.tree, static_cast<int>(links.size())});
    links.push_back({branch.body, branch.parent, branch.rows});
    if (!HasMass(bodies[branch.body]) && std::ranges::any_of(branch.rows, IsRigid) &&
        std::exchange(trees[branch.tree].anchored_, true)) {
      for (btSolverConstraint& row : branch.rows) row.m_cfm += kSoftnessOfSecondAnchor;
    }
  }
  return trees;
}

void JointTree::Solve() {
  for (int attempt = 1; attempt <= kMostAttempts; ++attempt) {
    for (Link& link : links_) Reset(link);
    for (auto link = links_.rbegin(); link != links_.rend(); ++link) {
      for (btSolverConstraint& row : link->rows) {
        if (attempt < kMostAttempts ? IsWithinBounds(row) : IsUnbounded(row))
          AddEquation(*link, row);
      }
      PassUp(*link);
    }
    for (Link& link : links_) PassDown(link);
    if (Apply()) return;
  }
}

void JointTree::Reset(Link& link) const {
  link.inverse_mass = {};
  link.velocity_change = {};
  link.count = 0;
  if (!HasMass(bodies_[link.body])) return;
  const btRigidBody& body = *bodies_[link.body].m_originalBody;
  for (int axis = 0; axis < 3; ++axis) {
    link.inverse_mass[axis][axis] = body.getInvMass();
    link.inverse_mass[3 + axis] =
        Joined({0, 0, 0}, body.getInvInertiaTensorWorld()[axis] * body.getAngularFactor());
  }
}

// A step of an LDL factorisation of the joint's rows, with the parent held still.
void JointTree::AddEquation(Link& link, btSolverConstraint& row) const {
  Equation equation{&row, Joined(row.m_contactNormal1, row.m_relpos1CrossNormal),
                    Joined(row.m_contactNormal2, row.m_relpos2CrossNormal)};
  equation.error = (row.m_rhs - row.m_appliedImpulse * row.m_cfm) / row.m_jacDiagABInv -
                   Dot(equation.on_child, VelocityChangeOf(bodies_[row.m_solverBodyIdA])) -
                   Dot(equation.on_parent, VelocityChangeOf(bodies_[row.m_solverBodyIdB]));
  if (row.m_solverBodyIdA != link.body) std::swap(equation.on_child, equation.on_parent);
  const Vector given = equation.on_child;
  equation.error -= Dot(given, link.velocity_change);
  equation.response = Product(link.inverse_mass, given);
  equation.inverse_mass = Dot(given, equation.response) + row.m_cfm / row.m_jacDiagABInv;
  for (size_t i = 0; i < link.count; ++i) {
    const Equation& earlier = link.equations[i];
    const double share = equation.earlier[i] = Dot(given, earlier.response) / earlier.inverse_mass;
    AddScaled(equation.on_parent, earlier.on_parent, -share);
    AddScaled(equation.response, earlier.response, -share);
    equation.error -= share * earlier.error;
    equation.inverse_mass -= share * share * earlier.inverse_mass;
  }
  if (equation.inverse_mass > 0) link.equations[link.count++] = equation;
}

// To the parent, each equation is a soft constraint by itself.
void JointTree::PassUp(const Link& link) {
  if (link.parent < 0) return;
  Link& parent = links_[link.parent];
  for (const Equation& equation : std::span(link.equations).first(link.count)) {
    const Vector response = Product(parent.inverse_mass, equation.on_parent);
    const double mass = 1 / (equation.inverse_mass + Dot(equation.on_parent, response));
    AddScaled(parent.velocity_change, response,
              mass * (equation.error - Dot(equation.on_parent, parent.velocity_change)));
    for (size_t i = 0; i < response.size(); ++i)
      AddScaled(parent.inverse_mass[i], response, -mass * response[i]);
  }
}

void JointTree::PassDown(Link& link) {
  const Vector above = link.parent < 0 ? Vector{} : links_[link.parent].velocity_change;
  for (size_t i = link.count; i-- > 0;) {
    Equation& equation = link.equations[i];
    equation.impulse = (equation.error - Dot(equation.on_parent, above)) / equation.inverse_mass;
    AddScaled(link.velocity_change, equation.response, equation.impulse);
    for (size_t later = i + 1; later < link.count; ++later)
      equation.impulse -= link.equations[later].earlier[i] * link.equations[later].impulse;
  }
}

bool JointTree::Apply() {
  double share = 1;
  btSolverConstraint* stopped = nullptr;
  double stop = 0;
  for (const Link& link : links_) {
    for (const Equation& equation : std::span(link.equations).first(link.count)) {
      if (!std::isfinite(equation.impulse)) return true;
      btSolverConstraint& row = *equation.row;
      const double bound = equation.impulse > 0 ? row.m_upperLimit : row.m_lowerLimit;
      if (const double room = std::abs(bound - row.m_appliedImpulse);
          room < share * std::abs(equation.impulse)) {
        share = room / std::abs(equation.impulse);
        stopped = &row;
        stop = bound;
      }
    }
  }
  for (const Link& link : links_) {
    for (const Equation& equation : std::span(link.equations).first(link.count))
      AddImpulse(*equation.row, share * equation.impulse, bodies_);
  }
  // Rounding could leave it just within.
  if (stopped != nullptr) stopped->m_appliedImpulse = stop;
  return stopped == nullptr;
}

}  // namespace scenecast::physics
