// The passes that a plan can be drawn in, and their settings.
#pragma once

#include "server/batch/fog_plan.h"
#include "server/batch/rectangle.h"
#include "server/render/filament/render_target.h"
#include "server/render/light_table.h"
#include "server/render/passes/tone_mapping.h"
#include "server/replica/shot.h"

namespace scenecast::render {

enum class Pass {
  // What identity.mat.in writes, for the opaque surfaces of group 0.
  kReceivers,
  kColor,
  // Only the light that surfaces give off.
  kGlow,
  // As the first, for all surfaces.
  kIdentity,
  // Ends a blended layer at one of its surfaces, in the bounds that layer_bounds.mat.in starts.
  kLayerEnd,
  // One of the OccluderMaps.
  kOccluders,
  // What decals give the opaque surfaces, each weighted by its alpha.
  kDecalNormals,
  kDecalRoughness,
};

inline bool IsShaded(Pass pass) { return pass != Pass::kReceivers && pass != Pass::kIdentity; }

// What the colour pass of a plan is lit with, beside the lights in the scene's stage.
struct Lighting {
  // Of batch::Feature.
  uint64_t features = 0;
  LightTable table;
  // Null for none.
  const Texture* shadows = nullptr;
  // The rotation of the surroundings.
  float radians = 0;
  // Of the OccluderMaps, or null: their middle relative to the camera and their radius, and where
  // their directions start in the table.
  const Texture* occluders = nullptr;
  glm::vec4 occluder_sphere{0, 0, 0, 1};
  uint32_t occluder_texel = 0;
};

// For the passes that follow that of the opaque surfaces.
struct LayerOptions {
  // As layer_bounds.mat.in lays them out.
  const Texture* bounds = nullptr;
  // Only what lies between their ends is drawn.
  bool clipped = false;
  // No layer follows.
  bool last = true;
  bool multisampled = false;
  // Null unless the plan refracts. refraction.glsl says what it holds.
  const Texture* behind = nullptr;
  float unit_depth = 1;
  // A layer ends at the nearest surface that hides this much, or else just in front of the
  // farthest.
  std::optional<float> least_cover;
  std::optional<batch::Rectangle> pixels;
};

// The shadow on the unseen floor.
struct FloorSquare {
  const Texture* occlusion = nullptr;
  // In the world.
  glm::dvec3 middle{0};
  double width = 0;
  float opacity = 0;
};

// How ghosts, edges and wireframes are drawn. Colours are linear, with straight alpha.
struct LineOptions {
  glm::vec4 edge_color{0};
  glm::vec4 ghost_color{0.3, 0.3, 0.3, 1};
  scene::Style::Shading shading{};
  bool edges = false;
  bool outlines = false;
  // In pixels.
  int width = 1;
};

// What the FogPass drew for a picture. lit_fog.glsl says what it holds.
struct LitFog {
  TargetRef froxels;
  batch::FroxelGrid grid;
};

struct PassOptions {
  // What the first pass drew. The colour and glow passes need it if the plan projects.
  const Texture* receivers = nullptr;
  // Above 0 for a sensor's identity pass, which leaves out what is less opaque, and what is not
  // sensed.
  float least_opacity = 0;
  // In pixels.
  glm::dvec2 jitter{0};
  // The rest is for the colour pass.
  // It has a second attachment, for what a sensor's identity pass would write.
  bool with_identity = false;
  std::optional<scene::Post::Occlusion> occlusion;
  ToneMapping tone_mapping;
  // Each surface applies it, which is right only for a plan that blends nothing.
  bool maps_tones = false;
  std::optional<FloorSquare> floor;
  // The share of a pixel that textures are filtered over. Jittered pictures filter the rest.
  float footprint = 1;
  // Which of the plan's draws it has.
  size_t first_draw = 0;
  size_t end_draw = SIZE_MAX;
  std::optional<LayerOptions> layer;
  // The fog has the colour of a background that the tone mapper is to leave alone. Alpha is then
  // the share that is neither.
  bool fog_is_background = false;
  LineOptions lines{};
  // Both may be null. The second is as decal_finishes.mat.in writes it.
  const LitFog* lit_fog = nullptr;
  const Texture* decal_finishes = nullptr;
};

}  // namespace scenecast::render
