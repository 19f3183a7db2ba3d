// Finds what shows along a line, by drawing one pixel of the ID image. So it agrees with the
// picture about skins, cutouts, billboards and shaders.
#pragma once

#include "server/render/passes/render_resources.h"
#include "server/replica/pick_ray.h"

namespace scenecast::render {

// It means nothing if the engine has failed.
scene::PickHit CastPickRay(const scene::PickRay& line, ResidentScene& resident,
                           RenderResources& resources);

}  // namespace scenecast::render
