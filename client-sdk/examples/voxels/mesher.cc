#include "mesher.h"

namespace voxels {
namespace {

constexpr int kTile = 16;
constexpr int kLayers = 8;
// Air has no faces, so its layer has the sides of grass.
constexpr uint32_t kGrassSide = 0;

uint32_t LayerOf(Block block, const glm::ivec3& normal) {
  if (block != Block::kGrass || normal.y > 0) return static_cast<uint32_t>(block);
  return normal.y == 0 ? kGrassSide : static_cast<uint32_t>(Block::kDirt);
}

// `axis` is that of its normal.
void AddFace(const Terrain& terrain, const glm::ivec3& place, int axis, int sign,
             sc::Triangles& mesh) {
  glm::ivec3 normal(0);
  normal[axis] = sign;
  const glm::ivec3 air = place + normal;
  if (terrain.At(air) != Block::kAir || air.y < 0) return;
  const glm::ivec3 up = axis == 1 ? glm::ivec3(0, 0, -1) : glm::ivec3(0, 1, 0);
  const glm::ivec3 right = glm::cross(glm::vec3(up), glm::vec3(normal));
  const auto first = static_cast<uint32_t>(mesh.layers.size());
  const float sky = std::max(
      1 - 0.3F * static_cast<float>(std::max(terrain.GroundAt(air.x, air.z) - air.y - 1, 0)),
      0.15F);
  std::array<int, 4> crowding{};
  for (int corner = 0; corner < 4; ++corner) {
    const glm::ivec2 side(corner == 1 || corner == 2 ? 1 : -1, corner >= 2 ? 1 : -1);
    const auto solid = [&](int x, int y) {
      return terrain.At(air + right * x + up * y) != Block::kAir ? 1 : 0;
    };
    const int edges = solid(side.x, 0) + solid(0, side.y);
    crowding.at(corner) = edges == 2 ? 3 : edges + solid(side.x, side.y);
    const float shade = 1 - 0.14F * static_cast<float>(crowding.at(corner));
    const glm::vec3 point =
        glm::vec3(place) + 0.5F + 0.5F * glm::vec3(normal + right * side.x + up * side.y);
    const glm::vec3 facing = normal;
    mesh.positions.insert(mesh.positions.end(), {point.x, point.y, point.z});
    mesh.normals.insert(mesh.normals.end(), {facing.x, facing.y, facing.z});
    mesh.uvs.insert(mesh.uvs.end(), {side.x > 0 ? 1.0F : 0.0F, side.y > 0 ? 0.0F : 1.0F});
    mesh.colors.insert(mesh.colors.end(), {shade, shade, shade, 1});
    mesh.channels.insert(mesh.channels.end(), {0, sky, 1});
    mesh.layers.push_back(LayerOf(terrain.At(place), normal));
  }
  // The diagonal joins the darker pair, so that shade spreads evenly.
  const uint32_t turn = crowding[0] + crowding[2] < crowding[1] + crowding[3] ? 1 : 0;
  for (const uint32_t corner : {0, 1, 2, 0, 2, 3})
    mesh.indices.push_back(first + (corner + turn) % 4);
}

}  // namespace

uint32_t ColorOf(Block block) {
  constexpr std::array<uint32_t, kLayers> kColors = {0x86603c, 0x62a444, 0x86603c, 0x8a8c90,
                                                     0xdccc94, 0x6c5030, 0x3c8430, 0xb05840};
  return kColors.at(static_cast<size_t>(block));
}

sc::Triangles MeshOf(const Terrain& terrain, const Terrain::Chunk& chunk) {
  sc::Triangles mesh;
  for (int i = 0; i < kChunk * kChunk * kWorld.y; ++i) {
    const glm::ivec3 place(chunk.first * kChunk + i % kChunk, i / (kChunk * kChunk),
                           chunk.second * kChunk + i / kChunk % kChunk);
    for (int face = 0; face < 6 && terrain.At(place) != Block::kAir; ++face)
      AddFace(terrain, place, face / 2, face % 2 == 0 ? -1 : 1, mesh);
  }
  return mesh;
}

sc::Texture UploadTiles(const sc::RemoteScene& scene) {
  std::vector<uint8_t> pixels;
  for (int i = 0; i < kTile * kTile * kLayers; ++i) {
    const glm::ivec3 at(i % kTile, i / kTile % kTile, i / (kTile * kTile));
    auto block = static_cast<Block>(at.z);
    if (at.z == kGrassSide && static_cast<float>(at.y) < 2 + 3 * Hash({at.x, 0, 0}))
      block = Block::kGrass;
    float shade = 0.82F + 0.25F * Hash(block == Block::kWood ? glm::ivec3(at.x, at.y / 6, 1) : at);
    if (block == Block::kBrick && (at.y % 4 == 0 || (at.x + at.y / 4 * 4) % 8 == 0)) shade = 0.6F;
    for (const int shift : {16, 8, 0})
      pixels.push_back(
          static_cast<uint8_t>(static_cast<float>(ColorOf(block) >> shift & 255) * shade));
  }
  return {.asset = scene.UploadPixels(kTile, kTile * kLayers, pixels).value(),
          .wrap = sc::TextureWrap::kClamp,
          .filter = sc::TextureFilter::kNearest,
          .layers = kLayers};
}

}  // namespace voxels
