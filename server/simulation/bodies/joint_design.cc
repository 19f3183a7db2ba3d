#include "server/simulation/bodies/joint_design.h"

#include "server/simulation/bodies/body_design.h"
#include "server/simulation/rest_pose.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

physics::Frame RestFrameOf(const Finder& find, const std::string& id) {
  if (id.empty()) return {};
  const sim::Pose pose = RestPoseOf(find, id);
  return {pose.position, pose.rotation};
}

// The ID of the body that `to` is, or that carries it.
absl::StatusOr<std::string> OtherBodyOf(const std::string& to, const std::string& own,
                                        const Finder& find) {
  const RecordRef node = find({Kind::kNode, to});
  if (!IsSolid(*node))
    return wire::FieldError(
        v1::REASON_MISSING_COMPONENT, "node.joint.to",
        fmt::format("is {}, which has no collider and no dynamic body", wire::Quoted(to)));
  std::vector<std::string> chain = AncestorsOf(find, to);
  chain.insert(chain.begin(), to);
  const auto dynamic = std::ranges::find_if(chain, [&](const std::string& id) {
    return IsDynamic(*find({Kind::kNode, id}));
  });
  const std::string compound = CompoundAbove(find, *node);
  const std::string& body = dynamic != chain.end() ? *dynamic : compound.empty() ? to : compound;
  if (to == own || body == own)
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "node.joint.to",
        fmt::format("is {}, which is the joint's own body or a part of it", wire::Quoted(to)));
  return body;
}

}  // namespace

absl::StatusOr<JointDesign> DesignJoint(const std::string& id, const Finder& find) {
  const RecordRef node = find({Kind::kNode, id});
  const PhysicsJoint& joint = *node->Find<PhysicsJoint>();
  JointDesign design{
      .settings = joint.settings, .length = joint.length, .depends_on = AncestorsOf(find, id)};
  design.depends_on.insert(design.depends_on.begin(), id);
  const auto body = std::ranges::find_if(design.depends_on, [&](const std::string& above) {
    return find({Kind::kNode, above})->Find<Body>() != nullptr;
  });
  if (body == design.depends_on.end() || !IsSolid(*find({Kind::kNode, *body})))
    return wire::FieldError(
        v1::REASON_MISSING_COMPONENT, "node.joint",
        "is set, but neither the node nor an ancestor has a body with a collider");
  design.body = *body;
  const glm::dmat4 body_from_node = RestMatrixBelow(find, id, design.body);
  const glm::dvec3 axis = glm::dmat3(body_from_node) * joint.axis;
  design.on_body.position = body_from_node * glm::dvec4(joint.anchor, 1);
  if (!(glm::length(axis) > 1e-30 &&
        glm::length(axis) + glm::length(design.on_body.position) < 1e12))
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "node.joint",
                            "is on a node whose scale is zero, or that is too far from its body");
  design.on_body.rotation = glm::dquat(glm::dvec3(1, 0, 0), glm::normalize(axis));

  design.far_end = joint.to_anchor;
  if (!joint.to.empty()) {
    ASSIGN_OR_RETURN(design.other, OtherBodyOf(joint.to, design.body, find));
    design.other_is_kinematic = IsKinematic(find, design.other);
    design.far_end = RestMatrixBelow(find, joint.to, design.other) *
                     glm::dvec4(joint.to_anchor.value_or(glm::dvec3(0)), 1);
    design.depends_on.push_back(joint.to);
    std::ranges::move(AncestorsOf(find, joint.to), std::back_inserter(design.depends_on));
  }
  design.written_on_other =
      RestFrameOf(find, design.other).Inverse() * RestFrameOf(find, design.body) * design.on_body;
  return design;
}

}  // namespace scenecast::scene
