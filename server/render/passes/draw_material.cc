#include "server/render/passes/draw_material.h"

#include <fmt/core.h>

namespace scenecast::render {
namespace {

// The bits of features.glsl that batch::Feature and ToneMapping leave.
enum DrawFeature : uint32_t {
  kAmbientOcclusion = 1U << 9,
  kMatte = 1U << 10,
  kFirstMap = 1U << 11,
  kTraced = 1U << 18,
  kClipped = 1U << 23,
  kFindsLayer = 1U << 24,
  kRefracts = 1U << 25,
  kDisperses = 1U << 26,
  kAnisotropic = 1U << 27,
  kTranslucent = 1U << 28,
  kOccluder = 1U << 29,
  kUnevenAtlas = 1U << 30,
  kBlurs = 1U << 31,
};

uint32_t If(bool used, uint32_t feature) { return used ? feature : 0; }

uint32_t FeaturesOfDraw(const batch::DrawState& state, Pass pass, const PassOptions& options) {
  uint32_t features =
      If(state.uneven_atlas, kUnevenAtlas) | If(pass == Pass::kOccluders, kOccluder);
  // A particle's shader has one map, and always reads it.
  for (size_t slot = 0;
       state.textured != nullptr && state.role != batch::Role::kParticles && slot < assets::kMaps;
       ++slot)
    features |= If(state.textured->maps[slot].image != nullptr, kFirstMap << slot);
  if (pass == Pass::kLayerEnd) return features | kFindsLayer;
  features |= options.tone_mapping.features(options.maps_tones);
  if (!options.layer) return features;
  return features | If(options.layer->clipped, kClipped) | If(state.refracts, kRefracts) |
         If(state.blurs, kBlurs) | If(state.disperses, kDisperses);
}

uint32_t LightFeaturesOf(const batch::DrawState& state, Pass pass, const PassOptions& options,
                         const Lighting& lighting) {
  const bool traced = pass == Pass::kColor && lighting.occluders != nullptr &&
                      state.receives_shadows && !state.refracts &&
                      state.role != batch::Role::kParticles;
  return lighting.features | If(options.occlusion.has_value(), kAmbientOcclusion) |
         If(state.matte, kMatte) | If(traced, kTraced) | If(state.anisotropic, kAnisotropic) |
         If(state.translucent, kTranslucent);
}

}  // namespace

bool IsIn(Pass pass, const batch::Draw& draw, const PassOptions& options) {
  const batch::DrawState& state = draw.state;
  if (state.role == batch::Role::kGhost)
    return pass == Pass::kColor || (state.identified && !IsShaded(pass));
  if (pass == Pass::kReceivers || pass == Pass::kOccluders) return !draw.ordered();
  if (pass == Pass::kLayerEnd) return state.role == batch::Role::kSurface && state.depth_test;
  // Its shader cannot be clipped to a layer.
  if (batch::IsShadow(state.role) && options.layer && !options.layer->last) return false;
  return IsShaded(pass) || state.role == batch::Role::kSurface;
}

MaterialKey MaterialOf(const batch::Draw& draw, Pass pass, const PassOptions& options,
                       const Lighting& lighting, bool fog) {
  using batch::Role;
  const batch::DrawState& state = draw.state;
  const bool lit = state.lit && pass != Pass::kLayerEnd;
  const uint32_t features =
      FeaturesOfDraw(state, pass, options) |
      (lit && IsShaded(pass) ? LightFeaturesOf(state, pass, options, lighting) : 0);
  const char* blending = state.compositing == batch::Compositing::kCutout ? "masked" : "opaque";
  if (draw.ordered()) blending = "transparent";
  if (IsShaded(pass) && state.compositing == batch::Compositing::kMultiply) blending = "multiply";
  if ((features & (kFindsLayer | kRefracts | kOccluder)) != 0) blending = "opaque";
  const char* shading = lit ? "lit" : "unlit";
  const bool textured = state.textured != nullptr;
  const bool rich = state.shader != batch::Shader::kPlain;
  if (state.code != nullptr)
    return {
        fmt::format("hooked_{}_{}_{:d}", IsShaded(pass) ? shading : "identity", blending, textured),
        features, state.code};
  if (!IsShaded(pass)) return {fmt::format("identity_{}_{:d}_{:d}", blending, textured, rich)};
  if (state.role == Role::kGhost) return {fmt::format("ghost_{:d}_{:d}", rich, fog)};
  if (batch::IsShadow(state.role))
    return {fmt::format("shadow_{:d}_{:d}", state.role == Role::kDrapedShadow, fog)};
  if (state.role == Role::kParticles)
    return {fmt::format("particle_{}_{:d}_{:d}", shading, state.soft, fog), features};
  const char* kind = state.role == Role::kDecal ? "decal" : "surface";
  return {
      fmt::format("{}_{}_{}_{:d}_{:d}", rich ? "rich" : kind, shading, blending, textured,
                  rich ? state.shader == batch::Shader::kCoated && pass != Pass::kLayerEnd : fog),
      features};
}

}  // namespace scenecast::render
