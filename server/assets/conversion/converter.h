// Runs the programs that read foreign formats and make solids. server/convert/ has them.
#pragma once

#include <condition_variable>
#include <mutex>
#include <set>

#include <absl/status/statusor.h>

#include "server/assets/conversion/message.h"
#include "server/base/limits/limits.h"

namespace scenecast::assets {

// Thread-safe. Each run is a process of its own, in a sandbox.
class Converter {
 public:
  enum class Job { kImage, kModel, kStep, kSolid, kSound };

  struct Answer {
    ConverterMessage message;
    // Keeps the bytes of `message`, which nothing has checked.
    std::shared_ptr<const void> owner;
  };

  explicit Converter(const Limits& limits) : limits_(limits) {}

  // It waits for its turn, and can be cancelled. INVALID_ARGUMENT if the file is at fault,
  // LIMIT_EXCEEDED, or ABORTED if the program crashes or is not installed.
  absl::StatusOr<Answer> Run(Job job, std::string_view file,
                             const std::map<std::string, std::string_view>& files = {});

 private:
  absl::StatusOr<std::shared_ptr<void>> TakeTurn();

  const Limits& limits_;
  std::mutex mutex_;
  std::condition_variable turn_ended_;
  // Those whose conversions are running.
  std::set<std::string> clients_;
};

}  // namespace scenecast::assets
