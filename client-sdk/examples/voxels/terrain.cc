#include "terrain.h"

#include <algorithm>
#include <utility>

namespace voxels {
namespace {

bool IsInside(const glm::ivec3& place) {
  return glm::all(glm::greaterThanEqual(place, glm::ivec3(0))) &&
         glm::all(glm::lessThan(place, kWorld));
}

size_t IndexOf(const glm::ivec3& place) {
  return (static_cast<size_t>(place.x) * kWorld.z + place.z) * kWorld.y + place.y;
}

// Smooth, from 0 to 1.
float Noise(const glm::vec3& point) {
  const glm::ivec3 cell = glm::floor(point);
  const glm::vec3 share = glm::smoothstep(0.0F, 1.0F, glm::fract(point));
  float sum = 0;
  for (int i = 0; i < 8; ++i) {
    const glm::ivec3 corner(i & 1, i >> 1 & 1, i >> 2);
    const glm::vec3 weight = glm::mix(1.0F - share, share, glm::vec3(corner));
    sum += weight.x * weight.y * weight.z * Hash(cell + corner);
  }
  return sum;
}

}  // namespace

float Hash(const glm::ivec3& point) {
  const glm::uvec3 bits = glm::uvec3(point) * glm::uvec3(0x9e3779b1, 0x85ebca77, 0xc2b2ae3d);
  uint32_t hash = bits.x ^ bits.y ^ bits.z;
  hash = (hash ^ hash >> 15) * 0x2c1b3c6d;
  hash = (hash ^ hash >> 12) * 0x297a2d39;
  return static_cast<float>(hash >> 8) / (1 << 24);
}

Terrain::Terrain() : blocks_(static_cast<size_t>(kWorld.x) * kWorld.y * kWorld.z) {
  for (int i = 0; i < kWorld.x * kWorld.z; ++i) Raise(i / kWorld.z, i % kWorld.z);
  LevelSpawn();
  for (int i = 0; i < kWorld.x * kWorld.z; ++i) {
    const glm::ivec3 root(i / kWorld.z, GroundAt(i / kWorld.z, i % kWorld.z), i % kWorld.z);
    if (Hash(root + 99) < 0.012F && At(root - glm::ivec3(0, 1, 0)) == Block::kGrass &&
        glm::distance(glm::dvec3(root), spawn()) > 7)
      Plant(root);
  }
}

void Terrain::Raise(int x, int z) {
  const float inland =
      1 - glm::smoothstep(0.55F, 1.0F, glm::length(glm::vec2(x, z) / (kWorld.x / 2.0F) - 1.0F));
  const glm::vec3 place(x, 0, z);
  const int top =
      static_cast<int>(4 + inland * (3 + 19 * Noise(place / 21.0F) + 4 * Noise(place / 7.0F)));
  blocks_[IndexOf({x, 0, z})] = Block::kStone;
  for (int y = 1; y <= top; ++y) {
    const bool cave = y > kSeaLevel + 1 && Noise(glm::vec3(x, 2 * y, z) / 8.0F + 40.0F) > 0.68F;
    const Block soil = top <= kSeaLevel + 1 ? Block::kSand
                       : y == top           ? Block::kGrass
                                            : Block::kDirt;
    if (!cave) Set({x, y, z}, y > top - 3 ? soil : Block::kStone);
  }
}

void Terrain::Plant(const glm::ivec3& root) {
  for (int i = 0; i < 125; ++i) {
    const glm::ivec3 offset = glm::ivec3(i % 5, i / 5 % 5, i / 25) - 2;
    const glm::ivec3 place = root + glm::ivec3(0, 4, 0) + offset;
    if (offset.y >= -1 && glm::length(glm::vec3(offset)) < 2.1F + 0.6F * Hash(place) &&
        At(place) == Block::kAir)
      Set(place, Block::kLeaves);
  }
  for (int y = 0; y < 5; ++y) Set(root + glm::ivec3(0, y, 0), Block::kWood);
}

Block Terrain::At(const glm::ivec3& place) const {
  return IsInside(place) ? blocks_[IndexOf(place)] : Block::kAir;
}

bool Terrain::Set(const glm::ivec3& place, Block block) {
  if (!IsInside(place) || place.y == 0) return false;
  blocks_[IndexOf(place)] = block;
  // Its neighbours' faces and shading depend on it too.
  for (const int dx : {-1, 1}) {
    for (const int dz : {-1, 1}) {
      const glm::ivec3 chunk =
          glm::clamp(place + glm::ivec3(dx, 0, dz), glm::ivec3(0), kWorld - 1) / kChunk;
      changed_.emplace(chunk.x, chunk.z);
    }
  }
  return true;
}

int Terrain::GroundAt(int x, int z) const {
  int y = kWorld.y;
  for (Block below = Block::kAir; y > 0; --y) {
    below = At({x, y - 1, z});
    if (below != Block::kAir && below != Block::kLeaves && below != Block::kWood) break;
  }
  return y;
}

double Terrain::EnclosureAt(const glm::dvec3& point) const {
  const auto meets_a_block = [&](const glm::ivec3& step) {
    for (int steps = 1; steps <= 12; ++steps) {
      const Block block = At(glm::ivec3(glm::floor(point)) + steps * step);
      if (block != Block::kAir && block != Block::kLeaves) return true;
    }
    return false;
  };
  if (!meets_a_block({0, 1, 0})) return 0;
  // Of the 17 ways that lead sideways or upward.
  int blocked = 0;
  for (int i = 0; i < 18; ++i) blocked += meets_a_block({i % 3 - 1, i / 9, i / 3 % 3 - 1}) ? 1 : 0;
  return std::clamp((blocked - 8) / 2, 0, 4) / 4.0;
}

void Terrain::LevelSpawn() {
  for (int i = 0; i < kWorld.x * kWorld.z; ++i) {
    const glm::ivec3 top(i / kWorld.z, GroundAt(i / kWorld.z, i % kWorld.z), i % kWorld.z);
    if (top.y > spawn_.y) spawn_ = top;
  }
  for (int i = 0; i < 7 * 7 * 3; ++i)
    Set(spawn_ + glm::ivec3(i % 7 - 3, -1 - i / 49, i / 7 % 7 - 3),
        i < 49 ? Block::kGrass : Block::kDirt);
}

void Terrain::ChangeAll() {
  for (int x = 0; x < kWorld.x / kChunk; ++x) {
    for (int z = 0; z < kWorld.z / kChunk; ++z) changed_.emplace(x, z);
  }
}

std::set<Terrain::Chunk> Terrain::TakeChanged() { return std::exchange(changed_, {}); }

}  // namespace voxels
