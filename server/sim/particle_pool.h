// The particles of one emitter, as a structure of arrays.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include <glm/glm.hpp>
#include <hwy/aligned_allocator.h>

namespace scenecast::sim {

// Each column is aligned and padded for any vector, so kernels may read and write past the last
// particle. What lies there is finite.
class ParticlePool {
 public:
  enum Number {
    // From the emitter's origin, along the world's axes.
    kX,
    kY,
    kZ,
    kVelocityX,
    kVelocityY,
    kVelocityZ,
    // Seconds. In the tick of its birth it starts below 0, by how far into the tick it is born.
    kAge,
    kInverseLifespan,
    // Degrees of spin so far.
    kTurned,
    kNumbers
  };
  enum Word {
    kSeed,
    // Its place in the order of birth.
    kNumber,
    // The obstacle that it rests on, or 0. It does not move by itself while it has one.
    kSupport,
    // Not by particle: a list of those that are to go.
    kDoomed,
    kWords
  };
  static constexpr size_t kBytesEach = 4 * (size_t{kNumbers} + kWords);
  static constexpr size_t kMostLanes = 16;

  ParticlePool() = default;
  ParticlePool(const ParticlePool& other);
  ParticlePool(ParticlePool&&) = default;
  ParticlePool& operator=(ParticlePool&&) = default;

  // This is its only allocation. It keeps the particles that fit.
  void SetCapacity(size_t capacity);

  size_t capacity() const { return capacity_; }
  size_t size() const { return size_; }
  float* operator[](Number column) const { return numbers_.get() + column * stride_; }
  uint32_t* operator[](Word column) const { return words_.get() + column * stride_; }

  // Of the three columns from `first` on.
  glm::vec3 Vector(Number first, size_t index) const {
    const float* x = (*this)[first] + index;
    return {x[0], x[stride_], x[2 * stride_]};
  }
  void SetVector(Number first, size_t index, const glm::vec3& vector) const {
    for (int axis = 0; axis < 3; ++axis) (*this)[first][index + axis * stride_] = vector[axis];
  }

  // There must be room. Returns its index, for the caller to fill in.
  size_t Add() { return size_++; }
  // The last particle takes its place.
  void Remove(size_t index);
  void Clear() { size_ = 0; }

  // As StoredEmitter's `particles`.
  std::string ToBytes() const;
  // False if they do not fit, or if no emitter could have made them.
  bool FromBytes(std::string_view bytes);

 private:
  hwy::AlignedFreeUniquePtr<float[]> numbers_;
  hwy::AlignedFreeUniquePtr<uint32_t[]> words_;
  size_t stride_ = 0;
  size_t capacity_ = 0;
  size_t size_ = 0;
};

}  // namespace scenecast::sim
