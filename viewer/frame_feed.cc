#include "viewer/frame_feed.h"

namespace scenecast::viewer {

FrameFeed::FrameFeed(View view, std::function<void()> wake)
    : player_(std::move(view)),
      thread_([this, wake = std::move(wake)](const std::stop_token& stop) { Run(stop, wake); }) {}

FrameFeed::Delivery FrameFeed::Take() {
  const std::lock_guard lock(mutex_);
  return std::exchange(mailbox_, {});
}

void FrameFeed::Run(const std::stop_token& stop, const std::function<void()>& wake) {
  for (bool ended = false; !ended && !stop.stop_requested();) {
    const uint64_t bytes_before = player_.bytes_received();
    const absl::StatusOr<Frame> frame = player_.Next(std::chrono::milliseconds(200));
    ended = !frame.ok() && !player_.view().status().ok();
    if (!ended && absl::IsDeadlineExceeded(frame.status())) continue;
    Image image = frame.ok() ? frame->ToImage() : Image();
    {
      const std::lock_guard lock(mutex_);
      mailbox_.bytes += player_.bytes_received() - bytes_before;
      mailbox_.ended = ended;
      if (frame.ok()) {
        mailbox_.frame = *frame;
        mailbox_.image = std::move(image);
      } else {
        mailbox_.problem = frame.status();
      }
    }
    wake();
  }
}

}  // namespace scenecast::viewer
