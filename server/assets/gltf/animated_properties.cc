#include "server/assets/gltf/animated_properties.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "server/assets/gltf/material_factors.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

// Only what holds numbers or names, and not deeply, so that a copy at each tick costs little.
nlohmann::json SmallCopyOf(const nlohmann::json& json, size_t& room) {
  if (!json.is_object()) {
    const bool small =
        json.is_array()
            ? json.size() <= 4 && std::ranges::all_of(json, &nlohmann::json::is_number)
            : !json.is_string() || json.get_ref<const std::string&>().size() <= kLongestName;
    return small ? json : nlohmann::json();
  }
  nlohmann::json copy = nlohmann::json::object();
  for (auto member = json.begin(); member != json.end() && room > 0; ++member) {
    if (member.key() == "extras" || member.key().size() > kLongestName) continue;
    --room;
    copy[member.key()] = SmallCopyOf(member.value(), room);
  }
  return copy;
}

// Throws if the object does not read that way.
template <typename T>
T ReadWith(nlohmann::json object, const std::string& path,
           const std::vector<nlohmann::json::json_pointer>& pointers,
           std::span<const std::vector<float>> values, const std::function<T(const Item&)>& read) {
  try {
    for (size_t i = 0; i < pointers.size(); ++i) {
      if (!values[i].empty())
        object[pointers[i]] =
            values[i].size() == 1 ? nlohmann::json(values[i][0]) : nlohmann::json(values[i]);
    }
  } catch (const nlohmann::json::exception&) {
    Item(nullptr, path).Fail(" has no property where a pointer leads");
  }
  return read({&object, path});
}

}  // namespace

void AnimatedProperties::Add(const Item& pointer, std::span<const std::string> steps,
                             const Channel& channel) {
  constexpr size_t kMostProperties = 64;
  const bool light = steps.size() > 3 && steps[1] == kLights && steps[2] == "lights";
  if (light) steps = steps.subspan(2);
  const auto is_name = [](const std::string& step) {
    return !step.empty() && absl::ascii_isalpha(step[0]) && step != "extras" &&
           std::ranges::all_of(step, [](char c) { return absl::ascii_isalnum(c) || c == '_'; });
  };
  size_t index = 0;
  if (steps.size() < 3 || steps.size() > 8 ||
      !(light || steps[0] == "materials" || steps[0] == "cameras") ||
      !absl::SimpleAtoi(steps[1], &index) || !std::ranges::all_of(steps.subspan(2), is_name) ||
      channel.keyframes.width() > 4)
    pointer.Fail(fmt::format(" is {}, which cannot be animated", wire::Quoted(pointer.Text())));
  Item item = (light ? document_.root().Extension(kLights) : document_.root())[steps[0]].At(index);
  if (!item) pointer.Fail(fmt::format(": {} is out of range", item.path()));
  Object& object = (light                   ? lights_
                    : steps[0] == "cameras" ? cameras_
                                            : materials_)
                       .try_emplace(index, Object{item})
                       .first->second;
  if (object.properties.size() >= kMostProperties)
    pointer.Fail(": its object has too many animated properties");
  std::string within;
  for (const std::string& step : steps.subspan(2)) {
    within += "/" + step;
    item = item[step];
  }
  // If the file leaves it out, a fade has nothing to start from, and starts at the first keyframe.
  sim::AnimatedPose rest{.weights = std::vector<float>(channel.keyframes.width())};
  channel.keyframes.ApplyAt(0, rest);
  for (size_t i = 0; item && i < rest.weights.size(); ++i)
    rest.weights[i] = static_cast<float>((rest.weights.size() == 1 ? item : item.At(i)).Number());
  object.properties.try_emplace(within, AnimatedProperty{rest, {}})
      .first->second.channels.push_back(channel);
}

template <typename T>
std::shared_ptr<const Animated<T>> AnimatedProperties::Animate(const Object& object, const T& rest,
                                                               std::function<T(const Item&)> read) {
  auto animated = std::make_shared<Animated<T>>();
  std::vector<nlohmann::json::json_pointer> pointers;
  std::vector<std::vector<float>> first;
  for (const auto& [pointer, property] : object.properties) {
    pointers.emplace_back(pointer);
    first.push_back(property.rest.weights);
    animated->properties.push_back(property);
  }
  constexpr size_t kMostMembers = 256;
  size_t room = kMostMembers;
  nlohmann::json json = SmallCopyOf(object.item.json(), room);
  document_.ChargeModel(object.item, 256 * (kMostMembers - room + pointers.size()));
  if (!document_.Tolerate("its animation is left out",
                          [&] { ReadWith(json, object.item.path(), pointers, first, read); }))
    return nullptr;
  animated->make = [json = std::move(json), pointers, rest,
                    read](std::span<const std::vector<float>> values) {
    try {
      return ReadWith(json, "", pointers, values, read);
    } catch (const Failure&) {
      // A spline has overshot what a float can hold.
      return rest;
    }
  };
  return animated;
}

void AnimatedProperties::Finish(const Hierarchy& hierarchy, const Materials& materials) {
  Model& model = document_.model;
  for (const auto& [index, object] : materials_) {
    const SurfaceRef rest = materials.Find(index);
    if (rest == nullptr) continue;
    const auto read = [rest](const Item& material) {
      Surface surface = *rest;
      ReadFactors(material, surface);
      return std::make_shared<const Surface>(std::move(surface));
    };
    if (const auto animated = Animate<SurfaceRef>(object, rest, read))
      model.animated_surfaces[rest.get()] = *animated;
  }
  for (size_t i = 0; i < hierarchy.parts.size() && cameras_.size() + lights_.size() > 0; ++i) {
    const Item node = document_["nodes"].At(i);
    ModelPart& part = model.parts[hierarchy.parts[i]];
    if (const auto found = cameras_.find(node["camera"].Count(UINT64_MAX));
        found != cameras_.end() && part.camera)
      part.animated_camera = Animate<ModelCamera>(found->second, *part.camera, CameraOf);
    if (const auto found = lights_.find(node.Extension(kLights)["light"].Count(UINT64_MAX));
        found != lights_.end() && part.light)
      part.animated_light = Animate<Light>(found->second, *part.light, LightOf);
  }
}

}  // namespace scenecast::assets::gltf
