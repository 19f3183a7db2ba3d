#include "server/render/filament/gl/sample_buffers.h"

#include "server/render/filament/gl/gl_calls.h"

namespace scenecast::render {

SampleBuffers::SampleBuffers(Engine& engine, const filament::Texture& color,
                             const filament::Texture& depth, int samples)
    : engine_(engine),
      resolved_{&color, &depth},
      size_{static_cast<uint32_t>(color.getWidth()), static_cast<uint32_t>(color.getHeight())},
      samples_(samples),
      half_floats_(color.getFormat() == filament::Texture::InternalFormat::RGBA16F),
      memory_(engine.CountMemory(size_.pixels() * samples * (half_floats_ ? 12 : 8))) {}

SampleBuffers::~SampleBuffers() {
  engine_.OnDriverThread([names = names_] { std::ranges::for_each(*names, DeleteSampleBuffer); });
}

void SampleBuffers::Attach() {
  attached_ = true;
  const SampleFormat format = half_floats_ ? SampleFormat::kHalfFloats : SampleFormat::kSrgbBytes;
  engine_.OnDriverThread([&engine = engine_, names = names_, color = resolved_[0], size = size_,
                          samples = samples_, format] {
    *names = {NewSampleBuffer(size, format, samples),
              NewSampleBuffer(size, SampleFormat::kDepth, samples)};
    if (!ReplaceAttachments(engine.NameOf(color), (*names)[0], (*names)[1]))
      engine.Fail(absl::InternalError("a target cannot be given several samples in a pixel"));
  });
}

void SampleBuffers::Resolve(bool depth) const {
  const size_t which = depth ? 1 : 0;
  engine_.OnDriverThread(
      [&engine = engine_, names = names_, resolved = resolved_[which], size = size_, which] {
        ResolveSamples((*names)[which], engine.NameOf(resolved), size, which == 1);
      });
}

}  // namespace scenecast::render
