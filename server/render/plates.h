// The pictures of a scene that its views last drew, so that the next need only redraw what changed.
#pragma once

#include <memory>

#include "server/render/circumstances.h"

namespace scenecast::render {

// What is read back for one camera, in rows from the top, before labels and highlights. The last
// two are empty unless they are needed.
struct Negative {
  std::vector<uint8_t> rgba;
  std::vector<float> depth;
  std::vector<glm::vec2> identities;
};

struct Plate {
  Circumstances circumstances;
  // The end of the scene's ChangeLog when it was drawn. Nothing until then.
  std::optional<uint64_t> drawn_at;
  Negative negative;
};

// Views hold the plates, and those in the same circumstances share one.
class Plates {
 public:
  // A new one if there is none.
  std::shared_ptr<Plate> For(Circumstances circumstances) {
    std::erase_if(plates_, [](const auto& plate) { return plate.expired(); });
    for (const std::weak_ptr<Plate>& known : plates_) {
      std::shared_ptr<Plate> plate = known.lock();
      if (plate->circumstances.bytes != circumstances.bytes) continue;
      plate->circumstances = std::move(circumstances);
      return plate;
    }
    auto plate = std::make_shared<Plate>(Plate{std::move(circumstances)});
    plates_.push_back(plate);
    return plate;
  }

 private:
  std::vector<std::weak_ptr<Plate>> plates_;
};

}  // namespace scenecast::render
