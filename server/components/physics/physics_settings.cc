#include "server/components/physics/physics_settings.h"

#include "scenecast/v1/physics.pb.h"
#include "server/model/values.h"

namespace scenecast::scene {

PhysicsSettings CompilePhysicsSettings(const v1::Physics& message, UpAxis up) {
  const v1::Grabbing& grab = message.grab();
  return {message.has_gravity() ? ToGlm(message.gravity()) : up.FromUpright({0, -9.81, 0}),
          FIELD_OR(message, max_fall, 1000),
          {static_cast<Grabbing::Mode>(std::max(grab.mode(), v1::DRAG_MODE_FLOOR)),
           FIELD_OR(grab, lift, 0.3), FIELD_OR(grab, stiffness, 14), FIELD_OR(grab, max_speed, 15),
           FIELD_OR(grab, tap_speed, 5), grab.anyone()},
          up,
          ToGlm(message.wind()),
          FIELD_OR(message, gusts, 0.3)};
}

}  // namespace scenecast::scene
