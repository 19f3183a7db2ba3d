// Chooses the material of a draw in a pass, and the features that it is compiled with.
#pragma once

#include "server/batch/frame_plan.h"
#include "server/render/filament/shaders/material_cache.h"
#include "server/render/passes/pass_options.h"

namespace scenecast::render {

// Its shader reads them in place of the receivers.
bool TakesDecalFinishes(const batch::Draw& draw, const PassOptions& options);
bool IsIn(Pass pass, const batch::Draw& draw, const PassOptions& options);
MaterialKey MaterialOf(const batch::Draw& draw, Pass pass, const PassOptions& options,
                       const Lighting& lighting, bool fog);

}  // namespace scenecast::render
