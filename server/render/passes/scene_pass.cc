#include "server/render/passes/scene_pass.h"

#include <fmt/core.h>

#include "server/model/scene_clock.h"
#include "server/replica/frame_fog.h"

namespace scenecast::render {
namespace {

using batch::Compositing;
using batch::Role;

// In the order of MapSlot.
constexpr std::array<const char*, assets::kMaps> kMapNames = {
    "baseColorMap", "metallicRoughnessMap", "normalMap", "occlusionMap", "emissiveMap"};
constexpr size_t kEntriesInATexel = 2;

// The bits of features.glsl that batch::Feature and ToneMapping leave.
constexpr uint32_t kAmbientOcclusion = 512;
constexpr uint32_t kMatte = 1024;
constexpr uint32_t kFirstMap = 2048;

bool IsShaded(Pass pass) { return pass == Pass::kColor || pass == Pass::kGlow; }

bool IsIn(Pass pass, const batch::Draw& draw) {
  if (pass == Pass::kReceivers) return !draw.ordered();
  return IsShaded(pass) || draw.state.role == Role::kSurface;
}

void SetRasterState(const batch::DrawState& state, Pass pass, MaterialParameters& parameters) {
  if (state.role != Role::kSurface) return;
  if (IsShaded(pass) || state.code != nullptr) parameters.SetDoubleSided(state.both_sides);
  parameters.SetCulling(!state.both_sides);
  parameters.SetDepthTest(state.depth_test);
  // The depth and ID images show the nearest surface, though it be blended.
  parameters.SetDepthWrite(state.solid() || pass == Pass::kIdentity);
}

uint32_t MapFeaturesOf(const batch::DrawState& state) {
  uint32_t features = 0;
  // A particle's shader has one map, and always reads it.
  for (size_t slot = 0;
       state.textured != nullptr && state.role != Role::kParticles && slot < assets::kMaps; ++slot)
    features |= state.textured->maps[slot].image != nullptr ? kFirstMap << slot : 0;
  return features;
}

uint32_t ToneFeaturesOf(const PassOptions& options) {
  return options.tone_mapping ? options.tone_mapping->features() : 0;
}

}  // namespace

ScenePass::ScenePass(PassExecutor& executor)
    : executor_(executor),
      textures_(executor.engine()),
      heaps_(executor.engine()),
      indices_(executor.engine()),
      list_(executor.engine(), 8192),
      no_receivers_(NewBlankTexture(executor.engine())) {
  list_.Allocate(0);
}

void ScenePass::Begin(ResidentScene& resident) {
  resident_ = &resident;
  feeds_.clear();
  // The last frame's are let go first, so the pool never has to hold both.
  resident.textures().clear();
  textures_.DropOrphans();
}

GpuTextures::Ref ScenePass::TextureOf(const batch::DrawState& state, assets::MapSlot slot,
                                      UploadBudget& budget) {
  const assets::TextureMap& map = state.textured->maps[slot];
  const Encoding encoding{state.textured->IsSrgb(slot),
                          slot == assets::kBaseColorMap && state.premultiplied,
                          map.mipmaps != assets::Mipmaps::kNone, map.layers};
  const auto fed = feeds_.find(map.image.get());
  if (fed == feeds_.end()) return textures_.Of(map.image, encoding, budget);
  // It is new in each attempt, so it cannot go in slices.
  UploadBudget unlimited(executor_.engine(), {});
  return textures_.Of(fed->second, encoding, unlimited);
}

const batch::FramePlan& ScenePass::Prepare(const batch::CullView& camera,
                                           const batch::CullView& view, Lighting lighting,
                                           UploadBudget& budget) {
  camera_ = camera;
  view_ = view;
  lighting_ = std::move(lighting);
  fog_ = scene::FogOf(camera.viewpoint, resident_->replica().settings());
  plan_ = batch::PlanFrame(resident_->items(), view_, [&](Geometries geometries) {
    GeometryHeaps::Ref& heap = resident_->heap();
    heaps_.Choose(geometries, resident_->source().geometry_bytes(), budget, heap);
    return heap != nullptr ? heap->Place(geometries, budget)
                           : std::vector<batch::GeometryAddress>(geometries.size());
  });
  indices_.Prepare(plan_.draws, budget);
  for (const batch::Draw& draw : plan_.draws) {
    for (int slot = 0; draw.state.textured != nullptr && slot < assets::kMaps; ++slot)
      resident_->textures().push_back(
          TextureOf(draw.state, static_cast<assets::MapSlot>(slot), budget));
  }
  list_is_stale_ = true;
  focus_.reset();
  return plan_;
}

void ScenePass::Confine(const batch::Region& region) {
  batch::Confine(region, resident_->items(), view_, plan_);
}

// With a still camera, most edits leave the list as it was.
void ScenePass::UploadList() {
  const std::vector<batch::ListEntry> earlier = std::exchange(listed_, std::move(plan_.list));
  std::vector<batch::ListEntry>& list = listed_;
  if (list.size() % kEntriesInATexel != 0) list.push_back({});
  table_texel_ = list.size() / kEntriesInATexel;
  for (const glm::uvec4& texel : lighting_.table.texels) {
    const auto entries = std::bit_cast<std::array<batch::ListEntry, kEntriesInATexel>>(texel);
    list.insert(list.end(), entries.begin(), entries.end());
  }
  size_t first = 0;
  size_t end = list.size();
  if (const size_t texels = list.size() / kEntriesInATexel; texels > list_.capacity()) {
    list_.Allocate(texels + texels / 4);
  } else {
    first = std::ranges::mismatch(list, earlier).in1 - list.begin();
    while (end > first && end <= earlier.size() && list[end - 1] == earlier[end - 1]) --end;
  }
  first -= first % kEntriesInATexel;
  end += end % kEntriesInATexel;
  list_.Write(first / kEntriesInATexel, std::as_bytes(std::span(list).subspan(first, end - first)));
}

MaterialKey ScenePass::MaterialOf(const batch::Draw& draw, Pass pass,
                                  const PassOptions& options) const {
  const batch::DrawState& state = draw.state;
  const char* blending = state.compositing == Compositing::kCutout ? "masked" : "opaque";
  if (draw.ordered()) blending = "transparent";
  if (IsShaded(pass) && state.compositing == Compositing::kMultiply) blending = "multiply";
  const char* shading = state.lit ? "lit" : "unlit";
  const bool textured = state.textured != nullptr;
  const bool rich = state.shader != batch::Shader::kPlain;
  uint32_t features = MapFeaturesOf(state) | ToneFeaturesOf(options);
  if (state.lit && IsShaded(pass)) {
    const bool occluded = options.post != nullptr && options.post->occlusion;
    features |=
        lighting_.features | (occluded ? kAmbientOcclusion : 0) | (state.matte ? kMatte : 0);
  }
  if (state.code != nullptr)
    return {
        fmt::format("hooked_{}_{}_{:d}", IsShaded(pass) ? shading : "identity", blending, textured),
        features, state.code};
  if (!IsShaded(pass)) return {fmt::format("identity_{}_{:d}_{:d}", blending, textured, rich)};
  if (batch::IsShadow(state.role))
    return {fmt::format("shadow_{:d}_{:d}", state.role == Role::kDrapedShadow, fog_.has_value())};
  if (state.role == Role::kParticles)
    return {fmt::format("particle_{}_{:d}_{:d}", shading, state.soft, fog_.has_value()), features};
  const char* kind = state.role == Role::kDecal ? "decal" : "surface";
  return {fmt::format("{}_{}_{}_{:d}_{:d}", rich ? "rich" : kind, shading, blending, textured,
                      rich ? state.shader == batch::Shader::kCoated : fog_.has_value()),
          features};
}

PassCamera ScenePass::PassCameraOf(Pass pass, const PassOptions& options) const {
  const scene::Viewpoint& eye = view_.viewpoint;
  const glm::dvec2 shift = 2.0 * options.jitter / glm::dvec2(view_.size.width, view_.size.height);
  // Filament's camera stays at the origin, so a light's own place goes into its projection.
  const glm::dvec3 offset =
      glm::inverse(eye.rotation) * (camera_.viewpoint.position - eye.position);
  return {glm::translate(glm::dmat4(1), glm::dvec3(shift, 0)) *
              glm::translate(eye.clip_from_camera(view_.size), offset),
          eye.rotation,
          eye.lens.near,
          eye.lens.far,
          IsShaded(pass) ? resident_->filament_scene().scene.get() : nullptr,
          pass == Pass::kGlow,
          options.post,
          options.transparent};
}

void ScenePass::Draw(Pass pass, const Viewport& viewport, const PassOptions& options) {
  if (std::exchange(list_is_stale_, false)) {
    indices_.UploadRanges(plan_);
    UploadList();
  }
  std::vector<DrawPool::Request> requests;
  // Null for those that cover the whole picture.
  std::vector<const batch::Draw*> sources;
  const auto cover = [&](MaterialKey material) {
    requests.push_back({std::move(material), executor_.triangle(), 3});
    sources.push_back(nullptr);
  };
  bool depth_is_stale = false;
  for (const batch::Draw& source : plan_.draws) {
    // A group's first draw may be one that this pass leaves out.
    depth_is_stale = depth_is_stale || source.clears_depth;
    if (!IsIn(pass, source)) continue;
    if (std::exchange(depth_is_stale, false)) cover({"clear_depth"});
    const DrawIndices indices = indices_.Of(source);
    requests.push_back({MaterialOf(source, pass, options), indices.buffer, indices.count,
                        indices.first, source.state.point_size > 0});
    sources.push_back(&source);
  }
  // It is opaque, so it comes straight after the other opaque ones.
  const SkySystem& sky = resident_->sky();
  if (pass == Pass::kColor && sky.visible() && !options.hides_sky)
    cover({fmt::format("sky_{:d}", fog_ && sky.fogged()), ToneFeaturesOf(options)});
  // The exposure of Filament's camera would leave unlit and emissive surfaces alone, and its colour
  // table covers too few stops.
  float gain = options.tone_mapping ? options.tone_mapping->gain : 1;
  if (options.post != nullptr && options.post->exposure != 0) {
    gain = std::exp2(options.post->exposure);
    cover({"expose"});
  }
  for (DrawPool::Request& request : requests) request.scissor = focus_;

  const auto set_up = [&](size_t i, MaterialParameters& parameters) {
    const std::string& material = requests[i].material.name;
    SetCamera(parameters);
    if (material != "clear_depth") parameters.Set("gain", gain);
    if (material.starts_with("sky")) {
      SetFog(parameters);
      sky.SetParameters(parameters);
    }
    if (sources[i] == nullptr) return;
    const batch::DrawState& state = sources[i]->state;
    SetFog(parameters);
    SetTables(*sources[i], parameters);
    SetLighting(state, options, parameters);
    SetMaps(state, (IsShaded(pass) && state.role != Role::kParticles) || state.code != nullptr,
            parameters);
    SetRasterState(state, pass, parameters);
    if (state.role == Role::kParticles) parameters.Set("sprites", resident_->sprites());
  };
  executor_.Draw(PassCameraOf(pass, options), viewport, requests, set_up);
}

void ScenePass::SetCamera(MaterialParameters& parameters) const {
  const scene::Viewpoint& viewpoint = camera_.viewpoint;
  const double near = viewpoint.lens.near;
  parameters.Set("eyeAxes", glm::mat3(glm::mat3_cast(viewpoint.rotation)));
  parameters.Set("nearCorner", glm::vec3(viewpoint.lens.HalfExtentAt(near, camera_.size), -near));
}

void ScenePass::SetFog(MaterialParameters& parameters) const {
  parameters.Set("orthographic", camera_.viewpoint.lens.orthographic_height.has_value());
  const scene::FrameFog fog = fog_.value_or(scene::FrameFog());
  parameters.Set("fogColor", glm::vec4(fog.color, static_cast<float>(fog.mode)));
  parameters.Set("fogShape", glm::vec4(fog.start, fog.rate, fog.thickening, fog.falloff));
}

void ScenePass::SetTables(const batch::Draw& draw, MaterialParameters& parameters) const {
  parameters.Set("draw", glm::uvec3(draw.first_entry, draw.span,
                                    draw.kind == batch::Draw::Kind::kMixed ? 0 : 1));
  parameters.Set("detail", glm::vec2(view_.error, view_.scale));
  parameters.Set("pointSize", draw.state.point_size > 0
                                  ? std::max(1.0F, draw.state.point_size * view_.scale)
                                  : 0);
  parameters.Set("premultiplied", draw.state.premultiplied);
  const glm::dvec3& position = camera_.viewpoint.position;
  const batch::FixedPoint eye = batch::ToFixedPoint(position);
  parameters.Set("eyeHigh", eye.high);
  parameters.Set("eyeLow", eye.low);
  parameters.Set("eyeRest", eye.rest);
  parameters.Set("eye", glm::vec3(position));
  const glm::dvec3 ahead = view_.viewpoint.rotation * glm::dvec3(0, 0, -1);
  parameters.Set("depthPlane",
                 glm::vec4(ahead, glm::dot(ahead, position - view_.viewpoint.position)));
  const scene::Wind& wind = resident_->replica().settings().wind;
  const uint64_t tick = resident_->replica().position().tick;
  parameters.Set("tick", static_cast<uint32_t>(tick));
  const double gusts = wind.frequency * scene::SecondsBetween(0, tick);
  parameters.Set("wind", glm::vec4(wind.sway, glm::two_pi<double>() * glm::fract(gusts)));
  parameters.Set("slots", resident_->slots());
  parameters.Set("heap", resident_->heap()->texture());
  parameters.Set("list", list_.get());
}

void ScenePass::SetLighting(const batch::DrawState& state, const PassOptions& options,
                            MaterialParameters& parameters) const {
  parameters.Set("turn", glm::vec2(std::cos(lighting_.radians), std::sin(lighting_.radians)));
  parameters.Set("receivers",
                 options.receivers != nullptr ? options.receivers : no_receivers_.get());
  parameters.Set("lighting", glm::uvec4(table_texel_, lighting_.table.lights,
                                        lighting_.table.probes, state.receives_shadows ? 1 : 0));
  parameters.Set("mainLight", lighting_.table.main_light);
  const Texture* atlas = resident_->atlas().texture();
  parameters.Set("shadows", lighting_.shadows != nullptr ? lighting_.shadows : textures_.white());
  parameters.Set("atlas", atlas != nullptr ? atlas : textures_.white(), kMipmapped);
}

// Without `all`, only the base colour's.
void ScenePass::SetMaps(const batch::DrawState& state, bool all, MaterialParameters& parameters) {
  UploadBudget unlimited(executor_.engine(), {});
  for (int i = 0; state.textured != nullptr && i < (all ? assets::kMaps : 1); ++i) {
    const auto slot = static_cast<assets::MapSlot>(i);
    parameters.Set(kMapNames[slot], TextureOf(state, slot, unlimited)->get(),
                   SamplerOf(state.textured->maps[slot]));
  }
}

void ScenePass::Trim(bool idle) {
  feeds_.clear();
  textures_.DropOrphans();
  // Their lenses hold assets.
  camera_ = view_ = {};
  if (!idle) return;
  textures_.DropUnused();
  indices_.Clear();
  list_.Allocate(0);
  listed_ = {};
  plan_ = {};
}

}  // namespace scenecast::render
