// The shaders of materials and cameras, with their parameters' values.
#pragma once

#include "server/assets/asset_cache.h"
#include "server/model/record.h"

namespace scenecast::v1 {
class Shader;
class Water;
}  // namespace scenecast::v1

namespace scenecast::scene {

absl::StatusOr<assets::ShaderUse> CompileShaderUse(const v1::Shader& message,
                                                   assets::ShaderCode::Kind kind,
                                                   assets::AssetCache& cache);

// Water is a shader like a client's, which water.glsl holds.
assets::ShaderUse CompileWater(const v1::Water& water);
extern const char kWaterShader[];

// Such as `the shader of material "lava"`, for the one with that ShaderCode::id. One that is in no
// record is taken to be the shot's.
std::string DescribeShader(uint32_t id, const Records& records);

}  // namespace scenecast::scene
