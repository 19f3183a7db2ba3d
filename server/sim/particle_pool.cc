#include "server/sim/particle_pool.h"

#include <algorithm>

namespace scenecast::sim {
namespace {

template <typename T>
hwy::AlignedFreeUniquePtr<T[]> Columns(const T* old, size_t count, size_t old_stride, size_t stride,
                                       size_t kept) {
  hwy::AlignedFreeUniquePtr<T[]> made = hwy::AllocateAligned<T>(count * stride);
  std::fill_n(made.get(), count * stride, T{});
  for (size_t column = 0; column < count && kept > 0; ++column)
    std::copy_n(old + column * old_stride, kept, made.get() + column * stride);
  return made;
}

}  // namespace

ParticlePool::ParticlePool(const ParticlePool& other)
    : stride_(other.stride_), capacity_(other.capacity_), size_(other.size_) {
  if (capacity_ == 0) return;
  numbers_ = Columns(other.numbers_.get(), kNumbers, stride_, stride_, size_);
  words_ = Columns(other.words_.get(), kWords, stride_, stride_, size_);
}

void ParticlePool::SetCapacity(size_t capacity) {
  if (capacity == capacity_) return;
  // An odd number of cache lines keeps the columns from competing for the same sets of the cache.
  const size_t stride = (capacity / kMostLanes + 1 + (capacity / kMostLanes) % 2) * kMostLanes;
  size_ = std::min(size_, capacity);
  numbers_ = Columns(numbers_.get(), kNumbers, stride_, stride, size_);
  words_ = Columns(words_.get(), kWords, stride_, stride, size_);
  stride_ = stride;
  capacity_ = capacity;
}

void ParticlePool::Remove(size_t index) {
  --size_;
  for (size_t column = kX; column <= kTurned; ++column)
    numbers_[column * stride_ + index] = numbers_[column * stride_ + size_];
  for (const Word column : {kSeed, kNumber}) (*this)[column][index] = (*this)[column][size_];
}

}  // namespace scenecast::sim
