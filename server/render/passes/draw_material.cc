#include "server/render/passes/draw_material.h"

#include <bit>

#include <fmt/core.h>

#include "server/components/drawables/decal.h"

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

constexpr uint64_t kLitFog = uint64_t{1} << 32;
constexpr uint64_t kDecalFinishes = uint64_t{2} << 32;
constexpr uint64_t kSmoke = uint64_t{4} << 32;
constexpr uint64_t kVolume = uint64_t{8} << 32;

uint64_t If(bool used, uint64_t feature) { return used ? feature : 0; }

uint64_t FeaturesOfDraw(const batch::DrawState& state, Pass pass, const PassOptions& options) {
  uint64_t features =
      If(state.uneven_atlas, kUnevenAtlas) | If(pass == Pass::kOccluders, kOccluder);
  // A particle's shader has one map, and always reads it.
  for (size_t slot = 0;
       state.textured != nullptr && state.role != batch::Role::kParticles && slot < assets::kMaps;
       ++slot)
    features |= If(state.textured->maps[slot].image != nullptr, kFirstMap << slot);
  if (pass == Pass::kLayerEnd) return features | kFindsLayer;
  features |=
      options.tone_mapping.features(options.maps_tones) | If(options.lit_fog != nullptr, kLitFog);
  if (!options.layer) return features;
  return features | If(options.layer->clipped, kClipped) | If(state.refracts, kRefracts) |
         If(state.blurs, kBlurs) | If(state.disperses, kDisperses);
}

uint64_t LightFeaturesOf(const batch::Draw& draw, Pass pass, const PassOptions& options,
                         const Lighting& lighting) {
  const batch::DrawState& state = draw.state;
  const bool finished = TakesDecalFinishes(draw, options);
  const bool traced = pass == Pass::kColor && lighting.occluders != nullptr &&
                      state.receives_shadows && !state.refracts &&
                      state.role != batch::Role::kParticles;
  return lighting.features | If(options.occlusion.has_value(), kAmbientOcclusion) |
         If(state.matte && !finished, kMatte) | If(traced, kTraced) |
         If(state.anisotropic, kAnisotropic) | If(state.translucent, kTranslucent) |
         If(finished, kDecalFinishes) | If(lighting.table.smoke != 0, kSmoke) |
         If(state.volume && lighting.table.smoke != 0, kVolume);
}

// A shader may read 16 samplers. The rare one that would read them all and the fog does without the
// atlas.
uint64_t WithinSamplers(uint64_t features, const batch::DrawState& state) {
  const auto any = [&](uint64_t bits) { return (features & bits) != 0; };
  const bool all_maps = state.textured != nullptr &&
                        (state.shader == batch::Shader::kCoated || state.code != nullptr ||
                         std::popcount(features & uint64_t{31} * kFirstMap) == assets::kMaps);
  const bool full =
      all_maps && any(kLitFog) && any(kAmbientOcclusion | kTraced | kRefracts) &&
      (any(kDecalFinishes | batch::kContactShadows | kClipped) || state.code != nullptr) &&
      any(batch::kShadows | batch::kMainShadow);
  return full ? features & ~uint64_t{batch::kProbes | batch::kSpotTextures | batch::kLightProfiles}
              : features;
}

}  // namespace

bool TakesDecalFinishes(const batch::Draw& draw, const PassOptions& options) {
  return options.decal_finishes != nullptr && !draw.ordered() && draw.state.lit;
}

bool IsIn(Pass pass, const batch::Draw& draw, const PassOptions& options) {
  const batch::DrawState& state = draw.state;
  if (pass == Pass::kDecalNormals) return (state.decal_channels & scene::kDecalNormals) != 0;
  if (pass == Pass::kDecalRoughness) return (state.decal_channels & scene::kDecalRoughness) != 0;
  if (state.role == batch::Role::kDecal && (state.decal_channels & scene::kDecalColor) == 0)
    return false;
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
  const uint64_t features = WithinSamplers(
      FeaturesOfDraw(state, pass, options) |
          (lit && IsShaded(pass) ? LightFeaturesOf(draw, pass, options, lighting) : 0),
      state);
  if (pass == Pass::kDecalNormals || pass == Pass::kDecalRoughness)
    return {fmt::format("decal_finish_{:d}_{:d}", state.textured != nullptr, state.stuck),
            FeaturesOfDraw(state, pass, options)};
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
    return {fmt::format("shadow_{:d}_{:d}", state.role == Role::kDrapedShadow, fog),
            features & kLitFog};
  if (state.role == Role::kParticles)
    return {fmt::format("particle_{}_{:d}_{:d}", shading, state.soft, fog), features};
  const char* kind =
      state.role != Role::kDecal ? "surface" : (state.stuck ? "stuck_decal" : "decal");
  return {
      fmt::format("{}_{}_{}_{:d}_{:d}", rich ? "rich" : kind, shading, blending, textured,
                  rich ? state.shader == batch::Shader::kCoated && pass != Pass::kLayerEnd : fog),
      features};
}

}  // namespace scenecast::render
