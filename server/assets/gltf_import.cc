#include "server/assets/gltf_import.h"

#include <deque>

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/quaternion.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "server/assets/gltf_material.h"
#include "server/assets/gltf_primitive.h"

namespace scenecast::assets {
namespace {

constexpr char kVariants[] = "KHR_materials_variants";
constexpr size_t kMaxVariants = 1024;

absl::StatusOr<glm::dmat4> ParentFromNode(const tinygltf::Node& node) {
  for (const auto& [values, size] : {std::pair{&node.matrix, 16U},
                                     {&node.translation, 3U},
                                     {&node.rotation, 4U},
                                     {&node.scale, 3U}}) {
    if (!values->empty() && values->size() != size) {
      return absl::InvalidArgumentError("its transform has the wrong number of values");
    }
  }
  if (!node.matrix.empty()) return glm::make_mat4(node.matrix.data());
  glm::dmat4 matrix(1);
  if (!node.translation.empty())
    matrix = glm::translate(matrix, glm::make_vec3(node.translation.data()));
  if (const auto& q = node.rotation; !q.empty()) {
    const glm::dquat rotation(q[3], q[0], q[1], q[2]);
    if (glm::length(rotation) == 0) return absl::InvalidArgumentError("its rotation is zero");
    matrix *= glm::mat4_cast(glm::normalize(rotation));
  }
  if (!node.scale.empty()) matrix = glm::scale(matrix, glm::make_vec3(node.scale.data()));
  return matrix;
}

// Flattens the default scene's hierarchy into a list of parts.
class Importer {
 public:
  Importer(GltfDocument& document, const ImportServices& services)
      : document_(document),
        gltf_(document.gltf),
        services_(services),
        materials_(document, services) {}

  absl::StatusOr<Model> Run() {
    RETURN_IF_ERROR(ReadVariantNames());
    if (gltf_.scenes.empty()) return absl::InvalidArgumentError("it has no scene to show");
    ASSIGN_OR_RETURN(const auto* scene,
                     ItemAt(gltf_.scenes, std::max(0, gltf_.defaultScene), "scenes"));
    for (const int root : scene->nodes) pending_.emplace_back(root, glm::dmat4(1));
    std::vector<bool> visited(gltf_.nodes.size());
    while (!pending_.empty()) {
      const auto [index, model_from_parent] = pending_.front();
      pending_.pop_front();
      ASSIGN_OR_RETURN(const auto* node, ItemAt(gltf_.nodes, index, "nodes"));
      if (visited[index]) {
        return absl::InvalidArgumentError(
            fmt::format("nodes[{}] is in a cycle or has two parents", index));
      }
      visited[index] = true;
      RETURN_IF_ERROR(
          wire::InContext(fmt::format("nodes[{}]", index), AddNode(*node, model_from_parent)));
    }

    model_.warnings.assign(document_.warnings.begin(), document_.warnings.end());
    return std::move(model_);
  }

 private:
  absl::Status ReadVariantNames() {
    const tinygltf::Value& variants = ExtensionMember(gltf_.extensions, kVariants, "variants");
    if (variants.ArrayLen() > kMaxVariants) {
      return absl::InvalidArgumentError(fmt::format("it has over {} variants", kMaxVariants));
    }
    for (size_t i = 0; i < variants.ArrayLen(); ++i) {
      model_.variants.push_back(
          Member(variants.Get(static_cast<int>(i)), "name").Get<std::string>());
    }
    return absl::OkStatus();
  }

  absl::Status AddNode(const tinygltf::Node& node, const glm::dmat4& model_from_parent) {
    ASSIGN_OR_RETURN(const glm::dmat4 parent_from_node, ParentFromNode(node));
    const glm::dmat4 model_from_node = model_from_parent * parent_from_node;
    if (!IsWithinReach(model_from_node))
      return absl::InvalidArgumentError("its transform is too large");
    for (const int child : node.children) pending_.emplace_back(child, model_from_node);
    if (node.mesh == -1) return absl::OkStatus();
    ASSIGN_OR_RETURN(const std::vector<ModelPart>* parts, PartsOf(node.mesh));
    RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_model_parts,
                               model_.parts.size() + parts->size(), "parts in the model"));
    for (const ModelPart& part : *parts) {
      model_.parts.push_back(part);
      model_.parts.back().model_from_part = model_from_node;
    }
    return absl::OkStatus();
  }

  absl::StatusOr<const std::vector<ModelPart>*> PartsOf(int mesh_index) {
    const auto [entry, is_new] = meshes_.try_emplace(mesh_index);
    if (!is_new) return &entry->second;
    ASSIGN_OR_RETURN(const auto* mesh, ItemAt(gltf_.meshes, mesh_index, "meshes"));
    RETURN_IF_ERROR(CheckLimit(services_.limits, &Limits::max_model_parts, mesh->primitives.size(),
                               "parts in the model"));
    for (size_t i = 0; i < mesh->primitives.size(); ++i) {
      RETURN_IF_ERROR(wire::InContext(fmt::format("meshes[{}].primitives[{}]", mesh_index, i),
                                      AddPrimitive(mesh->primitives[i], entry->second)));
    }
    return &entry->second;
  }

  absl::Status AddPrimitive(const tinygltf::Primitive& primitive, std::vector<ModelPart>& parts) {
    ModelPart part;
    ASSIGN_OR_RETURN(part.geometry, ImportPrimitive(document_, primitive, services_));
    if (part.geometry == nullptr) return absl::OkStatus();
    triangles_ += part.geometry->indices.size() / 3;
    RETURN_IF_ERROR(
        CheckLimit(services_.limits, &Limits::max_triangles, triangles_, "triangles in the model"));
    ASSIGN_OR_RETURN(part.surface, materials_.Get(primitive.material));
    const tinygltf::Value& mappings = ExtensionMember(primitive.extensions, kVariants, "mappings");
    for (size_t i = 0; i < mappings.ArrayLen(); ++i) {
      RETURN_IF_ERROR(MapVariants(mappings.Get(static_cast<int>(i)), part));
    }
    parts.push_back(std::move(part));
    return absl::OkStatus();
  }

  absl::Status MapVariants(const tinygltf::Value& mapping, ModelPart& part) {
    part.variant_surfaces.resize(model_.variants.size(), part.surface);
    ASSIGN_OR_RETURN(const auto surface, materials_.Get(Member(mapping, "material").Get<int>()));
    const tinygltf::Value& variants = Member(mapping, "variants");
    for (size_t i = 0; i < variants.ArrayLen(); ++i) {
      const int variant = variants.Get(static_cast<int>(i)).Get<int>();
      RETURN_IF_ERROR(ItemAt(model_.variants, variant, "variants").status());
      part.variant_surfaces[variant] = surface;
    }
    return absl::OkStatus();
  }

  GltfDocument& document_;
  const tinygltf::Model& gltf_;
  const ImportServices& services_;
  GltfMaterials materials_;
  std::deque<std::pair<int, glm::dmat4>> pending_;
  std::map<int, std::vector<ModelPart>> meshes_;
  uint64_t triangles_ = 0;
  Model model_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<const Model>> ImportGltf(const GltfSource& source,
                                                        const ImportServices& services) {
  ASSIGN_OR_RETURN(GltfDocument document, ParseGltf(source, services.memory));
  ASSIGN_OR_RETURN(Model model, Importer(document, services).Run());
  return Share(std::move(model));
}

}  // namespace scenecast::assets
