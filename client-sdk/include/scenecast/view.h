// Live video of a scene, as encoded packets. <scenecast/player.h> decodes them.
#pragma once

#include <functional>
#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/frame.h>

namespace scenecast {

// How long to wait. Empty means the client's timeout.
using Timeout = std::optional<std::chrono::milliseconds>;

struct ViewOptions {
  Shot shot{};
  StreamSettings stream{};
  // No frame comes from before this.
  Position min_position{};
  // In a fleet, views of one scene that differ in this spread over its servers. 0 is the scene's
  // owner. A single server is all of them.
  uint32_t replica = 0;
  // Show the scene as it was then, with its clock stopped.
  std::optional<Moment> moment{};
};

// Each member that is given replaces the earlier one whole.
struct ViewChange {
  std::optional<Shot> shot{};
  std::optional<StreamSettings> stream{};
  std::optional<Position> min_position{};
  bool keyframe = false;
  // For the shot's controller.
  std::optional<CameraInput> input{};
  // For a view that was opened at a moment: a later one of the same epoch.
  std::optional<Moment> moment{};
};

// 10 ms of a view's sound, in Opus. <scenecast/audio_decoder.h> decodes it.
struct AudioPacket {
  // In samples a second, of each of two channels.
  static constexpr int kRate = 48000;

  // Of its first sample on the scene's clock, in samples. Where packets are missing it was silent.
  int64_t time = 0;
  std::string data{};

  double seconds() const { return static_cast<double>(time) / kRate; }
  bool operator==(const AudioPacket&) const = default;
};

// One thread may take packets while others call the rest. Destroying it closes the view.
class View {
 public:
  class Stream;
  explicit View(std::unique_ptr<Stream> stream);
  View(View&& other) noexcept;
  View& operator=(View&& other) noexcept;
  ~View();

  // What the server chose when the view opened, such as "libx264".
  const std::string& encoder() const;

  // The next packet, or DEADLINE_EXCEEDED if the scene stays still. Taking one lets the server make
  // another, so a reader that stops costs nothing and gets fresh frames when it goes on.
  //
  // A change that the server refused is reported here, once, and the view goes on as it was.
  absl::StatusOr<Packet> Next(Timeout timeout = {});

  // Passes packets to `take` until one includes `position`. It returns at once if the last one did.
  absl::Status WaitFor(const Position& position, const std::function<absl::Status(Packet)>& take,
                       Timeout timeout = {});

  // For a view whose stream settings have `audio`. DEADLINE_EXCEEDED if the scene stays silent. The
  // latest 40 seconds are kept.
  absl::StatusOr<AudioPacket> NextAudio(Timeout timeout = {});

  // Does not wait for the server. A frame follows whose input_sequence is at least the result.
  absl::StatusOr<uint64_t> Update(const ViewChange& change);

  // What the packet of that number showed at a pixel, or with 0 the latest that the server sent.
  // The middle of the first pixel is (0.5, 0.5).
  absl::StatusOr<Hit> Pick(uint64_t frame, const glm::dvec2& pixel,
                           uint32_t layer_mask = UINT32_MAX);
  // The same, snapped to a vertex or an edge within `radius` pixels, for measuring.
  absl::StatusOr<Hit> Snap(uint64_t frame, const glm::dvec2& pixel, double radius = 12);

  // Does not wait for the server. Input is dropped while the view reconnects, and Next reports what
  // the server refuses.
  absl::Status Send(const Input& input);
  // What each pointer that went down met, in order. The latest 64 are kept.
  absl::StatusOr<Touch> NextTouch(Timeout timeout = {});
  // As in InputEvent. It is the same for all views of a client.
  const std::string& viewer() const;

  // How many times Next would return at once.
  size_t waiting() const;
  // The connection has broken, and the view will go on with a keyframe when it is back.
  bool reconnecting() const;
  // OK until the view ends, and then why it did.
  absl::Status status() const;

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace scenecast
