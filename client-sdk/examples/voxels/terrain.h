// A world of blocks, and which of its chunks have changed.
#pragma once

#include <cstdint>
#include <set>
#include <vector>

#include <glm/glm.hpp>

namespace voxels {

enum class Block : uint8_t { kAir, kGrass, kDirt, kStone, kSand, kWood, kLeaves, kBrick };

// In blocks, each of a metre.
inline constexpr glm::ivec3 kWorld{96, 40, 96};
// A chunk is a column of the world's whole height.
inline constexpr int kChunk = 16;
inline constexpr double kSeaLevel = 11.85;

// From 0 to 1, and the same for the same point.
float Hash(const glm::ivec3& point);

class Terrain {
 public:
  // Along X and Z, in chunks.
  using Chunk = std::pair<int, int>;

  // An island with hills, caves and trees.
  Terrain();

  // Air outside the world.
  Block At(const glm::ivec3& place) const;
  // False outside the world and for its lowest layer, which stays.
  bool Set(const glm::ivec3& place, Block block);
  // The Y above the highest block there that is no part of a tree.
  int GroundAt(int x, int z) const;
  // From 0 under the open sky to 1 in a cave, a tunnel or a house, in quarters.
  double EnclosureAt(const glm::dvec3& point) const;
  // On a hilltop.
  glm::dvec3 spawn() const { return glm::dvec3(spawn_) + glm::dvec3(0.5, 0, 0.5); }

  // Those whose meshes have changed since the last call, or all of them.
  std::set<Chunk> TakeChanged();
  void ChangeAll();

 private:
  void Raise(int x, int z);
  void LevelSpawn();
  void Plant(const glm::ivec3& root);

  std::vector<Block> blocks_;
  std::set<Chunk> changed_;
  glm::ivec3 spawn_{0};
};

}  // namespace voxels
