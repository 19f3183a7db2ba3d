#include "client-sdk/src/token_keeper.h"

#include <algorithm>

namespace scenecast {

std::shared_ptr<void> TokenKeeper::Keep(std::string scene, std::string token,
                                        std::chrono::seconds idle) {
  // Three renewals in a row may fail.
  const auto interval = std::chrono::milliseconds(std::max(idle, std::chrono::seconds(1))) / 4;
  auto entry = std::make_shared<Entry>(Entry{std::move(scene), std::move(token), interval,
                                             std::chrono::steady_clock::now() + interval});
  const std::lock_guard lock(mutex_);
  entries_.push_back(entry);
  has_new_ = true;
  added_.notify_one();
  if (!thread_.joinable()) thread_ = std::jthread(std::bind_front(&TokenKeeper::Run, this));
  return entry;
}

void TokenKeeper::Run(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    has_new_ = false;
    auto next = std::chrono::steady_clock::now() + std::chrono::hours(1);
    // Only this thread erases, so the iterator outlasts the unlocking.
    for (auto place = entries_.begin(); place != entries_.end() && !stop.stop_requested();) {
      const std::shared_ptr<Entry> entry = place->lock();
      bool ended = entry == nullptr;
      if (!ended && entry->due <= std::chrono::steady_clock::now()) {
        lock.unlock();
        const absl::Status renewed = renew_(entry->scene, entry->token, stop);
        lock.lock();
        ended = absl::IsNotFound(renewed) || absl::IsFailedPrecondition(renewed);
        entry->due = std::chrono::steady_clock::now() + entry->interval;
      }
      if (!ended) next = std::min(next, entry->due);
      place = ended ? entries_.erase(place) : std::next(place);
    }
    added_.wait_until(lock, stop, next, [&] { return has_new_; });
  }
}

}  // namespace scenecast
