#include "server/components/drawables/billboard.h"

#include <glm/gtc/matrix_transform.hpp>

#include "scenecast/v1/billboard.pb.h"
#include "server/assets/geometry/shapes.h"
#include "server/model/values.h"

namespace scenecast::scene {

glm::dmat4 Billboard::NodeFromModel(const Record& /*node*/) const {
  const glm::dmat4 rolled = glm::rotate(glm::dmat4(1), roll, glm::dvec3(0, 0, 1));
  return glm::translate(glm::scale(rolled, size), glm::dvec3(0.5 - pivot, 0));
}

absl::StatusOr<Billboard> CompileBillboard(const v1::Billboard& message) {
  Billboard billboard;
  billboard.type = Drawable::Type::kBillboard;
  billboard.model = assets::UnitCard();
  billboard.TakeCommonFields(message);
  if (message.has_size()) billboard.size = glm::dvec3(ToGlm(message.size()), message.size().x());
  if (message.facing() == v1::FACING_FIXED) billboard.facing = Facing::kFixed;
  if (message.facing() == v1::FACING_CYLINDRICAL) billboard.facing = Facing::kCylindrical;
  if (message.has_pivot()) billboard.pivot = ToGlm(message.pivot());
  billboard.roll = glm::radians(message.roll_degrees());
  if (message.has_columns()) billboard.columns = message.columns();
  if (message.has_rows()) billboard.rows = message.rows();
  billboard.frame = message.frame() % (billboard.columns * billboard.rows);
  return billboard;
}

}  // namespace scenecast::scene
