#include "server/render/passes/scene_pass.h"

#include <fmt/core.h>
#include <math/mat3.h>

namespace scenecast::render {
namespace {

namespace math = filament::math;
using batch::Compositing;
using batch::Role;
using filament::MaterialInstance;
using filament::Texture;

// In the order of MapSlot.
constexpr std::array<const char*, assets::kMaps> kMapNames = {
    "baseColorMap", "metallicRoughnessMap", "normalMap", "occlusionMap", "emissiveMap"};
constexpr size_t kEntriesInATexel = 2;

bool IsShaded(Pass pass) { return pass == Pass::kColor || pass == Pass::kGlow; }

bool IsIn(Pass pass, const batch::Draw& draw) {
  if (pass == Pass::kReceivers) return !draw.ordered();
  return IsShaded(pass) || draw.state.role == Role::kSurface;
}

void SetRasterState(const batch::DrawState& state, Pass pass, MaterialInstance& instance) {
  if (state.role != Role::kSurface) return;
  if (IsShaded(pass) || state.code != nullptr) instance.setDoubleSided(state.both_sides);
  instance.setCullingMode(state.both_sides ? MaterialInstance::CullingMode::NONE
                                           : MaterialInstance::CullingMode::BACK);
  instance.setDepthCulling(state.depth_test);
  // The depth and ID images show the nearest surface, though it be blended.
  instance.setDepthWrite(state.solid() || pass == Pass::kIdentity);
}

math::uint3 Words(const glm::uvec3& v) { return {v.x, v.y, v.z}; }

}  // namespace

ScenePass::ScenePass(PassExecutor& executor)
    : executor_(executor),
      textures_(executor.engine()),
      heaps_(executor.engine()),
      indices_(executor.engine()),
      list_(executor.engine(), 8192),
      no_receivers_(executor.engine().Own(Texture::Builder().build(*executor.engine()))) {
  list_.Allocate(0);
  static constexpr uint32_t kZeros = 0;
  no_receivers_->setImage(*executor.engine(), 0,
                          {&kZeros, sizeof(kZeros), Texture::Format::RGBA, Texture::Type::UBYTE});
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
    heaps_.Choose(geometries, resident_->source().totals().geometry_bytes, budget, heap);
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
  // Filament draws its shadow map from the same list.
  if (!view_.sun) batch::Confine(region, resident_->items(), view_, plan_);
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

MaterialKey ScenePass::MaterialOf(const batch::Draw& draw, Pass pass) const {
  const batch::DrawState& state = draw.state;
  const char* blending = state.compositing == Compositing::kCutout ? "masked" : "opaque";
  if (draw.ordered()) blending = "transparent";
  if (IsShaded(pass) && state.compositing == Compositing::kMultiply) blending = "multiply";
  const char* shading = state.lit ? "lit" : "unlit";
  const bool textured = state.textured != nullptr;
  const bool rich = state.shader != batch::Shader::kPlain;
  const uint32_t features = state.lit && IsShaded(pass) ? lighting_.features : 0;
  if (state.code != nullptr)
    return {
        fmt::format("hooked_{}_{}_{:d}", IsShaded(pass) ? shading : "identity", blending, textured),
        features, state.code};
  if (!IsShaded(pass)) return {fmt::format("identity_{}_{:d}_{:d}", blending, textured, rich)};
  if (batch::IsShadow(state.role))
    return {fmt::format("shadow_{:d}_{:d}", state.role == Role::kDrapedShadow, fog_.has_value())};
  const char* own = features != 0 ? "own_" : "";
  if (state.role == Role::kParticles)
    return {fmt::format("{}particle_{}_{:d}_{:d}", own, shading, state.soft, fog_.has_value()),
            features};
  const char* kind = state.role == Role::kDecal ? "decal" : "surface";
  return {fmt::format("{}{}_{}_{}_{:d}_{:d}", own, rich ? "rich" : kind, shading, blending,
                      textured, rich ? state.shader == batch::Shader::kCoated : fog_.has_value()),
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
          IsShaded(pass) ? resident_->stage().scene.get() : nullptr,
          pass == Pass::kColor,
          pass == Pass::kGlow,
          options.post,
          options.transparent};
}

DrawPool::Request ScenePass::RequestFor(const batch::Draw& draw, Pass pass) const {
  const batch::DrawState& state = draw.state;
  // Filament fits its shadow map to these.
  const assets::Bounds& steady = state.casts_shadows ? plan_.casters : plan_.receivers;
  return {MaterialOf(draw, pass), indices_.Of(draw),
          IndexCountOf(draw),     view_.sun && !view_.casters_only ? steady : draw.bounds,
          state.casts_shadows,    state.receives_shadows};
}

void ScenePass::Restrict(Pass pass, std::vector<DrawPool::Request>& requests) const {
  if (!focus_) return;
  bool unrestricted = false;
  for (DrawPool::Request& request : requests) {
    if (pass == Pass::kColor && request.casts_shadows) {
      unrestricted = true;
    } else {
      request.scissor = focus_;
    }
  }
  if (!unrestricted) return;
  // A caster's scissor would cut its shadow too, so the depth test keeps it from being shaded.
  const glm::uvec2 low = focus_->low;
  const glm::uvec2 high = focus_->high;
  const glm::uvec2 whole(view_.size.width, view_.size.height);
  for (const batch::Rectangle& side : {batch::Rectangle{{0, 0}, {whole.x, low.y}},
                                       {{0, high.y}, whole},
                                       {{0, low.y}, {low.x, high.y}},
                                       {{high.x, low.y}, {whole.x, high.y}}}) {
    if (side.size().pixels() == 0) continue;
    requests.push_back({.material = {"mask_depth"},
                        .indices = executor_.triangle(),
                        .index_count = 3,
                        .bounds = {glm::dvec3(0), glm::dvec3(0)},
                        .scissor = side,
                        .first = true});
  }
}

void ScenePass::Paint(Pass pass, const Viewport& viewport, const PassOptions& options) {
  if (std::exchange(list_is_stale_, false)) UploadList();
  std::vector<DrawPool::Request> requests;
  // Null for those that cover the whole picture.
  std::vector<const batch::Draw*> sources;
  const SkySystem& sky = resident_->sky();
  const bool has_sky = pass == Pass::kColor && sky.visible() && !options.hides_sky;
  if (has_sky) {
    requests.push_back({{fmt::format("sky_{:d}", fog_ && sky.fogged())},
                        executor_.triangle(),
                        3,
                        {glm::dvec3(0), glm::dvec3(0)}});
    sources.push_back(nullptr);
  }
  bool depth_is_stale = false;
  for (const batch::Draw& source : plan_.draws) {
    // A group's first draw may be one that this pass leaves out.
    depth_is_stale = depth_is_stale || source.clears_depth;
    if (!IsIn(pass, source)) continue;
    if (std::exchange(depth_is_stale, false)) {
      requests.push_back({{"clear_depth"}, executor_.triangle(), 3, source.bounds});
      sources.push_back(nullptr);
    }
    requests.push_back(RequestFor(source, pass));
    sources.push_back(&source);
  }
  // The exposure of Filament's camera would leave unlit and emissive surfaces alone, and its colour
  // table covers too few stops.
  const float stops = options.post == nullptr ? 0 : options.post->exposure;
  if (stops != 0) {
    requests.push_back({{"expose"}, executor_.triangle(), 3, {glm::dvec3(0), glm::dvec3(0)}});
    sources.push_back(nullptr);
  }
  Restrict(pass, requests);
  sources.resize(requests.size());
  executor_.Draw(
      PassCameraOf(pass, options), viewport, requests, [&](size_t i, MaterialInstance& instance) {
        SetCamera(instance);
        if (requests[i].material.name == "expose") instance.setParameter("gain", std::exp2(stops));
        if (has_sky && i == 0) {
          SetFog(instance);
          sky.SetParameters(instance);
        }
        if (sources[i] == nullptr) return;
        const batch::DrawState& state = sources[i]->state;
        SetFog(instance);
        SetTables(*sources[i], instance);
        SetLighting(state, options, instance);
        SetMaps(state, (IsShaded(pass) && state.role != Role::kParticles) || state.code != nullptr,
                instance);
        SetRasterState(state, pass, instance);
        if (state.role == Role::kParticles)
          instance.setParameter("sprites", resident_->sprites(), {});
      });
}

void ScenePass::SetCamera(MaterialInstance& instance) const {
  const scene::Viewpoint& viewpoint = camera_.viewpoint;
  const glm::mat3 axes = glm::mat3_cast(viewpoint.rotation);
  instance.setParameter("eyeAxes",
                        math::mat3f(ToFilament(axes[0]), ToFilament(axes[1]), ToFilament(axes[2])));
  const double near = viewpoint.lens.near;
  instance.setParameter(
      "nearCorner", ToFilament(glm::dvec3(viewpoint.lens.HalfExtentAt(near, camera_.size), -near)));
}

void ScenePass::SetFog(MaterialInstance& instance) const {
  instance.setParameter("orthographic", camera_.viewpoint.lens.orthographic_height.has_value());
  const scene::FrameFog fog = fog_.value_or(scene::FrameFog());
  instance.setParameter("fogColor", ToFilament4({fog.color, static_cast<float>(fog.mode)}));
  instance.setParameter("fogShape", math::float4(fog.start, fog.rate, fog.thickening, fog.falloff));
}

void ScenePass::SetTables(const batch::Draw& draw, MaterialInstance& instance) const {
  instance.setParameter("draw",
                        math::uint3(draw.first_entry, draw.span, draw.repeated != nullptr ? 1 : 0));
  instance.setParameter("premultiplied", draw.state.premultiplied);
  const glm::dvec3& position = camera_.viewpoint.position;
  const batch::FixedPoint eye = batch::ToFixedPoint(position);
  instance.setParameter("eyeHigh", Words(eye.high));
  instance.setParameter("eyeLow", Words(eye.low));
  instance.setParameter("eyeRest", ToFilament(eye.rest));
  instance.setParameter("eye", ToFilament(position));
  const glm::dvec3 ahead = view_.viewpoint.rotation * glm::dvec3(0, 0, -1);
  instance.setParameter("depthPlane",
                        ToFilament4({ahead, glm::dot(ahead, position - view_.viewpoint.position)}));
  const scene::Wind& wind = resident_->replica().settings().wind;
  const uint64_t tick = resident_->replica().position().tick;
  instance.setParameter("tick", static_cast<uint32_t>(tick));
  const double gusts = wind.frequency * scene::SecondsBetween(0, tick);
  instance.setParameter("wind",
                        ToFilament4({wind.sway, glm::two_pi<double>() * glm::fract(gusts)}));
  instance.setParameter("slots", resident_->slots(), {});
  instance.setParameter("heap", resident_->heap()->texture(), {});
  instance.setParameter("list", list_.get(), {});
}

void ScenePass::SetLighting(const batch::DrawState& state, const PassOptions& options,
                            MaterialInstance& instance) const {
  instance.setParameter("turn",
                        math::float2(std::cos(lighting_.radians), std::sin(lighting_.radians)));
  instance.setParameter("receivers",
                        options.receivers != nullptr ? options.receivers : no_receivers_.get(), {});
  if (lighting_.features == 0) return;
  instance.setParameter("lighting",
                        math::uint4(table_texel_, lighting_.table.lights, lighting_.table.probes,
                                    state.receives_shadows ? 1 : 0));
  const Texture* atlas = resident_->atlas().texture();
  instance.setParameter("shadows",
                        lighting_.shadows != nullptr ? lighting_.shadows : textures_.white(), {});
  instance.setParameter("atlas", atlas != nullptr ? atlas : textures_.white(), kMipmapped);
}

// Without `all`, only the base colour's.
void ScenePass::SetMaps(const batch::DrawState& state, bool all, MaterialInstance& instance) {
  UploadBudget unlimited(executor_.engine(), {});
  for (int i = 0; state.textured != nullptr && i < (all ? assets::kMaps : 1); ++i) {
    const auto slot = static_cast<assets::MapSlot>(i);
    instance.setParameter(kMapNames[slot], TextureOf(state, slot, unlimited)->get(),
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
