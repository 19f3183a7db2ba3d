#include "server/convert/glb_writer.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <glm/gtc/type_ptr.hpp>

#include "server/assets/conversion/extensions.h"
#include "wire/status/errors.h"

namespace scenecast::convert {

size_t GlbWriter::Add(const char* list, nlohmann::json item) {
  root_[list].push_back(std::move(item));
  return root_[list].size() - 1;
}

size_t GlbWriter::AddNode(std::optional<size_t> parent, const std::string& name,
                          const glm::dmat4& parent_from_node) {
  const size_t index = Add("nodes", {{"name", name}});
  RequireWithin(input_.limits, &Limits::max_model_parts, index + 1, "parts in the model");
  RequireWithin(input_.limits, &Limits::max_hierarchy_depth,
                depths_.emplace_back(parent ? depths_[*parent] + 1 : 1), "levels of parts");
  const std::span numbers(glm::value_ptr(parent_from_node), 16);
  if (!std::ranges::all_of(numbers, [](double number) { return std::isfinite(number); })) {
    Warn(fmt::format("the transform of {} is not finite, and is left out", wire::Quoted(name)));
  } else if (parent_from_node != glm::dmat4(1)) {
    node(index)["matrix"] = std::vector(numbers.begin(), numbers.end());
  }
  parent ? node(*parent)["children"].push_back(index) : roots_.push_back(index);
  return index;
}

size_t GlbWriter::AddView(std::span<const std::byte> bytes) {
  const size_t offset = binary_.size();
  RequireWithin(input_.limits, &Limits::max_asset_bytes, offset + bytes.size(),
                "or more bytes in the converted file");
  binary_.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  binary_.resize((binary_.size() + 3) / 4 * 4);
  return Add("bufferViews", {{"buffer", 0}, {"byteOffset", offset}, {"byteLength", bytes.size()}});
}

size_t GlbWriter::AddAccessor(const char* type, int component_type, size_t count,
                              std::span<const std::byte> bytes) {
  const size_t view = AddView(bytes);
  return Add(
      "accessors",
      {{"bufferView", view}, {"type", type}, {"componentType", component_type}, {"count", count}});
}

nlohmann::json GlbWriter::PrimitiveOf(const Mesh& mesh) {
  constexpr int kUnsignedShort = 5123;
  constexpr int kUnsignedInt = 5125;
  triangles_ += mesh.corners == 3 ? std::max(mesh.indices.size(), mesh.positions.size()) / 3 : 0;
  RequireWithin(input_.limits, &Limits::max_triangles, triangles_, "triangles in the model");
  nlohmann::json primitive = {{"material", mesh.material},
                              {"mode", mesh.corners == 3 ? 4 : mesh.corners - 1}};
  const auto put = [&](nlohmann::json& attributes, const std::string& name, const char* type,
                       const auto& values) {
    if (!values.empty()) attributes[name] = AddFloats(type, values);
  };
  nlohmann::json& attributes = primitive["attributes"];
  put(attributes, "POSITION", "VEC3", mesh.positions);
  put(attributes, "NORMAL", "VEC3", mesh.normals);
  put(attributes, "COLOR_0", "VEC4", mesh.colors);
  for (size_t set = 0; set < mesh.uvs.size(); ++set)
    put(attributes, fmt::format("TEXCOORD_{}", set), "VEC2", mesh.uvs.at(set));
  for (size_t set = 0; set < mesh.joints.size() && !mesh.joints.at(set).empty(); ++set) {
    attributes[fmt::format("JOINTS_{}", set)] =
        AddAccessor("VEC4", kUnsignedShort, mesh.positions.size(),
                    std::as_bytes(std::span(mesh.joints.at(set))));
    put(attributes, fmt::format("WEIGHTS_{}", set), "VEC4", mesh.weights.at(set));
  }
  if (!mesh.indices.empty())
    primitive["indices"] = AddAccessor("SCALAR", kUnsignedInt, mesh.indices.size(),
                                       std::as_bytes(std::span(mesh.indices)));
  for (const Mesh::MorphTarget& target : mesh.morph_targets) {
    nlohmann::json& shifts = primitive["targets"].emplace_back();
    put(shifts, "POSITION", "VEC3", target.positions);
    put(shifts, "NORMAL", "VEC3", target.normals);
  }
  return primitive;
}

std::optional<size_t> GlbWriter::AddMesh(std::span<const Mesh> primitives) {
  nlohmann::json written;
  for (const Mesh& mesh : primitives) {
    if (!mesh.positions.empty()) written.push_back(PrimitiveOf(mesh));
  }
  if (written.empty()) return std::nullopt;
  return Add("meshes", {{"primitives", std::move(written)}});
}

size_t GlbWriter::AddMaterial(const Paint& paint) {
  const glm::vec4 color = glm::mix(paint.color, glm::vec4(1), glm::isnan(paint.color));
  nlohmann::json material = {{"name", paint.name},
                             {"doubleSided", true},
                             {"alphaMode", color.a < 1 ? "BLEND" : "OPAQUE"},
                             {"pbrMetallicRoughness",
                              {{"baseColorFactor", {color.r, color.g, color.b, color.a}},
                               {"roughnessFactor", paint.roughness},
                               {"metallicFactor", paint.metallic}}}};
  // These formats' surfaces are matte unless they say that they shine.
  if (paint.roughness == 1) material["extensions"]["KHR_materials_specular"]["specularFactor"] = 0;
  material.merge_patch(paint.more);
  const auto [entry, is_new] = materials_.try_emplace(material);
  if (is_new) entry->second = Add("materials", std::move(material));
  return entry->second;
}

std::optional<size_t> GlbWriter::AddTexture(const std::string& from, std::string_view name) {
  const auto* file = input_.Find(from, name);
  if (file == nullptr) {
    Warn(fmt::format("the texture {} is left out: it is missing", wire::Quoted(name)));
    return std::nullopt;
  }
  const auto [entry, is_new] = textures_.try_emplace(file->first);
  if (!is_new) return entry->second;
  files_.emplace(*file);
  const size_t image =
      Add("images", {{"uri", absl::StrReplaceAll(file->first, {{"%", "%25"}, {":", "%3A"}})}});
  return entry->second = Add("textures", {{"source", image}});
}

size_t GlbWriter::AddEmbeddedTexture(const std::string& name, std::string_view image) {
  const size_t view = AddView(std::as_bytes(std::span(image)));
  const size_t source = Add("images", {{"name", name}, {"bufferView", view}});
  return Add("textures", {{"source", source}});
}

void GlbWriter::Warn(const std::string& warning) {
  if (warnings_.size() < 16 && std::ranges::count(warnings_, warning) == 0)
    warnings_.push_back(warning);
}

Output GlbWriter::Finish(const Axes& axes, bool may_be_empty) && {
  if (!root_.contains("meshes") && !may_be_empty)
    throw std::runtime_error("it has nothing to draw");
  root_["scenes"] = nlohmann::json::array({{{"nodes", roots_}}});
  root_["buffers"] = nlohmann::json::array({{{"byteLength", binary_.size()}}});
  const glm::dquat& q = axes.rotation;
  root_["extensions"][assets::kSourceExtension] = {{"rotation", {q.x, q.y, q.z, q.w}},
                                                   {"metres", axes.metres},
                                                   {"declaresUp", axes.declares_up},
                                                   {"declaresUnit", axes.declares_unit},
                                                   {"warnings", warnings_}};
  std::string json = root_.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  json.resize((json.size() + 3) / 4 * 4, ' ');
  const auto word = [](size_t number) {
    const auto bits = static_cast<uint32_t>(number);
    return std::string(reinterpret_cast<const char*>(&bits), sizeof(bits));
  };
  constexpr size_t kHeaderBytes = 28;
  binary_.insert(0, "glTF" + word(2) + word(kHeaderBytes + json.size() + binary_.size()) +
                        word(json.size()) + "JSON" + json + word(binary_.size()) +
                        std::string("BIN\0", 4));
  return {std::move(binary_), std::move(files_)};
}

}  // namespace scenecast::convert
