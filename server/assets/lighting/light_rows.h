// The linear light of an .hdr, a PNG or a JPEG, averaged down a row at a time.
#pragma once

#include "server/assets/lighting/radiance.h"
#include "server/base/limits/memory_budget.h"

namespace scenecast::assets {

class LightRows {
 public:
  // `file` must outlive it.
  static absl::StatusOr<LightRows> Open(std::string_view file, image::Size most,
                                        const Limits& limits);

  image::Size size() const { return size_; }
  absl::Status Read(MemoryBudget& memory, const TakeRow& take) const;

 private:
  std::string_view file_;
  image::Size full_;
  image::Size size_;
};

}  // namespace scenecast::assets
