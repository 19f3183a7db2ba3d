// Builds the GLB that a conversion answers with. docs/reference/converted-models.md has its
// extensions.
#pragma once

#include <optional>
#include <span>

#include <glm/gtc/quaternion.hpp>
#include <nlohmann/json.hpp>

#include "server/convert/job.h"
#include "server/convert/mesh.h"

namespace scenecast::convert {

// Its colours are linear.
struct Paint {
  std::string name{};
  glm::vec4 color{1};
  float roughness = 1;
  float metallic = 0;
  // Textures and other members of a glTF material, which are merged in.
  nlohmann::json more = nlohmann::json::object();
};

// What takes a file's coordinates to ours.
struct Axes {
  glm::dquat rotation{1, 0, 0, 0};
  double metres = 1;
  bool declares_up = false;
  bool declares_unit = false;
};

// Each Add returns the index of what it adds.
class GlbWriter {
 public:
  // `input` outlives it.
  explicit GlbWriter(const Input& input) : input_(input) {}

  // With no parent it is a root.
  size_t AddNode(std::optional<size_t> parent, const std::string& name,
                 const glm::dmat4& parent_from_node = glm::dmat4(1));
  nlohmann::json& node(size_t index) { return root_["nodes"][index]; }
  // Nothing if all are empty.
  std::optional<size_t> AddMesh(std::span<const Mesh> primitives);
  // Equal ones are one. It is double-sided, since these formats seldom keep to one winding.
  size_t AddMaterial(const Paint& paint);
  // For the file that the one with the key `from` calls `name`. Nothing, and a warning, if it is
  // missing.
  std::optional<size_t> AddTexture(const std::string& from, std::string_view name);
  size_t AddEmbeddedTexture(const std::string& name, std::string_view image);
  // `type` is such as "VEC3".
  template <typename T>
  size_t AddFloats(const char* type, const std::vector<T>& values) {
    constexpr int kFloat = 5126;
    return AddAccessor(type, kFloat, values.size(), std::as_bytes(std::span(values)));
  }
  // To one of glTF's lists, such as "skins".
  size_t Add(const char* list, nlohmann::json item);
  nlohmann::json& at(const char* list, size_t index) { return root_[list][index]; }

  void Warn(const std::string& warning);

  // It throws if there is nothing to draw, unless `may_be_empty`.
  Output Finish(const Axes& axes, bool may_be_empty = false) &&;

 private:
  size_t AddView(std::span<const std::byte> bytes);
  size_t AddAccessor(const char* type, int component_type, size_t count,
                     std::span<const std::byte> bytes);
  nlohmann::json PrimitiveOf(const Mesh& mesh);

  const Input& input_;
  nlohmann::json root_ = {{"asset", {{"version", "2.0"}}}, {"scene", 0}};
  std::vector<size_t> roots_;
  std::vector<size_t> depths_;
  std::string binary_;
  uint64_t triangles_ = 0;
  std::vector<std::string> warnings_;
  std::map<nlohmann::json, size_t> materials_;
  // By key.
  std::map<std::string, size_t> textures_;
  std::map<std::string, std::string> files_;
};

}  // namespace scenecast::convert
