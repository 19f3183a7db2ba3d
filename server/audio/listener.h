// A view's main camera, as what hears the scene.
#pragma once

#include "scenecast/v1/frame.pb.h"
#include "server/components/node/ancestor_chain.h"
#include "server/components/sound/bus_overrides.h"
#include "server/replica/shot.h"

namespace scenecast::audio {

// Only a render worker knows where seats, controllers and framing put a camera. So the listener is
// where the view's frames say, and moves steadily between them.
class Listener {
 public:
  // Nothing if the frame has no usable camera. `before` is the listener of the frame before.
  static std::optional<Listener> Of(const v1::FrameInfo& frame,
                                    std::shared_ptr<const scene::Shot> shot,
                                    const std::optional<Listener>& before);

  // Of its frame.
  uint64_t tick() const { return tick_; }
  glm::dvec3 PositionAt(uint64_t tick) const;
  glm::dvec3 VelocityAt(uint64_t tick) const;
  // Turns a vector of the world into the camera's space.
  glm::dvec3 Facing(const glm::dvec3& vector) const { return vector * axes_; }

  // Whether the node is shown, and is on a layer that the camera sees.
  bool Hears(const std::string& id, const scene::AncestorChain& chain, uint64_t tick) const;
  // The scene's buses, with the camera's overrides and then the view's.
  scene::Buses BusesOf(scene::Buses buses, const scene::BusOverrides& of_view) const;

 private:
  std::shared_ptr<const scene::Shot> shot_;
  uint32_t layer_mask_ = UINT32_MAX;
  scene::BusOverrides buses_;
  uint64_t tick_ = 0;
  glm::dvec3 position_{0};
  glm::dmat3 axes_{1};
  glm::dvec3 velocity_{0};
  // The ticks between which it has that velocity.
  uint64_t moving_from_ = 0;
  uint64_t moving_until_ = 0;
};

}  // namespace scenecast::audio
