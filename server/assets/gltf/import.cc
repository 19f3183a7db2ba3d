#include "server/assets/gltf/import.h"

#include <fmt/core.h>
#include <glm/gtc/type_ptr.hpp>

#include "server/assets/geometry/backed_faces.h"
#include "server/assets/gltf/accessor.h"
#include "server/assets/gltf/animation.h"
#include "server/assets/gltf/material.h"
#include "server/assets/gltf/own_extensions.h"
#include "server/assets/gltf/primitive.h"

namespace scenecast::assets {
namespace gltf {
namespace {

constexpr char kVariants[] = "KHR_materials_variants";
constexpr size_t kMaxVariants = 1024;

MaterialNeeds NeedsOf(const Primitive& primitive) {
  MaterialNeeds needs;
  const auto add = [&](const SurfaceRef& surface) {
    needs.tangents |= surface->needs_tangents();
    for (const UvMapping& mapping : surface->more.mappings) needs.more_uvs |= mapping.set > 1;
    for (const StackedMap& map : surface->more.stack) needs.more_uvs |= map.mapping.set > 1;
  };
  add(primitive.surface);
  if (primitive.variant_surfaces != nullptr)
    std::ranges::for_each(*primitive.variant_surfaces, add);
  return needs;
}

// Gives the parts their meshes.
class MeshReader {
 public:
  MeshReader(Document& document, Materials& materials)
      : document_(document), model_(document.model), materials_(materials) {
    variants_ = document.root().Extension(kVariants)["variants"];
    if (variants_.size() > kMaxVariants) variants_.Fail(fmt::format(" has over {}", kMaxVariants));
    for (const Item& variant : variants_.All())
      model_.variants.emplace_back(variant["name"].Text());
  }

  void Read(const Item& node, size_t part) {
    const Item mesh = document_.Find("meshes", node["mesh"]);
    const std::vector<Primitive>& primitives = PrimitivesOf(mesh);
    std::vector<glm::dmat4> copies =
        CopiesOf(node.Extension("EXT_mesh_gpu_instancing")["attributes"]);
    if (node["skin"] && copies.size() > 1) {
      Warn(model_, "a skinned mesh follows its joints, so its GPU instances are left out");
      copies.resize(1);
    }
    CheckParts(node, primitives.size() * copies.size());
    document_.ChargeModel(node, primitives.size() * copies.size() * sizeof(Primitive));
    size_t targets = 0;
    for (Primitive primitive : primitives) {
      primitive.part = part;
      primitive.skin = SkinFor(node, *primitive.geometry);
      targets = std::max(targets, primitive.geometry->morph_targets.size());
      for (const glm::dmat4& copy : copies) {
        primitive.part_from_primitive = copy;
        model_.primitives.push_back(primitive);
      }
    }
    document_.ChargeModel(node, targets * sizeof(float));
    const Item weights = node["weights"] ? node["weights"] : mesh["weights"];
    for (size_t i = 0; i < targets; ++i)
      model_.parts[part].rest.weights.push_back(weights.At(i).Clamped(0, -1e3, 1e3));
  }

 private:
  void CheckParts(const Item& cause, uint64_t more) const {
    cause.Check(CheckLimit(document_.services.limits, &Limits::max_model_parts,
                           model_.primitives.size() + more, "parts in the model"));
  }

  const std::vector<Primitive>& PrimitivesOf(const Item& mesh) {
    const auto [entry, is_new] = meshes_.try_emplace(mesh.path());
    if (!is_new) return entry->second;
    CheckParts(mesh, mesh["primitives"].size());
    for (const Item& item : mesh["primitives"].All()) {
      Primitive primitive{.surface = materials_.Get(item["material"])};
      if (const Item mappings = item.Extension(kVariants)["mappings"])
        MapVariants(mappings, primitive);
      primitive.geometry = ImportPrimitive(document_, mesh, item, NeedsOf(primitive));
      if (primitive.geometry != nullptr) entry->second.push_back(std::move(primitive));
    }
    mesh.Check(SplitBackedFaces(entry->second, document_.services.memory));
    return entry->second;
  }

  void MapVariants(const Item& mappings, Primitive& primitive) {
    document_.ChargeModel(mappings, model_.variants.size() * sizeof(SurfaceRef));
    auto surfaces =
        std::make_shared<std::vector<SurfaceRef>>(model_.variants.size(), primitive.surface);
    for (const Item& mapping : mappings.All()) {
      for (const Item& variant : mapping["variants"].All()) {
        Document::Find(variants_, variant);
        (*surfaces)[variant.Count()] = materials_.Get(mapping["material"]);
      }
    }
    primitive.variant_surfaces = std::move(surfaces);
  }

  // A node with no skin shows a mesh that has joints as it was modelled.
  std::optional<size_t> SkinFor(const Item& node, const Geometry& geometry) const {
    if (!node["skin"] || geometry.influences.empty()) return std::nullopt;
    const Item skin = document_.Find("skins", node["skin"]);
    if (const size_t joints = skin["joints"].size(); geometry.joint_bounds.size() > joints) {
      node.Fail(fmt::format(": its mesh names joint {}, which is out of range; {} has {}",
                            geometry.joint_bounds.size() - 1, skin.path(), joints));
    }
    return node["skin"].Count();
  }

  std::vector<glm::dmat4> CopiesOf(const Item& attributes) const {
    std::vector<sim::Pose> poses(1);
    bool counted = false;
    for (const std::string name : {"TRANSLATION", "ROTATION", "SCALE"}) {
      if (!attributes[name]) continue;
      const Accessor accessor(document_, attributes[name]);
      accessor.Require(name == "ROTATION" ? 4 : 3);
      CheckParts(attributes, accessor.count());
      accessor.RequireData();
      if (std::exchange(counted, true) && accessor.count() != poses.size())
        attributes[name].Fail(fmt::format(" covers {} instances; it must cover all {}",
                                          accessor.count(), poses.size()));
      poses.resize(accessor.count());
      const std::vector<double> numbers = accessor.Numbers();
      for (size_t i = 0; i < poses.size(); ++i) {
        const double* v = &numbers[i * accessor.components()];
        if (name == "ROTATION") {
          poses[i].rotation = glm::normalize(glm::dquat(v[3], v[0], v[1], v[2]));
        } else {
          (name == "SCALE" ? poses[i].scale : poses[i].position) = glm::make_vec3(v);
        }
      }
    }
    std::vector<glm::dmat4> copies(poses.size());
    std::ranges::transform(poses, copies.begin(), &sim::Pose::matrix);
    return copies;
  }

  Document& document_;
  Model& model_;
  Materials& materials_;
  Item variants_{nullptr, ""};
  // By path.
  std::map<std::string, std::vector<Primitive>> meshes_;
};

Model Import(const ModelSource& source, const ImportServices& services) {
  Document document(source, services);
  const Hierarchy hierarchy = ImportHierarchy(document);
  if (hierarchy.parts.empty() && document.model.scenes.empty())
    document.root().Fail("it has no scene to show");
  ImportSkins(document, hierarchy);
  Materials materials(document);
  MeshReader meshes(document, materials);
  for (size_t i = 0; i < hierarchy.parts.size(); ++i) {
    const Item node = document["nodes"].At(i);
    if (node["mesh"] && hierarchy.shown[hierarchy.parts[i]]) meshes.Read(node, hierarchy.parts[i]);
  }
  if (document.model.primitives.empty() && !document.lost_primitive.empty())
    document.root().Fail("nothing is left to draw: " + document.lost_primitive);
  ImportAnimations(document, hierarchy, materials);
  ImportSource(document);
  ImportJoints(document, hierarchy);
  document.root().Check(SplitBackedParts(document.model, services.memory));
  return std::move(document.model);
}

}  // namespace
}  // namespace gltf

absl::StatusOr<Model> ImportGltf(const ModelSource& source, const ImportServices& services) {
  try {
    return gltf::Import(source, services);
  } catch (const gltf::Failure& failure) {
    return failure.status;
  }
}

}  // namespace scenecast::assets
