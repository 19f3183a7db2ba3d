// The note component.
#pragma once

#include "server/components/drawables/panel.h"
#include "server/model/ids.h"

namespace scenecast::v1 {
class Note;
}

namespace scenecast::scene {

// As in review.proto.
struct Note : Component {
  std::string target;
  glm::dvec3 point{0};
  bool orphaned = false;
  // The labels that show it.
  Panel pin;
  Panel caption;

  Footprint footprint() const override { return {.fixture = true}; }
  void AddAmounts(const Record& /*record*/, Amounts& amounts) const override {
    amounts.Add(kPanels, 1);
  }
};

absl::StatusOr<Note> CompileNote(const v1::Note& message, assets::AssetCache& cache);

}  // namespace scenecast::scene
