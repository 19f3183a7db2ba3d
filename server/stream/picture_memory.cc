#include "server/stream/picture_memory.h"

#include "server/components/cameras/post.h"

namespace scenecast::stream {
namespace {

// For each pixel, as measured with a software rasteriser. The first has a colour and a depth
// target, the readback, and the picture before and after encoding.
constexpr uint64_t kPlainBytes = 24;
constexpr uint64_t kDepthAndIdsBytes = 44;
constexpr uint64_t kNormalBytes = 64;
constexpr uint64_t kFlowBytes = 24;
constexpr uint64_t kEffectsBytes = 60;
// An encoder's own pictures, and the frame that is sent while the next is drawn.
constexpr uint64_t kStreamBytes = 12;

// Finding the camera can take a walk over the scene, which only a large picture is worth.
constexpr uint64_t kSmallPixels = uint64_t{1920} * 1080;

uint64_t BytesOfAPixel(const scene::Shot& shot, const scene::Lookup& scene) {
  if (shot.size.pixels() <= kSmallPixels) return kPlainBytes;
  // At `high`, a still averages pictures whatever its camera asks for.
  const bool passes =
      HasEffects(scene::PostOf(shot, scene)) || shot.quality == scene::Quality::kHigh;
  return kPlainBytes + (passes ? kEffectsBytes : 0);
}

uint64_t BytesOfChannels(const v1::Channels& channels) {
  return (scene::WantsAny(channels) ? kDepthAndIdsBytes : 0) +
         (channels.normals() ? kNormalBytes : 0) + (channels.flow() ? kFlowBytes : 0);
}

}  // namespace

uint64_t BytesOfStill(const scene::Shot& shot, const v1::Channels& channels,
                      const scene::Lookup& scene) {
  return shot.size.pixels() * (BytesOfAPixel(shot, scene) + BytesOfChannels(channels));
}

uint64_t BytesOfView(const scene::Shot& shot, const v1::Channels& channels,
                     const scene::Lookup& scene) {
  return BytesOfStill(shot, channels, scene) + shot.size.pixels() * kStreamBytes;
}

}  // namespace scenecast::stream
