#include "server/render/passes/post_processor.h"

namespace scenecast::render {
namespace {

// As finish.mat.in has them.
enum FinishFeature : uint32_t {
  kEncoded = 1,
  kGlow = 2,
  kAberration = 4,
  kSharpen = 8,
  kCurves = 16,
  kLut = 32,
  kGrain = 64,
};

constexpr float kShareOfNewFrame = 0.15F;

uint32_t FeaturesOf(const scene::Post& post) {
  const std::pair<bool, FinishFeature> uses[] = {
      {post.glow.has_value(), kGlow}, {post.chromatic_aberration > 0, kAberration},
      {post.sharpen > 0, kSharpen},   {post.curves != nullptr, kCurves},
      {post.lut != nullptr, kLut},    {post.grain > 0, kGrain}};
  uint32_t features = 0;
  for (const auto& [used, feature] : uses) features |= used ? feature : 0U;
  return features;
}

}  // namespace

bool HasEffects(const scene::Post& post) {
  return NeedsFilamentPost(post) || post.occlusion || post.taa || FeaturesOf(post) != 0 ||
         !post.effects.empty();
}

PostRoute RouteOf(const scene::Post& post, bool transparent, bool gpu_path) {
  PostRoute route{post};
  scene::Post& rest = route.rest;
  rest.exposure = 0;
  rest.grading.tone_mapper = scene::Post::Grading::ToneMapper::kNone;
  rest.fxaa = false;
  const bool fxaa_is_last = !post.taa && FeaturesOf(post) == 0 && post.effects.empty();
  if (transparent || NeedsFilamentPost(rest) || (post.fxaa && (gpu_path || !fxaa_is_last)))
    return {post};
  if (post.exposure != 0 || post.grading != rest.grading)
    route.tone_mapping = {std::exp2(post.exposure), post.grading.tone_mapper};
  route.fxaa = post.fxaa;
  return route;
}

glm::dvec2 JitterOf(size_t number) {
  // Each has a column and a row of its own, and lies far from the one before.
  constexpr std::array<glm::dvec2, kJitters> kSixteenths = {
      {{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {7, -7}, {-7, -1}, {3, 7}}};
  return kSixteenths[number % kJitters] / 16.0;
}

TargetRef PostProcessor::Accumulate(const ColorTarget& next, const Target& history, float share,
                                    const std::function<void(MaterialParameters&)>& set_motion) {
  TargetRef mixed = executor_.targets().Take(next.target->size, Format::RGBA16F);
  executor_.Filter({"accumulate"}, ViewportOf(*mixed), [&](MaterialParameters& parameters) {
    parameters.Set("share", share);
    parameters.Set("encoded", next.encoded);
    parameters.Set("moved", set_motion != nullptr);
    parameters.Set("source", next.target->color.get());
    parameters.Set("history", history.color.get(), kSmooth);
    parameters.Set("depth", history.color.get());
    if (set_motion) set_motion(parameters);
  });
  return mixed;
}

TargetRef PostProcessor::Average(const TargetRef& others, const ColorTarget& next, size_t count) {
  return Accumulate(next, others != nullptr ? *others : *next.target, 1 / static_cast<float>(count),
                    nullptr);
}

TargetRef PostProcessor::Continue(const History& history, const ColorTarget& next,
                                  const scene::Viewpoint& viewpoint, const Target& depth) {
  const image::Size size = next.target->size;
  const scene::Viewpoint& then = history.viewpoint;
  const glm::dmat4 history_from_camera =
      then.clip_from_camera(size) * glm::mat4_cast(glm::inverse(then.rotation)) *
      glm::translate(glm::dmat4(1), viewpoint.position - then.position) *
      glm::mat4_cast(viewpoint.rotation);
  const glm::dvec2 half = viewpoint.lens.HalfExtentAt(0, size);
  return Accumulate(next, *history.picture, kShareOfNewFrame, [&](MaterialParameters& parameters) {
    parameters.Set("historyFromCamera", history_from_camera);
    parameters.Set("extent", glm::vec4(half, viewpoint.lens.HalfExtentAt(1, size) - half));
    parameters.Set("farthest", static_cast<float>(viewpoint.lens.far));
    parameters.Set("depth", depth.color.get());
  });
}

TargetRef PostProcessor::ToneMap(const Target& light, const ToneMapping& mapping) {
  TargetRef mapped = executor_.targets().Take(light.size, Format::SRGB8_A8);
  executor_.Filter({"tone_map", mapping.features()}, ViewportOf(*mapped),
                   [&](MaterialParameters& parameters) {
                     parameters.Set("gain", mapping.gain);
                     parameters.Set("source", light.color.get());
                   });
  return mapped;
}

TargetRef PostProcessor::Matte(const Target& light, const Target& cover) {
  TargetRef joined = executor_.targets().Take(light.size, Format::SRGB8_A8);
  executor_.Filter({"matte"}, ViewportOf(*joined), [&](MaterialParameters& parameters) {
    parameters.Set("light", light.color.get());
    parameters.Set("cover", cover.color.get());
  });
  return joined;
}

// `deviation` is in pixels.
TargetRef PostProcessor::Blur(TargetRef source, float deviation) {
  const auto pass = [&](image::Size size, const glm::vec2& stride, int taps) {
    TargetRef next = executor_.targets().Take(size, Format::RGBA16F);
    executor_.Filter({"blur"}, ViewportOf(*next), [&](MaterialParameters& parameters) {
      parameters.Set("stride", glm::vec2(stride.x, stride.y));
      parameters.Set("taps", taps);
      parameters.Set("source", source->color.get(), kSmooth);
    });
    source = std::move(next);
  };
  const glm::vec2 stride = deviation / 2 / glm::vec2(source->size.width, source->size.height);
  while (stride.y * static_cast<float>(source->size.height) > 1.5F)
    pass({(source->size.width + 1) / 2, (source->size.height + 1) / 2}, {0, 0}, 0);
  pass(source->size, {stride.x, 0}, 6);
  pass(source->size, {0, stride.y}, 6);
  return source;
}

TargetRef PostProcessor::Grade(const ColorTarget& color, const scene::Post& post,
                               const TargetRef& emissive, uint32_t features, uint64_t tick) {
  const image::Size size = color.target->size;
  const TargetRef glow = post.glow
                             ? Blur(emissive, post.glow->radius * static_cast<float>(size.height))
                             : color.target;
  UploadBudget unlimited(executor_.engine(), {});
  const auto table = [&](const assets::ImageRef& image) {
    const uint32_t layers =
        image == nullptr || image->bitmap.size.height == 1 ? 1 : image->bitmap.size.width;
    return textures_.Of(image, {.layers = layers}, unlimited);
  };
  const GpuTextures::Ref curves = table(post.curves);
  const GpuTextures::Ref lut = table(post.lut);
  TargetRef graded = executor_.targets().Take(size, Format::SRGB8_A8);
  executor_.Filter({"finish", features | (color.encoded ? kEncoded : 0U)}, ViewportOf(*graded),
                   [&](MaterialParameters& parameters) {
                     parameters.Set("tick", static_cast<uint32_t>(tick));
                     parameters.Set("amounts",
                                    glm::vec4(post.glow ? post.glow->strength : 0,
                                              post.chromatic_aberration, post.sharpen, post.grain));
                     parameters.Set("source", color.target->color.get(), kSmooth);
                     parameters.Set("glow", glow->color.get(), kSmooth);
                     parameters.Set("curves", curves->get(), kSmooth);
                     parameters.Set("lut", lut->get(), kSmooth);
                   });
  return graded;
}

ColorTarget PostProcessor::Finish(ColorTarget color, const scene::Post& post,
                                  const TargetRef& emissive, const TargetRef& depth,
                                  bool transparent, uint64_t tick) {
  const uint32_t features = FeaturesOf(post);
  const bool usable =
      color.encoded ? !transparent && post.effects.empty()
                    : color.target->color->getFormat() == Format::SRGB8_A8 || !post.effects.empty();
  TargetRef picture =
      features == 0 && usable ? color.target : Grade(color, post, emissive, features, tick);
  const bool encoded = color.encoded && picture == color.target;
  color = {};
  for (const assets::ShaderUse& effect : post.effects) {
    TargetRef next = executor_.targets().Take(picture->size, Format::SRGB8_A8);
    executor_.Filter({"effect", 0, effect.code.get()}, ViewportOf(*next),
                     [&](MaterialParameters& parameters) {
                       std::array<glm::vec4, assets::ShaderCode::kMostParameters> values{};
                       std::ranges::copy(effect.values, values.begin());
                       parameters.Set("tick", static_cast<uint32_t>(tick));
                       parameters.Set("values", values);
                       parameters.Set("source", picture->color.get(), kSmooth);
                       parameters.Set("depth", (depth != nullptr ? depth : picture)->color.get());
                     });
    picture = std::move(next);
  }
  return {picture, encoded};
}

}  // namespace scenecast::render
