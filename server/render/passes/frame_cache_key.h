// All that a camera's picture depends on, but for the items in it. Where two pictures have the
// same, they differ only where items changed.
#pragma once

#include "server/batch/damage.h"
#include "server/render/light_table.h"

namespace scenecast::render {

// What one picture sees, and how it is lit.
struct FrameSetup {
  batch::CullView view;
  batch::LightPlan lights;
  batch::ShadowPlan shadows;
  // Of batch::Feature.
  uint64_t features = 0;
  LightTable table;
  // As for TableOf.
  std::vector<uint32_t> texture_layers;
};

struct FrameCacheKey {
  // Only for comparing.
  std::string bytes;
  // Those whose addresses are among the bytes, so that no other takes one.
  std::vector<assets::ImageRef> images;
  std::vector<batch::ShadingLight> shadows;
};

// None may have padding.
template <typename... Values>
void AppendBytes(std::string& bytes, const Values&... values) {
  (bytes.append(reinterpret_cast<const char*>(&values), sizeof(values)), ...);
}
// All of it that bears on what is drawn, but for its fog.
void AppendView(std::string& bytes, const batch::CullView& view);

// The scene's settings and materials are left to its ChangeLog. Nothing if a change to an item
// could show anywhere in the picture.
std::optional<FrameCacheKey> FrameCacheKeyOf(const FrameSetup& setup, const batch::FramePlan& plan,
                                             const scene::Replica& replica,
                                             const batch::Palette& palette);

}  // namespace scenecast::render
