// The settings that fog.glsl and froxels.glsl read.
#pragma once

#include "server/batch/fog_plan.h"
#include "server/render/filament/shaders/material_parameters.h"

namespace scenecast::render {

// Slices lie side by side in a texture, this many in a row. froxels.glsl knows it too.
inline constexpr uint32_t kSlicesInARow = 8;

// The fog's colour is divided by `gain`.
inline void SetFogFormula(const scene::FrameFog& fog, float gain, scene::UpAxis up,
                          MaterialParameters& parameters) {
  parameters.Set("zUp", up.z);
  parameters.Set("fogColor", glm::vec4(fog.color / gain, static_cast<float>(fog.mode)));
  parameters.Set("fogShape", glm::vec4(fog.start, fog.rate, fog.thickening, fog.falloff));
}

inline void SetFroxelGrid(const batch::FroxelGrid& grid, MaterialParameters& parameters) {
  parameters.Set("froxelCounts", glm::vec3(grid.size.width, grid.size.height, grid.slices));
  parameters.Set("froxelDepths",
                 glm::vec3(grid.start, grid.scale, grid.extent() / (grid.slices - 1)));
}

}  // namespace scenecast::render
