#include "server/assets/lighting/light_samples.h"

#include <algorithm>
#include <numbers>

#include "server/assets/lighting/cube_map.h"

namespace scenecast::assets {
namespace {

// Half of all the weight goes by light, and half by area, since dark directions bring bounced
// light.
struct WeightedTexel : LightSample {
  float weight = 0;

  WeightedTexel Part(float share) const {
    return {{direction, solid_angle * share, light * share}, weight * share};
  }
};

float BrightnessOf(const LightSample& sample) {
  return sample.light.r + sample.light.g + sample.light.b;
}

void MedianCut(std::vector<WeightedTexel> texels, size_t count, std::vector<LightSample>& samples) {
  WeightedTexel sum;
  glm::vec3 squares(0);
  for (const WeightedTexel& texel : texels) {
    sum = {{sum.direction + texel.direction * texel.weight, sum.solid_angle + texel.solid_angle,
            sum.light + texel.light},
           sum.weight + texel.weight};
    squares += texel.direction * texel.direction * texel.weight;
  }
  if (count == 1)
    return samples.push_back({glm::normalize(sum.direction), sum.solid_angle, sum.light});

  const glm::vec3 spread = squares - sum.direction * sum.direction / sum.weight;
  const auto axis = static_cast<int>(std::max_element(&spread.x, &spread.x + 3) - &spread.x);
  std::ranges::stable_sort(texels, {},
                           [&](const WeightedTexel& texel) { return texel.direction[axis]; });
  // The texel at the median is shared, so that a sun can make many samples.
  auto median = texels.begin();
  float left = sum.weight / 2;
  for (; median + 1 != texels.end() && left >= median->weight; ++median) left -= median->weight;
  const float share = std::min(left / median->weight, 1.0F);
  std::vector<WeightedTexel> lower(texels.begin(), median + 1);
  std::vector<WeightedTexel> upper(median, texels.end());
  lower.back() = median->Part(share);
  upper.front() = median->Part(1 - share);
  MedianCut(std::move(lower), count / 2, samples);
  MedianCut(std::move(upper), count / 2, samples);
}

}  // namespace

std::vector<LightSample> SampleLight(const Panorama& panorama, size_t count) {
  std::vector<WeightedTexel> texels;
  float total = 1e-20F;
  for (size_t i = 0; i < panorama.radiance.size(); ++i) {
    const glm::vec3 direction = CubeDirection(i, Panorama::kRadianceSide);
    const float angle = SolidAngleOfTexel(direction, Panorama::kRadianceSide);
    texels.push_back({{direction, angle, panorama.radiance[i] * angle}});
    total += BrightnessOf(texels.back());
  }
  for (WeightedTexel& texel : texels)
    texel.weight =
        BrightnessOf(texel) / total + texel.solid_angle / (4 * std::numbers::pi_v<float>);
  std::vector<LightSample> samples;
  MedianCut(std::move(texels), count, samples);
  return samples;
}

}  // namespace scenecast::assets
