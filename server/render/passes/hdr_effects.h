// The post effects that work on the scene's light, up to the tone mapper.
#pragma once

#include "server/components/cameras/camera.h"
#include "server/render/filament/pass_executor.h"
#include "server/render/passes/tone_mapping.h"

namespace scenecast::render {

// Whether any is on that a surface's own shader cannot do.
bool HasHdrEffects(const scene::Post& post);

// As depth_buffer.glsl takes them.
inline glm::vec3 PlanesOf(const scene::Camera& lens) {
  return {lens.near, lens.far, lens.orthographic_height ? 1 : 0};
}

struct HdrPicture {
  // Half floats, with its depth buffer.
  TargetRef light;
  const scene::Camera& lens;
  // Its colours are multiplied by its alpha.
  bool transparent = false;
  // Set if the background is to keep this colour. Alpha is then the share that is not background.
  std::optional<glm::vec3> background;
};

// Returns bytes of sRGB.
TargetRef ApplyHdrEffects(PassExecutor& executor, const HdrPicture& picture,
                          const scene::Post& post, const ToneMapping& mapping);

}  // namespace scenecast::render
