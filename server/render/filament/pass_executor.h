// Has Filament draw one pass at a time, each as a frame of its own.
#pragma once

#include <filament/Renderer.h>
#include <filament/SwapChain.h>
#include <filament/TextureSampler.h>
#include <filament/View.h>
#include <glm/gtc/quaternion.hpp>

#include "server/render/filament/draw_pool.h"
#include "server/render/filament/filament_post.h"
#include "server/render/filament/render_target.h"

namespace scenecast::render {

// Where a pass draws.
struct Viewport {
  filament::RenderTarget* target = nullptr;
  image::Size size;
  // From the bottom left.
  glm::uvec2 corner{0};
  // For the whole target. Without it, the colours stay.
  std::optional<glm::vec4> clear = glm::vec4(0);
};

inline Viewport ViewportOf(const Target& target, const glm::vec4& clear = glm::vec4(0)) {
  return {target.target.get(), target.size, {0, 0}, clear};
}

struct PassCamera {
  glm::dmat4 clip_from_camera{1};
  glm::dquat rotation{1, 0, 0, 0};
  double near = 0.1;
  double far = 1;
  // Null for no lights.
  filament::Scene* scene = nullptr;
  // Filament's own, of its directional light.
  bool shadows = false;
  // Only what is emissive shows.
  bool glow = false;
  // Null for none.
  const scene::Post* post = nullptr;
  bool transparent = false;
};

// Bilinear, with no mipmaps.
inline const filament::TextureSampler kSmooth(filament::TextureSampler::MagFilter::LINEAR);
inline const filament::TextureSampler kMipmapped(
    filament::TextureSampler::MinFilter::LINEAR_MIPMAP_LINEAR,
    filament::TextureSampler::MagFilter::LINEAR);

class PassExecutor {
 public:
  explicit PassExecutor(Engine& engine);

  // `set_up` gets the number of each request, and its instance.
  void Draw(const PassCamera& camera, const Viewport& viewport,
            std::span<const DrawPool::Request> requests,
            const std::function<void(size_t, filament::MaterialInstance&)>& set_up);
  // Runs a material of screen.txt over the whole viewport.
  void Filter(const MaterialKey& material, const Viewport& viewport,
              const std::function<void(filament::MaterialInstance&)>& set_up);

  // In rows from the top. `Pixel` is the channels of the target that are wanted: uint8_t for each
  // of four bytes, or one, two or four floats.
  template <typename Pixel>
  std::vector<Pixel> Read(const Target& target, const std::optional<batch::Rectangle>& only = {}) {
    using Texture = filament::Texture;
    constexpr bool kBytes = sizeof(Pixel) == 1;
    constexpr auto kFloats =
        sizeof(Pixel) == sizeof(float) ? Texture::Format::R : Texture::Format::RG;
    const batch::Rectangle part =
        only.value_or(batch::Rectangle{{0, 0}, {target.size.width, target.size.height}});
    std::vector<Pixel> pixels(part.size().pixels() * (kBytes ? 4 : 1));
    Read(target, part,
         kBytes || sizeof(Pixel) == 4 * sizeof(float) ? Texture::Format::RGBA : kFloats,
         kBytes ? Texture::Type::UBYTE : Texture::Type::FLOAT,
         std::as_writable_bytes(std::span(pixels)));
    return pixels;
  }
  // With `only`, the rest of `whole` stays.
  template <typename Pixel>
  void ReadInto(const Target& target, const std::optional<batch::Rectangle>& only,
                std::vector<Pixel>& whole) {
    std::vector<Pixel> part = Read<Pixel>(target, only);
    if (!only) return whole.swap(part);
    const size_t each = whole.size() / target.size.pixels();
    const size_t row = only->size().width * each;
    for (size_t y = 0; y < only->size().height; ++y)
      std::copy_n(
          &part[y * row], row,
          &whole[((target.size.height - only->high.y + y) * target.size.width + only->low.x) *
                 each]);
  }

  Engine& engine() const { return engine_; }
  RenderTargets& targets() { return targets_; }
  // 0, 1 and 2.
  filament::IndexBuffer* triangle() const { return triangle_.get(); }
  // Lets go of all that can be made again.
  void Clear();

 private:
  void Aim(const PassCamera& camera, const Viewport& viewport);
  void Read(const Target& target, const batch::Rectangle& part, filament::Texture::Format format,
            filament::Texture::Type type, std::span<std::byte> pixels);

  Engine& engine_;
  Engine::Owned<filament::SwapChain> swap_chain_;
  Engine::Owned<filament::Renderer> renderer_;
  OwnedEntity camera_entity_;
  filament::Camera* camera_;
  FilamentPost post_;
  Engine::Owned<filament::Scene> unlit_;
  Engine::Owned<filament::View> view_;
  Engine::Owned<filament::IndexBuffer> triangle_;
  RenderTargets targets_;
  DrawPool pool_;
};

}  // namespace scenecast::render
