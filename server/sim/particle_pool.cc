#include "server/sim/particle_pool.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace scenecast::sim {
namespace {

static_assert(std::endian::native == std::endian::little);
constexpr size_t kStoredColumns = size_t{ParticlePool::kNumbers} + ParticlePool::kDoomed;

void* ColumnOf(const ParticlePool& pool, size_t column) {
  if (column < ParticlePool::kNumbers) return pool[static_cast<ParticlePool::Number>(column)];
  return pool[static_cast<ParticlePool::Word>(column - ParticlePool::kNumbers)];
}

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
  for (const Word column : {kSeed, kNumber, kSupport})
    (*this)[column][index] = (*this)[column][size_];
}

std::string ParticlePool::ToBytes() const {
  std::string bytes;
  bytes.reserve(4 * kStoredColumns * size_);
  for (size_t column = 0; column < kStoredColumns; ++column)
    bytes.append(static_cast<const char*>(ColumnOf(*this, column)), 4 * size_);
  return bytes;
}

bool ParticlePool::FromBytes(std::string_view bytes) {
  const size_t count = bytes.size() / (4 * kStoredColumns);
  if (count > capacity_ || bytes.size() != 4 * kStoredColumns * count) return false;
  size_ = count;
  for (size_t column = 0; column < kStoredColumns && count > 0; ++column)
    std::memcpy(ColumnOf(*this, column), &bytes[4 * count * column], 4 * count);
  for (size_t i = 0; i < count; ++i) {
    // Frames and curves are looked up by these two. An age can be rounded to just below 0.
    const float age = (*this)[kAge][i];
    const float inverse_lifespan = (*this)[kInverseLifespan][i];
    if (!(age > -1e-6F && inverse_lifespan > 0 && inverse_lifespan < 2e6F &&
          age * inverse_lifespan < 2))
      return false;
  }
  return true;
}

}  // namespace scenecast::sim
