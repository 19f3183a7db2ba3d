#include "wire/files/named_files.h"

#include <cstring>
#include <deque>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>

#include "wire/files/babylon_images.h"
#include "wire/files/formats.h"
#include "wire/files/gltf_container.h"
#include "wire/files/obj_text.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::wire {
namespace {

using Kind = NamedFile::Kind;

constexpr size_t kMostNamedFiles = 100'000;

// Those that are still to be visited. Each is added once, however often it is named.
class NameFinder {
 public:
  // `from` is the key of the file with these bytes, and is empty for the model.
  absl::Status Read(const NamedFile& from, std::string_view bytes) {
    from_ = from.key;
    if (from.kind == Kind::kMaterials) {
      ReadObj(bytes, /*materials=*/true);
      return absl::OkStatus();
    }
    ASSIGN_OR_RETURN(const ModelFormat format, ModelFormatOf(bytes));
    if (format == ModelFormat::kGltf) return ReadGltf(bytes);
    if (format == ModelFormat::kUrdf && from_.empty()) return ReadUrdf(bytes);
    if (format == ModelFormat::kObj) ReadObj(bytes, /*materials=*/false);
    if (format == ModelFormat::kCollada) ReadCollada(bytes);
    if (format == ModelFormat::kFbx) ReadFbx(bytes);
    if (format == ModelFormat::kPly) ReadPly(bytes);
    return absl::OkStatus();
  }

  // A robot's own package is the one that it names most.
  bool IsInOtherPackage(const NamedFile& file) const {
    const auto found = packages_.find(PackageOf(file.key));
    return found != packages_.end() && found->second < most_of_a_package_;
  }

  bool too_many() const { return keys_.size() > kMostNamedFiles; }

  std::deque<NamedFile> pending;

 private:
  void Add(NamedFile file) {
    if (file.key.empty() || too_many() || !keys_.insert(file.key).second) return;
    if (!from_.empty()) file.place = Shortened(from_, 200) + ": " + file.place;
    pending.push_back(std::move(file));
  }

  absl::Status ReadGltf(std::string_view bytes) {
    ASSIGN_OR_RETURN(const GltfChunks chunks, SplitGltf(bytes));
    ASSIGN_OR_RETURN(nlohmann::json root, ParseGltfJson(chunks.json));
    for (const Kind kind : {Kind::kBuffer, Kind::kImage}) {
      const char* list = kind == Kind::kBuffer ? "buffers" : "images";
      size_t index = 0;
      for (const nlohmann::json& item : root[list]) {
        const std::string place = fmt::format("{}[{}]", list, index++);
        const auto uri = item.find("uri");
        if (uri == item.end() || !uri->is_string() || IsDataUri(uri->get_ref<const std::string&>()))
          continue;
        const std::string name = DecodeUri(uri->get_ref<const std::string&>());
        // Only the importer knows whether a buffer that an extension stands in for is used.
        Add({from_.empty() ? name : KeyOfNamedFile(from_, name), kind, place,
             kind == Kind::kBuffer && from_.empty() && !item.contains("extensions")});
      }
    }
    if (from_.empty() && root.contains("outputNodes")) ReadBabylon(root["blocks"]);
    return absl::OkStatus();
  }

  void ReadBabylon(const nlohmann::json& blocks) {
    size_t index = 0;
    for (const nlohmann::json& block : blocks) {
      // A material may give another image in its place, so one that is out of reach is no error.
      if (const std::string_view uri = ImageUriOfBlock(block); !IsDataUri(uri))
        Add({.key = DecodeUri(uri),
             .place = fmt::format("blocks[{}]", index),
             .may_be_embedded = true});
      ++index;
    }
  }

  void ReadObj(std::string_view bytes, bool materials) {
    StatementReader reader(bytes);
    while (const Statement* statement = reader.Next()) {
      std::vector<std::string_view> names;
      if (materials && MapIn(*statement).shown) names = {MapIn(*statement).file};
      if (!materials && statement->keyword == "mtllib") names = LibrariesIn(*statement);
      for (const std::string_view name : names) {
        if (name.empty()) continue;
        NamedFile file{KeyOfObjFile(from_, name), materials ? Kind::kImage : Kind::kMaterials,
                       fmt::format("line {}", statement->line)};
        if (std::string path = KeyOfNamedFile(from_, name); path != file.key)
          file.original_path = std::move(path);
        Add(std::move(file));
      }
    }
  }

  void ReadCollada(std::string_view bytes) {
    pugi::xml_document document;
    document.load_buffer(bytes.data(), bytes.size(), pugi::parse_default | pugi::parse_trim_pcdata);
    for (const pugi::xml_node library : document.document_element().children("library_images")) {
      for (const pugi::xml_node image : library.children("image")) {
        const pugi::xml_node source = image.child("init_from");
        const std::string name =
            DecodeUri(source.child("ref").text().as_string(source.text().get()));
        if (!name.empty())
          Add({KeyOfNamedFile(from_, name), Kind::kImage,
               "image " + Quoted(image.attribute("id").value())});
      }
    }
  }

  // A name follows its property's own: with its length in a binary file, and in quotes in a text.
  void ReadFbx(std::string_view bytes) {
    constexpr std::string_view kProperty = "RelativeFilename";
    for (size_t at = 0; (at = bytes.find(kProperty, at)) != std::string_view::npos;) {
      at += kProperty.size();
      const std::string_view rest = bytes.substr(at, 4096);
      std::string_view name;
      if (uint32_t length = 0; rest.starts_with('S') && rest.size() > 5) {
        std::memcpy(&length, &rest[1], 4);
        name = rest.substr(5, length);
      } else if (const size_t quote = rest.find('"'); rest.starts_with(':') && quote < 8) {
        name = rest.substr(quote + 1, rest.find('"', quote + 1) - quote - 1);
      }
      if (!name.empty())
        Add({.key = KeyOfNamedFile(from_, name), .place = "a texture", .may_be_embedded = true});
    }
  }

  void ReadPly(std::string_view bytes) {
    StatementReader reader(bytes.substr(0, bytes.find("end_header")));
    while (const Statement* statement = reader.Next()) {
      if (const std::string_view name = PlyTextureIn(*statement); !name.empty())
        Add({KeyOfNamedFile(from_, name), Kind::kImage, fmt::format("line {}", statement->line)});
    }
  }

  absl::Status ReadUrdf(std::string_view bytes) {
    pugi::xml_document document;
    document.load_buffer(bytes.data(), bytes.size());
    const auto is_macro = [](pugi::xml_node node) {
      const auto has_expression = [](pugi::xml_attribute attribute) {
        return std::strstr(attribute.value(), "${") != nullptr ||
               std::strstr(attribute.value(), "$(") != nullptr;
      };
      return std::string_view(node.name()).starts_with("xacro:") ||
             (std::strcmp(node.parent().name(), "plugin") != 0 &&
              !node.find_attribute(has_expression).empty());
    };
    if (!document.find_node(is_macro).empty())
      return Error(
          v1::REASON_INVALID_ASSET,
          "it is a xacro file; expand it first, with: xacro robot.urdf.xacro > robot.urdf");
    const auto add = [&](pugi::xml_node element, Kind kind, const std::string& place) {
      const std::string_view name = element.attribute("filename").value();
      if (name.empty()) return;
      const std::string key = KeyOfNamedFile("", name);
      if (const std::string package = PackageOf(key); !package.empty())
        most_of_a_package_ = std::max(most_of_a_package_, ++packages_[package]);
      Add({key, kind, place});
    };
    const pugi::xml_node robot = document.document_element();
    for (const pugi::xml_node link : robot.children("link")) {
      const std::string place = "link " + Quoted(link.attribute("name").value());
      for (const pugi::xml_node visual : link.children("visual")) {
        add(visual.child("geometry").child("mesh"), Kind::kMesh, place);
        add(visual.child("material").child("texture"), Kind::kImage, place);
      }
    }
    for (const pugi::xml_node material : robot.children("material"))
      add(material.child("texture"), Kind::kImage,
          "material " + Quoted(material.attribute("name").value()));
    return absl::OkStatus();
  }

  std::string from_;
  std::set<std::string> keys_;
  // How often a robot names each.
  std::map<std::string, size_t> packages_;
  size_t most_of_a_package_ = 0;
};

}  // namespace

absl::Status VisitNamedFiles(std::string_view model, const VisitNamedFile& visit) {
  NameFinder finder;
  RETURN_IF_ERROR(finder.Read({.kind = Kind::kMesh}, model));
  for (; !finder.pending.empty(); finder.pending.pop_front()) {
    if (finder.too_many())
      return Error(v1::REASON_INVALID_ASSET,
                   fmt::format("it names over {} files", kMostNamedFiles));
    NamedFile& file = finder.pending.front();
    file.in_other_package = finder.IsInOtherPackage(file);
    const absl::StatusOr<std::optional<std::string_view>> visited = visit(file);
    RETURN_IF_ERROR(InContext(file.place, visited.status()));
    // The importer warns of a mesh that it cannot read.
    if (const std::optional<std::string_view>& bytes = *visited; bytes && NamesFiles(file))
      finder.Read(file, *bytes).IgnoreError();
  }
  return absl::OkStatus();
}

}  // namespace scenecast::wire
