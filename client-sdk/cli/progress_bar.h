// A progress bar on stderr.
#pragma once

#include <cstdint>
#include <string>

#include <scenecast/remote_scene.h>

namespace scenecast::cli {

// It shows only on a terminal, and wipes itself when it goes.
class ProgressBar {
 public:
  // `unit` follows the counts, which are divided by `scale`.
  ProgressBar(std::string label, std::string unit, double scale);
  ProgressBar(const ProgressBar&) = delete;
  ~ProgressBar();

  Progress callback() {
    return [this](uint64_t done, uint64_t total) { Show(done, total); };
  }

 private:
  void Show(uint64_t done, uint64_t total);

  const std::string label_;
  const std::string unit_;
  const double scale_;
  bool shown_ = false;
};

}  // namespace scenecast::cli
