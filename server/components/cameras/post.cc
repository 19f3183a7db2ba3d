#include "server/components/cameras/post.h"

#include "scenecast/v1/post.pb.h"
#include "server/components/materials/shader_use.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

constexpr int kMostEffects = 8;
using Pairs = google::protobuf::RepeatedField<float>;

// A cubic that never overshoots, since the slope at a point is the harmonic mean of its
// neighbours'.
float Along(const Pairs& pairs, float level) {
  const int last = pairs.size() / 2 - 1;
  const auto point = [&](int i) { return glm::vec2(pairs[2 * i], pairs[2 * i + 1]); };
  if (last < 0) return level;
  if (level <= point(0).x || level >= point(last).x) return point(level <= point(0).x ? 0 : last).y;
  const auto secant = [&](int i) {
    const int first = std::clamp(i, 0, last - 1);
    const glm::vec2 step = point(first + 1) - point(first);
    return step.y / std::max(step.x, 1e-9F);
  };
  const auto slope = [&](int i) {
    const float product = secant(i - 1) * secant(i);
    return product > 0 ? 2 * product / (secant(i - 1) + secant(i)) : 0;
  };
  int i = 0;
  while (point(i + 1).x < level) ++i;
  const float width = point(i + 1).x - point(i).x;
  const float t = (level - point(i).x) / width;
  return glm::mix(point(i).y, point(i + 1).y, t * t * (3 - 2 * t)) +
         width * t * (1 - t) * (slope(i) * (1 - t) - slope(i + 1) * t);
}

absl::StatusOr<assets::ImageRef> CompileCurves(const v1::Curves& curves) {
  const std::pair<const char*, const Pairs*> lists[] = {{"red", &curves.red()},
                                                        {"green", &curves.green()},
                                                        {"blue", &curves.blue()},
                                                        {"all", &curves.all()}};
  for (const auto& [name, pairs] : lists) {
    bool rising = pairs->size() != 2 && pairs->size() <= 512;
    for (int i = 2; rising && i < pairs->size(); i += 2) rising = (*pairs)[i] > (*pairs)[i - 2];
    if (!rising) {
      return wire::FieldError(v1::REASON_INVALID_VALUE, std::string("curves.") + name,
                              "must have 2 to 256 pairs, whose first numbers rise");
    }
  }
  assets::Image table{.bitmap = {{256, 1}, std::vector<uint8_t>(size_t{4} * 256, 255)}};
  for (size_t level = 0; level < 256; ++level) {
    const float common = Along(curves.all(), static_cast<float>(level) / 255);
    for (size_t channel = 0; channel < 3; ++channel)
      table.bitmap.rgba[4 * level + channel] =
          std::lround(255 * std::clamp(Along(*lists[channel].second, common), 0.0F, 1.0F));
  }
  return std::make_shared<const assets::Image>(std::move(table));
}

Post SettingsOf(const v1::Post& message) {
  Post post{
      .fxaa = message.fxaa(),
      .msaa = static_cast<uint8_t>(FIELD_OR(message, msaa, 1)),
      .taa = message.taa(),
      .supersampling = static_cast<uint8_t>(FIELD_OR(message, supersampling, 1)),
      .exposure = message.exposure(),
      .grading = {FIELD_OR(message, contrast, 1), FIELD_OR(message, saturation, 1),
                  static_cast<Post::Grading::ToneMapper>(std::max(message.tone_mapper() - 1, 0))},
      .chromatic_aberration = message.chromatic_aberration(),
      .sharpen = message.sharpen(),
      .grain = message.grain()};
  if (const auto& in = message.ambient_occlusion(); message.has_ambient_occlusion())
    post.occlusion = {FIELD_OR(in, radius, 0.5F), FIELD_OR(in, strength, 1)};
  if (const auto& in = message.depth_of_field(); message.has_depth_of_field())
    post.focus = {FIELD_OR(in, focus_distance, 10), FIELD_OR(in, f_stop, 1.4F)};
  if (const auto& in = message.bloom(); message.has_bloom())
    post.bloom = {FIELD_OR(in, strength, 0.3F), static_cast<uint8_t>(FIELD_OR(in, levels, 6))};
  if (const auto& in = message.vignette(); message.has_vignette())
    post.vignette = {FIELD_OR(in, size, 0.5F), FIELD_OR(in, softness, 0.5F), ToLinear(in.color())};
  if (const auto& in = message.glow(); message.has_glow())
    post.glow = {FIELD_OR(in, strength, 1), FIELD_OR(in, radius, 0.02F)};
  return post;
}

}  // namespace

absl::StatusOr<Post> CompilePost(const v1::Post& message, assets::AssetCache& cache) {
  Post post = SettingsOf(message);
  if (message.has_curves()) {
    ASSIGN_OR_RETURN(post.curves, CompileCurves(message.curves()));
  }
  if (message.has_lut()) {
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadLut(message.lut()));
    post.lut = loaded.image;
  }
  RETURN_IF_ERROR(AtMost(kMostEffects, "effects", message.effects_size()));
  for (const v1::Shader& effect : message.effects()) {
    auto use = CompileShaderUse(effect, assets::ShaderCode::Kind::kEffect, cache);
    if (!use.ok())
      return wire::InField(fmt::format("effects[{}]", post.effects.size()), use.status());
    post.effects.push_back(*std::move(use));
  }
  return post;
}

Post AtQuality(const Post* post, Quality quality) {
  Post shown = post == nullptr ? Post() : *post;
  if (quality == Quality::kDraft || quality == Quality::kBalanced) {
    shown.fxaa = quality == Quality::kBalanced;
    shown.msaa = shown.supersampling = 1;
    shown.taa = false;
  }
  if (quality == Quality::kDraft) {
    shown.occlusion.reset();
    shown.focus.reset();
    shown.bloom.reset();
    shown.glow.reset();
  }
  if (quality == Quality::kHigh) {
    if (shown.supersampling < 4) shown.msaa = std::max<uint8_t>(shown.msaa, 4);
    shown.occlusion = shown.occlusion.value_or(Post::Occlusion());
  }
  return shown;
}

bool HasEffects(const Post& post) {
  return post.fxaa || post.msaa > 1 || post.taa || post.supersampling > 1 || post.occlusion ||
         post.focus || post.bloom || post.grading.contrast != 1 || post.grading.saturation != 1 ||
         post.vignette || post.glow || post.chromatic_aberration > 0 || post.sharpen > 0 ||
         post.curves != nullptr || post.lut != nullptr || post.grain > 0 || !post.effects.empty();
}

}  // namespace scenecast::scene
