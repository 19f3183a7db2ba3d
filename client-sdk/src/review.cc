#include <scenecast/review.h>

namespace scenecast {
namespace {

// Of a Shot or a SavedViewpoint.
template <typename Holder>
auto SavedFieldsOf(Holder& holder) {
  return std::tie(holder.nodes, holder.parts, holder.materials, holder.ghost_others,
                  holder.sections, holder.section_box, holder.style);
}

}  // namespace

std::string NameOf(const Hit& hit) {
  return hit.part.empty() ? hit.node : hit.node + "/" + hit.part;
}

double AngleDegrees(const glm::dvec3& one, const glm::dvec3& corner, const glm::dvec3& other) {
  return glm::degrees(std::atan2(glm::length(glm::cross(one - corner, other - corner)),
                                 glm::dot(one - corner, other - corner)));
}

std::optional<FlyTo> FlightTo(const WorldBounds& bounds, double seconds) {
  if (!bounds.min || !bounds.max) return std::nullopt;
  return FlyTo{.target = (*bounds.min + *bounds.max) / 2.0,
               .seconds = seconds,
               .radius = std::max(glm::distance(*bounds.min, *bounds.max) / 2, 1e-6)};
}

FlyTo FlightTo(const ControllerPose& pose, double seconds) {
  const glm::dquat rotation = glm::normalize(pose.rotation.value_or(glm::dquat(1, 0, 0, 0)));
  return {pose.position.value_or(glm::dvec3(0)) + rotation * glm::dvec3(0, 0, -pose.distance),
          pose.distance, rotation, seconds};
}

Note NoteAt(const Hit& hit, const std::string& text) {
  return {text, NameOf(hit), hit.local_point};
}

SavedViewpoint ViewpointOf(const Shot& shot, const std::optional<ControllerPose>& pose) {
  SavedViewpoint viewpoint{.pose = pose};
  SavedFieldsOf(viewpoint) = SavedFieldsOf(shot);
  return viewpoint;
}

Shot WithViewpoint(Shot shot, const SavedViewpoint& viewpoint) {
  SavedFieldsOf(shot) = SavedFieldsOf(viewpoint);
  shot.ignore_missing = true;
  return shot;
}

}  // namespace scenecast
