#include "server/render/filament/warm_memory.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include <malloc.h>

namespace scenecast::render {
namespace {

constexpr size_t kPage = 4096;

// The driver pads rows and levels. What it does not use is never touched, and so costs nothing.
size_t Padded(size_t bytes) { return bytes + bytes / 8; }

struct Offered {
  std::mutex mutex;
  char* block = nullptr;
  size_t bytes = 0;
};
constinit Offered offered;

}  // namespace

WarmMemory::WarmMemory(size_t bytes)
    : block_(static_cast<char*>(memalign(kPage, Padded(bytes))), std::free),
      bytes_(block_ == nullptr ? 0 : bytes) {}

void WarmMemory::Warm(size_t bytes) {
  volatile char* const block = block_.get();
  const size_t end = std::min(warm_ + bytes, bytes_);
  for (size_t at = std::exchange(warm_, end); at < end; at += kPage) block[at] = 0;
}

void WarmMemory::Offer() {
  const std::lock_guard lock(offered.mutex);
  offered.block = block_.release();
  offered.bytes = bytes_;
}

void WarmMemory::Withdraw() {
  const std::lock_guard lock(offered.mutex);
  block_.reset(std::exchange(offered.block, nullptr));
}

void* WarmMemory::Take(size_t alignment, size_t bytes) {
  const std::lock_guard lock(offered.mutex);
  const bool suits = alignment <= kPage && bytes >= offered.bytes && bytes <= Padded(offered.bytes);
  return suits ? std::exchange(offered.block, nullptr) : nullptr;
}

}  // namespace scenecast::render
