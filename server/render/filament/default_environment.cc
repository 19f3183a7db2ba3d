#include "server/render/filament/default_environment.h"

#include <array>
#include <vector>

#include "server/assets/lighting/cube_map.h"

namespace scenecast::render {
namespace {

using filament::Texture;

constexpr uint32_t kSize = 64;
constexpr int kLevels = 5;

struct SoftLight {
  glm::vec3 direction;
  // Its share of the mean.
  float power;
};
constexpr std::array<SoftLight, 3> kSoftLights = {{{{0.55F, 0.65F, 0.55F}, 0.16F},
                                                   {{-0.8F, 0.35F, 0.45F}, 0.08F},
                                                   {{-0.1F, 0.55F, -0.85F}, 0.06F}}};

// Each term has a closed form under blur, so no level needs filtering.
float Radiance(const glm::vec3& direction, float roughness) {
  const float blur = roughness * roughness;
  const float horizon = 0.06F + 1.6F * blur;
  float radiance = 0.7F + 0.45F * std::tanh(direction.y / horizon);
  const float sharpness = 1 / (0.02F + 2 * blur * blur);
  for (const SoftLight& light : kSoftLights) {
    // A spherical Gaussian, scaled so that its mean over the sphere is the light's power.
    const float peak = light.power * 2 * sharpness / (1 - std::exp(-2 * sharpness));
    radiance +=
        peak * std::exp(sharpness * (glm::dot(direction, glm::normalize(light.direction)) - 1));
  }
  return radiance;
}

std::vector<float> GenerateLevel(int level) {
  const size_t side = kSize >> level;
  std::vector<float> texels(6 * side * side);
  for (size_t i = 0; i < texels.size(); ++i)
    texels[i] = Radiance(assets::CubeDirection(i, side), assets::RoughnessOfLevel(level, kLevels));
  return texels;
}

}  // namespace

Engine::Owned<Texture> NewCubeMap(Engine& engine, uint32_t side, uint8_t levels) {
  return engine.Own(Texture::Builder()
                        .width(side)
                        .height(side)
                        .levels(levels)
                        .sampler(Texture::Sampler::SAMPLER_CUBEMAP)
                        .format(Texture::InternalFormat::RGBA16F)
                        .build(*engine));
}

Engine::Owned<Texture> NewDefaultEnvironment(Engine& engine, const glm::vec3& glossy,
                                             const glm::vec3& rough) {
  static const auto kGrey = [] {
    std::array<std::vector<float>, kLevels> levels;
    for (int level = 0; level < kLevels; ++level) levels.at(level) = GenerateLevel(level);
    return levels;
  }();
  auto texture = NewCubeMap(engine, kSize, kLevels);
  for (int level = 0; level < kLevels; ++level) {
    auto texels = std::make_shared<std::vector<glm::vec4>>();
    const float evenness = std::pow(assets::RoughnessOfLevel(level, kLevels), 3.0F);
    for (const float grey : kGrey.at(level))
      texels->emplace_back(glm::mix(glossy * grey, rough, evenness), 1);
    texture->setImage(*engine, level,
                      Lend<Texture::PixelBufferDescriptor>(*texels, texels, Texture::Format::RGBA,
                                                           Texture::Type::FLOAT),
                      Texture::FaceOffsets(texels->size() / 6 * sizeof(glm::vec4)));
  }
  return texture;
}

}  // namespace scenecast::render
