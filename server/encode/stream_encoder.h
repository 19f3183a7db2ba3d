// One view's encoder, which it shares with the views that send the same pictures in the same way.
//
// The packets that a picture has been encoded into are kept with it. A view takes one if its client
// can decode it: a keyframe, or the next packet of the encoder that it last took one from.
// Otherwise it encodes, with that encoder if nobody has used it since, or else with a new one. No
// view waits for another's client, and one that skips a frame only loses its place.
#pragma once

#include <atomic>
#include <future>
#include <list>
#include <mutex>

#include "server/encode/encoder_list.h"

namespace scenecast::encode {

// An encoder, and how many packets it has been asked for.
struct SharedEncoder;

// Thread-safe. Only StreamEncoder looks inside.
class PacketCache {
 private:
  friend class StreamEncoder;

  struct Entry {
    EncoderSettings settings;
    FrameOptions options;
    std::weak_ptr<SharedEncoder> encoder;
    uint64_t number = 0;
    std::shared_future<absl::StatusOr<std::shared_ptr<const Packet>>> packet;
  };

  std::mutex mutex_;
  // The newest first.
  std::list<Entry> entries_;
};

// Use it from one thread.
class StreamEncoder {
 public:
  struct Result {
    std::shared_ptr<const Packet> packet;
    // Another view encoded it.
    bool shared = false;
  };

  explicit StreamEncoder(const EncoderList& encoders) : encoders_(encoders) {}

  // Opens an encoder ahead of the first frame, and returns its name.
  absl::StatusOr<std::string> Open(const EncoderSettings& settings);
  // `cache` is the picture's.
  absl::StatusOr<Result> Encode(const Pixels& pixels, PacketCache& cache,
                                const EncoderSettings& settings, FrameOptions options);

 private:
  // Moves to the entry's encoder if the client can decode its packet.
  bool Join(const PacketCache::Entry& entry, bool keyframe);
  // Whether the next packet of our encoder is ours to make.
  bool Claim(const EncoderSettings& settings);
  // Another encoder has done the same work. Now and then, a keyframe lets the two merge.
  void NoteDuplicate(const PacketCache::Entry& entry);
  absl::StatusOr<std::shared_ptr<const Packet>> EncodeClaimed(const Pixels& pixels,
                                                              const FrameOptions& options);

  const EncoderList& encoders_;
  std::shared_ptr<SharedEncoder> encoder_;
  // Of the last packet that we took from it.
  uint64_t number_ = 0;
  // Doubles with each attempt to merge, so that a slow view costs the others few keyframes.
  uint64_t duplicates_ = 0;
  uint64_t merge_at_ = 2;
};

}  // namespace scenecast::encode
