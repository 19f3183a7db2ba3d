#include "server/components/materials/model_materials.h"

#include "scenecast/v1/material.pb.h"
#include "server/components/materials/material_graph.h"
#include "server/model/field_rules.h"
#include "server/model/patch.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

absl::Status NoSuchMaterial(const assets::Model& model, const std::string& name) {
  wire::NearestName nearest(name);
  for (const auto& entry : model.materials) nearest.Consider(entry.first);
  return wire::FieldError(v1::REASON_MATERIAL_NOT_FOUND, "materials",
                          fmt::format("names {}, but the model has no such material{}",
                                      wire::Quoted(name), nearest.Hint()));
}

}  // namespace

absl::Status CheckShowsNoCamera(const v1::Material& material, assets::AssetCache& cache) {
  Dependencies dependencies;
  RETURN_IF_ERROR(CollectDependencies(material, cache, dependencies));
  if (dependencies.references.empty()) return absl::OkStatus();
  return wire::FieldError(v1::REASON_INVALID_VALUE, dependencies.references[0].path,
                          "is set; only a material of the scene can show a camera");
}

v1::Material ModelMaterials::Merged(const std::string& name, const v1::Material& last) const {
  v1::Material merged;
  for (auto [entry, end] = patches_.equal_range(name); entry != end; ++entry) {
    v1::Material patch;
    patch.ParseFromString(entry->second);
    ApplyPatch(patch, merged);
  }
  ApplyPatch(last, merged);
  return merged;
}

absl::Status ModelMaterials::Add(const assets::Model& model, const std::string& name,
                                 const v1::Material& patch, assets::AssetCache& cache) {
  if (patch.has_shader() || patch.has_water())
    return wire::FieldError(v1::REASON_INVALID_VALUE, patch.has_water() ? "water" : "shader",
                            "is set; give the part a material of the scene for that");
  RETURN_IF_ERROR(CheckShowsNoCamera(patch, cache));
  // A patch may hold only part of a graph, so where there is one, they all apply as one.
  const v1::Material merged = Merged(name, patch);
  const bool graph = merged.has_graph();
  for (auto [entry, end] = model.materials.equal_range(name); entry != end; ++entry) {
    const assets::SurfaceRef& own = entry->second;
    ASSIGN_OR_RETURN(assets::Surface surface, graph
                                                  ? Patched(UnderGraph(*own, merged), merged, cache)
                                                  : Patched(*Of(own), patch, cache));
    if (graph || surface.maps != own->maps) textures_ += surface.map_count();
    if (graph) shaders_.push_back(surface.shader.code);
    patched_[own.get()] = std::make_shared<const assets::Surface>(std::move(surface));
  }
  if (graph) patches_.erase(name);
  patches_.emplace(name, (graph ? merged : patch).SerializeAsString());
  return absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<const ModelMaterials>> ModelMaterials::Build(
    const assets::Model& model, const MaterialPatches& patches, const ModelMaterials* below,
    assets::AssetCache& cache, bool lenient) {
  auto built = std::make_shared<ModelMaterials>(below != nullptr ? *below : ModelMaterials());
  for (const auto& [name, patch] : patches) {
    const absl::Status added = model.materials.contains(name)
                                   ? wire::InField(fmt::format("materials[{}]", wire::Quoted(name)),
                                                   built->Add(model, name, patch, cache))
                                   : NoSuchMaterial(model, name);
    if (!lenient) RETURN_IF_ERROR(added);
  }
  return built;
}

const assets::SurfaceRef& ModelMaterials::Of(const assets::SurfaceRef& own) const {
  const auto found = patched_.find(own.get());
  return found == patched_.end() ? own : found->second;
}

assets::SurfaceRef ModelMaterials::OfPlayed(const assets::SurfaceRef& played,
                                            assets::AssetCache& cache) const {
  assets::Surface surface = *played;
  for (auto [entry, end] = patches_.equal_range(played->name); entry != end; ++entry) {
    v1::Material patch;
    patch.ParseFromString(entry->second);
    surface = Patched(UnderGraph(surface, patch), patch, cache).value_or(surface);
  }
  return std::make_shared<const assets::Surface>(std::move(surface));
}

}  // namespace scenecast::scene
