#include "server/render/painter.h"

#include <fmt/core.h>
#include <math/mat3.h>

namespace scenecast::render {
namespace {

namespace math = filament::math;
using batch::Compositing;
using batch::Role;
using filament::MaterialInstance;

// In the order of MapSlot.
constexpr std::array<const char*, assets::kMaps> kMapNames = {
    "baseColorMap", "metallicRoughnessMap", "normalMap", "occlusionMap", "emissiveMap"};
constexpr size_t kEntriesInATexel = 2;

bool IsIn(Pass pass, const batch::Draw& draw) {
  if (pass == Pass::kReceivers) return !draw.ordered();
  return pass == Pass::kColor || draw.state.role == Role::kSurface;
}

void SetRasterState(const batch::DrawState& state, Pass pass, MaterialInstance& instance) {
  if (state.role != Role::kSurface) return;
  if (pass == Pass::kColor) instance.setDoubleSided(state.both_sides);
  instance.setCullingMode(state.both_sides ? MaterialInstance::CullingMode::NONE
                                           : MaterialInstance::CullingMode::BACK);
  instance.setDepthCulling(state.depth_test);
  // The depth and ID images show the nearest surface, though it be blended.
  instance.setDepthWrite(state.solid() || pass == Pass::kIdentity);
}

math::uint3 Words(const glm::uvec3& v) { return {v.x, v.y, v.z}; }

}  // namespace

Painter::Painter(Engine& engine)
    : engine_(engine),
      textures_(engine),
      heaps_(engine),
      indices_(engine),
      list_(engine, 8192),
      pool_(engine) {
  list_.Allocate(0);
}

const batch::FramePlan& Painter::Prepare(ResidentScene& resident, const scene::Viewpoint& viewpoint,
                                         image::Size size, UploadBudget& budget) {
  resident_ = &resident;
  outlook_ = {viewpoint, size, resident.shadow_direction(),
              static_cast<double>(resident.source().services().limits.max_particle_overdraw)};
  fog_ = scene::FogOf(viewpoint, resident.replica().settings());
  plan_ = batch::PlanFrame(resident.pieces(), outlook_, [&](Geometries geometries) {
    heaps_.Choose(geometries, resident.source().totals().geometry_bytes, resident.heap());
    return resident.heap()->Place(geometries, budget);
  });
  indices_.Prepare(plan_.draws, budget);

  // The last frame's are let go first, so the pool never has to hold both.
  resident.textures().clear();
  textures_.DropOrphans();
  for (const batch::Draw& draw : plan_.draws) {
    for (int slot = 0; draw.state.textured != nullptr && slot < assets::kMaps; ++slot) {
      resident.textures().push_back(
          textures_.Of(draw.state, static_cast<assets::MapSlot>(slot), budget));
    }
  }
  if (budget.backlog() == 0) UploadList();
  return plan_;
}

// With a still camera, most edits leave the list as it was.
void Painter::UploadList() {
  const std::vector<batch::ListEntry> earlier = std::exchange(listed_, std::move(plan_.list));
  std::vector<batch::ListEntry>& list = listed_;
  if (list.size() % kEntriesInATexel != 0) list.push_back({});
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

std::string Painter::MaterialOf(const batch::Draw& draw, Pass pass) const {
  const batch::DrawState& state = draw.state;
  const char* blending = state.compositing == Compositing::kCutout ? "masked" : "opaque";
  if (draw.ordered()) blending = "transparent";
  const bool textured = state.textured != nullptr;
  const bool rich = state.shader != batch::Shader::kPlain;
  if (pass != Pass::kColor) return fmt::format("identity_{}_{:d}_{:d}", blending, textured, rich);
  if (state.role == Role::kParticles) {
    return fmt::format("particle_{}_{:d}_{:d}", state.lit ? "lit" : "unlit", state.soft,
                       fog_.has_value());
  }
  if (batch::IsShadow(state.role)) {
    return fmt::format("shadow_{:d}_{:d}", state.role == Role::kDrapedShadow, fog_.has_value());
  }
  const char* kind = state.role == Role::kDecal ? "decal" : "surface";
  return fmt::format("{}_{}_{}_{:d}_{:d}", rich ? "rich" : kind, state.lit ? "lit" : "unlit",
                     state.compositing == Compositing::kMultiply ? "multiply" : blending, textured,
                     rich ? state.shader == batch::Shader::kCoated : fog_.has_value());
}

void Painter::Paint(Pass pass, const filament::Texture* receivers,
                    const std::function<void()>& begin, const std::function<void()>& draw) {
  std::vector<DrawPool::Request> requests;
  // Null for one that clears the depth.
  std::vector<const batch::Draw*> sources;
  bool depth_is_stale = false;
  for (const batch::Draw& source : plan_.draws) {
    // A group's first draw may be one that this pass leaves out.
    depth_is_stale = depth_is_stale || source.clears_depth;
    if (!IsIn(pass, source)) continue;
    if (std::exchange(depth_is_stale, false)) {
      requests.push_back({"clear_depth", indices_.counting(), 3, source.bounds});
      sources.push_back(nullptr);
    }
    requests.push_back({MaterialOf(source, pass), indices_.Of(source), IndexCountOf(source),
                        source.bounds, source.state.casts_shadows});
    sources.push_back(&source);
  }
  filament::Scene& scene = *resident_->stage().scene;
  const std::vector<MaterialInstance*> instances = pool_.Begin(scene, requests);
  for (size_t i = 0; i < instances.size(); ++i) {
    MaterialInstance& instance = *instances[i];
    SetCamera(instance);
    if (sources[i] == nullptr) continue;
    const batch::DrawState& state = sources[i]->state;
    SetTables(*sources[i], instance);
    SetMaps(state, pass, instance);
    SetRasterState(state, pass, instance);
    if (state.role == Role::kParticles) instance.setParameter("sprites", resident_->sprites(), {});
    if (state.projects()) instance.setParameter("receivers", receivers, {});
  }
  // Beginning a frame puts the settings of every instance in the command ring at once. With
  // thousands that is most of the ring, so it must be empty before and after.
  const auto drain = [&] {
    if (instances.size() > Engine::kTurnoverBetweenFlushes) engine_->flushAndWait();
  };
  drain();
  pool_.ResetUniformBinding();
  begin();
  drain();
  draw();
  pool_.End(scene);
}

void Painter::SetCamera(MaterialInstance& instance) const {
  const scene::Viewpoint& viewpoint = outlook_.viewpoint;
  const glm::mat3 axes = glm::mat3_cast(viewpoint.rotation);
  instance.setParameter("eyeAxes",
                        math::mat3f(ToFilament(axes[0]), ToFilament(axes[1]), ToFilament(axes[2])));
  const double near = viewpoint.lens.near;
  instance.setParameter(
      "nearCorner",
      ToFilament(glm::dvec3(viewpoint.lens.HalfExtentAt(near, outlook_.size), -near)));
}

void Painter::SetTables(const batch::Draw& draw, MaterialInstance& instance) const {
  instance.setParameter("draw",
                        math::uint3(draw.first_entry, draw.span, draw.repeated != nullptr ? 1 : 0));
  instance.setParameter("premultiplied", draw.state.premultiplied);
  instance.setParameter("orthographic", outlook_.viewpoint.lens.orthographic_height.has_value());
  const batch::FixedPoint eye = batch::ToFixedPoint(outlook_.viewpoint.position);
  instance.setParameter("eyeHigh", Words(eye.high));
  instance.setParameter("eyeLow", Words(eye.low));
  instance.setParameter("eyeRest", ToFilament(eye.rest));
  const scene::FrameFog fog = fog_.value_or(scene::FrameFog());
  instance.setParameter("fogColor",
                        math::float4(ToFilament(fog.color), static_cast<float>(fog.mode)));
  instance.setParameter("fogShape", math::float4(fog.start, fog.rate, fog.thickening, fog.falloff));
  const scene::Settings& settings = resident_->replica().settings();
  const double gusts = settings.wind.frequency *
                       static_cast<double>(resident_->replica().position().tick) /
                       scene::kTicksPerSecond;
  instance.setParameter("wind", math::float4(ToFilament(settings.wind.sway),
                                             glm::two_pi<double>() * glm::fract(gusts)));
  const float turn = settings.surroundings.radians;
  instance.setParameter("turn", math::float2(std::cos(turn), std::sin(turn)));
  instance.setParameter("slots", resident_->slots(), {});
  instance.setParameter("heap", resident_->heap()->texture(), {});
  instance.setParameter("list", list_.get(), {});
}

void Painter::SetMaps(const batch::DrawState& state, Pass pass, MaterialInstance& instance) {
  UploadBudget unlimited(engine_, {});
  for (int i = 0; state.textured != nullptr &&
                  i < (pass == Pass::kColor && state.role != Role::kParticles ? assets::kMaps : 1);
       ++i) {
    const auto slot = static_cast<assets::MapSlot>(i);
    if (state.role == Role::kDecal && slot == assets::kOcclusionMap) continue;
    instance.setParameter(kMapNames[slot], textures_.Of(state, slot, unlimited)->get(),
                          SamplerOf(state.textured->maps[slot]));
  }
}

void Painter::Trim(bool idle) {
  textures_.DropOrphans();

  if (!idle) return;
  textures_.DropUnused();

  indices_.Clear();
  list_.Allocate(0);
  listed_ = {};
  plan_ = {};
}

}  // namespace scenecast::render
