#include "server/convert/assimp/mesh.h"

#include "server/assets/srgb.h"

namespace scenecast::convert {
namespace {

std::vector<glm::vec3> VectorsOf(const aiVector3D* vectors, size_t count) {
  std::vector<glm::vec3> copied;
  copied.reserve(vectors == nullptr ? 0 : count);
  for (size_t i = 0; vectors != nullptr && i < count; ++i) copied.push_back(ToGlm(vectors[i]));
  return copied;
}

// The heaviest eight of each vertex.
void AddInfluences(const aiMesh& from, const JointOf& joint_of, Mesh& mesh) {
  constexpr size_t kMost = 8;
  std::vector<std::vector<std::pair<float, uint16_t>>> influences(from.mNumVertices);
  for (const aiBone* bone : std::span(from.mBones, from.mNumBones)) {
    const uint16_t joint = joint_of(bone);
    for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
      if (weight.mWeight > 0) influences.at(weight.mVertexId).emplace_back(weight.mWeight, joint);
    }
  }
  for (size_t vertex = 0; vertex < influences.size(); ++vertex) {
    auto& own = influences[vertex];
    if (own.empty()) own = {{1, joint_of(nullptr)}};
    std::ranges::sort(own, std::greater());
    for (size_t i = 0; i < std::min(own.size(), kMost); ++i) {
      mesh.joints.at(i / 4).resize(influences.size(), glm::u16vec4(0));
      mesh.weights.at(i / 4).resize(influences.size(), glm::vec4(0));
      std::tie(mesh.weights.at(i / 4)[vertex][static_cast<int>(i % 4)],
               mesh.joints.at(i / 4)[vertex][static_cast<int>(i % 4)]) = own[i];
    }
  }
}

// Assimp has whole shapes, and glTF has their differences from the mesh.
void AddMorphTargets(const aiMesh& from, Mesh& mesh) {
  const auto shifts = [&](const aiVector3D* vectors, const std::vector<glm::vec3>& base) {
    std::vector<glm::vec3> moved = VectorsOf(vectors, base.size());
    for (size_t i = 0; i < moved.size(); ++i) moved[i] -= base[i];
    moved.resize(base.size(), glm::vec3(0));
    return moved;
  };
  for (const aiAnimMesh* shape : std::span(from.mAnimMeshes, from.mNumAnimMeshes)) {
    const bool fits = shape->mNumVertices == from.mNumVertices;
    mesh.morph_targets.push_back({shifts(fits ? shape->mVertices : nullptr, mesh.positions),
                                  shifts(fits ? shape->mNormals : nullptr, mesh.normals)});
  }
}

Mesh VerticesOf(const aiMesh& from, bool stl) {
  Mesh mesh{VectorsOf(from.mVertices, from.mNumVertices)};
  // An STL's are those of its faces, or wrong.
  if (!stl) mesh.normals = VectorsOf(from.mNormals, from.mNumVertices);
  for (size_t set = 0; set < mesh.uvs.size(); ++set) {
    for (const glm::vec3& uv : VectorsOf(from.mTextureCoords[set], from.mNumVertices))
      mesh.uvs.at(set).emplace_back(uv.x, 1 - uv.y);
  }
  for (const aiColor4D& color :
       std::span(from.mColors[0], from.mColors[0] == nullptr ? 0 : from.mNumVertices))
    mesh.colors.push_back(assets::LinearFromSrgb(glm::vec4(color.r, color.g, color.b, 1)));
  // Exporters leave a layer of colours that was never painted.
  if (std::ranges::all_of(mesh.colors,
                          [](const glm::vec4& color) { return color == glm::vec4(0, 0, 0, 1); }))
    mesh.colors.clear();
  return mesh;
}

}  // namespace

std::vector<Mesh> MeshesOf(const AssimpSource& source, const aiMesh& mesh, size_t material,
                           const JointOf& joint_of) {
  const bool stl = source.format() == wire::ModelFormat::kStl;
  std::map<size_t, std::vector<uint32_t>, std::greater<>> by_corners;
  for (const aiFace& face : std::span(mesh.mFaces, mesh.mNumFaces)) {
    if (face.mNumIndices < 1 || face.mNumIndices > 3) continue;
    std::vector<uint32_t>& indices = by_corners[face.mNumIndices];
    for (const uint32_t index : std::span(face.mIndices, face.mNumIndices)) {
      if (index >= mesh.mNumVertices)
        throw std::runtime_error(
            "it is damaged: a face names a vertex that its mesh does not have");
      indices.push_back(index);
    }
  }
  std::vector<Mesh> meshes;
  for (auto& [corners, indices] : by_corners) {
    Mesh& made = meshes.emplace_back(VerticesOf(mesh, stl));
    made.material = material;
    made.corners = corners;
    made.indices = std::move(indices);
    if (corners < 3) made.normals.clear();
    if (joint_of && mesh.HasBones()) AddInfluences(mesh, joint_of, made);
    if (joint_of) AddMorphTargets(mesh, made);
    const bool needs_normals =
        corners == 3 && made.normals.empty() && !stl && made.morph_targets.empty();
    needs_normals ? AddCreasedNormals(made) : Weld(made);
  }
  return meshes;
}

}  // namespace scenecast::convert
