// Decides when each packet of sound is played, so that it goes with the picture.
#pragma once

#include <deque>
#include <optional>

namespace scenecast::viewer {

// A delay is how long after its time on the scene's clock something is seen or heard. Sound gets
// the picture's delay, or the least that its own arrival allows. All times are in seconds.
// client-sdk/web/src/view/playout.ts does the same.
class Playout {
 public:
  void NoteFrame(double scene_time, double now);
  // `earliest` is when something that is played now would be heard, and `busy_until` is when what
  // has been played so far ends. Nothing if the packet is to be dropped.
  std::optional<double> StartOf(double scene_time, double earliest, double busy_until);

 private:
  struct Arrival {
    double at;
    double delay;
  };

  static double Quantile(const std::deque<Arrival>& arrivals, double share);

  std::optional<double> last_frame_;
  bool dropping_ = false;
  // The oldest are first.
  std::deque<Arrival> frames_;
  std::deque<Arrival> arrivals_;
};

}  // namespace scenecast::viewer
