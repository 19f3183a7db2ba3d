#include "server/render/studio.h"

#include <array>
#include <vector>

namespace scenecast::render {
namespace {

using filament::Texture;

constexpr uint32_t kSize = 64;
constexpr int kLevels = 5;

struct SoftLamp {
  glm::vec3 direction;
  // Its share of the mean.
  float power;
};
constexpr std::array<SoftLamp, 3> kLamps = {{{{0.55F, 0.65F, 0.55F}, 0.16F},
                                             {{-0.8F, 0.35F, 0.45F}, 0.08F},
                                             {{-0.1F, 0.55F, -0.85F}, 0.06F}}};

// Each term has a closed form under blur, so no level needs filtering.
float Radiance(const glm::vec3& direction, float roughness) {
  const float blur = roughness * roughness;
  const float horizon = 0.06F + 1.6F * blur;
  float radiance = 0.7F + 0.45F * std::tanh(direction.y / horizon);
  const float sharpness = 1 / (0.02F + 2 * blur * blur);
  for (const SoftLamp& lamp : kLamps) {
    // A spherical Gaussian, scaled so that its mean over the sphere is the lamp's power.
    const float peak = lamp.power * 2 * sharpness / (1 - std::exp(-2 * sharpness));
    radiance +=
        peak * std::exp(sharpness * (glm::dot(direction, glm::normalize(lamp.direction)) - 1));
  }
  return radiance;
}

// OpenGL's cube map layout, with `s` and `t` from -1 to 1.
glm::vec3 DirectionOf(size_t face, float s, float t) {
  const std::array<glm::vec3, 6> directions = {
      {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}}};
  return glm::normalize(directions.at(face));
}

// The inverse of Filament's mapping from roughness to level.
float RoughnessOf(int level) {
  return 1 - std::sqrt(1 - static_cast<float>(level) / (kLevels - 1));
}

std::vector<float> GenerateLevel(int level) {
  const float roughness = RoughnessOf(level);
  const uint32_t size = kSize >> level;
  const auto coordinate = [&](uint32_t i) {
    return static_cast<float>(2 * i + 1) / static_cast<float>(size) - 1;
  };
  std::vector<float> texels;
  for (size_t face = 0; face < 6; ++face) {
    for (uint32_t i = 0; i < size * size; ++i) {
      texels.push_back(
          Radiance(DirectionOf(face, coordinate(i % size), coordinate(i / size)), roughness));
    }
  }
  return texels;
}

}  // namespace

Engine::Owned<Texture> NewStudioTexture(Engine& engine, const glm::vec3& glossy,
                                        const glm::vec3& rough) {
  static const auto kGrey = [] {
    std::array<std::vector<float>, kLevels> levels;
    for (int level = 0; level < kLevels; ++level) levels.at(level) = GenerateLevel(level);
    return levels;
  }();
  auto texture = engine.Own(Texture::Builder()
                                .width(kSize)
                                .height(kSize)
                                .levels(kLevels)
                                .sampler(Texture::Sampler::SAMPLER_CUBEMAP)
                                .format(Texture::InternalFormat::RGBA16F)
                                .build(*engine));
  for (int level = 0; level < kLevels; ++level) {
    auto texels = std::make_shared<std::vector<glm::vec4>>();
    const float evenness = std::pow(RoughnessOf(level), 3.0F);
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
