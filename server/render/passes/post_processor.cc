#include "server/render/passes/post_processor.h"

#include "server/render/passes/hdr_effects.h"

namespace scenecast::render {
namespace {

// As finish.mat.in has them.
enum FinishFeature : uint32_t {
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

PostRoute RouteOf(const scene::Post& post, bool transparent, bool gpu_path) {
  PostRoute route{post};
  if (post.exposure != 0 || post.grading.tone_mapper != scene::Post::Grading::ToneMapper::kNone)
    route.tone_mapping = {std::exp2(post.exposure), post.grading.tone_mapper};
  const bool fxaa_is_last = !post.taa && FeaturesOf(post) == 0 && post.effects.empty();
  route.fxaa = post.fxaa && fxaa_is_last && !transparent && !gpu_path;
  route.rest.fxaa = post.fxaa && !route.fxaa;
  return route;
}

glm::dvec2 JitterOf(size_t number, size_t count) {
  if (count != kJitters) {
    // Columns in turn, and rows by the golden ratio. They come in opposite pairs, so that their
    // mean is the middle.
    const double place = static_cast<double>(number % count) - static_cast<double>(count - 1) / 2;
    return {place / static_cast<double>(count), std::remainder(place * 0.618034, 1)};
  }
  // Each has a column and a row of its own, and lies far from the one before.
  constexpr std::array<glm::dvec2, kJitters> kSixteenths = {
      {{1, -3}, {-1, 3}, {5, 1}, {-3, -5}, {-5, 5}, {7, -7}, {-7, -1}, {3, 7}}};
  return kSixteenths[number % kJitters] / 16.0;
}

TargetRef PostProcessor::Accumulate(const Target& next, const Target& history, float share,
                                    float brightest,
                                    const std::function<void(MaterialParameters&)>& set_motion) {
  return executor_.Filter({"accumulate"}, next.size, Format::RGBA16F,
                          [&](MaterialParameters& parameters) {
                            parameters.Set("share", share);
                            parameters.Set("brightest", brightest);
                            parameters.Set("moved", set_motion != nullptr);
                            parameters.Set("source", next.color.get());
                            parameters.Set("history", history.color.get(), kSmooth);
                            parameters.Set("depth", history.color.get());
                            if (set_motion) set_motion(parameters);
                          });
}

TargetRef PostProcessor::Average(const TargetRef& others, const Target& next, size_t count,
                                 float brightest) {
  return Accumulate(next, others != nullptr ? *others : next, 1 / static_cast<float>(count),
                    brightest, nullptr);
}

TargetRef PostProcessor::Continue(const History& history, const Target& next,
                                  const scene::Viewpoint& viewpoint, const Target& depth) {
  const image::Size size = next.size;
  const scene::Viewpoint& then = history.viewpoint;
  const glm::dmat4 history_from_camera =
      then.clip_from_camera(size) * glm::mat4_cast(glm::inverse(then.rotation)) *
      glm::translate(glm::dmat4(1), viewpoint.position - then.position) *
      glm::mat4_cast(viewpoint.rotation);
  const glm::dvec2 half = viewpoint.lens.HalfExtentAt(0, size);
  return Accumulate(
      next, *history.picture, kShareOfNewFrame, 1, [&](MaterialParameters& parameters) {
        parameters.Set("historyFromCamera", history_from_camera);
        parameters.Set("extent", glm::vec4(half, viewpoint.lens.HalfExtentAt(1, size) - half));
        parameters.Set("farthest", static_cast<float>(viewpoint.lens.far));
        parameters.Set("depth", depth.color.get());
      });
}

TargetRef PostProcessor::Fxaa(const Target& picture) {
  return executor_.Filter(
      {"fxaa"}, picture.size, Format::SRGB8_A8,
      [&](MaterialParameters& parameters) { parameters.Set("source", picture.color.get()); });
}

TargetRef PostProcessor::Blur(TargetRef source, float deviation) {
  const auto pass = [&](image::Size size, const glm::vec2& stride, int taps) {
    source = executor_.Filter({"blur"}, size, Format::RGBA16F, [&](MaterialParameters& parameters) {
      parameters.Set("stride", glm::vec2(stride.x, stride.y));
      parameters.Set("taps", taps);
      parameters.Set("source", source->color.get(), kSmooth);
    });
  };
  const glm::vec2 stride = deviation / 2 / glm::vec2(source->size.width, source->size.height);
  while (stride.y * static_cast<float>(source->size.height) > 1.5F)
    pass({(source->size.width + 1) / 2, (source->size.height + 1) / 2}, {0, 0}, 0);
  pass(source->size, {stride.x, 0}, 6);
  pass(source->size, {0, stride.y}, 6);
  return source;
}

TargetRef PostProcessor::Grade(const TargetRef& color, const scene::Post& post,
                               const TargetRef& emissive, uint32_t features, uint64_t tick) {
  const image::Size size = color->size;
  const TargetRef glow =
      post.glow ? Blur(emissive, post.glow->radius * static_cast<float>(size.height)) : color;
  UploadBudget unlimited(executor_.engine(), {});
  const auto table = [&](const assets::ImageRef& image) {
    const uint32_t layers =
        image == nullptr || image->bitmap.size.height == 1 ? 1 : image->bitmap.size.width;
    return textures_.Of(image, {.layers = layers}, unlimited);
  };
  const GpuTextures::Ref curves = table(post.curves);
  const GpuTextures::Ref lut = table(post.lut);
  return executor_.Filter(
      {"finish", features}, size, Format::SRGB8_A8, [&](MaterialParameters& parameters) {
        parameters.Set("tick", static_cast<uint32_t>(tick));
        parameters.Set("amounts", glm::vec4(post.glow ? post.glow->strength : 0,
                                            post.chromatic_aberration, post.sharpen, post.grain));
        parameters.Set("source", color->color.get(), kSmooth);
        parameters.Set("glow", glow->color.get(), kSmooth);
        parameters.Set("curves", curves->get(), kSmooth);
        parameters.Set("lut", lut->get(), kSmooth);
      });
}

TargetRef PostProcessor::Finish(TargetRef picture, const scene::Post& post,
                                const TargetRef& emissive, const TargetRef& depth, uint64_t tick) {
  const uint32_t features = FeaturesOf(post);
  const bool usable = picture->color->getFormat() == Format::SRGB8_A8 || !post.effects.empty();
  if (features != 0 || !usable) picture = Grade(picture, post, emissive, features, tick);
  for (const assets::ShaderUse& effect : post.effects) {
    picture = executor_.Filter(
        {"effect", 0, effect.code.get()}, picture->size, Format::SRGB8_A8,
        [&](MaterialParameters& parameters) {
          std::array<glm::vec4, assets::ShaderCode::kMostParameters> values{};
          std::ranges::copy(effect.values, values.begin());
          parameters.Set("tick", static_cast<uint32_t>(tick));
          parameters.Set("values", values);
          parameters.Set("source", picture->color.get(), kSmooth);
          parameters.Set("depth", (depth != nullptr ? depth : picture)->color.get());
        });
  }
  return picture;
}

}  // namespace scenecast::render
