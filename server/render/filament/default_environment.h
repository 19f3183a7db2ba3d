// The generated surroundings that glossy surfaces mirror: a bright ceiling, a dark floor and three
// soft lamps. Its mean is about 1.
#pragma once

#include <filament/Texture.h>

#include "server/render/filament/engine.h"

namespace scenecast::render {

// Of half floats, with nothing in it yet.
Engine::Owned<filament::Texture> NewCubeMap(Engine& engine, uint32_t side, uint8_t levels);

// A cube map with one level for each roughness, as Filament reads them. A mirror sees the default
// environment times `glossy`, and a fully rough surface sees `rough` all around.
Engine::Owned<filament::Texture> NewDefaultEnvironment(Engine& engine, const glm::vec3& glossy,
                                                       const glm::vec3& rough);

}  // namespace scenecast::render
