#include "server/sim/particle_pool.h"

#include <algorithm>

namespace scenecast::sim {
namespace {

template <typename T>
void Reallocate(hwy::AlignedFreeUniquePtr<T[]>& columns, size_t count, size_t old_stride,
                size_t stride, size_t kept) {
  hwy::AlignedFreeUniquePtr<T[]> made = hwy::AllocateAligned<T>(count * stride);
  std::fill_n(made.get(), count * stride, T{});
  for (size_t column = 0; column < count && kept > 0; ++column) {
    std::copy_n(columns.get() + column * old_stride, kept, made.get() + column * stride);
  }
  columns = std::move(made);
}

}  // namespace

void ParticlePool::SetCapacity(size_t capacity) {
  if (capacity == capacity_) return;
  // An odd number of cache lines keeps the columns from competing for the same sets of the cache.
  const size_t stride = (capacity / kMostLanes + 1 + (capacity / kMostLanes) % 2) * kMostLanes;
  size_ = std::min(size_, capacity);
  Reallocate(numbers_, kNumbers, stride_, stride, size_);
  Reallocate(words_, kWords, stride_, stride, size_);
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
