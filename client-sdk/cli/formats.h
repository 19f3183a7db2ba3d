// Times and IDs, as the command line prints them.
#pragma once

#include <chrono>
#include <string>

#include <fmt/chrono.h>

namespace scenecast::cli {

inline std::string TimeOf(std::chrono::system_clock::time_point time) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(std::chrono::system_clock::to_time_t(time)));
}

// Many readers of JSON would round a number of 64 bits.
inline std::string Hex(uint64_t number) { return fmt::format("{:016x}", number); }

}  // namespace scenecast::cli
