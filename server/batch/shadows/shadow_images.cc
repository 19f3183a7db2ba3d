#include "server/batch/shadows/shadow_images.h"

#include <cstring>

#include <glm/gtc/matrix_transform.hpp>

#include "server/assets/float_bits.h"
#include "server/assets/surface_alpha.h"
#include "server/batch/shadows/tent_image.h"

namespace scenecast::batch {
namespace {

// The first has where the stops and the outline start, and the outline's side. The second has the
// stops' range, and the third the outline's scale and offset.
constexpr size_t kHeaderTexels = 3;
// shadow.mat.in knows it too.
constexpr int kStopsSide = 32;
// An outline is drawn with this many samples along a texel.
constexpr int kSamples = 2;

// The lowest and the highest Z at each sample of a square grid.
struct Layers {
  explicit Layers(int side)
      : side(side), heights(static_cast<size_t>(side) * side, {HUGE_VALF, -HUGE_VALF}) {}

  glm::vec2& At(int x, int y) { return heights[static_cast<size_t>(y) * side + x]; }
  const glm::vec2& At(int x, int y) const { return heights[static_cast<size_t>(y) * side + x]; }

  int side;
  std::vector<glm::vec2> heights;
};

// Calls `visit` with each sample that a triangle covers, and its corners' weights there. Samples
// lie at whole coordinates.
template <typename Visit>
void Rasterize(const std::array<glm::vec3, 3>& corners, int side, const Visit& visit) {
  const glm::dvec2 a(corners[0]);
  const glm::dvec2 b(corners[1]);
  const glm::dvec2 c(corners[2]);
  const glm::dvec2 low = glm::max(glm::ceil(glm::min(a, glm::min(b, c))), 0.0);
  const glm::dvec2 high = glm::min(glm::max(a, glm::max(b, c)), side - 1.0);
  if (!(low.x <= high.x && low.y <= high.y)) return;
  const double area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
  if (!(std::abs(area) > 1e-12)) return;
  const glm::dvec3 across = glm::dvec3(b.y - c.y, c.y - a.y, a.y - b.y) / area;
  const glm::dvec3 up = glm::dvec3(c.x - b.x, a.x - c.x, b.x - a.x) / area;
  for (int y = static_cast<int>(low.y); y <= high.y; ++y) {
    glm::dvec3 weights = glm::dvec3(1, 0, 0) + across * (low.x - a.x) + up * (y - a.y);
    bool entered = false;
    for (int x = static_cast<int>(low.x); x <= high.x; ++x, weights += across) {
      const bool inside = std::min({weights.x, weights.y, weights.z}) >= -1e-9;
      if (inside) visit(x, y, glm::vec3(weights));
      if (entered && !inside) break;
      entered = inside;
    }
  }
}

// `corners` are one triangle's, in samples. It leaves out the clear parts of a texture.
void DrawTriangle(const ShadowMesh& mesh, uint32_t triangle,
                  const std::array<glm::vec3, 3>& corners, const glm::vec2& range, Layers& layers) {
  const assets::Surface& surface = *mesh.surface;
  const auto& image = surface.maps[assets::kBaseColorMap].image;
  const bool has_holes = (mesh.geometry->translucent || (image != nullptr && image->translucent)) &&
                         (surface.alpha_cutoff > 0 || surface.alpha != assets::Alpha::kIgnored);
  const float least_alpha =
      surface.alpha_cutoff > 0 ? surface.alpha_cutoff : surface.base_color.a / 4;
  const glm::vec3 heights(corners[0].z, corners[1].z, corners[2].z);
  Rasterize(corners, layers.side, [&](int x, int y, const glm::vec3& weights) {
    const float z = glm::dot(weights, heights);
    if (z < range.x || z > range.y ||
        (has_holes && assets::AlphaAt(*mesh.geometry, surface, triangle, weights) < least_alpha))
      return;
    glm::vec2& both = layers.At(x, y);
    both = {std::min(both.x, z), std::max(both.y, z)};
  });
}

const std::vector<glm::vec3>& VerticesOf(const ShadowMesh& mesh) {
  return mesh.deformed.empty() ? mesh.geometry->positions : mesh.deformed;
}

// The faces that look up. Its grid has one more sample all around than the stops have.
Layers FloorsOf(const ShadowScene& scene) {
  Layers floors(kStopsSide + 2);
  const glm::mat4 grid_from_shadow = glm::scale(
      glm::translate(glm::mat4(1), {(kStopsSide + 1) / 2.0F, (kStopsSide + 1) / 2.0F, 0}),
      {kStopsSide, kStopsSide, 1});
  for (const ShadowMesh& mesh : scene.receivers) {
    const glm::mat4 grid_from_item = grid_from_shadow * mesh.shadow_from_item;
    const float facing = glm::determinant(glm::mat3(grid_from_item)) < 0 ? -1 : 1;
    const std::vector<uint32_t>& indices = mesh.geometry->indices;
    const auto draw_run = [&](uint32_t run) {
      const uint32_t first = run * ShadowMesh::kTrianglesInARun;
      const size_t end = std::min<size_t>(first + ShadowMesh::kTrianglesInARun, indices.size() / 3);
      for (uint32_t triangle = first; triangle < end; ++triangle) {
        std::array<glm::vec3, 3> corners{};
        for (size_t k = 0; k < 3; ++k)
          corners[k] =
              grid_from_item * glm::vec4(VerticesOf(mesh)[indices[size_t{3} * triangle + k]], 1);
        if (mesh.two_sided ||
            glm::cross(corners[1] - corners[0], corners[2] - corners[0]).z * facing > 0)
          DrawTriangle(mesh, triangle, corners, {-0.502F, *scene.start}, floors);
      }
    };
    assets::Bounds near;
    near.Add({glm::dvec3(-0.55), glm::dvec3(0.55)},
             glm::inverse(glm::dmat4(mesh.shadow_from_item)));
    if (mesh.runs != nullptr && !near.empty()) {
      mesh.runs->ForEachOverlap(near, draw_run);
    } else {
      for (uint32_t run = 0; size_t{3} * ShadowMesh::kTrianglesInARun * run < indices.size(); ++run)
        draw_run(run);
    }
  }
  return floors;
}

// Returns the first texel.
uint32_t AddBytes(std::span<const uint8_t> bytes, std::vector<glm::uvec4>& texels) {
  const size_t first = texels.size();
  texels.resize(first + (bytes.size() + 15) / 16);
  std::memcpy(&texels[first].x, bytes.data(), bytes.size());
  return first;
}

// A texel has the height below which the shadow has been stopped. That is the lowest of the first
// surfaces around it, so that a slope or a step stops nothing that lies beside it.
void AddStops(const ShadowScene& scene, const Layers& floors, std::vector<glm::uvec4>& texels) {
  // A rug does not count.
  const float slack = std::max(std::min(scene.size.x, scene.size.y) / 100 / scene.size.z, 1e-6F);
  std::vector<float> stops;
  glm::vec2 range(HUGE_VALF, -HUGE_VALF);
  for (int y = 1; y <= kStopsSide; ++y) {
    for (int x = 1; x <= kStopsSide; ++x) {
      float stop = HUGE_VALF;
      for (int i = 0; i < 9; ++i) stop = std::min(stop, floors.At(x + i % 3 - 1, y + i / 3 - 1).y);
      stops.push_back(stop -= slack);
      const float lowest = floors.At(x, y).x;
      if (lowest < stop) range = {std::min(range.x, lowest), std::max(range.y, stop)};
    }
  }
  if (!(range.x < range.y)) return;
  std::vector<uint8_t> bytes;
  bytes.reserve(stops.size());
  for (const float stop : stops)
    bytes.push_back(
        static_cast<uint8_t>(std::clamp((stop - range.x) / (range.y - range.x), 0.0F, 1.0F) * 255));
  const uint32_t first = AddBytes(bytes, texels);
  texels[0].x = first;
  texels[1] = BitsOf(glm::vec4(range.x, range.y - range.x, 0, 0));
}

// The Z of the floor under each point of a shadow.
class FloorHeights {
 public:
  explicit FloorHeights(const std::optional<Layers>& floors) : floors_(floors) {
    for (size_t i = 0; floors && i < floors->heights.size(); ++i) {
      const float height = floors->heights[i].y;
      if (std::abs(height) > 1) continue;
      lowest_ = std::min(lowest_, height);
      highest_ = std::max(highest_, height);
    }
    if (std::isinf(lowest_)) lowest_ = highest_ = 0;
  }

  float lowest() const { return lowest_; }
  float highest() const { return highest_; }
  float At(const glm::vec2& point) const {
    if (!floors_) return 0;
    const glm::ivec2 sample(
        glm::clamp((point + 0.5F) * float{kStopsSide} + 1.0F, 0.0F, kStopsSide + 1.0F));
    return std::max(floors_->At(sample.x, sample.y).y, lowest_);
  }

 private:
  const std::optional<Layers>& floors_;
  float lowest_ = HUGE_VALF;
  float highest_ = -HUGE_VALF;
};

// Each texel of the caster spreads over the floor, the wider the higher it is. Doing so for both
// its lowest and its highest surface keeps a table's legs sharp under its soft top.
template <typename FloorAt>
std::vector<uint8_t> Blurred(const Layers& caster, const FloorAt& floor,
                             const glm::vec2& texels_for_a_z, float widest) {
  const int side = caster.side / kSamples;
  struct Spot {
    glm::vec2 middle;
    // Of both surfaces, above the floor.
    glm::vec2 heights;
    float share;
  };
  std::vector<Spot> spots;
  spots.reserve(static_cast<size_t>(side) * side);
  for (int y = 0; y < side; ++y) {
    for (int x = 0; x < side; ++x) {
      float covered = 0;
      glm::vec2 sum(0);
      for (int k = 0; k < kSamples * kSamples; ++k) {
        const glm::vec2& both = caster.At(kSamples * x + k % kSamples, kSamples * y + k / kSamples);
        if (both.x > both.y) continue;
        ++covered;
        sum += both;
      }
      if (covered > 0)
        spots.push_back(
            {{x, y}, glm::max(sum / covered - floor(x, y), 0.0F), covered / (kSamples * kSamples)});
    }
  }
  TentImage image(side, widest);
  std::vector<uint8_t> bytes(static_cast<size_t>(side) * side);
  for (int layer = 0; layer < 2; ++layer) {
    for (const Spot& spot : spots)
      image.Add(spot.middle, 1.2F + texels_for_a_z * spot.heights[layer], spot.share);
    const std::vector<float> shade = image.Resolve();
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = std::max(bytes[i], static_cast<uint8_t>(std::clamp(shade[i] * 256, 0.0F, 255.0F)));
  }
  return bytes;
}

void AddOutline(const ShadowScene& scene, const std::optional<Layers>& floors,
                std::vector<glm::uvec4>& texels) {
  const Silhouette& silhouette = *scene.silhouette;
  std::vector<std::vector<glm::vec3>> vertices;
  assets::Bounds bounds;
  for (const ShadowMesh& mesh : scene.casters) {
    const glm::mat4 scaled =
        glm::scale(glm::mat4(1), {silhouette.scale, silhouette.scale, 1}) * mesh.shadow_from_item;
    for (glm::vec3& vertex : vertices.emplace_back(VerticesOf(mesh)))
      bounds.Add(vertex = scaled * glm::vec4(vertex, 1));
  }
  if (bounds.empty()) bounds.Add(glm::dvec3(0));
  const FloorHeights floor(floors);
  const glm::vec2 blur_for_a_z = silhouette.softness * scene.size.z / glm::vec2(scene.size);
  const glm::vec2 blur =
      blur_for_a_z * std::max(static_cast<float>(bounds.max.z) - floor.lowest(), 0.0F);

  // The image covers only what it must, with two clear texels all around.
  const glm::vec2 low = glm::max(glm::vec2(bounds.min) - blur, -0.5F);
  const glm::vec2 high = glm::min(glm::vec2(bounds.max) + blur, 0.5F);
  // A caster that is well off the floor has no sharp edge, and four texels across its blur will do.
  const glm::vec2 least_blur =
      blur_for_a_z * std::max(static_cast<float>(bounds.min.z) - floor.highest(), 1e-9F);
  const glm::vec2 enough = 4.0F * (high - low) / glm::max(least_blur, 1e-9F);
  const auto finest = static_cast<float>(silhouette.resolution);
  const auto side = static_cast<int>(
      std::clamp(std::max(enough.x, enough.y), std::max(finest / 2, 16.0F), finest));
  const glm::vec2 scale = static_cast<float>(side - 6) / glm::max(high - low, 0.01F);
  const glm::vec2 offset = static_cast<float>(side - 1) / 2 - (low + high) / 2.0F * scale;

  Layers caster(kSamples * side);
  for (size_t i = 0; i < scene.casters.size(); ++i) {
    for (glm::vec3& vertex : vertices[i])
      vertex = {(glm::vec2(vertex) * scale + offset + 0.5F) * float{kSamples} - 0.5F, vertex.z};
    const std::vector<uint32_t>& indices = scene.casters[i].geometry->indices;
    // What is sunk in the floor casts nothing.
    const glm::vec2 above_floor(
        floor.lowest() - glm::length(glm::vec2(scene.size)) / 500 / scene.size.z, HUGE_VALF);
    for (size_t k = 0; k < indices.size(); k += 3) {
      DrawTriangle(
          scene.casters[i], k / 3,
          {vertices[i][indices[k]], vertices[i][indices[k + 1]], vertices[i][indices[k + 2]]},
          above_floor, caster);
    }
  }
  const glm::vec2 widest = glm::min(blur * scale + 1.2F, static_cast<float>(side) / 2);
  const std::vector<uint8_t> bytes = Blurred(
      caster, [&](int x, int y) { return floor.At((glm::vec2(x, y) - offset) / scale); },
      blur_for_a_z * scale, widest.x > 0 && widest.y > 0 ? std::max(widest.x, widest.y) : 1);
  const uint32_t first = AddBytes(bytes, texels);
  texels[0].y = first;
  texels[0].z = side;
  texels[2] = BitsOf(glm::vec4(scale, offset));
}

}  // namespace

std::vector<glm::uvec4> DrawShadowImages(const ShadowScene& scene) {
  std::vector<glm::uvec4> texels(kHeaderTexels);
  std::optional<Layers> floors;
  if (scene.start) AddStops(scene, floors.emplace(FloorsOf(scene)), texels);
  if (scene.silhouette != nullptr) AddOutline(scene, floors, texels);
  if (texels.size() == kHeaderTexels) texels.clear();
  return texels;
}

}  // namespace scenecast::batch
