#include "server/assets/gltf/hierarchy.h"

#include <numbers>

#include <glm/gtc/type_ptr.hpp>

#include "server/assets/gltf/properties.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

void ReadTransform(const Item& node, ModelPart& part, Model& model) {
  if (const std::vector<double> numbers = node["matrix"].Numbers(16); !numbers.empty()) {
    part.parent_from_part = glm::dmat4(glm::dmat4x3(glm::make_mat4(numbers.data())));
    part.rest.pose = sim::Pose::Nearest(*part.parent_from_part);
    return;
  }
  const glm::dvec4 q = node["rotation"].VectorOr(glm::dvec4(0, 0, 0, 1));
  // Normalising it gives no rotation.
  if (glm::length(q) == 0) Warn(model, node["rotation"].path() + " is zero, so it is left out");
  part.rest.pose = {node["translation"].VectorOr(glm::dvec3(0)),
                    glm::normalize(glm::dquat(q.w, q.x, q.y, q.z)),
                    node["scale"].VectorOr(glm::dvec3(1))};
}

ModelPart ComponentOf(Document& document, const Item& node, size_t index) {
  ModelPart part{.name = node["name"].Name()};
  if (part.name.empty()) part.name = fmt::format("#{}", index);
  ReadTransform(node, part, document.model);
  const Item visible = node.Extension("KHR_node_visibility")["visible"];
  if (visible) document.Tolerate("the node shows", [&] { part.rest.visible = visible.Flag(); });
  if (node["camera"]) {
    const Item camera = document.Find("cameras", node["camera"]);
    document.Tolerate("the camera is left out", [&] { part.camera = CameraOf(camera); });
  }
  if (const Item index = node.Extension(kLights)["light"]) {
    const Item light = Document::Find(document.root().Extension(kLights)["lights"], index);
    document.Tolerate("the light is left out", [&] { part.light = LightOf(light); });
  }
  return part;
}

// Depth first, so that a list of the parts reads as a tree.
void ReadNodes(Document& document, Hierarchy& hierarchy) {
  const Item nodes = document["nodes"];
  std::vector<bool> has_parent(nodes.size());
  for (size_t i = 0; i < nodes.size(); ++i) {
    for (const Item& child : nodes.At(i)["children"].All()) {
      const Item node = Document::Find(nodes, child);
      if (has_parent[child.Count()]) node.Fail(" is in a cycle or has two parents");
      has_parent[child.Count()] = true;
    }
  }
  // A node, and its parent's part.
  std::vector<std::pair<size_t, size_t>> pending;
  for (size_t i = nodes.size(); i-- > 0;) {
    if (!has_parent[i]) pending.emplace_back(i, 0);
  }
  std::vector<ModelPart>& parts = document.model.parts;
  std::vector<glm::dmat4> model_from_part(1, glm::dmat4(1));
  std::vector<uint64_t> depths(1, 0);
  hierarchy.parts.resize(nodes.size());
  PropertyReader properties(document);
  while (!pending.empty()) {
    const auto [index, parent] = pending.back();
    pending.pop_back();
    const Item node = nodes.At(index);
    hierarchy.parts[index] = parts.size();
    ModelPart& part = parts.emplace_back(ComponentOf(document, node, index));
    part.parent = parent;
    document.Tolerate("its properties are left out",
                      [&] { part.properties = properties.Of(node); });
    part.components = properties.ComponentsOf(node);
    model_from_part.push_back(model_from_part[parent] * part.MatrixAt(part.rest.pose));
    if (!IsWithinReach(model_from_part.back())) node.Fail(": its transform is too large");
    node.Check(CheckLimit(document.services.limits, &Limits::max_hierarchy_depth,
                          depths.emplace_back(depths[parent] + 1), "levels of parts"));
    const Item children = node["children"];
    for (size_t i = children.size(); i-- > 0;)
      pending.emplace_back(children.At(i).Count(), parts.size() - 1);
  }
  if (const auto lost = std::ranges::find(hierarchy.parts, 0); lost != hierarchy.parts.end())
    nodes.At(lost - hierarchy.parts.begin()).Fail(" is in a cycle, or below one");
}

void ReadScenes(Document& document, Hierarchy& hierarchy) {
  Model& model = document.model;
  hierarchy.shown.assign(model.parts.size(), document["scenes"].size() == 0);
  for (const Item& item : document["scenes"].All()) {
    ModelScene& scene = model.scenes.emplace_back(ModelScene{item["name"].Name()});
    for (const Item& node : item["nodes"].All()) {
      size_t part = hierarchy.ComponentOf(document, node);
      if (model.parts[part].parent != 0)
        Warn(model, node.path() +
                        " names a node that has a parent, so the scene has the whole of its tree");
      while (model.parts[part].parent != 0) part = model.parts[part].parent;
      scene.roots.insert(part);
      hierarchy.shown[part] = true;
    }
  }
  if (document["scene"] && !model.scenes.empty()) {
    document.Find("scenes", document["scene"]);
    model.default_scene = document["scene"].Count();
  }
  for (size_t i = 1; i < model.parts.size(); ++i) {
    if (model.parts[i].parent != 0) hierarchy.shown[i] = hierarchy.shown[model.parts[i].parent];
  }
}

}  // namespace

ModelCamera CameraOf(const Item& item) {
  const bool orthographic = item["type"].Text() == "orthographic";
  const Item lens = item[orthographic ? "orthographic" : "perspective"];
  ModelCamera camera;
  if (orthographic) {
    camera.orthographic_height = std::clamp(2 * std::abs(lens["ymag"].Number()), 1e-6, 1e12);
  } else {
    camera.fov_degrees = std::clamp(glm::degrees(lens["yfov"].Number()), 0.01, 179.0);
  }
  camera.near = std::clamp(lens["znear"].Number(), 1e-6, 1e11);
  // With none it has no end, and depth has no precision left this far out anyway.
  camera.far =
      std::clamp(lens["zfar"].Number(std::max(1e3, camera.near * 1e6)), camera.near * 1.001, 1e12);
  return camera;
}

Light LightOf(const Item& item) {
  constexpr double kRightAngle = std::numbers::pi / 2;
  Light light;
  const std::string_view type = item["type"].Text();
  if (type == "directional") light.type = Light::Type::kDirectional;
  if (type == "spot") light.type = Light::Type::kSpot;
  if (light.type == Light::Type::kPoint && type != "point")
    item["type"].Fail(
        fmt::format(" is {}; it must be directional, point or spot", wire::Quoted(type)));
  light.color = glm::clamp(item["color"].VectorOr(light.color), 0.0F, 1.0F);
  light.intensity = item["intensity"].Clamped(1, 0, 1e9);
  light.range = item["range"].Clamped(0, 0, 1e9);
  light.outer_cone = item["spot"]["outerConeAngle"].Clamped(kRightAngle / 2, 1e-3, kRightAngle);
  light.inner_cone = item["spot"]["innerConeAngle"].Clamped(0, 0, light.outer_cone);
  return light;
}

Hierarchy ImportHierarchy(Document& document) {
  const Item nodes = document["nodes"];
  nodes.Check(CheckLimit(document.services.limits, &Limits::max_model_parts, nodes.size(),
                         "parts in the model"));
  document.ChargeModel(nodes, nodes.size() * sizeof(ModelPart));
  Hierarchy hierarchy;
  ReadNodes(document, hierarchy);
  ReadScenes(document, hierarchy);
  return hierarchy;
}

}  // namespace scenecast::assets::gltf
