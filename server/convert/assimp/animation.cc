#include "server/convert/assimp/animation.h"

#include <span>

namespace scenecast::convert {
namespace {

class AnimationWriter {
 public:
  AnimationWriter(const aiAnimation& animation, GlbWriter& writer)
      : writer_(writer),
        ticks_per_second_(animation.mTicksPerSecond > 0 ? animation.mTicksPerSecond : 25) {}

  void AddTransform(const aiNodeAnim& channel, size_t node) {
    const auto vector = [](const aiVectorKey& key) { return ToGlm(key.mValue); };
    const auto rotation = [](const aiQuatKey& key) {
      return glm::vec4(key.mValue.x, key.mValue.y, key.mValue.z, key.mValue.w);
    };
    AddKeys(node, "translation", "VEC3", std::span(channel.mPositionKeys, channel.mNumPositionKeys),
            vector);
    AddKeys(node, "rotation", "VEC4", std::span(channel.mRotationKeys, channel.mNumRotationKeys),
            rotation);
    AddKeys(node, "scale", "VEC3", std::span(channel.mScalingKeys, channel.mNumScalingKeys),
            vector);
  }

  // A key has only the targets that change there, so each is filled in between its own keys.
  void AddWeights(const aiMeshMorphAnim& channel, size_t node) {
    if (!writer_.node(node).contains("mesh")) return;
    const size_t targets =
        writer_.at("meshes", writer_.node(node)["mesh"]).value("weights", nlohmann::json()).size();
    const std::span keys(channel.mKeys, channel.mNumKeys);
    std::vector<float> weights(keys.size() * targets, 0);
    std::map<size_t, size_t> last_keys;
    for (size_t key = 0; key < keys.size(); ++key) {
      if (key > 0) std::copy_n(&weights[(key - 1) * targets], targets, &weights[key * targets]);
      for (size_t i = 0; i < keys[key].mNumValuesAndWeights; ++i) {
        const size_t target = keys[key].mValues[i];
        if (target >= targets) continue;
        const auto [last, is_first] = last_keys.try_emplace(target, 0);
        const size_t from = std::exchange(last->second, key);
        const double end = keys[key].mWeights[i];
        const double start = is_first ? end : weights[from * targets + target];
        const double span = keys[key].mTime - keys[from].mTime;
        for (size_t k = from; k <= key; ++k)
          weights[k * targets + target] = static_cast<float>(
              span > 0 ? std::lerp(start, end, (keys[k].mTime - keys[from].mTime) / span) : end);
      }
    }
    if (!weights.empty()) AddChannel(node, "weights", keys, writer_.AddFloats("SCALAR", weights));
  }

  void Finish(const std::string& name) {
    if (!channels_.empty())
      writer_.Add("animations", {{"name", name}, {"samplers", samplers_}, {"channels", channels_}});
  }

 private:
  template <typename Key, typename ValueOf>
  void AddKeys(size_t node, const char* path, const char* type, std::span<Key> keys,
               const ValueOf& value_of) {
    if (keys.empty()) return;
    std::vector<decltype(value_of(keys[0]))> values;
    std::ranges::transform(keys, std::back_inserter(values), value_of);
    AddChannel(node, path, keys, writer_.AddFloats(type, values));
  }

  template <typename Key>
  void AddChannel(size_t node, const char* path, std::span<Key> keys, size_t values) {
    std::vector<float> times;
    for (const Key& key : keys) times.push_back(static_cast<float>(key.mTime / ticks_per_second_));
    channels_.push_back(
        {{"sampler", samplers_.size()}, {"target", {{"node", node}, {"path", path}}}});
    const size_t input = writer_.AddFloats("SCALAR", times);
    samplers_.push_back({{"input", input}, {"output", values}});
  }

  GlbWriter& writer_;
  const double ticks_per_second_;
  nlohmann::json samplers_ = nlohmann::json::array();
  nlohmann::json channels_ = nlohmann::json::array();
};

}  // namespace

void WriteAnimations(const aiScene& scene, const std::map<std::string, size_t>& nodes,
                     GlbWriter& writer) {
  for (const aiAnimation* animation : std::span(scene.mAnimations, scene.mNumAnimations)) {
    AnimationWriter clip(*animation, writer);
    for (const aiNodeAnim* channel : std::span(animation->mChannels, animation->mNumChannels)) {
      if (const auto node = nodes.find(channel->mNodeName.C_Str()); node != nodes.end())
        clip.AddTransform(*channel, node->second);
    }
    for (const aiMeshMorphAnim* channel :
         std::span(animation->mMorphMeshChannels, animation->mNumMorphMeshChannels)) {
      // For FBX, the node's name is followed by "*" and the number of its mesh.
      const std::string name = channel->mName.C_Str();
      if (const auto node = nodes.find(name.substr(0, name.rfind('*'))); node != nodes.end())
        clip.AddWeights(*channel, node->second);
    }
    clip.Finish(animation->mName.C_Str());
  }
}

}  // namespace scenecast::convert
