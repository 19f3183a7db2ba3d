#include "server/assets/lighting/backdrop.h"

#include "server/assets/lighting/light_rows.h"
#include "wire/status/status_macros.h"

namespace scenecast::assets {

absl::StatusOr<std::shared_ptr<const Backdrop>> ImportBackdrop(std::string_view file,
                                                               const Limits& limits,
                                                               MemoryBudget& memory) {
  auto backdrop = std::make_shared<Backdrop>();
  ASSIGN_OR_RETURN(const LightRows rows, LightRows::Open(file, {4096, 2048}, limits));
  const image::Size size = backdrop->size = rows.size();
  ASSIGN_OR_RETURN(backdrop->lease, memory.Reserve(size.pixels() * sizeof(uint64_t)));
  backdrop->texels.resize(size.pixels());
  RETURN_IF_ERROR(rows.Read(memory, [&](uint32_t y, std::span<const glm::vec3> row) {
    std::ranges::transform(row, &backdrop->texels[size_t{y} * size.width], HalfTexel);
  }));
  return backdrop;
}

}  // namespace scenecast::assets
