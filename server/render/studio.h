// The generated surroundings that glossy surfaces mirror: a bright ceiling, a dark floor and three
// soft lamps. Its mean is about 1, and it is exactly 1 for a fully rough surface.
#pragma once

#include <filament/Texture.h>

#include "server/render/engine.h"

namespace scenecast::render {

// A cube map with one level for each roughness, as Filament reads them.
Engine::Owned<filament::Texture> NewStudioTexture(Engine& engine, const glm::vec3& tint);

}  // namespace scenecast::render
