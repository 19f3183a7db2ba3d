#include "server/components/materials/material_graph.h"

#include <algorithm>

#include "scenecast/v1/material.pb.h"
#include "server/assets/babylon/lowering.h"
#include "server/assets/graph/nodes.h"
#include "server/assets/graph/program.h"
#include "server/components/materials/material.h"
#include "server/model/values.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

namespace graph = assets::graph;

glm::vec4 AsWritten(const v1::Color& color) {
  return {color.r(), color.g(), color.b(), color.has_a() ? color.a() : 1};
}

absl::StatusOr<graph::Bindings::Input> CompileGraphInput(const v1::ShaderValue& given) {
  if (std::ranges::count(std::array{given.has_color(), given.has_flag(), !given.numbers().empty()},
                         true) != 1 ||
      given.numbers_size() > 4)
    return wire::Error(v1::REASON_INVALID_VALUE,
                       "it must be one of 1 to 4 numbers, a colour, and a flag");
  if (given.has_color()) return graph::Bindings::Input{AsWritten(given.color()), 4, true};
  graph::Bindings::Input input{{given.flag() ? 1 : 0, 0, 0, 0}, std::max(1, given.numbers_size())};
  for (int i = 0; i < given.numbers_size(); ++i) input.numbers[i] = given.numbers(i);
  return input;
}

absl::StatusOr<graph::Bindings::Texture> CompileGraphTexture(const v1::Texture& texture,
                                                             assets::AssetCache& cache) {
  if (texture.has_camera() || texture.layers() > 1) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, texture.has_camera() ? "camera" : "layers",
                            "is set; a graph's texture is one plain image");
  }
  ASSIGN_OR_RETURN(const assets::TextureMap map, CompileTexture(texture, cache));
  return graph::Bindings::Texture{map, MappingOf(texture)};
}

absl::StatusOr<std::vector<glm::vec4>> CompileGraphGradient(const v1::GraphGradient& gradient) {
  if (gradient.stops().empty() || gradient.stops_size() > static_cast<int>(graph::kMostStops)) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "stops",
        fmt::format("has {}; it must have 1 to {}", gradient.stops_size(), graph::kMostStops));
  }
  std::vector<glm::vec4> stops;
  for (const v1::GraphStop& stop : gradient.stops()) {
    if (!stop.has_color()) return Required(fmt::format("stops[{}].color", stops.size()));
    stops.emplace_back(glm::vec3(AsWritten(stop.color())), stop.at());
  }
  std::ranges::stable_sort(stops, {}, [](const glm::vec4& stop) { return stop.w; });
  return stops;
}

template <typename Given, typename Entry, typename Compile>
absl::Status BindEach(const char* field, const google::protobuf::Map<std::string, Given>& given,
                      const Compile& compile, std::map<std::string, Entry>& entries) {
  for (const auto& [name, message] : given) {
    absl::StatusOr<Entry> entry = compile(message);
    if (!entry.ok())
      return wire::InField(fmt::format("{}[{}]", field, wire::Quoted(name)), entry.status());
    entries.emplace(name, *std::move(entry));
  }
  return absl::OkStatus();
}

absl::StatusOr<graph::Bindings> BindingsOf(const v1::MaterialGraph& message,
                                           assets::AssetCache& cache) {
  RETURN_IF_ERROR(CheckLimit(cache.limits(), &Limits::max_graph_nodes,
                             message.nodes().size() + message.inputs().size() +
                                 message.textures().size() + message.gradients().size(),
                             "nodes, inputs, textures and gradients in the graph"));
  graph::Bindings bindings;
  RETURN_IF_ERROR(BindEach("inputs", message.inputs(), CompileGraphInput, bindings.inputs));
  RETURN_IF_ERROR(BindEach(
      "textures", message.textures(),
      [&](const v1::Texture& texture) { return CompileGraphTexture(texture, cache); },
      bindings.textures));
  RETURN_IF_ERROR(
      BindEach("gradients", message.gradients(), CompileGraphGradient, bindings.gradients));
  return bindings;
}

// The material's own fields win over the file's settings.
absl::Status BuildGraphFile(const v1::Material& material, const graph::Bindings& bindings,
                            assets::AssetCache& cache, graph::Builder& steps,
                            assets::Surface& surface) {
  const v1::MaterialGraph& message = material.graph();
  if (message.has_outputs() || !message.nodes().empty()) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "asset",
                            "is set with nodes or outputs; give only one or the other");
  }
  const absl::StatusOr<assets::LoadedAsset> loaded = cache.LoadGraph(message.asset());
  RETURN_IF_ERROR(wire::InField("asset", loaded.status()));
  ASSIGN_OR_RETURN(const assets::babylon::Settings settings,
                   assets::babylon::BuildBlocks(*loaded->graph, bindings, steps));
  if (!material.has_unlit()) surface.unlit = settings.unlit;
  if (!material.has_double_sided()) surface.double_sided = settings.double_sided;
  if (!material.has_blend_mode()) surface.blend_mode = settings.blend_mode;
  if (settings.reflects_when_rough) surface.matte_when_rough = false;
  return absl::OkStatus();
}

// Whether the graph leaves no trace of the material's own map.
bool IsMapReplaced(assets::MapSlot slot, const graph::Builder& steps, uint32_t uses,
                   const assets::Surface& surface) {
  const auto sets = [&](graph::Output output) { return steps.output(output).has_value(); };
  switch (slot) {
    case assets::kBaseColorMap:
      return sets(graph::kColor) && (uses & graph::kBaseColor) == 0 &&
             (sets(graph::kAlpha) || !surface.maps[slot].image->translucent);
    case assets::kMetallicRoughnessMap:
      return sets(graph::kMetallic) && sets(graph::kRoughness) && (uses & graph::kBaseFinish) == 0;
    case assets::kEmissiveMap:
      return sets(graph::kEmissive) && (uses & graph::kBaseEmissive) == 0;
    case assets::kOcclusionMap:
      return sets(graph::kOcclusion);
    default:
      return false;
  }
}

// A shader has no samplers to spare, so a graph's textures take those of the maps that the surface
// lacks, and then of those that the graph replaces.
absl::StatusOr<std::vector<assets::MapSlot>> PlaceGraphTextures(const graph::Builder& steps,
                                                                const graph::Program& program,
                                                                assets::Surface& surface) {
  std::vector<assets::MapSlot> slots;
  for (const bool replacing : {false, true}) {
    for (int i = assets::kMaps; i-- > 0 && slots.size() < program.textures.size();) {
      const auto slot = static_cast<assets::MapSlot>(i);
      const bool own = surface.maps[slot].image != nullptr;
      if (replacing ? !own || !IsMapReplaced(slot, steps, program.uses, surface) : own) continue;
      surface.maps[slot] = {};
      surface.graph_maps.resize(assets::kMaps);
      surface.graph_maps[slot] = program.textures[slots.size()];
      slots.push_back(slot);
    }
  }
  if (slots.size() == program.textures.size()) return slots;
  return wire::Error(
      v1::REASON_LIMIT_EXCEEDED,
      fmt::format("it reads {} textures, and the material keeps {} of its own; together they may "
                  "have {}",
                  program.textures.size(), assets::kMaps - slots.size(), int{assets::kMaps}));
}

}  // namespace

absl::Status ApplyGraph(const v1::Material& material, assets::AssetCache& cache,
                        assets::Surface& surface) {
  const v1::MaterialGraph& message = material.graph();
  ASSIGN_OR_RETURN(const graph::Bindings bindings, BindingsOf(message, cache));
  graph::Builder steps;
  RETURN_IF_ERROR(message.has_asset() ? BuildGraphFile(material, bindings, cache, steps, surface)
                                      : graph::BuildNodes(message, bindings, steps));
  graph::Program program = graph::ProgramOf(steps);
  RETURN_IF_ERROR(
      CheckLimit(cache.limits(), &Limits::max_graph_cost, program.cost, "operations in the graph"));
  ASSIGN_OR_RETURN(const std::vector<assets::MapSlot> slots,
                   PlaceGraphTextures(steps, program, surface));
  assets::ShaderCode code = graph::CodeOf(program, slots);
  // Renderers know code by its address, so an equal one must be the same object.
  ASSIGN_OR_RETURN(
      surface.shader.code,
      cache.FindOrMake<assets::ShaderCode>("graph code " + wire::DigestOf(code.glsl), [&] {
        return std::make_shared<const assets::ShaderCode>(std::move(code));
      }));
  surface.shader.values = std::move(program.parameters);
  surface.shader.reach = message.reach();
  if (steps.output(graph::kOcclusion)) surface.occlusion_strength = 0;
  if (steps.output(graph::kAlpha) && !material.has_alpha_mode() && surface.alpha_cutoff == 0)
    surface.alpha = assets::Alpha::kBlended;
  return absl::OkStatus();
}

assets::Surface UnderGraph(assets::Surface own, const v1::Material& patch) {
  if (!patch.has_graph()) return own;
  if (patch.graph().has_asset()) {
    assets::Surface plain;
    plain.name = own.name;
    return plain;
  }
  if (!own.more.stack.empty()) own.maps[assets::kOcclusionMap] = {};
  if (own.more.gloss_color) own.maps[assets::kMetallicRoughnessMap] = {};
  own.more = assets::SurfaceExtensions{.mappings = own.more.mappings};
  return own;
}

}  // namespace scenecast::scene
