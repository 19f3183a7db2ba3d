#include "server/components/drawables/trail.h"

#include "scenecast/v1/billboard.pb.h"
#include "server/model/scene_clock.h"
#include "server/model/values.h"

namespace scenecast::scene {

absl::StatusOr<Trail> CompileTrail(const v1::Trail& message) {
  Trail trail;
  trail.ticks = (message.has_seconds() ? message.seconds() : 1) * kTicksPerSecond;
  trail.material = message.material();
  if (message.has_width()) trail.width = message.width();
  trail.end_width = message.has_end_width() ? message.end_width() : trail.width;
  if (message.has_color()) trail.color = ToLinear(message.color());
  trail.end_color = message.has_end_color() ? ToLinear(message.end_color())
                                            : glm::vec4(glm::vec3(trail.color), 0);
  if (message.has_jump_distance()) trail.jump_distance = message.jump_distance();
  trail.fog = !message.has_fog() || message.fog();
  return trail;
}

}  // namespace scenecast::scene
