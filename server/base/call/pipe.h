// A call's stream of messages of known types.
#pragma once

#include <functional>

namespace scenecast {

// One thread may read while another writes. Each returns false once its side has ended.
template <typename In, typename Out>
struct Pipe {
  std::function<bool(In&)> read;
  // With `more`, it may wait to go out with the next.
  std::function<bool(const Out&, bool more)> write;
  // Ends both sides, from any thread.
  std::function<void()> hang_up;
};

}  // namespace scenecast
