// Decides when a view's sound is mixed, and sends it.
//
// A view that has frames only on request gets the sound up to each frame just before it, which
// makes that sound repeatable. For any other view a thread follows the scene's clock, since a scene
// can sound while its picture stands still.
#pragma once

#include <condition_variable>
#include <thread>

#include "scenecast/v1/view.pb.h"
#include "server/audio/mixer.h"
#include "server/audio/packetizer.h"
#include "server/stream/view_config.h"

namespace scenecast::stream {

// It does nothing, and has no thread, until a view asks for sound.
class AudioFeed {
 public:
  // An estimate of what it holds at the most.
  static constexpr uint64_t kBytes = 4 << 20;

  // `send` may block. `fail` ends the view.
  AudioFeed(std::shared_ptr<scene::Scene> scene, std::function<void(const v1::ViewEvent&)> send,
            std::function<void(const absl::Status&)> fail)
      : scene_(std::move(scene)), send_(std::move(send)), fail_(std::move(fail)) {}

  // These two are for one thread.
  void Configure(const Delivery& delivery);
  void Stop() { thread_ = {}; }

  // For each change to the scene, from any thread.
  void Wake();
  // Call it before each frame is sent, from any one thread.
  void NoteFrame(const v1::FrameInfo& info, const std::shared_ptr<const scene::Shot>& shot);

 private:
  struct Orders {
    // Null for no sound.
    std::shared_ptr<const v1::AudioSettings> settings;
    bool on_request = false;
    // Nothing until a frame has come.
    std::optional<audio::Listener> listener;
    // Counts the times that the sound was turned on.
    uint64_t run = 0;
  };
  struct Pipeline {
    uint64_t run;
    audio::Mixer mixer;
    audio::Packetizer packetizer{};
  };

  void FollowClock(const std::stop_token& stop);
  // Mixes what is due. Returns whether more will be due with no change to the scene.
  bool Mix(const Orders& orders);

  const std::shared_ptr<scene::Scene> scene_;
  const std::function<void(const v1::ViewEvent&)> send_;
  const std::function<void(const absl::Status&)> fail_;

  std::mutex mutex_;
  std::condition_variable_any wake_;
  bool woken_ = false;
  Orders orders_;

  // Held while it mixes and sends.
  std::mutex mix_mutex_;
  std::unique_ptr<Pipeline> pipeline_;

  std::jthread thread_;
};

}  // namespace scenecast::stream
