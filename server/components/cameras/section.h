// The planes that cut what a camera sees.
#pragma once

#include <vector>

#include <glm/glm.hpp>
#include <google/protobuf/repeated_field.h>

#include "absl/status/statusor.h"

namespace scenecast::v1 {
class Section;
class SectionBox;
}  // namespace scenecast::v1

namespace scenecast::scene {

// It removes what lies on the side that its normal points to.
struct Section {
  // Of unit length.
  glm::dvec3 normal{0, 1, 0};
  // The plane is where the dot product with the normal is this.
  double offset = 0;
  // Linear. With an alpha of 0, each cap takes its mesh's colour.
  glm::vec4 cap_color{0};

  // Its dot product with a point that is relative to `origin` is how far that has been cut away.
  glm::dvec4 From(const glm::dvec3& origin) const {
    return {normal, glm::dot(normal, origin) - offset};
  }

  bool operator==(const Section&) const = default;
};

// Six planes and a box, of a camera and of a shot.
inline constexpr size_t kMostSections = 24;

// `box` may be null.
absl::StatusOr<std::vector<Section>> CompileSections(
    const google::protobuf::RepeatedPtrField<v1::Section>& planes, const v1::SectionBox* box);

// Of a Camera, a Shot or a SavedViewpoint.
template <typename Message>
absl::StatusOr<std::vector<Section>> SectionsOf(const Message& message) {
  return CompileSections(message.sections(),
                         message.has_section_box() ? &message.section_box() : nullptr);
}

}  // namespace scenecast::scene
