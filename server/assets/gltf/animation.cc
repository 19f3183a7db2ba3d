#include "server/assets/gltf/animation.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <glm/gtc/type_ptr.hpp>

#include "server/assets/gltf/accessor.h"
#include "server/assets/gltf/animated_properties.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

using sim::Keyframes;

Keyframes::Between BetweenOf(const Item& item) {
  if (item.Text() == "STEP") return Keyframes::Between::kStep;
  if (item.Text() == "CUBICSPLINE") return Keyframes::Between::kCubic;
  if (item && item.Text() != "LINEAR")
    item.Fail(
        fmt::format(" is {}; it must be LINEAR, STEP or CUBICSPLINE", wire::Quoted(item.Text())));
  return Keyframes::Between::kLinear;
}

class AnimationReader {
 public:
  AnimationReader(Document& document, const Hierarchy& hierarchy)
      : document_(document), hierarchy_(hierarchy) {}

  void Read(const Item& animation) {
    document_.model.clips.push_back({animation["name"].Name()});
    for (const Item& channel : animation["channels"].All())
      document_.Tolerate("that channel is left out", [&] { ReadChannel(animation, channel); });
  }

  void Finish(const Materials& materials) { properties_.Finish(hierarchy_, materials); }

 private:
  void ReadChannel(const Item& animation, const Item& channel) {
    const Item target = channel["target"];
    const Item sampler = Document::Find(animation["samplers"], channel["sampler"]);
    const Item pointer = target.Extension("KHR_animation_pointer")["pointer"];
    if (!pointer) {
      AddToPart(hierarchy_.ComponentOf(document_, target["node"]), target["path"],
                std::string(target["path"].Text()), sampler);
      return;
    }
    const std::vector<std::string> steps =
        absl::StrSplit(std::string(pointer.Text()), '/', absl::SkipEmpty());
    if (size_t node = 0; steps.size() > 2 && steps[0] == "nodes" &&
                         absl::SimpleAtoi(steps[1], &node) && node < hierarchy_.parts.size()) {
      AddToPart(hierarchy_.parts[node], pointer, absl::StrJoin(steps.begin() + 2, steps.end(), "/"),
                sampler);
      return;
    }
    const size_t width = Accessor(document_, sampler["output"]).components();
    properties_.Add(pointer, steps,
                    ChannelOf(KeyframesOf(sampler, Keyframes::Path::kWeights, width)));
  }

  // `named` is what gives the property's `name`.
  void AddToPart(size_t number, const Item& named, const std::string& name, const Item& sampler) {
    using enum Keyframes::Path;
    ModelPart& part = document_.model.parts[number];
    const size_t weights = part.rest.weights.size();
    const std::map<std::string, std::pair<Keyframes::Path, size_t>> paths = {
        {"translation", {kPosition, 3}},
        {"rotation", {kRotation, 4}},
        {"scale", {kScale, 3}},
        {"weights", {kWeights, weights}},
        {"extensions/KHR_node_visibility/visible", {kVisible, 1}}};
    size_t weight = 0;
    const bool one_weight = name.starts_with("weights/") &&
                            absl::SimpleAtoi(name.substr(name.find('/') + 1), &weight) &&
                            weight < weights;
    if (!one_weight && !paths.contains(name))
      named.Fail(fmt::format(" is {}, which cannot be animated", wire::Quoted(named.Text())));
    const auto [path, width] = one_weight ? std::pair(kOneWeight, size_t{1}) : paths.at(name);
    if (width == 0) return;
    Keyframes keyframes = KeyframesOf(sampler, path, width);
    keyframes.weight = weight;
    part.channels.push_back(ChannelOf(std::move(keyframes)));
  }

  // In the clip that is being read, which lasts at least as long.
  Channel ChannelOf(Keyframes keyframes) {
    std::vector<Clip>& clips = document_.model.clips;
    clips.back().seconds = std::max(clips.back().seconds, keyframes.seconds());
    return {clips.size() - 1, std::move(keyframes)};
  }

  Keyframes KeyframesOf(const Item& sampler, Keyframes::Path path, size_t width) {
    Keyframes keyframes{path, BetweenOf(sampler["interpolation"])};
    const Accessor times(document_, sampler["input"]);
    const Accessor values(document_, sampler["output"]);
    times.Require(1);
    const size_t wanted =
        times.count() * width * (keyframes.between == Keyframes::Between::kCubic ? 3 : 1);
    if (const size_t given = values.count() * values.components(); given != wanted)
      sampler["output"].Fail(
          fmt::format(" has {} numbers; its {} times need {}", given, times.count(), wanted));
    keyframes.times = NumbersOf(times);
    keyframes.values = NumbersOf(values);
    const auto [rising, is_new] = rising_.try_emplace(keyframes.times.get());
    if (is_new) rising->second = std::ranges::is_sorted(*keyframes.times);
    if (!rising->second) sampler["input"].Fail(" has times that fall");
    return keyframes;
  }

  Keyframes::Numbers NumbersOf(const Accessor& accessor) {
    Keyframes::Numbers& numbers = numbers_[accessor.item().path()];
    if (numbers != nullptr) return numbers;
    accessor.RequireData();
    document_.ChargeModel(accessor.item(),
                          accessor.count() * accessor.components() * sizeof(double));
    return numbers = std::make_shared<const std::vector<double>>(accessor.Numbers());
  }

  Document& document_;
  const Hierarchy& hierarchy_;
  std::map<std::string, Keyframes::Numbers> numbers_;
  std::map<const void*, bool> rising_;
  AnimatedProperties properties_{document_};
};

}  // namespace

void ImportSkins(Document& document, const Hierarchy& hierarchy) {
  for (const Item& item : document["skins"].All()) {
    Skin& skin = document.model.skins.emplace_back();
    for (const Item& joint : item["joints"].All())
      skin.joints.push_back(hierarchy.ComponentOf(document, joint));
    if (skin.joints.empty()) item["joints"].Fail(" is empty");
    document.ChargeModel(item, skin.joints.size() * sizeof(glm::dmat4));
    skin.joint_from_mesh.assign(skin.joints.size(), glm::dmat4(1));
    const Item index = item["inverseBindMatrices"];
    if (!index) continue;
    const Accessor matrices(document, index);
    matrices.Require(16);
    if (matrices.count() < skin.joints.size() || matrices.count() > UINT16_MAX + 1)
      index.Fail(
          fmt::format(" has {} matrices, for {} joints", matrices.count(), skin.joints.size()));
    matrices.RequireData();
    // Many skins may share one long list, so reading it counts each time.
    document.Charge(index, matrices.count() * sizeof(glm::dmat4));
    const std::vector<double> numbers = matrices.Numbers();
    for (size_t i = 0; i < skin.joints.size(); ++i)
      skin.joint_from_mesh[i] = glm::dmat4(glm::dmat4x3(glm::make_mat4(&numbers[16 * i])));
  }
}

void ImportAnimations(Document& document, const Hierarchy& hierarchy, const Materials& materials) {
  AnimationReader reader(document, hierarchy);
  for (const Item& animation : document["animations"].All()) reader.Read(animation);
  reader.Finish(materials);
}

}  // namespace scenecast::assets::gltf
