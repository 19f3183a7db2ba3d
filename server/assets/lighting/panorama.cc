#include "server/assets/lighting/panorama.h"

#include <numbers>

#include "server/assets/lighting/backdrop.h"
#include "server/assets/lighting/cube_map.h"
#include "server/assets/lighting/light_rows.h"
#include "server/base/call/call_scope.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;
constexpr uint32_t kSide = 256;

// `at(x, y)` takes a texel that may be one outside the image.
template <typename At>
glm::vec3 Bilinear(const glm::vec2& place, const At& at) {
  const glm::ivec2 low = glm::floor(place - 0.5F);
  const glm::vec2 share = place - 0.5F - glm::vec2(low);
  return glm::mix(glm::mix(at(low.x, low.y), at(low.x + 1, low.y), share.x),
                  glm::mix(at(low.x, low.y + 1), at(low.x + 1, low.y + 1), share.x), share.y);
}

// The picture, averaged down to about the detail of the cube.
struct Map {
  glm::ivec2 size;
  std::vector<glm::vec3> texels;

  glm::vec3 Toward(const glm::vec3& d) const {
    const glm::vec2 uv(0.5F + std::atan2(d.x, -d.z) / (2 * kPi),
                       std::acos(std::clamp(d.y, -1.0F, 1.0F)) / kPi);
    return Bilinear(uv * glm::vec2(size), [&](int x, int y) {
      return texels[std::clamp(y, 0, size.y - 1) * size.x + (x + size.x) % size.x];
    });
  }
};

struct Cube {
  size_t side = 0;
  std::vector<glm::vec3> texels;

  template <typename Texel>
  static Cube Of(size_t side, const Texel& texel) {
    Cube cube{side, std::vector<glm::vec3>(6 * side * side)};
    for (size_t i = 0; i < cube.texels.size() && (i % side != 0 || CheckCancelled().ok()); ++i)
      cube.texels[i] = texel(CubeDirection(i, side));
    return cube;
  }

  glm::vec3 Toward(const glm::vec3& direction) const {
    const std::pair<size_t, glm::vec2> place = CubePlace(direction);
    const int last = static_cast<int>(side) - 1;
    return Bilinear(place.second * static_cast<float>(side), [&](int x, int y) {
      return texels[(place.first * side + std::clamp(y, 0, last)) * side + std::clamp(x, 0, last)];
    });
  }
};

// Each texel's direction, and its solid angle.
std::vector<glm::vec4> PatchesOf(const Cube& cube) {
  std::vector<glm::vec4> patches;
  for (size_t i = 0; i < cube.texels.size(); ++i) {
    const glm::vec3 d = CubeDirection(i, cube.side);
    patches.emplace_back(d, SolidAngleOfTexel(d, cube.side));
  }
  return patches;
}

// GGX's density of half vectors, but for a factor. It takes the squares of the cosine and of alpha.
float Lobe(float cosine2, float alpha2) {
  const float spread = cosine2 * (alpha2 - 1) + 1;
  return alpha2 / (spread * spread);
}

// For a wide lobe: every texel of a small cube is weighed, so a sun leaves no blotches.
Cube BlurredWhole(const Cube& source, size_t side, float alpha2) {
  const std::vector<glm::vec4> patches = PatchesOf(source);
  return Cube::Of(side, [&](const glm::vec3& normal) {
    glm::vec4 sum(0);
    for (size_t i = 0; i < patches.size(); ++i) {
      const float cosine = glm::dot(normal, glm::vec3(patches[i]));
      if (cosine > 0)
        sum += glm::vec4(source.texels[i], 1) *
               (Lobe((1 + cosine) / 2, alpha2) * cosine * patches[i].w);
    }
    return glm::vec3(sum) / sum.w;
  });
}

// For a narrow one: samples go where the lobe is dense, each from the level whose texels are as far
// apart as they are.
Cube BlurredBySamples(const std::vector<Cube>& pyramid, size_t side, float alpha2, int count) {
  std::vector<std::pair<glm::vec3, const Cube*>> samples;
  for (int i = 0; i < count; ++i) {
    const float share = (static_cast<float>(i) + 0.5F) / static_cast<float>(count);
    const float cosine2 = (1 - share) / (1 + (alpha2 - 1) * share);
    const float rise = 2 * cosine2 - 1;
    if (rise <= 0) continue;
    const float around = static_cast<float>(i) * kPi * (3 - std::sqrt(5.0F));
    const float texels = static_cast<float>(count) * Lobe(cosine2, alpha2) / 6;
    const auto level = std::ranges::find_if(pyramid, [&](const Cube& cube) {
      return static_cast<float>(cube.side * cube.side) <= texels || &cube == &pyramid.back();
    });
    samples.emplace_back(
        glm::vec3(glm::vec2(std::cos(around), std::sin(around)) * std::sqrt(1 - rise * rise), rise),
        &*level);
  }
  return Cube::Of(side, [&](const glm::vec3& normal) {
    const glm::vec3 right = glm::normalize(glm::cross(glm::vec3(0, 1, 0), normal));
    const glm::mat3 frame(right, glm::cross(normal, right), normal);
    glm::vec4 sum(0);
    for (const auto& [direction, cube] : samples)
      sum += glm::vec4(cube->Toward(frame * direction), 1) * direction.z;
    return glm::vec3(sum) / sum.w;
  });
}

// The widest lobes are blurred from the level numbered `coarse`.
Panorama Prefilter(const LightToward& light, uint32_t side, size_t levels, size_t coarse) {
  std::vector<Cube> pyramid = {Cube::Of(side, light)};
  while (pyramid.back().side > 2)
    pyramid.push_back(Cube::Of(pyramid.back().side / 2,
                               [&](const glm::vec3& d) { return pyramid.back().Toward(d); }));
  Panorama panorama{
      .side = side,
      .radiance = std::ranges::find(pyramid, Panorama::kRadianceSide, &Cube::side)->texels};
  for (const glm::vec3& texel : pyramid.back().texels)
    panorama.scale = std::max({panorama.scale, texel.r / 64, texel.g / 64, texel.b / 64});
  for (size_t level = 0; level < levels; ++level) {
    const float alpha2 = std::pow(RoughnessOfLevel(level, levels), 4.0F);
    Cube cube = pyramid[level];
    if (level > 0)
      cube = level < coarse ? BlurredBySamples(pyramid, cube.side, alpha2, 8 << (2 * level - 1))
                            : BlurredWhole(pyramid[coarse], cube.side, alpha2);
    std::ranges::transform(
        cube.texels, std::back_inserter(panorama.levels.emplace_back()),
        [&](const glm::vec3& texel) { return HalfTexel(texel / panorama.scale); });
  }
  return panorama;
}

}  // namespace

Panorama SmoothPanorama(const LightToward& light) { return Prefilter(light, 32, 4, 2); }

absl::StatusOr<std::shared_ptr<const Panorama>> DetailedPanorama(const LightToward& light,
                                                                 MemoryBudget& memory) {
  ASSIGN_OR_RETURN(const MemoryBudget::Lease lease, memory.Reserve(PanoramaBytes(kSide)));
  Panorama panorama = Prefilter(light, kSide, 6, 4);
  RETURN_IF_ERROR(CheckCancelled());
  panorama.lease = lease;
  return std::make_shared<const Panorama>(std::move(panorama));
}

absl::StatusOr<std::shared_ptr<const Panorama>> ImportPanorama(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory) {
  constexpr uint64_t kWorkingBytes = 32 << 20;
  ASSIGN_OR_RETURN(const LightRows rows, LightRows::Open(file, {4 * kSide, 2 * kSide}, limits));
  ASSIGN_OR_RETURN(const MemoryBudget::Lease working, memory.Reserve(kWorkingBytes));
  Map map{{rows.size().width, rows.size().height}, std::vector<glm::vec3>(rows.size().pixels())};
  RETURN_IF_ERROR(rows.Read(memory, [&](uint32_t y, std::span<const glm::vec3> row) {
    std::ranges::copy(row, &map.texels[y * row.size()]);
  }));
  return DetailedPanorama([&](const glm::vec3& d) { return map.Toward(d); }, memory);
}

}  // namespace scenecast::assets
