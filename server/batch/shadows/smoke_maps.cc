#include "server/batch/shadows/smoke_maps.h"

#include <bit>
#include <numeric>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/packing.hpp>

#include "server/assets/float_bits.h"
#include "server/batch/shadows/tent_image.h"
#include "server/components/particles/emitter_design.h"

namespace scenecast::batch {
namespace {

// smoke.glsl knows these two.
constexpr int kSmokeSide = 48;
constexpr int kSmokeDepths = 16;
// In one picture.
constexpr size_t kMostMaps = 16;
// Of an emitter with more, a share stands for all.
constexpr size_t kMostPuffs = 2048;

// Relative to the camera.
struct Puff {
  glm::vec3 position;
  float radius;
  // The optical depth through its middle.
  float thickness;
};

struct Smoke {
  std::vector<Puff> puffs;
  assets::Bounds bounds;
  bool casts = false;
  uint64_t rank = 0;
};

// From the one that looks the largest.
std::vector<Smoke> SmokeIn(const ItemStore& store, const CullView& view) {
  std::vector<Smoke> clouds;
  for (const auto& [slot, cloud] : store.clouds()) {
    const ItemKind& kind = store[slot].kind;
    if (store[slot].chunk == nullptr || !kind.volume ||
        (kind.layers & view.viewpoint.lens.layer_mask) == 0)
      continue;
    const scene::EmitterView& emitter = *cloud.emitter;
    const std::vector<sim::Sprite>& sprites = emitter.cloud->sprites;
    const size_t ranks = std::clamp<size_t>(256 * kMostPuffs / sprites.size(), 1, 256);
    const float density = *emitter.design->volume_density * 256 / static_cast<float>(ranks);
    const float opacity = store.table().TintOf(slot).a;
    const glm::vec3 origin = emitter.origin - view.viewpoint.position;
    Smoke smoke{.casts = kind.casts_shadows && kind.draw_group == 0, .rank = kind.rank};
    for (const sim::Sprite& sprite : sprites) {
      if (sprite.rank() >= ranks) continue;
      const Puff& puff = smoke.puffs.emplace_back(
          Puff{origin + sprite.position, std::sqrt(sprite.width * sprite.height) / 2,
               -std::log(1 - 0.95F * std::min(sprite.alpha * opacity, 1.0F)) * density});
      smoke.bounds.Add(puff.position - puff.radius);
      smoke.bounds.Add(puff.position + puff.radius);
    }
    if (!smoke.bounds.empty() && glm::length(smoke.bounds.half_size()) > 1e-6)
      clouds.push_back(std::move(smoke));
  }
  std::ranges::sort(clouds, {}, [](const Smoke& smoke) {
    return std::pair(glm::length(smoke.bounds.center()) / glm::length(smoke.bounds.half_size()),
                     smoke.rank);
  });
  return clouds;
}

// One map cannot look all around a lamp that is inside the smoke.
bool Faces(const PlacedLight& light, const Smoke& smoke, const glm::dvec3& eye) {
  if (light.directional()) return true;
  const glm::dvec3 way = smoke.bounds.center() - (light.position - eye);
  const double nearest =
      glm::length(way) - glm::dot(glm::abs(glm::normalize(way)), smoke.bounds.half_size());
  return nearest > glm::length(smoke.bounds.half_size()) / 4 && nearest < scene::ReachOf(light);
}

// Gives X and Y, both times W, and the depth in metres. `light` is null for the sky.
glm::dmat4 ViewOfSmoke(const Smoke& smoke, const PlacedLight* light, const CullView& view) {
  const bool local = light != nullptr && !light->directional();
  const glm::dvec3 from = local ? light->position - view.viewpoint.position : smoke.bounds.center();
  glm::dvec3 along = light != nullptr ? light->axis() : -view.up.direction();
  if (local) along = glm::normalize(smoke.bounds.center() - from);
  // A plume is tall, so the map stands upright too.
  glm::dvec3 across = glm::cross(along, view.up.direction());
  across = glm::length(across) > 0.01
               ? glm::normalize(across)
               : glm::normalize(glm::cross(along, view.up.FromUpright({0, 0, 1})));
  const auto row = [&](const glm::dvec3& axis) { return glm::dvec4(axis, -glm::dot(axis, from)); };
  return glm::transpose(glm::dmat4(row(across), row(glm::cross(across, along)), row(along),
                                   local ? row(along) : glm::dvec4(0, 0, 0, 1)));
}

void AddSmokeMap(const Smoke& smoke, const PlacedLight* light, const CullView& view,
                 std::vector<glm::uvec4>& texels) {
  const glm::dmat4 seen_from_eye = ViewOfSmoke(smoke, light, view);
  std::vector<std::pair<glm::vec3, glm::vec3>> seen;
  assets::Bounds bounds;
  for (const Puff& puff : smoke.puffs) {
    const glm::dvec4 point = seen_from_eye * glm::dvec4(puff.position, 1);
    const glm::dvec3 divisor(point.w, point.w, 1);
    const auto& [middle, radius] =
        seen.emplace_back(glm::dvec3(point) / divisor, double{puff.radius} / divisor);
    bounds.Add(middle - radius);
    bounds.Add(middle + radius);
  }
  // With a clear texel all around.
  const glm::dvec3 scale = glm::dvec3(kSmokeSide - 4, kSmokeSide - 4, kSmokeDepths) /
                           glm::max(bounds.max - bounds.min, 1e-9);
  const glm::dvec3 offset = glm::dvec3(1.5, 1.5, 0) - bounds.min * scale;

  std::vector<float> depths(size_t{kSmokeSide} * kSmokeSide);
  std::vector<std::array<uint8_t, kSmokeDepths>> columns(depths.size());
  TentImage slab(kSmokeSide, kSmokeSide / 2.0F);
  for (int level = 0; level < kSmokeDepths; ++level) {
    for (size_t i = 0; i < seen.size(); ++i) {
      const glm::vec3 middle = glm::dvec3(seen[i].first) * scale + offset;
      const glm::vec3 radius = glm::dvec3(seen[i].second) * scale;
      const auto passed = [&](int depth) {
        return glm::smoothstep(-1.0F, 1.0F,
                               (static_cast<float>(depth) - middle.z) / (radius.z + 1e-6F));
      };
      if (const float share = passed(level + 1) - passed(level); share > 0)
        slab.Add(middle, radius, smoke.puffs[i].thickness * radius.x * radius.y * share);
    }
    const std::vector<float> added = slab.Resolve();
    for (size_t i = 0; i < depths.size(); ++i) {
      depths[i] += std::max(added[i], 0.0F);
      columns[i][level] = glm::packUnorm1x8(std::exp(-depths[i]));
    }
  }
  const glm::dmat4 rows = glm::transpose(seen_from_eye);
  for (int axis = 0; axis < 2; ++axis)
    texels.push_back(BitsOf(glm::vec4(rows[axis] * scale[axis] + rows[3] * offset[axis])));
  texels.push_back(BitsOf(glm::vec4(rows[2] * scale.z + glm::dvec4(0, 0, 0, offset.z))));
  texels.push_back(BitsOf(glm::vec4(rows[3])));
  for (const auto& column : columns) texels.push_back(std::bit_cast<glm::uvec4>(column));
}

}  // namespace

std::vector<glm::uvec4> DrawSmokeMaps(const ItemStore& store, std::span<const PlacedLight> lights,
                                      const CullView& view) {
  const std::vector<Smoke> clouds = SmokeIn(store, view);
  if (clouds.empty()) return {};
  // The sky comes last in the layout, and second in line for a map.
  std::vector<std::vector<const Smoke*>> chosen(lights.size() + 1);
  std::vector<size_t> order(chosen.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + (lights.empty() ? 0 : 1), order.end() - 1, order.end());
  size_t maps = 0;
  for (const size_t light : order) {
    for (const Smoke& cloud : clouds) {
      if (maps < kMostMaps &&
          (light == lights.size() || Faces(lights[light], cloud, view.viewpoint.position))) {
        chosen[light].push_back(&cloud);
        ++maps;
      }
    }
  }

  std::vector<glm::uvec4> texels(chosen.size());
  for (size_t i = 0; i < chosen.size(); ++i) {
    const PlacedLight* light = i < lights.size() ? &lights[i] : nullptr;
    const float darkness = light != nullptr && light->shadow ? light->shadow->darkness : 0;
    const auto casts = [&](const Smoke* cloud) { return cloud->casts && darkness > 0; };
    std::stable_partition(chosen[i].begin(), chosen[i].end(), casts);
    texels[i] = {texels.size(), chosen[i].size(), std::ranges::count_if(chosen[i], casts),
                 BitsOf(darkness)};
    for (const Smoke* cloud : chosen[i]) AddSmokeMap(*cloud, light, view, texels);
  }
  return texels;
}

}  // namespace scenecast::batch
