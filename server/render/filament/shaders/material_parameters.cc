#include "server/render/filament/shaders/material_parameters.h"

namespace scenecast::render {

namespace math = filament::math;

void MaterialParameters::Set(const char* name, const glm::vec2& value) {
  instance_.setParameter(name, math::float2(value.x, value.y));
}

void MaterialParameters::Set(const char* name, const glm::vec3& value) {
  instance_.setParameter(name, ToFilament(value));
}

void MaterialParameters::Set(const char* name, const glm::vec4& value) {
  instance_.setParameter(name, ToFilament4(value));
}

void MaterialParameters::Set(const char* name, const glm::uvec3& value) {
  instance_.setParameter(name, math::uint3(value.x, value.y, value.z));
}

void MaterialParameters::Set(const char* name, const glm::uvec4& value) {
  instance_.setParameter(name, math::uint4(value.x, value.y, value.z, value.w));
}

void MaterialParameters::Set(const char* name, const glm::mat3& value) {
  instance_.setParameter(
      name, math::mat3f(ToFilament(value[0]), ToFilament(value[1]), ToFilament(value[2])));
}

void MaterialParameters::Set(const char* name, const glm::dmat4& value) {
  instance_.setParameter(name, ToFilament(value));
}

void MaterialParameters::Set(const char* name, std::span<const glm::vec4> values) {
  instance_.setParameter(name, reinterpret_cast<const math::float4*>(values.data()), values.size());
}

void MaterialParameters::Set(const char* name, const filament::Texture* texture,
                             const Sampler& sampler) {
  instance_.setParameter(name, texture, sampler);
}

void MaterialParameters::SetCulling(bool back_faces) {
  using Mode = filament::MaterialInstance::CullingMode;
  instance_.setCullingMode(back_faces ? Mode::BACK : Mode::NONE);
}

}  // namespace scenecast::render
