// The processor time of a thread.
#pragma once

#include <ctime>

#include "server/base/time/time_source.h"

namespace scenecast {

// Of the calling thread, so far.
inline Seconds ThreadTime() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace scenecast
