#include "server/convert/ply.h"

#include <charconv>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include "server/assets/geometry/local_origin.h"
#include "server/assets/obj/polygon.h"
#include "server/assets/srgb.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

[[noreturn]] void FailPly(const std::string& problem) {
  throw std::runtime_error(fmt::format("the PLY is damaged or cut short ({})", problem));
}

struct PlyType {
  size_t bytes = 0;
  bool is_signed = false;
  bool real = false;

  static PlyType Named(std::string_view name) {
    static const std::map<std::string_view, PlyType> kTypes = {{"char", {1, true}},
                                                               {"int8", {1, true}},
                                                               {"uchar", {1}},
                                                               {"uint8", {1}},
                                                               {"short", {2, true}},
                                                               {"int16", {2, true}},
                                                               {"ushort", {2}},
                                                               {"uint16", {2}},
                                                               {"int", {4, true}},
                                                               {"int32", {4, true}},
                                                               {"uint", {4}},
                                                               {"uint32", {4}},
                                                               {"int64", {8, true}},
                                                               {"uint64", {8}},
                                                               {"float", {4, true, true}},
                                                               {"float32", {4, true, true}},
                                                               {"double", {8, true, true}},
                                                               {"float64", {8, true, true}}};
    const auto found = kTypes.find(name);
    if (found == kTypes.end()) FailPly(wire::Quoted(name) + " is no type");
    return found->second;
  }
};

struct PlyProperty {
  std::string name;
  PlyType type;
  // Of a list.
  std::optional<PlyType> length;
  // Of the row that was read last. One, unless it is a list.
  std::vector<double> values{};
};

struct PlyElement {
  std::string name;
  uint64_t count = 0;
  std::vector<PlyProperty> properties{};

  // The first that it has of these, or null.
  const PlyProperty* Find(std::initializer_list<std::string_view> names, bool list = false) const {
    for (const std::string_view wanted : names) {
      for (const PlyProperty& property : properties) {
        if (property.name == wanted && property.length.has_value() == list) return &property;
      }
    }
    return nullptr;
  }
};

class PlyParser {
 public:
  explicit PlyParser(std::string_view file) {
    constexpr std::string_view kEnd = "end_header";
    // A binary file's bytes are no text.
    left_ = file.substr(0, file.find(kEnd)).find("format binary") == std::string_view::npos
                ? TextOf(file, storage_)
                : file;
    const size_t end = left_.find(kEnd);
    if (end == std::string_view::npos) FailPly("its header has no end");
    wire::StatementReader reader(left_.substr(0, end));
    while (const wire::Statement* statement = reader.Next()) ReadHeader(*statement);
    // The first byte of binary data may look like a line's end.
    const bool crlf = left_.substr(0, end).ends_with("\r\n");
    left_.remove_prefix(end + kEnd.size());
    left_.remove_prefix(std::min(left_.size(), left_.find_first_not_of(' ')));
    left_.remove_prefix(std::min<size_t>(left_.size(), crlf ? 2 : 1));
  }

  void ReadRow(PlyElement& element) {
    for (PlyProperty& property : element.properties) {
      const double length = property.length ? Next(*property.length) : 1;
      if (!(length >= 0 && length <= static_cast<double>(left_.size())))
        FailPly("it ends inside its " + element.name + " list");
      property.values.resize(static_cast<size_t>(length));
      for (double& value : property.values) value = Next(property.type);
    }
  }

  std::vector<PlyElement> elements;
  std::vector<std::string> textures;

 private:
  void ReadHeader(const wire::Statement& statement) {
    const auto& words = statement.words;
    if (statement.keyword == "format" && !words.empty()) format_ = words[0];
    if (const std::string_view name = wire::PlyTextureIn(statement); !name.empty())
      textures.emplace_back(name);
    if (statement.keyword == "element") {
      if (words.size() < 2 ||
          !absl::SimpleAtoi(std::string(words[1]), &elements.emplace_back().count))
        FailPly(fmt::format("line {} gives no count", statement.line));
      elements.back().name = words[0];
    }
    if (statement.keyword != "property") return;
    const bool list = !words.empty() && words[0] == "list";
    if (elements.empty() || words.size() < (list ? 4 : 2))
      FailPly(fmt::format("line {} is no property", statement.line));
    elements.back().properties.push_back(
        {absl::AsciiStrToLower(std::string(words[list ? 3 : 1])),
         PlyType::Named(words[list ? 2 : 0]),
         list ? std::optional(PlyType::Named(words[1])) : std::nullopt});
  }

  double NextWord() {
    left_.remove_prefix(std::ranges::find_if_not(left_, absl::ascii_isspace) - left_.begin());
    const absl::string_view word(left_.data(),
                                 std::ranges::find_if(left_, absl::ascii_isspace) - left_.begin());
    left_.remove_prefix(word.size());
    double number = 0;
    if (!absl::SimpleAtod(word, &number))
      FailPly(word.empty() ? "it ends early"
                           : wire::Quoted(std::string(word)) + " is not a number");
    return number;
  }

  double Next(const PlyType& type) {
    if (format_ == "ascii") return NextWord();
    if (left_.size() < type.bytes) FailPly("it ends early");
    const bool big_endian = format_ == "binary_big_endian";
    uint64_t bits = 0;
    for (size_t i = 0; i < type.bytes; ++i)
      bits = bits << 8 | static_cast<uint8_t>(left_[big_endian ? i : type.bytes - 1 - i]);
    left_.remove_prefix(type.bytes);
    if (type.real)
      return type.bytes == 8 ? std::bit_cast<double>(bits)
                             : std::bit_cast<float>(static_cast<uint32_t>(bits));
    const size_t unused = 64 - 8 * std::max<size_t>(type.bytes, 1);
    return type.is_signed ? static_cast<double>(static_cast<int64_t>(bits << unused) >> unused)
                          : static_cast<double>(bits);
  }

  std::string storage_;
  std::string_view left_;
  std::string format_ = "ascii";
};

// The colours of an element's rows.
class PlyColors {
 public:
  explicit PlyColors(const PlyElement& element)
      : channels_{element.Find({"red", "diffuse_red", "r", "f_dc_0"}),
                  element.Find({"green", "diffuse_green", "g", "f_dc_1"}),
                  element.Find({"blue", "diffuse_blue", "b", "f_dc_2"}), element.Find({"alpha"})} {}

  void TakeRow() {
    if (channels_[0] == nullptr || channels_[1] == nullptr || channels_[2] == nullptr) return;
    glm::vec4& color = colors_.emplace_back(0);
    for (int i = 0; i < 4; ++i)
      color[i] = channels_.at(i) == nullptr ? 0 : static_cast<float>(channels_.at(i)->values[0]);
  }

  // Linear. Empty if it has none.
  std::vector<glm::vec4> Take() {
    glm::vec4 most(0);
    for (const glm::vec4& color : colors_) most = glm::max(most, color);
    const float brightest = std::max({most.r, most.g, most.b});
    // Types do not tell the range: there are floats up to 255, and bytes in shorts.
    float full = 1;
    if (brightest > 1.5F || (brightest > 0 && !channels_[0]->type.real)) full = 255;
    if (brightest > 255) full = 65535;
    for (glm::vec4& color : colors_) {
      // A Gaussian splat has the first of its spherical harmonics.
      const glm::vec3 rgb = channels_[0]->name == "f_dc_0" ? 0.5F + 0.282095F * glm::vec3(color)
                                                           : glm::vec3(color) / full;
      // Scanners leave all of the alpha at 0.
      color = assets::LinearFromSrgb(
          glm::clamp(glm::vec4(rgb, most.a == 0 ? 1 : color.a / full), 0.0F, 1.0F));
    }
    return std::move(colors_);
  }

 private:
  std::array<const PlyProperty*, 4> channels_;
  std::vector<glm::vec4> colors_;
};

class PlyReader {
 public:
  explicit PlyReader(std::string_view file) : parser_(file) {}

  PlacedMeshes Read(const std::string& key, GlbWriter& writer) {
    for (PlyElement& element : parser_.elements) {
      if (element.properties.empty()) continue;
      if (element.name == "vertex" && mesh_.positions.empty()) {
        ReadVertices(element);
      } else {
        ReadOthers(element);
      }
    }
    if (mesh_.indices.empty()) {
      mesh_.corners = edges_.empty() ? 1 : 2;
      mesh_.indices = std::move(edges_);
      // A scan's colours have its light in them already.
      if (!mesh_.colors.empty()) mesh_.normals.clear();
    } else {
      FinishFaces();
    }
    Paint paint;
    if (std::ranges::any_of(mesh_.colors, [](const glm::vec4& color) { return color.a < 1; }))
      paint.more["alphaMode"] = "BLEND";
    PlacedMeshes placed{.origin = origin_};
    for (auto& [number, mesh] : SplitByTexture()) {
      Paint own = paint;
      if (const auto texture = number < parser_.textures.size()
                                   ? writer.AddTexture(key, parser_.textures[number])
                                   : std::nullopt)
        own.more["pbrMetallicRoughness"]["baseColorTexture"]["index"] = *texture;
      mesh.material = writer.AddMaterial(own);
      placed.meshes.push_back(std::move(mesh));
    }
    return placed;
  }

 private:
  std::map<size_t, Mesh> SplitByTexture() {
    std::map<size_t, Mesh> meshes;
    if (corner_textures_.empty() || corner_textures_.size() != mesh_.indices.size()) {
      meshes[0] = std::move(mesh_);
      return meshes;
    }
    std::map<size_t, std::vector<uint32_t>> indices;
    for (size_t i = 0; i < corner_textures_.size(); ++i)
      indices[corner_textures_[i]].push_back(mesh_.indices[i]);
    mesh_.indices = {};
    for (auto& [number, some] : indices) {
      Mesh& mesh = meshes[number] = mesh_;
      mesh.indices = std::move(some);
      Weld(mesh);
    }
    return meshes;
  }

  void ReadVertices(PlyElement& element) {
    using Three = std::array<const PlyProperty*, 3>;
    const Three place = {element.Find({"x"}), element.Find({"y"}), element.Find({"z"})};
    const Three normal = {element.Find({"nx", "normal_x"}), element.Find({"ny", "normal_y"}),
                          element.Find({"nz", "normal_z"})};
    const PlyProperty* u = element.Find({"s", "u", "texture_u"});
    const PlyProperty* v = element.Find({"t", "v", "texture_v"});
    if (std::ranges::count(place, nullptr) > 0) FailPly("its vertices have no x, y and z");
    const auto value = [](const Three& axes) {
      return glm::dvec3(axes[0]->values[0], axes[1]->values[0], axes[2]->values[0]);
    };
    const bool has_normals = std::ranges::count(normal, nullptr) == 0;
    PlyColors colors(element);
    std::vector<glm::dvec3> positions;
    assets::LocalOrigin local;
    for (uint64_t row = 0; row < element.count; ++row) {
      parser_.ReadRow(element);
      local.Add(positions.emplace_back(value(place)));
      if (has_normals) mesh_.normals.emplace_back(value(normal));
      if (u != nullptr && v != nullptr) mesh_.uvs[0].emplace_back(u->values[0], 1 - v->values[0]);
      colors.TakeRow();
    }
    origin_ = local.Find();
    mesh_.positions.reserve(positions.size());
    for (const glm::dvec3& position : positions) mesh_.positions.emplace_back(position - origin_);
    mesh_.colors = colors.Take();
    if (std::ranges::all_of(mesh_.normals, [](const glm::vec3& n) { return n == glm::vec3(0); }))
      mesh_.normals.clear();
  }

  uint32_t IndexOf(double number) const {
    if (!(number >= 0 && number < static_cast<double>(mesh_.positions.size())))
      FailPly(fmt::format("it names vertex {}, and has {}", number, mesh_.positions.size()));
    return static_cast<uint32_t>(number);
  }

  void ReadOthers(PlyElement& element) {
    const PlyProperty* corners = element.Find({"vertex_indices", "vertex_index"}, /*list=*/true);
    const PlyProperty* uvs = element.Find({"texcoord"}, /*list=*/true);
    const PlyProperty* texture =
        parser_.textures.size() > 1 ? element.Find({"texnumber"}) : nullptr;
    const std::array ends = {element.Find({"vertex1"}), element.Find({"vertex2"})};
    PlyColors colors(element);
    for (uint64_t row = 0; row < element.count; ++row) {
      parser_.ReadRow(element);
      if (element.name == "edge" && ends[0] != nullptr && ends[1] != nullptr)
        edges_.insert(edges_.end(), {IndexOf(ends[0]->values[0]), IndexOf(ends[1]->values[0])});
      if (corners == nullptr) continue;
      if (element.name == "tristrips") AddStrips(corners->values);
      if (element.name != "face") continue;
      const size_t before = mesh_.indices.size();
      AddFace(corners->values, parser_.textures.empty() ? nullptr : uvs);
      // One that names no texture gets none.
      if (texture != nullptr) {
        const auto count = static_cast<double>(parser_.textures.size());
        const double number = texture->values[0];
        corner_textures_.resize(
            mesh_.indices.size(),
            static_cast<uint32_t>(number >= 0 && number < count ? number : count));
      }
      for (size_t i = before; i < mesh_.indices.size(); ++i) colors.TakeRow();
    }
    if (element.name == "face") corner_colors_ = colors.Take();
  }

  void AddFace(const std::vector<double>& corners, const PlyProperty* uvs) {
    if (corners.size() < 3) return;
    outline_.clear();
    for (const double corner : corners) outline_.push_back(mesh_.positions[IndexOf(corner)]);
    for (const size_t i : assets::obj::Triangulate(outline_, work_)) {
      mesh_.indices.push_back(IndexOf(corners[i]));
      if (uvs != nullptr)
        corner_uvs_.push_back(2 * i + 1 < uvs->values.size()
                                  ? glm::vec2(uvs->values[2 * i], 1 - uvs->values[2 * i + 1])
                                  : glm::vec2(0));
    }
  }

  // -1 ends a strip.
  void AddStrips(const std::vector<double>& corners) {
    for (size_t i = 0, length = 0; i < corners.size(); ++i) {
      length = corners[i] < 0 ? 0 : length + 1;
      if (length >= 3)
        mesh_.indices.insert(mesh_.indices.end(),
                             {IndexOf(corners[i - 1 - length % 2]),
                              IndexOf(corners[i - 2 + length % 2]), IndexOf(corners[i])});
    }
  }

  void FinishFaces() {
    const size_t corners = mesh_.indices.size();
    const bool by_corner = corner_colors_.size() == corners || corner_uvs_.size() == corners;
    if (by_corner) Unweld(mesh_);
    if (corner_colors_.size() == corners && mesh_.colors.empty())
      mesh_.colors = std::move(corner_colors_);
    if (corner_uvs_.size() == corners) mesh_.uvs[0] = std::move(corner_uvs_);
    if (mesh_.normals.empty()) {
      AddCreasedNormals(mesh_);
    } else if (by_corner) {
      Weld(mesh_);
    }
  }

  PlyParser parser_;
  Mesh mesh_;
  glm::dvec3 origin_{0};
  std::vector<uint32_t> edges_;
  std::vector<glm::vec4> corner_colors_;
  std::vector<glm::vec2> corner_uvs_;
  std::vector<uint32_t> corner_textures_;
  std::vector<glm::vec3> outline_;
  // For all the file's concave faces.
  uint64_t work_ = 100'000'000;
};

}  // namespace

PlacedMeshes ReadPly(const std::string& key, std::string_view file, GlbWriter& writer) {
  return PlyReader(file).Read(key, writer);
}

}  // namespace scenecast::convert
