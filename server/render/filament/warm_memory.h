// Memory whose pages have been touched, for the software rasteriser's next large allocation.
//
// Mesa clears each texture and buffer as it makes it, in one call that holds up every view. Nearly
// all of that time goes on page faults, and those can be taken beforehand, a few at a time.
#pragma once

#include <cstdlib>
#include <memory>

namespace scenecast::render {

class WarmMemory {
 public:
  explicit WarmMemory(size_t bytes);

  // How many bytes are still to be touched.
  size_t cold() const { return bytes_ - warm_; }
  void Warm(size_t bytes);

  // Between these two calls, Take may give it away. One is on offer at a time.
  void Offer();
  void Withdraw();

  // What is on offer, to be released with `free`, or null if none suits. Any thread may call it.
  static void* Take(size_t alignment, size_t bytes);

 private:
  std::unique_ptr<char, decltype(&std::free)> block_;
  const size_t bytes_{};
  size_t warm_ = 0;
};

}  // namespace scenecast::render
