#include "server/convert/assimp/source.h"

#include <deque>
#include <sstream>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <fmt/format.h>
#include <glm/gtc/type_ptr.hpp>
#include <pugixml.hpp>

#include "server/assets/geometry/local_origin.h"
#include "wire/files/gltf_container.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

using wire::ModelFormat;

// For Assimp the last of d and Tr counts. For us d does, and Tr 1 is opaque.
std::string PlainMtl(std::string_view file) {
  std::string storage;
  const std::string text(TextOf(file, storage));
  std::string plain;
  bool has_d = false;
  for (const absl::string_view line : absl::StrSplit(text, absl::ByAnyChar("\r\n"))) {
    wire::StatementReader reader({line.data(), line.size()});
    const wire::Statement* statement = reader.Next();
    if (statement == nullptr) continue;
    has_d = statement->keyword == "d" || (has_d && statement->keyword != "newmtl");
    if (float clear = 0;
        statement->keyword == "tr" &&
        (has_d || !absl::SimpleAtof(std::string(statement->rest), &clear) || clear >= 1))
      continue;
    plain.append(line.data(), line.size()) += '\n';
  }
  return plain;
}

// Serves Assimp the uploads in place of a disk.
class Uploads : public Assimp::IOSystem {
 public:
  Uploads(const Input& input, std::string key, std::string name, std::string_view file)
      : input_(input), key_(std::move(key)), name_(std::move(name)), file_(file) {}

  bool Exists(const char* name) const override { return BytesOf(name).has_value(); }
  char getOsSeparator() const override { return '/'; }
  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    std::optional<std::string_view> bytes = BytesOf(name);
    if (bytes && wire::ExtensionOfName(name) == ".mtl")
      bytes = libraries_.emplace_back(PlainMtl(*bytes));
    return bytes ? new Assimp::MemoryIOStream(reinterpret_cast<const uint8_t*>(bytes->data()),
                                              bytes->size())
                 : nullptr;
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

 private:
  std::optional<std::string_view> BytesOf(const std::string& name) const {
    if (name == name_) return file_;
    const auto* found = input_.Find(key_, wire::DecodeUri(name));
    return found == nullptr ? std::nullopt : std::optional(found->second);
  }

  const Input& input_;
  const std::string key_;
  const std::string name_;
  const std::string_view file_;
  std::deque<std::string> libraries_;
};

// Assimp reads only lower case, and only floats. So a survey's vertices are measured from `origin`.
std::string PlainTextStl(std::string_view text, glm::dvec3& origin) {
  const auto lines = absl::StrSplit(absl::string_view(text.data(), text.size()),
                                    absl::ByAnyChar("\r\n"), absl::SkipWhitespace());
  const auto vertex_in = [](absl::string_view line) -> std::optional<glm::dvec3> {
    line = absl::StripLeadingAsciiWhitespace(line);
    if (!absl::StartsWithIgnoreCase(line, "vertex")) return std::nullopt;
    const std::vector<absl::string_view> words =
        absl::StrSplit(line, absl::ByAnyChar(" \t"), absl::SkipEmpty());
    glm::dvec3 vertex;
    if (words.size() != 4 || !absl::SimpleAtod(words[1], &vertex.x) ||
        !absl::SimpleAtod(words[2], &vertex.y) || !absl::SimpleAtod(words[3], &vertex.z))
      throw std::runtime_error(fmt::format("the STL is damaged or cut short ({} is no vertex)",
                                           wire::Quoted(std::string(line))));
    return vertex;
  };
  assets::LocalOrigin local;
  absl::string_view last;
  for (const absl::string_view line : lines) {
    if (const auto vertex = vertex_in(line)) local.Add(*vertex);
    last = line;
  }
  if (local.empty() || !absl::StrContains(absl::AsciiStrToLower(last), "end"))
    throw std::runtime_error("the STL is empty, damaged or cut short");
  origin = local.Find();
  std::string plain;
  for (absl::string_view line : lines) {
    line = absl::StripLeadingAsciiWhitespace(line);
    if (const std::optional<glm::dvec3> vertex = vertex_in(line)) {
      const glm::vec3 near(*vertex - origin);
      fmt::format_to(std::back_inserter(plain), "vertex {} {} {}\n", near.x, near.y, near.z);
    } else if (absl::StartsWithIgnoreCase(line, "facet")) {
      // Its normal is not used, and exporters write anything there.
      plain += "facet normal 0 0 1\n";
    } else if (absl::StartsWithIgnoreCase(line, "solid")) {
      plain += "solid" + std::string(line.substr(5)) + "\n";
    } else if (absl::StartsWithIgnoreCase(line, "endsolid")) {
      plain += "endsolid\n";
    }
  }
  return plain;
}

// Assimp fails on space around a value, which an editor that formats XML puts there.
std::string PlainXml(std::string_view text) {
  pugi::xml_document document;
  if (const auto parsed =
          document.load_buffer(text.data(), text.size(),
                               pugi::parse_default | pugi::parse_trim_pcdata, pugi::encoding_utf8);
      !parsed)
    throw std::runtime_error(fmt::format("the COLLADA file is damaged or cut short ({} at byte {})",
                                         parsed.description(), parsed.offset));
  std::ostringstream plain;
  document.save(plain, "", pugi::format_raw | pugi::format_no_empty_element_tags);
  return std::move(plain).str();
}

Axes AxesOfFbx(const aiScene& scene) {
  const auto setting = [&]<typename T>(const char* name, T value) {
    if (scene.mMetaData != nullptr) scene.mMetaData->Get(name, value);
    return value;
  };
  const auto axis = [&](const char* name, const char* sign, int32_t usual) {
    glm::dvec3 direction(0);
    direction[std::clamp(setting(name, usual), 0, 2)] = setting(sign, int32_t{1}) < 0 ? -1 : 1;
    return direction;
  };
  const glm::dvec3 up = axis("UpAxis", "UpAxisSign", 1);
  glm::dvec3 front = axis("FrontAxis", "FrontAxisSign", 2);
  if (glm::dot(up, front) != 0) front = {up.z, up.x, up.y};
  // It is a float or a double, by Assimp's version.
  const double centimetres = setting("UnitScaleFactor", double{setting("UnitScaleFactor", 1.0F)});
  return {glm::quat_cast(glm::transpose(glm::dmat3(glm::cross(up, front), up, front))),
          centimetres / 100, true, true};
}

// Assimp has put them into the root's transform.
Axes AxesOfCollada(const aiScene& scene, std::string_view text) {
  const glm::dmat3 axes(ToGlm(scene.mRootNode->mTransformation));
  const double metres = glm::length(axes[0]);
  const std::string_view asset = text.substr(0, text.find("</asset>"));
  const auto has = [&](const char* tag) { return asset.find(tag) != std::string_view::npos; };
  if (!(metres > 0 && std::isfinite(metres)))
    throw std::runtime_error("the COLLADA file's unit is no length");
  return {glm::quat_cast(axes / metres), metres, has("<up_axis"), has("<unit")};
}

}  // namespace

glm::dmat4 ToGlm(const aiMatrix4x4& matrix) { return glm::transpose(glm::make_mat4(&matrix.a1)); }

AssimpSource::AssimpSource(const Input& input, std::string key, std::string_view file,
                           ModelFormat format)
    : key_(std::move(key)), format_(format) {
  static const std::map<ModelFormat, std::pair<const char*, const char*>> kNames = {
      {ModelFormat::kCollada, {"COLLADA", "dae"}},
      {ModelFormat::kFbx, {"FBX", "fbx"}},
      {ModelFormat::kGltf, {"glTF", "gltf"}},
      {ModelFormat::kObj, {"OBJ", "obj"}},
      {ModelFormat::kStl, {"STL", "stl"}}};
  if (!kNames.contains(format))
    throw std::runtime_error("a mesh must be an STL, COLLADA, OBJ, PLY, glTF or FBX file");
  const auto& [title, extension] = kNames.at(format);
  std::string storage;
  glm::dvec3 origin(0);
  if (const size_t length = format == ModelFormat::kStl ? wire::BinaryStlLength(file) : 0;
      length > 0) {
    RequireWithin(input.limits, &Limits::max_triangles, length / 50 - 1, "triangles in the model");
    file = file.substr(0, length);
    if (file.substr(80, 4) == std::string(4, '\0')) {
      const auto count = static_cast<uint32_t>(length / 50 - 1);
      file = storage.assign(file).replace(80, 4, reinterpret_cast<const char*>(&count), 4);
    }
  } else if (!file.starts_with("glTF") && !file.starts_with("Kaydara")) {
    file = TextOf(file, storage);
    if (format == ModelFormat::kStl) file = storage = PlainTextStl(file, origin);
    if (format == ModelFormat::kCollada) file = storage = PlainXml(file);
  }
  const std::string name =
      fmt::format("the model.{}", file.starts_with("glTF") ? "glb" : extension);
  importer_.SetIOHandler(new Uploads(input, key_, name, file));
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_COLLADA_USE_COLLADA_NAMES, true);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_CAMERAS, false);
  importer_.SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_LIGHTS, false);
  scene_ = importer_.ReadFile(name, aiProcess_Triangulate);
  if (scene_ == nullptr || scene_->mRootNode == nullptr) {
    const std::string cause = importer_.GetErrorString();
    if (absl::StrContains(cause, "old format version"))
      throw std::runtime_error(
          "the FBX is of a version before 2011; export it again, as FBX 2011 or later");
    throw std::runtime_error(fmt::format("the {} file is damaged or cut short ({})", title, cause));
  }
  if (format == ModelFormat::kFbx) {
    axes_ = AxesOfFbx(*scene_);
  } else if (format == ModelFormat::kCollada) {
    axes_ = AxesOfCollada(*scene_, file);
  } else {
    file_from_root_ = glm::translate(ToGlm(scene_->mRootNode->mTransformation), origin);
  }
}

}  // namespace scenecast::convert
