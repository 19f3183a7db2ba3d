#include "server/components/cameras/section.h"

#include "scenecast/v1/section.pb.h"
#include "server/model/values.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::StatusOr<std::vector<Section>> CompileSections(
    const google::protobuf::RepeatedPtrField<v1::Section>& planes, const v1::SectionBox* box) {
  RETURN_IF_ERROR(AtMost(6, "sections", planes.size()));
  std::vector<Section> sections;
  for (const v1::Section& plane : planes) {
    if (!plane.has_normal()) return Required(fmt::format("sections[{}].normal", sections.size()));
    const glm::dvec3 normal = Normalized(ToGlm(plane.normal()));
    sections.push_back(
        {normal, glm::dot(normal, ToGlm(plane.point())), COLOR_OR(plane, cap_color, 0)});
  }
  if (box == nullptr) return sections;
  const glm::dvec3 size = ToGlm(box->size());
  if (!glm::all(glm::greaterThan(size, glm::dvec3(0))))
    return wire::FieldError(v1::REASON_INVALID_VALUE, "section_box.size",
                            "must be above 0 along each axis");
  const glm::dmat3 axes =
      box->has_rotation() ? glm::mat3_cast(ToRotation(box->rotation())) : glm::dmat3(1);
  for (int face = 0; face < 6; ++face) {
    const glm::dvec3 normal = axes[face / 2] * (face % 2 == 0 ? 1.0 : -1.0);
    sections.push_back({normal, glm::dot(normal, ToGlm(box->center())) + size[face / 2] / 2,
                        COLOR_OR(*box, cap_color, 0)});
  }
  return sections;
}

}  // namespace scenecast::scene
