#include "server/convert/assimp/scene.h"

#include <set>

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "server/assets/geometry/local_origin.h"
#include "server/convert/assimp/animation.h"
#include "server/convert/assimp/material.h"
#include "server/convert/assimp/mesh.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

void AddProperties(const aiMetadata& metadata, nlohmann::json& node) {
  // Assimp gives these to every node of an FBX file.
  static const std::set<std::string> kItsOwn = {
      "UserProperties", "IsNull",         "DefaultAttributeIndex",
      "InheritType",    "RotationActive", "RotationOrder",
      "ScalingMax",     "ScalingMin",     "currentUVSet",
      "Collada_id",     "Collada_sid"};
  for (unsigned i = 0; i < metadata.mNumProperties; ++i) {
    const std::string name = metadata.mKeys[i].C_Str();
    const auto add = [&]<typename Value>(Value value) {
      if (!metadata.Get(i, value)) return;
      if constexpr (std::is_same_v<Value, aiString>) {
        node["extras"][name] = value.C_Str();
      } else if constexpr (std::is_same_v<Value, float>) {
        // With the digits that it was written with.
        node["extras"][name] = fmt::format("{}", value);
      } else {
        node["extras"][name] = value;
      }
    };
    if (!kItsOwn.contains(name))
      std::apply([&](auto... kinds) { (add(kinds), ...); },
                 std::tuple<bool, int32_t, uint64_t, float, double, aiString>());
  }
}

class SceneWriter {
 public:
  SceneWriter(const AssimpSource& source, GlbWriter& writer)
      : source_(source), scene_(source.scene()), writer_(writer), materials_(source, writer) {
    for (const aiAnimation* animation : std::span(scene_.mAnimations, scene_.mNumAnimations)) {
      for (const aiNodeAnim* channel : std::span(animation->mChannels, animation->mNumChannels))
        animated_.insert(channel->mNodeName.C_Str());
    }
  }

  void Write() {
    const aiNode& root = *scene_.mRootNode;
    if (root.mNumMeshes > 0)
      drawn_.emplace_back(&root, writer_.AddNode(std::nullopt, "mesh", source_.file_from_root()));
    for (const aiNode* child : std::span(root.mChildren, root.mNumChildren))
      AddNode(*child, std::nullopt, source_.file_from_root());
    for (const auto& [node, index] : drawn_) AddMeshes(*node, index);
    WriteAnimations(scene_, nodes_, writer_);
  }

 private:
  // Assimp makes a node of each step of an FBX pivot. Those that do not move are folded into
  // `parent_from_above`, so that the parts are the file's own.
  void AddNode(const aiNode& node, std::optional<size_t> parent, glm::dmat4 parent_from_above) {
    const std::string name = node.mName.C_Str();
    const bool moves = animated_.contains(name);
    if (moves && parent_from_above != glm::dmat4(1))
      parent = writer_.AddNode(parent, PartNameOf(name) + " pivot",
                               std::exchange(parent_from_above, glm::dmat4(1)));
    glm::dmat4 transform = parent_from_above * ToGlm(node.mTransformation);
    if (moves || node.mNumMeshes > 0 || !absl::StrContains(name, kPivotMark)) {
      parent = writer_.AddNode(parent, PartNameOf(name), std::exchange(transform, glm::dmat4(1)));
      nodes_.emplace(name, *parent);
      if (node.mMetaData != nullptr) AddProperties(*node.mMetaData, writer_.node(*parent));
      if (node.mNumMeshes > 0) drawn_.emplace_back(&node, *parent);
    }
    for (const aiNode* child : std::span(node.mChildren, node.mNumChildren))
      AddNode(*child, parent, transform);
  }

  std::string PartNameOf(std::string name) const {
    if (const size_t mark = name.find(kPivotMark); mark != std::string::npos)
      name.replace(mark, std::strlen(kPivotMark), " ");
    // Assimp's own names for what has none.
    if (source_.format() == wire::ModelFormat::kStl && (name.empty() || name.starts_with('<')))
      return "mesh";
    return name.starts_with("$ColladaAutoName$") ? "" : name;
  }

  void AddMeshes(const aiNode& node, size_t index) {
    const std::vector<unsigned> numbers(node.mMeshes, node.mMeshes + node.mNumMeshes);
    if (const auto shared = shared_meshes_.find(numbers); shared != shared_meshes_.end()) {
      writer_.node(index)["mesh"] = shared->second;
      return;
    }
    std::vector<size_t> joints;
    std::vector<glm::mat4> joint_from_mesh;
    const JointOf joint_of = [&](const aiBone* bone) {
      const auto found = bone == nullptr ? nodes_.end() : nodes_.find(bone->mName.C_Str());
      const size_t joint = found == nodes_.end() ? index : found->second;
      const glm::mat4 matrix = found == nodes_.end() ? glm::dmat4(1) : ToGlm(bone->mOffsetMatrix);
      for (size_t i = 0; i < joints.size(); ++i) {
        if (joints[i] == joint && joint_from_mesh[i] == matrix) return static_cast<uint16_t>(i);
      }
      joints.push_back(joint);
      joint_from_mesh.push_back(matrix);
      return static_cast<uint16_t>(joints.size() - 1);
    };
    std::vector<Mesh> meshes;
    std::span<aiAnimMesh*> shapes;
    for (const unsigned number : numbers) {
      const aiMesh& mesh = *scene_.mMeshes[number];
      std::ranges::move(MeshesOf(source_, mesh, materials_.Get(mesh.mMaterialIndex), joint_of),
                        std::back_inserter(meshes));
      if (mesh.mNumAnimMeshes > shapes.size()) shapes = {mesh.mAnimMeshes, mesh.mNumAnimMeshes};
    }
    const std::optional<size_t> written = writer_.AddMesh(meshes);
    if (!written) return;
    WarnIfCoarse(node, meshes);
    writer_.node(index)["mesh"] = *written;
    for (const aiAnimMesh* shape : shapes) {
      nlohmann::json& mesh = writer_.at("meshes", *written);
      mesh["extras"]["targetNames"].push_back(shape->mName.C_Str());
      // For FBX, Assimp gives the weight at which a shape is whole.
      mesh["weights"].push_back(source_.format() == wire::ModelFormat::kFbx ? 0 : shape->mWeight);
    }
    if (joints.empty()) {
      shared_meshes_[numbers] = *written;
      return;
    }
    const size_t matrices = writer_.AddFloats("MAT4", joint_from_mesh);
    writer_.node(index)["skin"] =
        writer_.Add("skins", {{"joints", joints}, {"inverseBindMatrices", matrices}});
  }

  void WarnIfCoarse(const aiNode& node, const std::vector<Mesh>& meshes) {
    assets::Bounds bounds;
    for (const Mesh& mesh : meshes) {
      for (const glm::vec3& position : mesh.positions) bounds.Add(position);
    }
    // A float's steps are then over a thousandth of its size.
    if (glm::length(bounds.center()) > 16'000 * glm::length(bounds.half_size()))
      writer_.Warn(fmt::format(
          "{} lies so far from its origin that it has lost detail; export it as OBJ, PLY or glTF",
          wire::Quoted(PartNameOf(node.mName.C_Str()))));
  }

  static constexpr char kPivotMark[] = "_$AssimpFbx$_";

  const AssimpSource& source_;
  const aiScene& scene_;
  GlbWriter& writer_;
  AssimpMaterials materials_;
  std::set<std::string> animated_;
  std::map<std::string, size_t> nodes_;
  std::vector<std::pair<const aiNode*, size_t>> drawn_;
  std::map<std::vector<unsigned>, size_t> shared_meshes_;
};

}  // namespace

Output ConvertWithAssimp(const Input& input, wire::ModelFormat format) {
  const AssimpSource source(input, "", input.file, format);
  GlbWriter writer(input);
  SceneWriter(source, writer).Write();
  return std::move(writer).Finish(source.axes());
}

std::vector<Mesh> FlattenedMeshesOf(const AssimpSource& source, size_t fallback,
                                    GlbWriter& writer) {
  AssimpMaterials materials(source, writer);
  std::vector<Mesh> all;
  for (std::vector pending = {std::pair(source.scene().mRootNode, source.file_from_root())};
       !pending.empty();) {
    const auto [node, transform] = pending.back();
    pending.pop_back();
    for (const unsigned number : std::span(node->mMeshes, node->mNumMeshes)) {
      const aiMesh& from = *source.scene().mMeshes[number];
      const size_t material =
          materials.IsOwn(from.mMaterialIndex) ? materials.Get(from.mMaterialIndex) : fallback;
      for (Mesh& mesh : MeshesOf(source, from, material))
        Transform(all.emplace_back(std::move(mesh)), transform);
    }
    for (aiNode* child : std::span(node->mChildren, node->mNumChildren))
      pending.emplace_back(child, transform * ToGlm(child->mTransformation));
  }
  return all;
}

}  // namespace scenecast::convert
