// The time of day, as the protocol gives it.
#pragma once

#include <chrono>

#include <google/protobuf/util/time_util.h>

namespace scenecast {

// Protobuf's own GetCurrentTime has only whole seconds.
inline google::protobuf::Timestamp WallTime() {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(
      std::chrono::floor<std::chrono::microseconds>(
          std::chrono::system_clock::now().time_since_epoch())
          .count());
}

}  // namespace scenecast
