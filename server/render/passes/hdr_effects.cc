#include "server/render/passes/hdr_effects.h"

namespace scenecast::render {
namespace {

// As tone_map.mat.in has them.
enum ToneMapFeature : uint32_t {
  kBloom = 1,
  kVignette = 2,
  kGraded = 4,
  kTransparent = 8,
  kKeepsBackground = 16
};
// As depth_of_field.mat.in has them.
enum FocusPass : uint32_t { kHalve = 1, kCircles, kTiles, kOwn, kFront, kCover, kJoin };

bool IsGraded(const scene::Post& post) {
  return post.grading.contrast != 1 || post.grading.saturation != 1;
}

image::Size Shrunk(image::Size size, uint32_t factor) {
  return {(size.width + factor - 1) / factor, (size.height + factor - 1) / factor};
}

TargetRef Defocused(PassExecutor& executor, const HdrPicture& picture,
                    const scene::Post::Focus& focus) {
  constexpr double kFilmHeight = 0.024;
  const image::Size size = picture.light->size;
  const double focal_length = kFilmHeight / 2 / picture.lens.HalfExtentAt(1, size).y;
  const double diameter = focal_length * focal_length / focus.f_stop /
                          std::max(focus.distance - focal_length, 1e-6) * size.height / kFilmHeight;
  picture.light->ResolveDepth();
  // Each stands for the picture until it is made.
  TargetRef source = picture.light;
  TargetRef circles = source;
  TargetRef tiles = source;
  TargetRef blurred = source;
  TargetRef front = source;
  TargetRef cover = source;
  const auto run = [&](FocusPass pass, uint32_t factor, Format format) {
    return executor.Filter({"depth_of_field", pass}, Shrunk(size, factor), format,
                           [&](MaterialParameters& parameters) {
                             parameters.Set("planes", PlanesOf(picture.lens));
                             parameters.Set("focus", glm::vec2(focus.distance, diameter / 4));
                             parameters.Set("source", TextureOf(source), kSmooth);
                             parameters.Set("depth", picture.light->depth.get());
                             parameters.Set("circles", TextureOf(circles));
                             parameters.Set("tiles", TextureOf(tiles), kSmooth);
                             parameters.Set("blurred", TextureOf(blurred), kSmooth);
                             parameters.Set("front", TextureOf(front), kSmooth);
                             parameters.Set("cover", TextureOf(cover), kSmooth);
                           });
  };
  source = run(kHalve, 2, Format::RGBA16F);
  circles = run(kCircles, 2, Format::RG32F);
  tiles = run(kTiles, 32, Format::RGBA16F);
  blurred = run(kOwn, 2, Format::RGBA16F);
  front = run(kFront, 2, Format::RGBA16F);
  cover = run(kCover, 2, Format::RGBA16F);
  source = picture.light;
  return run(kJoin, 1, Format::RGBA16F);
}

// The sum of a pyramid of blurs. Its first level is 360 pixels high, whatever the picture is, so
// that bloom has the same share of any.
TargetRef BloomOf(PassExecutor& executor, const TargetRef& light, size_t levels, float gain) {
  const auto step = [&](const TargetRef& source, image::Size size, float reach, float first_gain,
                        const TargetRef& finer) {
    return executor.Filter({"bloom"}, size, Format::RGBA16F, [&](MaterialParameters& parameters) {
      parameters.Set("gain", first_gain);
      parameters.Set("share", finer != nullptr ? 1.0F : 0.0F);
      parameters.Set("reach", reach / glm::vec2(size.width, size.height));
      parameters.Set("source", TextureOf(source), kSmooth);
      parameters.Set("finer", TextureOf(finer != nullptr ? finer : source));
    });
  };
  const double scale = std::min(360.0 / light->size.height, 2048.0 / light->size.width);
  const auto scaled = [&](uint32_t side) {
    return std::max(1U, static_cast<uint32_t>(side * scale));
  };
  std::vector pyramid = {
      step(light, {scaled(light->size.width), scaled(light->size.height)}, 0.5F, gain, nullptr)};
  while (pyramid.size() < levels)
    pyramid.push_back(step(pyramid.back(), Shrunk(pyramid.back()->size, 2), 0.5F, 0, nullptr));
  TargetRef sum = pyramid.back();
  for (size_t level = levels - 1; level-- > 0;)
    sum = step(sum, pyramid[level]->size, 1.2F, 0, pyramid[level]);
  return sum;
}

}  // namespace

bool HasHdrEffects(const scene::Post& post) {
  return post.focus || post.bloom || post.vignette || IsGraded(post);
}

TargetRef ApplyHdrEffects(PassExecutor& executor, const HdrPicture& picture,
                          const scene::Post& post, const ToneMapping& mapping) {
  const TargetRef light = post.focus ? Defocused(executor, picture, *post.focus) : picture.light;
  const TargetRef bloom =
      post.bloom ? BloomOf(executor, light, post.bloom->levels, mapping.gain) : light;
  const scene::Post::Vignette vignette = post.vignette.value_or(scene::Post::Vignette());
  const glm::vec3 background = Graded(picture.background.value_or(glm::vec3(0)), post.grading);
  const uint32_t features = mapping.features() | (post.bloom ? kBloom : 0U) |
                            (post.vignette ? kVignette : 0U) | (IsGraded(post) ? kGraded : 0U) |
                            (picture.transparent ? kTransparent : 0U) |
                            (picture.background ? kKeepsBackground : 0U);
  return executor.Filter(
      {"tone_map", features}, light->size, Format::SRGB8_A8, [&](MaterialParameters& parameters) {
        parameters.Set("amounts", glm::vec4(mapping.gain,
                                            post.bloom ? post.bloom->strength /
                                                             static_cast<float>(post.bloom->levels)
                                                       : 0,
                                            post.grading.contrast, post.grading.saturation));
        parameters.Set("vignetteColor", vignette.color);
        parameters.Set("vignette", glm::vec2(vignette.size, vignette.softness));
        parameters.Set("background", background);
        parameters.Set("backgroundLoss",
                       background - ToneMapping{1, mapping.mapper}.Apply(background));
        parameters.Set("source", TextureOf(light));
        parameters.Set("bloom", TextureOf(bloom), kSmooth);
      });
}

}  // namespace scenecast::render
