#include "server/convert/three_mf.h"

#include <sstream>

#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <pugixml.hpp>

#include "server/assets/conversion/extensions.h"
#include "server/assets/geometry/local_origin.h"
#include "server/assets/srgb.h"
#include "server/convert/glb_writer.h"
#include "wire/files/formats.h"
#include "wire/files/gltf_container.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

[[noreturn]] void FailThreeMf(const std::string& problem) {
  throw std::runtime_error(fmt::format("the 3MF is damaged ({})", problem));
}

// A file may choose any prefix for an extension.
std::string_view WithoutPrefix(std::string_view name) { return name.substr(name.find(':') + 1); }

std::vector<pugi::xml_node> ElementsIn(pugi::xml_node parent) {
  std::vector<pugi::xml_node> elements;
  std::ranges::copy_if(parent.children(), std::back_inserter(elements),
                       [](pugi::xml_node node) { return node.type() == pugi::node_element; });
  return elements;
}

// From #RRGGBB or #RRGGBBAA. Exporters write an alpha of 0 for an opaque colour.
glm::vec4 ColorOfHex(std::string_view text) {
  uint32_t bits = 0;
  if (text.size() < 7 ||
      !absl::SimpleHexAtoi(std::string(text.substr(1)) + (text.size() == 7 ? "FF" : ""), &bits))
    return glm::vec4(1);
  const uint32_t alpha = bits & 255;
  return assets::LinearFromSrgb(
      glm::vec4(bits >> 24, bits >> 16 & 255, bits >> 8 & 255, alpha == 0 ? 255 : alpha) / 255.0F);
}

glm::dmat4 TransformOfItem(pugi::xml_node item) {
  glm::dmat4 matrix(1);
  std::istringstream numbers(item.attribute("transform").as_string("1 0 0 0 1 0 0 0 1 0 0 0"));
  for (int i = 0; i < 12; ++i) numbers >> matrix[i / 3][i % 3];
  if (!numbers) FailThreeMf("a transform does not have 12 numbers");
  return matrix;
}

// One XML file of the package.
struct ThreeMfPart {
  pugi::xml_document document;
  std::string text;
  // By ID.
  std::map<std::string, pugi::xml_node> resources;
};

// What triangles may name, each entry by its index.
struct PropertyGroup {
  // A material for each entry, or one for all.
  std::vector<size_t> materials;
  std::vector<glm::vec4> colors;
  std::vector<glm::vec2> uvs;
};

class ThreeMfReader {
 public:
  ThreeMfReader(const Input& input, const Zip& zip) : zip_(zip), writer_(input) {}

  Output Convert() && {
    static const std::map<std::string, double> kMetres = {
        {"micron", 1e-6}, {"millimeter", 1e-3}, {"centimeter", 0.01},
        {"inch", 0.0254}, {"foot", 0.3048},     {"meter", 1}};
    const std::string path = RootPath();
    const pugi::xml_node model = PartAt(path).document.document_element();
    const auto unit = kMetres.find(model.attribute("unit").as_string("millimeter"));
    if (unit == kMetres.end()) FailThreeMf("its unit is unknown");
    for (const pugi::xml_node item : model.child("build").children("item"))
      AddItem(path, item, std::nullopt);
    return std::move(writer_).Finish({assets::kFromZUp, unit->second, true, true});
  }

 private:
  std::string RootPath() {
    for (const pugi::xml_node link : PartAt("_rels/.rels").document.document_element()) {
      if (absl::EndsWith(link.attribute("Type").value(), "/3dmodel"))
        return link.attribute("Target").value();
    }
    FailThreeMf("it names no model");
  }

  std::optional<std::string> ReadPart(const std::string& path) const {
    std::optional<std::string> bytes = zip_.Read(path);
    return bytes ? std::move(bytes) : zip_.Read(wire::DecodeUri(path));
  }

  const ThreeMfPart& PartAt(const std::string& path) {
    const auto [entry, is_new] = parts_.try_emplace(path);
    ThreeMfPart& part = entry->second;
    if (!is_new) return part;
    part.text = ReadPart(path).value_or("");
    if (const auto parsed = part.document.load_buffer_inplace(part.text.data(), part.text.size());
        !parsed)
      FailThreeMf(fmt::format("{}: {}", wire::Quoted(path),
                              part.text.empty() ? "it is missing" : parsed.description()));
    for (const pugi::xml_node resource : part.document.document_element().child("resources"))
      part.resources[resource.attribute("id").value()] = resource;
    return part;
  }

  pugi::xml_node ResourceOf(const std::string& path, const std::string& id) {
    const auto& resources = PartAt(path).resources;
    const auto found = resources.find(id);
    return found == resources.end() ? pugi::xml_node() : found->second;
  }

  // An item of the build, or a component.
  void AddItem(std::string path, pugi::xml_node item, std::optional<size_t> parent) {
    for (const pugi::xml_attribute attribute : item.attributes()) {
      if (WithoutPrefix(attribute.name()) == "path") path = attribute.value();
    }
    const std::string id = item.attribute("objectid").value();
    const pugi::xml_node object = ResourceOf(path, id);
    if (object.empty()) FailThreeMf("it has no object " + wire::Quoted(id));
    auto [shape, is_new] = shapes_.try_emplace(object);
    if (is_new) shape->second = ShapeOf(path, object);
    const auto& [mesh, origin] = shape->second;
    const size_t node =
        writer_.AddNode(parent, object.attribute("name").as_string(("object " + id).c_str()),
                        glm::translate(TransformOfItem(item), origin));
    if (mesh) writer_.node(node)["mesh"] = *mesh;
    for (const pugi::xml_node holder : {object, item}) {
      if (const pugi::xml_attribute number = holder.attribute("partnumber"))
        writer_.node(node)["extras"]["partnumber"] = number.value();
      for (const pugi::xml_node entry : holder.child("metadatagroup").children("metadata"))
        writer_.node(node)["extras"][entry.attribute("name").value()] = entry.text().get();
    }
    for (const pugi::xml_node component : object.child("components").children("component"))
      AddItem(path, component, node);
  }

  const PropertyGroup& GroupOf(const std::string& path, const std::string& id) {
    const pugi::xml_node resource = ResourceOf(path, id);
    const auto [entry, is_new] = groups_.try_emplace(resource);
    PropertyGroup& group = entry->second;
    if (!is_new) return group;
    const std::string_view kind = WithoutPrefix(resource.name());
    Paint shared;
    for (const pugi::xml_node item : ElementsIn(resource)) {
      if (kind == "basematerials") {
        group.materials.push_back(writer_.AddMaterial(
            {item.attribute("name").value(), ColorOfHex(item.attribute("displaycolor").value())}));
      } else if (kind == "colorgroup") {
        // The specification has the first layer of colour opaque.
        group.colors.emplace_back(glm::vec3(ColorOfHex(item.attribute("color").value())), 1);
      } else if (kind == "texture2dgroup") {
        group.uvs.emplace_back(item.attribute("u").as_float(), 1 - item.attribute("v").as_float());
      } else {
        writer_.Warn(fmt::format("properties of the kind {} are left out", wire::Quoted(kind)));
      }
    }
    if (!group.uvs.empty()) {
      const std::string name =
          ResourceOf(path, resource.attribute("texid").value()).attribute("path").value();
      if (const std::optional<std::string> image = ReadPart(name)) {
        shared.more["pbrMetallicRoughness"]["baseColorTexture"]["index"] =
            writer_.AddEmbeddedTexture(name, *image);
      } else {
        writer_.Warn(fmt::format("the texture {} is left out: it is missing", wire::Quoted(name)));
      }
    }
    if (group.materials.empty()) group.materials = {writer_.AddMaterial(shared)};
    return group;
  }

  // Its mesh, and the point from which that is measured.
  std::pair<std::optional<size_t>, glm::dvec3> ShapeOf(const std::string& path,
                                                       pugi::xml_node object) {
    std::vector<glm::dvec3> positions;
    assets::LocalOrigin local;
    for (const pugi::xml_node vertex : object.child("mesh").child("vertices").children("vertex"))
      local.Add(positions.emplace_back(vertex.attribute("x").as_double(),
                                       vertex.attribute("y").as_double(),
                                       vertex.attribute("z").as_double()));
    const glm::dvec3 origin = local.Find();
    std::map<std::pair<const PropertyGroup*, size_t>, size_t> numbers;
    std::vector<Mesh> meshes;
    for (const pugi::xml_node triangle :
         object.child("mesh").child("triangles").children("triangle")) {
      const PropertyGroup& group =
          GroupOf(path, triangle.attribute("pid").as_string(object.attribute("pid").value()));
      const size_t first = triangle.attribute("p1").as_uint(object.attribute("pindex").as_uint());
      const auto entry = [](const auto& list, size_t index) {
        return list[std::min(index, list.size() - 1)];
      };
      const size_t material = entry(group.materials, first);
      const auto [number, is_new] = numbers.try_emplace({&group, material}, meshes.size());
      Mesh& mesh =
          is_new ? meshes.emplace_back(Mesh{.material = material}) : meshes[number->second];
      for (const auto& [vertex, property] :
           {std::pair("v1", "p1"), std::pair("v2", "p2"), std::pair("v3", "p3")}) {
        const size_t index = triangle.attribute(vertex).as_uint(UINT32_MAX);
        if (index >= positions.size())
          FailThreeMf(fmt::format("a triangle names vertex {}, and its object has {}", index,
                                  positions.size()));
        mesh.positions.emplace_back(positions[index] - origin);
        const size_t own = triangle.attribute(property).as_uint(first);
        if (!group.colors.empty()) mesh.colors.push_back(entry(group.colors, own));
        if (!group.uvs.empty()) mesh.uvs[0].push_back(entry(group.uvs, own));
      }
    }
    for (Mesh& mesh : meshes) Weld(mesh);
    return {writer_.AddMesh(meshes), origin};
  }

  const Zip& zip_;
  GlbWriter writer_;
  std::map<std::string, ThreeMfPart> parts_;
  std::map<pugi::xml_node, PropertyGroup> groups_;
  std::map<pugi::xml_node, std::pair<std::optional<size_t>, glm::dvec3>> shapes_;
};

}  // namespace

bool IsThreeMf(const Zip& zip) {
  return std::ranges::any_of(
             zip.paths(),
             [](const std::string& path) { return wire::ExtensionOfName(path) == ".model"; }) &&
         zip.Read("_rels/.rels");
}

Output ConvertThreeMf(const Input& input, const Zip& zip) {
  return ThreeMfReader(input, zip).Convert();
}

}  // namespace scenecast::convert
