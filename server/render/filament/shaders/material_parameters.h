// The settings of one draw, in our own types.
#pragma once

#include <span>

#include <filament/MaterialInstance.h>
#include <filament/TextureSampler.h>
#include <glm/glm.hpp>

#include "server/render/filament/engine.h"

namespace scenecast::render {

using Sampler = filament::TextureSampler;
// Bilinear, with no mipmaps.
inline const Sampler kSmooth(Sampler::MagFilter::LINEAR);
inline const Sampler kMipmapped(Sampler::MinFilter::LINEAR_MIPMAP_LINEAR,
                                Sampler::MagFilter::LINEAR);

// Each name must be one that the material has. What is not set stays as some earlier draw left it.
class MaterialParameters {
 public:
  explicit MaterialParameters(filament::MaterialInstance& instance) : instance_(instance) {}

  template <typename Scalar>
  requires std::is_arithmetic_v<Scalar>
  void Set(const char* name, Scalar value) { instance_.setParameter(name, value); }
  void Set(const char* name, const glm::vec2& value);
  void Set(const char* name, const glm::vec3& value);
  void Set(const char* name, const glm::vec4& value);
  void Set(const char* name, const glm::uvec3& value);
  void Set(const char* name, const glm::uvec4& value);
  void Set(const char* name, const glm::mat3& value);
  void Set(const char* name, const glm::dmat4& value);
  void Set(const char* name, std::span<const glm::vec4> values);
  void Set(const char* name, const filament::Texture* texture, const Sampler& sampler = {});

  void SetDoubleSided(bool lit_on_both) { instance_.setDoubleSided(lit_on_both); }
  void SetCulling(bool back_faces);
  void SetDepthTest(bool on) { instance_.setDepthCulling(on); }
  void SetDepthWrite(bool on) { instance_.setDepthWrite(on); }

 private:
  filament::MaterialInstance& instance_;
};

}  // namespace scenecast::render
