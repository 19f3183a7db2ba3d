// Streams of what happens in a scene.
#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/types.h>
#include <scenecast/view.h>

namespace scenecast {

// The events from when it was opened. They wait on the server, up to a limit. It ends if its
// connection breaks, since events would be missing. Use it from one thread at a time.
template <typename Events>
class EventWatch {
 public:
  class Stream {
   public:
    virtual ~Stream() = default;
    virtual absl::StatusOr<Events> Next(Timeout timeout) = 0;
  };

  explicit EventWatch(std::unique_ptr<Stream> stream) : stream_(std::move(stream)) {}

  // All that are waiting, once there are any. After DEADLINE_EXCEEDED it can be called again, and
  // nothing is lost.
  absl::StatusOr<Events> Next(Timeout timeout = {}) { return stream_->Next(timeout); }

 private:
  std::unique_ptr<Stream> stream_;
};

using ParticleWatch = EventWatch<ParticleEvents>;
using ContactWatch = EventWatch<ContactEvents>;
using InputWatch = EventWatch<InputEvents>;

}  // namespace scenecast
