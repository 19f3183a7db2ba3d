#include "server/assets/gltf/animation.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/assets/gltf/accessor.h"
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
    Clip& clip = document_.model.clips.emplace_back(Clip{animation["name"].Name()});
    for (const Item& channel : animation["channels"].All()) {
      static const std::map<std::string_view, Keyframes::Path> kPaths = {
          {"translation", Keyframes::Path::kPosition},
          {"rotation", Keyframes::Path::kRotation},
          {"scale", Keyframes::Path::kScale},
          {"weights", Keyframes::Path::kWeights}};
      const Item target = channel["target"];
      const auto path = kPaths.find(target["path"].Text());
      if (path == kPaths.end() || !target["node"]) {
        Warn(document_.model,
             "animations of anything but a node's transform and weights are left out");
        continue;
      }
      ModelPart& part = document_.model.parts[hierarchy_.ComponentOf(document_, target["node"])];
      size_t width = path->second == Keyframes::Path::kRotation ? 4 : 3;
      if (path->second == Keyframes::Path::kWeights) width = part.rest.weights.size();
      if (width == 0) continue;
      const Keyframes keyframes = KeyframesOf(
          Document::Find(animation["samplers"], channel["sampler"]), path->second, width);
      clip.seconds = std::max(clip.seconds, keyframes.seconds());
      part.channels.push_back({document_.model.clips.size() - 1, keyframes});
    }
  }

 private:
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
    if (rising_.insert(keyframes.times.get()).second && !std::ranges::is_sorted(*keyframes.times))
      sampler["input"].Fail(" has times that fall");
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
  std::set<const void*> rising_;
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

void ImportAnimations(Document& document, const Hierarchy& hierarchy) {
  AnimationReader reader(document, hierarchy);
  for (const Item& animation : document["animations"].All()) reader.Read(animation);
}

}  // namespace scenecast::assets::gltf
