// Decides when each packet of sound is played and each frame is shown, so that they go together.
#pragma once

#include <deque>
#include <optional>

namespace scenecast::viewer {

// A delay is how long after its time on the scene's clock something is seen or heard. Sound gets
// the picture's delay, or the least that its own arrival allows. Where that is more, the picture
// waits. All times are in seconds. client-sdk/web/src/view/playout.ts does the same.
class Playout {
 public:
  // `now` is when the frame reached the screen, less the time for which it was held.
  void NoteFrame(double scene_time, double now);
  // `earliest` is when something that is played now would be heard, and `busy_until` is when what
  // has been played so far ends. Nothing if the packet is to be dropped.
  std::optional<double> StartOf(double scene_time, double earliest, double busy_until);
  // For how long a frame that is ready now should wait for its sound. 0 unless something has been
  // played lately.
  double HoldOf(double scene_time, double now) const;

 private:
  struct Arrival {
    double at;
    double delay;
  };

  static double Quantile(const std::deque<Arrival>& arrivals, double share);
  // Returns the least delay that the packets allow.
  double NoteArrival(const Arrival& latest);

  std::optional<double> last_frame_;
  // When the last packet was played, and with what delay.
  std::optional<Arrival> played_;
  // The least delay that its arrival allowed.
  double least_ = 0;
  bool dropping_ = false;
  // The oldest are first.
  std::deque<Arrival> frames_;
  // The packets of the last second, and of the second before.
  std::deque<Arrival> arrivals_;
  std::deque<Arrival> earlier_arrivals_;
};

}  // namespace scenecast::viewer
