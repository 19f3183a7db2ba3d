#include "client-sdk/cli/progress_bar.h"

#include <fmt/core.h>
#include <unistd.h>

namespace scenecast::cli {

ProgressBar::ProgressBar(std::string label, std::string unit, double scale)
    : label_(std::move(label)), unit_(std::move(unit)), scale_(scale) {}

ProgressBar::~ProgressBar() {
  if (shown_) fmt::print(stderr, "\r\x1b[K");
}

void ProgressBar::Show(uint64_t done, uint64_t total) {
  constexpr uint64_t kWidth = 30;
  if (total == 0 || isatty(STDERR_FILENO) == 0) return;
  shown_ = true;
  const int decimals = scale_ > 1 ? 1 : 0;
  fmt::print(stderr, "\r{} [{:.<{}}] {:3}%  {:.{}f} of {:.{}f} {}\x1b[K", label_,
             std::string(kWidth * done / total, '#'), kWidth, 100 * done / total,
             static_cast<double>(done) / scale_, decimals, static_cast<double>(total) / scale_,
             decimals, unit_);
}

}  // namespace scenecast::cli
