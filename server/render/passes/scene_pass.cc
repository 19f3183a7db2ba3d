#include "server/render/passes/scene_pass.h"

#include <fmt/core.h>

#include "server/assets/float_bits.h"
#include "server/batch/triangle_culling.h"
#include "server/model/scene_clock.h"
#include "server/render/filament/gl/gl_calls.h"
#include "server/render/passes/draw_material.h"
#include "server/render/passes/fog_parameters.h"
#include "server/replica/frame_fog.h"

namespace scenecast::render {
namespace {

using batch::Role;

// In the order of MapSlot.
constexpr std::array<const char*, assets::kMaps> kMapNames = {
    "baseColorMap", "metallicRoughnessMap", "normalMap", "occlusionMap", "emissiveMap"};
constexpr size_t kEntriesInATexel = 2;

// How much a ghost hides where it faces the camera, and how much more where it is seen edge on.
glm::vec2 GhostCoverOf(const batch::DrawState& state, scene::Style::Shading shading) {
  if (shading == scene::Style::Shading::kWireframe) return {state.identified ? 0.8F : 0.1F, 0};
  // An x-ray has many more layers than a ghosted part does.
  if (shading == scene::Style::Shading::kXray)
    return glm::vec2(0.06, 0.3) * (state.identified ? 1 : 0.25F);
  return {0.1, 0.25};
}

void SetRasterState(const batch::DrawState& state, Pass pass, MaterialParameters& parameters) {
  if (state.role != Role::kSurface && state.role != Role::kGhost) return;
  if (state.role == Role::kSurface && (IsShaded(pass) || state.code != nullptr))
    parameters.SetDoubleSided(state.both_sides);
  parameters.SetCulling(!state.both_sides);
  parameters.SetDepthTest(state.depth_test);
  // The depth and ID images show the nearest surface, though it be blended.
  parameters.SetDepthWrite(state.solid() || !IsShaded(pass) || pass == Pass::kLayerEnd);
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
  const assets::TextureMap& map = state.textured->BoundMap(slot);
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
  std::vector<glm::uvec4> texels = lighting_.table.texels;
  section_texel_ = table_texel_ + texels.size();
  for (const scene::Section& section : view_.viewpoint.lens.sections)
    texels.push_back(BitsOf(glm::vec4(section.From(camera_.viewpoint.position))));
  for (const glm::uvec4& texel : texels) {
    const auto entries = std::bit_cast<std::array<batch::ListEntry, kEntriesInATexel>>(texel);
    list.insert(list.end(), entries.begin(), entries.end());
  }
  size_t first = 0;
  size_t end = list.size();
  if (const size_t needed = list.size() / kEntriesInATexel; needed > list_.capacity()) {
    list_.Allocate(needed + needed / 4);
  } else {
    first = std::ranges::mismatch(list, earlier).in1 - list.begin();
    while (end > first && end <= earlier.size() && list[end - 1] == earlier[end - 1]) --end;
  }
  first -= first % kEntriesInATexel;
  end += end % kEntriesInATexel;
  list_.Write(first / kEntriesInATexel, std::as_bytes(std::span(list).subspan(first, end - first)));
}

PassCamera ScenePass::PassCameraOf(Pass pass, const PassOptions& options) const {
  const scene::Viewpoint& eye = view_.viewpoint;
  const glm::dvec2 shift = 2.0 * options.jitter / glm::dvec2(view_.size.width, view_.size.height);
  // Filament's camera stays at the origin, so a light's own place goes into its projection.
  const glm::dvec3 offset =
      glm::inverse(eye.rotation) * (camera_.viewpoint.position - eye.position);
  const bool keeps_farthest =
      pass == Pass::kOccluders || (pass == Pass::kLayerEnd && !options.layer->least_cover);
  return {glm::scale(glm::translate(glm::dmat4(1), glm::dvec3(shift, 0)),
                     {1, 1, keeps_farthest ? -1 : 1}) *
              glm::translate(eye.clip_from_camera(view_.size), offset),
          eye.rotation,
          eye.lens.near,
          eye.lens.far,
          pass == Pass::kColor || pass == Pass::kGlow || pass == Pass::kOccluders
              ? resident_->filament_scene().scene.get()
              : nullptr,
          pass == Pass::kGlow,
          options.occlusion};
}

void ScenePass::Draw(Pass pass, const Viewport& viewport, const PassOptions& options) {
  DrawPlan(pass, viewport, options, /*covers=*/true);
}

void ScenePass::DrawWireframe(Viewport viewport, PassOptions options) {
  options.end_draw = 0;
  DrawPlan(Pass::kColor, viewport, options, /*covers=*/true);
  options.end_draw = SIZE_MAX;
  viewport.clear.reset();
  executor_.engine().OnDriverThread([] { DrawTrianglesAsLines(true); });
  DrawPlan(Pass::kColor, viewport, options, /*covers=*/false);
  executor_.engine().OnDriverThread([] { DrawTrianglesAsLines(false); });
}

void ScenePass::DrawPlan(Pass pass, const Viewport& viewport, const PassOptions& options,
                         bool covers) {
  if (std::exchange(list_is_stale_, false)) {
    if (view_.CullsTriangles()) batch::CullTriangles(resident_->items(), view_, plan_);
    indices_.UploadRanges(plan_);
    UploadList();
  }
  std::vector<DrawPool::Request> requests;
  // Null for those that cover the whole picture.
  std::vector<const batch::Draw*> sources;
  const auto cover = [&](MaterialKey material) {
    if (!covers) return;
    requests.push_back({std::move(material), executor_.triangle(), 3});
    sources.push_back(nullptr);
  };
  if (pass == Pass::kColor && options.layer) cover({"restore_depth"});
  // Blended ones keep their order, so this lies under them all.
  for (int i = 0; options.floor && i < 2; ++i) cover({"floor_shadow"});
  if (pass == Pass::kColor && options.lit_fog != nullptr && !options.layer)
    cover({"fog_background"});
  if (options.lines.edges || options.lines.outlines) cover({"edges"});
  bool depth_is_stale = false;
  for (size_t i = options.first_draw; i < std::min(options.end_draw, plan_.draws.size()); ++i) {
    const batch::Draw& source = plan_.draws[i];
    // A group's first draw may be one that this pass leaves out.
    depth_is_stale = depth_is_stale || source.clears_depth;
    if (source.entries == 0 || !IsIn(pass, source, options)) continue;
    if (std::exchange(depth_is_stale, false)) cover({"clear_depth"});
    const DrawIndices indices = indices_.Of(source);
    requests.push_back(
        {MaterialOf(source, pass, options, lighting_, fog_ || options.lit_fog != nullptr),
         indices.buffer, indices.count, indices.first, source.state.point_size > 0});
    sources.push_back(&source);
  }
  // It is opaque, so it comes straight after the other opaque ones.
  const SkySystem& sky = resident_->sky();
  if (pass == Pass::kColor && sky.visible() && !view_.transparent && !options.layer)
    cover({fmt::format("sky_{:d}", fog_ && sky.fogged()),
           options.maps_tones ? options.tone_mapping.features() : 0});
  for (DrawPool::Request& request : requests) {
    request.scissor = options.layer ? options.layer->pixels : focus_;
    request.material.with_identity = options.with_identity;
  }

  const auto set_up = [&](size_t i, MaterialParameters& parameters) {
    SetCamera(parameters);
    if (sources[i] == nullptr)
      return SetCover(requests[i].material.name, i % 2 == 1, options, parameters);
    const batch::DrawState& state = sources[i]->state;
    parameters.Set("gain", options.tone_mapping.gain);
    SetFog(options, parameters);
    parameters.Set("detail", glm::vec3(view_.error, view_.scale, options.footprint));
    parameters.Set("leastOpacity", options.least_opacity);
    SetTables(*sources[i], parameters);
    SetLighting(*sources[i], options, parameters);
    SetPictures(state, options, parameters);
    SetMaps(state, (IsShaded(pass) && state.role != Role::kParticles) || state.code != nullptr,
            parameters);
    SetRasterState(state, pass, parameters);
    if (pass == Pass::kDecalNormals || pass == Pass::kDecalRoughness)
      parameters.Set("writesNormals", pass == Pass::kDecalNormals);
    if (state.role == Role::kParticles) parameters.Set("sprites", resident_->sprites());
    if (state.role == Role::kGhost && pass == Pass::kColor) {
      parameters.Set("color", options.lines.ghost_color);
      parameters.Set("cover", GhostCoverOf(state, options.lines.shading));
    }
  };
  executor_.Draw(PassCameraOf(pass, options), viewport, requests, set_up);
}

// For what is no draw of the plan. `second` tells the floor's two triangles apart.
void ScenePass::SetCover(const std::string& material, bool second, const PassOptions& options,
                         MaterialParameters& parameters) const {
  if (material == "restore_depth") {
    parameters.Set("bounds", options.layer->bounds);
    // A pixel's samples lie on both sides of its middle, which is what the layers go by.
    parameters.Set("toFarEnd", options.layer->clipped && !options.layer->multisampled);
  } else if (material == "floor_shadow") {
    SetFog(options, parameters);
    const FloorSquare& floor = *options.floor;
    parameters.Set("square", glm::vec4(floor.middle - camera_.viewpoint.position,
                                       second ? -floor.width : floor.width));
    parameters.Set("opacity", floor.opacity);
    parameters.Set("fadesOut", view_.transparent);
    parameters.Set("occlusion", floor.occlusion, kSmooth);
  } else if (material == "fog_background") {
    SetFog(options, parameters);
  } else if (material == "edges") {
    SetFog(options, parameters);
    parameters.Set("receivers", options.receivers);
    parameters.Set("color", options.lines.edge_color);
    parameters.Set("lines",
                   glm::vec3(options.lines.edges, options.lines.outlines, options.lines.width));
  } else if (material.starts_with("sky")) {
    parameters.Set("gain", options.tone_mapping.gain);
    SetFog(options, parameters);
    resident_->sky().SetParameters(parameters);
  }
}

void ScenePass::SetCamera(MaterialParameters& parameters) const {
  const scene::Viewpoint& viewpoint = camera_.viewpoint;
  const double near = viewpoint.lens.near;
  parameters.Set("eyeAxes", glm::mat3(glm::mat3_cast(viewpoint.rotation)));
  parameters.Set("nearCorner", glm::vec3(viewpoint.lens.HalfExtentAt(near, camera_.size), -near));
}

void ScenePass::SetFog(const PassOptions& options, MaterialParameters& parameters) const {
  // The background does not follow the exposure.
  SetFogFormula(fog_.value_or(scene::FrameFog()),
                options.fog_is_background ? options.tone_mapping.gain : 1,
                resident_->replica().settings().up, parameters);
  parameters.Set("orthographic", camera_.viewpoint.lens.orthographic_height.has_value());
  parameters.Set("fogIsBackground", options.fog_is_background ? 1.0F : 0.0F);
  const LitFog* lit = options.lit_fog;
  if (lit != nullptr) SetFroxelGrid(lit->grid, parameters);
  parameters.Set("froxels", lit != nullptr ? lit->froxels->color.get() : no_receivers_.get(),
                 kSmooth);
}

void ScenePass::SetTables(const batch::Draw& draw, MaterialParameters& parameters) const {
  parameters.Set("draw", glm::uvec3(draw.first_entry, draw.span,
                                    draw.kind == batch::Draw::Kind::kMixed ? 0 : 1));
  parameters.Set("pointSize", draw.state.point_size > 0
                                  ? std::max(1.0F, draw.state.point_size * view_.scale)
                                  : 0);
  parameters.Set("premultiplied", draw.state.premultiplied);
  parameters.Set("firstSection", section_texel_);
  parameters.Set("sections",
                 static_cast<uint32_t>(draw.state.cut ? view_.viewpoint.lens.sections.size() : 0));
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

void ScenePass::SetLighting(const batch::Draw& draw, const PassOptions& options,
                            MaterialParameters& parameters) const {
  const batch::DrawState& state = draw.state;
  const Texture* receivers =
      TakesDecalFinishes(draw, options) ? options.decal_finishes : options.receivers;
  parameters.Set("turn", glm::vec2(std::cos(lighting_.radians), std::sin(lighting_.radians)));
  parameters.Set("receivers", receivers != nullptr ? receivers : no_receivers_.get());
  parameters.Set("smokeTexel", lighting_.table.smoke);
  parameters.Set("lighting", glm::uvec4(table_texel_, lighting_.table.lights,
                                        lighting_.table.probes, state.receives_shadows ? 1 : 0));
  parameters.Set("mainLight", lighting_.table.main_light);
  const Texture* atlas = resident_->atlas().texture();
  parameters.Set("shadows", lighting_.shadows != nullptr ? lighting_.shadows : textures_.white());
  parameters.Set("atlas", atlas != nullptr ? atlas : textures_.white(), kMipmapped);
}

void ScenePass::SetPictures(const batch::DrawState& state, const PassOptions& options,
                            MaterialParameters& parameters) const {
  const std::optional<LayerOptions>& layer = options.layer;
  if (layer) {
    parameters.Set("layer", glm::vec4(layer->least_cover ? 0 : 1, layer->least_cover.value_or(0),
                                      layer->unit_depth, view_.transparent ? 1 : 0));
  }
  if (lighting_.occluder_texel > 0) {
    parameters.Set("occluders", lighting_.occluder_sphere);
    parameters.Set("occluderTexel", lighting_.occluder_texel);
  }
  if (state.refracts && layer && layer->behind != nullptr) {
    parameters.Set("pictures", layer->behind, kMipmapped);
  } else {
    parameters.Set("pictures",
                   lighting_.occluders != nullptr ? lighting_.occluders : textures_.white());
  }
}

// Without `all`, only the base colour's.
void ScenePass::SetMaps(const batch::DrawState& state, bool all, MaterialParameters& parameters) {
  UploadBudget unlimited(executor_.engine(), {});
  for (int i = 0; state.textured != nullptr && i < (all ? assets::kMaps : 1); ++i) {
    const auto slot = static_cast<assets::MapSlot>(i);
    parameters.Set(kMapNames[slot], TextureOf(state, slot, unlimited)->get(),
                   SamplerOf(state.textured->BoundMap(slot)));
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
