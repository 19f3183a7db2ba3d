#include "server/assets/gltf/own_extensions.h"

#include <fmt/format.h>

#include "server/assets/conversion/extensions.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

// Posing a joint goes through all those that it follows.
constexpr size_t kLongestMimicChain = 16;

void FindLeaders(Model& model, const std::vector<std::string>& leaders) {
  std::map<std::string, size_t> numbers;
  for (size_t i = 0; i < model.joints.size(); ++i) numbers.emplace(model.joints[i].name, i);
  for (size_t i = 0; i < model.joints.size(); ++i) {
    if (leaders[i].empty()) continue;
    auto found = numbers.find(leaders[i]);
    for (size_t steps = 0; found != numbers.end() && !leaders[found->second].empty();)
      found = ++steps < kLongestMimicChain ? numbers.find(leaders[found->second]) : numbers.end();
    if (found != numbers.end()) {
      model.joints[i].leader = numbers.at(leaders[i]);
    } else {
      Warn(model, fmt::format("the joint {} mimics {}, which is missing, fixed or in a cycle",
                              wire::Quoted(model.joints[i].name), wire::Quoted(leaders[i])));
    }
  }
}

}  // namespace

void ImportSource(Document& document) {
  Model& model = document.model;
  const Item source = document.root().Extension(kSourceExtension);
  model.declares_up = !source || source["declaresUp"].Flag();
  model.declares_unit = !source || source["declaresUnit"].Flag();
  const glm::dvec4 q = source["rotation"].VectorOr(glm::dvec4(0, 0, 0, 1));
  model.parts[0].rest.pose = {glm::dvec3(0), glm::normalize(glm::dquat(q.w, q.x, q.y, q.z)),
                              glm::dvec3(std::clamp(source["metres"].Number(1), 1e-12, 1e12))};
  for (const Item& warning : source["warnings"].All())
    Warn(model, wire::Shortened(warning.Text(), 600));
}

void ImportJoints(Document& document, const Hierarchy& hierarchy) {
  Model& model = document.model;
  std::vector<std::string> leaders;
  const Item nodes = document["nodes"];
  for (size_t node = 0; node < hierarchy.parts.size(); ++node) {
    const Item item = nodes.At(node).Extension(kJointExtension);
    if (!item) continue;
    ModelPart& part = model.parts[hierarchy.parts[node]];
    part.joint = model.joints.size();
    Joint& joint = model.joints.emplace_back(Joint{item["name"].Name(), hierarchy.parts[node],
                                                   part.rest.pose, item["prismatic"].Flag()});
    if (const glm::dvec3 axis = item["axis"].VectorOr(joint.axis); glm::length(axis) > 0)
      joint.axis = glm::normalize(axis);
    std::tie(joint.lower, joint.upper) =
        std::minmax({item["lower"].Number(joint.lower), item["upper"].Number(joint.upper)});
    joint.multiplier = item["mimic"]["multiplier"].Number(1);
    joint.offset = item["mimic"]["offset"].Number(0);
    leaders.push_back(item["mimic"]["joint"].Name());
  }
  FindLeaders(model, leaders);
  for (const Joint& joint : model.joints) {
    model.parts[joint.part].parent_from_part.reset();
    model.parts[joint.part].rest.pose = joint.PoseAt(model.PositionOf(joint, {}));
  }
}

}  // namespace scenecast::assets::gltf
