// The OpenGL that Filament has no call for. Each is for a thread that has a context bound, and
// leaves its state as it found it. Numbers name OpenGL's objects.
#pragma once

#include <cstdint>
#include <optional>

#include <absl/functional/function_ref.h>
#include <absl/status/status.h>
#include <glm/vec4.hpp>

#include "server/batch/rectangle.h"

namespace scenecast::render {

// On the active unit.
uint32_t BoundTexture(bool array);

// Sets the colours, and the depth to the farthest. `layer` is for an array texture.
void ClearRectangle(uint32_t color, std::optional<uint32_t> layer, uint32_t depth,
                    const batch::Rectangle& rectangle, const glm::vec4& value);

// A renderbuffer with several samples in each pixel.
enum class SampleFormat { kSrgbBytes, kHalfFloats, kDepth };
uint32_t NewSampleBuffer(image::Size size, SampleFormat format, int samples);
void DeleteSampleBuffer(uint32_t buffer);
// Of the bound framebuffer, which keeps them. False unless it drew into `texture`, and is now
// complete.
bool ReplaceAttachments(uint32_t texture, uint32_t color_buffer, uint32_t depth_buffer);
// The bound framebuffer, or 0 unless it draws into `texture`.
uint32_t FramebufferOf(uint32_t texture);
// Has the framebuffer's next passes draw into `texture` too, or with 0 no longer.
void SetSecondAttachment(uint32_t framebuffer, uint32_t texture);
// Into a texture of the same format. Colours are averaged in linear light, and depth takes one
// sample.
void ResolveSamples(uint32_t buffer, uint32_t texture, image::Size size, bool depth);

// Whether any fragment is drawn between these two. Unlike the rest, the first leaves a query open,
// and the second waits for the device.
uint32_t BeginFragmentQuery();
bool EndFragmentQuery(uint32_t query);

// Unlike the rest, it leaves that state changed.
void DrawTrianglesAsLines(bool lines);

struct PixelFormat {
  int channels = 4;
  // Otherwise bytes.
  bool floats = false;

  size_t bytes() const { return static_cast<size_t>(channels) * (floats ? 4 : 1); }
};

// Makes the buffer if it is 0. What it held is lost.
void ResizePackBuffer(uint32_t& buffer, size_t bytes);
void DeletePackBuffer(uint32_t& buffer);
// Starts a copy of a texture into it, in rows from the bottom with no padding.
void PackTexture(uint32_t texture, image::Size size, PixelFormat format, uint32_t buffer,
                 size_t offset);
absl::Status ReadPackBuffer(uint32_t buffer, size_t bytes,
                            absl::FunctionRef<void(const std::byte*)> read);

// A word of 0, bound as the shader storage buffer that assets/shaders/loop_budget.h speaks of.
// Unlike the rest, it leaves that binding changed.
uint32_t BindOverrunFlag();
// Starts a copy of it.
void PackOverrunFlag(uint32_t flag, uint32_t buffer, size_t offset);

// It is signalled once the device has carried out the calls before it.
using GlFence = void*;
GlFence PlaceFence();
// Deletes it. The wait ends early if `check`, which is asked now and then, fails.
absl::Status AwaitFence(GlFence fence, absl::FunctionRef<absl::Status()> check);

}  // namespace scenecast::render
