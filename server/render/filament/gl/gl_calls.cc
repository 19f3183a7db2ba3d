#include "server/render/filament/gl/gl_calls.h"

#include <array>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

namespace scenecast::render {
namespace {

GLint Integer(GLenum name) {
  GLint value = 0;
  glGetIntegerv(name, &value);
  return value;
}

// A framebuffer that is bound for as long as this lives.
class ScopedFramebuffer {
 public:
  explicit ScopedFramebuffer(GLenum target)
      : target_(target),
        before_(Integer(target == GL_READ_FRAMEBUFFER ? GL_READ_FRAMEBUFFER_BINDING
                                                      : GL_DRAW_FRAMEBUFFER_BINDING)) {
    glGenFramebuffers(1, &name_);
    glBindFramebuffer(target_, name_);
  }
  ScopedFramebuffer(const ScopedFramebuffer&) = delete;
  ~ScopedFramebuffer() {
    glBindFramebuffer(target_, before_);
    glDeleteFramebuffers(1, &name_);
  }

 private:
  const GLenum target_;
  const GLint before_;
  GLuint name_ = 0;
};

class ScopedPackBuffer {
 public:
  explicit ScopedPackBuffer(GLuint buffer) { glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer); }
  ScopedPackBuffer(const ScopedPackBuffer&) = delete;
  ~ScopedPackBuffer() { glBindBuffer(GL_PIXEL_PACK_BUFFER, before_); }

 private:
  const GLint before_ = Integer(GL_PIXEL_PACK_BUFFER_BINDING);
};

}  // namespace

uint32_t BoundTexture(bool array) {
  return Integer(array ? GL_TEXTURE_BINDING_2D_ARRAY : GL_TEXTURE_BINDING_2D);
}

void ClearRectangle(uint32_t color, std::optional<uint32_t> layer, uint32_t depth,
                    const batch::Rectangle& rectangle, const glm::vec4& value) {
  const ScopedFramebuffer framebuffer(GL_DRAW_FRAMEBUFFER);
  if (layer) {
    glFramebufferTextureLayer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, color, 0,
                              static_cast<GLint>(*layer));
  } else {
    glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, color, 0);
  }
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_TEXTURE_2D, depth, 0);

  std::array<GLint, 4> box{};
  std::array<GLboolean, 4> colors{};
  glGetIntegerv(GL_SCISSOR_BOX, box.data());
  glGetBooleanv(GL_COLOR_WRITEMASK, colors.data());
  const GLboolean depths = Integer(GL_DEPTH_WRITEMASK);
  const bool scissored = glIsEnabled(GL_SCISSOR_TEST) == GL_TRUE;
  const glm::ivec2 low = rectangle.low;
  const glm::ivec2 size = rectangle.high - rectangle.low;
  glEnable(GL_SCISSOR_TEST);
  glScissor(low.x, low.y, size.x, size.y);
  glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
  glDepthMask(GL_TRUE);
  // Filament's depth is reversed.
  constexpr float kFarthest = 0;
  glClearBufferfv(GL_COLOR, 0, &value.x);
  glClearBufferfv(GL_DEPTH, 0, &kFarthest);

  glDepthMask(depths);
  glColorMask(colors[0], colors[1], colors[2], colors[3]);
  glScissor(box[0], box[1], box[2], box[3]);
  if (!scissored) glDisable(GL_SCISSOR_TEST);
}

uint32_t NewSampleBuffer(image::Size size, SampleFormat format, int samples) {
  constexpr std::array<GLenum, 3> kFormats = {GL_SRGB8_ALPHA8, GL_RGBA16F, GL_DEPTH_COMPONENT32F};
  const GLint before = Integer(GL_RENDERBUFFER_BINDING);
  GLuint buffer = 0;
  glGenRenderbuffers(1, &buffer);
  glBindRenderbuffer(GL_RENDERBUFFER, buffer);
  glRenderbufferStorageMultisample(
      GL_RENDERBUFFER, samples, kFormats.at(static_cast<size_t>(format)),
      static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height));
  glBindRenderbuffer(GL_RENDERBUFFER, before);
  return buffer;
}

void DeleteSampleBuffer(uint32_t buffer) { glDeleteRenderbuffers(1, &buffer); }

uint32_t FramebufferOf(uint32_t texture) {
  GLint attached = 0;
  glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0,
                                        GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &attached);
  return attached == static_cast<GLint>(texture) ? Integer(GL_DRAW_FRAMEBUFFER_BINDING) : 0;
}

void SetSecondAttachment(uint32_t framebuffer, uint32_t texture) {
  constexpr std::array<GLenum, 2> kBuffers = {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1};
  const GLint before = Integer(GL_DRAW_FRAMEBUFFER_BINDING);
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT1, GL_TEXTURE_2D, texture, 0);
  glDrawBuffers(texture != 0 ? 2 : 1, kBuffers.data());
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, before);
}

bool ReplaceAttachments(uint32_t texture, uint32_t color_buffer, uint32_t depth_buffer) {
  if (FramebufferOf(texture) == 0) return false;
  glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                            color_buffer);
  glFramebufferRenderbuffer(GL_DRAW_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, GL_RENDERBUFFER,
                            depth_buffer);
  return glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

void ResolveSamples(uint32_t buffer, uint32_t texture, image::Size size, bool depth) {
  const ScopedFramebuffer from(GL_READ_FRAMEBUFFER);
  const ScopedFramebuffer to(GL_DRAW_FRAMEBUFFER);
  const GLenum attachment = depth ? GL_DEPTH_ATTACHMENT : GL_COLOR_ATTACHMENT0;
  glFramebufferRenderbuffer(GL_READ_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
  glFramebufferTexture2D(GL_DRAW_FRAMEBUFFER, attachment, GL_TEXTURE_2D, texture, 0);
  const bool scissored = glIsEnabled(GL_SCISSOR_TEST) == GL_TRUE;
  glDisable(GL_SCISSOR_TEST);
  const glm::ivec2 end(size.width, size.height);
  glBlitFramebuffer(0, 0, end.x, end.y, 0, 0, end.x, end.y,
                    depth ? GL_DEPTH_BUFFER_BIT : GL_COLOR_BUFFER_BIT, GL_NEAREST);
  if (scissored) glEnable(GL_SCISSOR_TEST);
}

void DrawTrianglesAsLines(bool lines) {
  glPolygonMode(GL_FRONT_AND_BACK, lines ? GL_LINE : GL_FILL);
}

uint32_t BeginFragmentQuery() {
  GLuint query = 0;
  glGenQueries(1, &query);
  glBeginQuery(GL_ANY_SAMPLES_PASSED, query);
  return query;
}

bool EndFragmentQuery(uint32_t query) {
  glEndQuery(GL_ANY_SAMPLES_PASSED);
  GLuint any = GL_FALSE;
  glGetQueryObjectuiv(query, GL_QUERY_RESULT, &any);
  glDeleteQueries(1, &query);
  return any != GL_FALSE;
}

void ResizePackBuffer(uint32_t& buffer, size_t bytes) {
  if (buffer == 0) glGenBuffers(1, &buffer);
  const ScopedPackBuffer bound(buffer);
  glBufferData(GL_PIXEL_PACK_BUFFER, static_cast<GLsizeiptr>(bytes), nullptr, GL_STREAM_READ);
}

void DeletePackBuffer(uint32_t& buffer) {
  glDeleteBuffers(1, &buffer);
  buffer = 0;
}

void PackTexture(uint32_t texture, image::Size size, PixelFormat format, uint32_t buffer,
                 size_t offset) {
  constexpr std::array<GLenum, 4> kChannels = {GL_RED, GL_RG, GL_RGB, GL_RGBA};
  const ScopedFramebuffer framebuffer(GL_READ_FRAMEBUFFER);
  const ScopedPackBuffer bound(buffer);
  glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
  const GLint alignment = Integer(GL_PACK_ALIGNMENT);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
  glReadPixels(0, 0, static_cast<GLsizei>(size.width), static_cast<GLsizei>(size.height),
               kChannels.at(format.channels - 1), format.floats ? GL_FLOAT : GL_UNSIGNED_BYTE,
               reinterpret_cast<void*>(offset));  // NOLINT(performance-no-int-to-ptr)
  glPixelStorei(GL_PACK_ALIGNMENT, alignment);
}

absl::Status ReadPackBuffer(uint32_t buffer, size_t bytes,
                            absl::FunctionRef<void(const std::byte*)> read) {
  const ScopedPackBuffer bound(buffer);
  const void* mapped =
      glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, static_cast<GLsizeiptr>(bytes), GL_MAP_READ_BIT);
  if (mapped == nullptr) return absl::InternalError("the picture's buffer does not map");
  read(static_cast<const std::byte*>(mapped));
  return glUnmapBuffer(GL_PIXEL_PACK_BUFFER) == GL_TRUE
             ? absl::OkStatus()
             : absl::InternalError("the picture's buffer was lost while it was read");
}

uint32_t BindOverrunFlag() {
  constexpr uint32_t kNone = 0;
  GLuint flag = 0;
  glGenBuffers(1, &flag);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, flag);
  glBufferData(GL_SHADER_STORAGE_BUFFER, sizeof(kNone), &kNone, GL_DYNAMIC_COPY);
  return flag;
}

void PackOverrunFlag(uint32_t flag, uint32_t buffer, size_t offset) {
  const ScopedPackBuffer bound(buffer);
  glBindBuffer(GL_SHADER_STORAGE_BUFFER, flag);
  glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
  glCopyBufferSubData(GL_SHADER_STORAGE_BUFFER, GL_PIXEL_PACK_BUFFER, 0,
                      static_cast<GLintptr>(offset), sizeof(uint32_t));
}

GlFence PlaceFence() {
  GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
  // Another context could otherwise wait for it for ever.
  glFlush();
  return fence;
}

absl::Status AwaitFence(GlFence fence, absl::FunctionRef<absl::Status()> check) {
  constexpr GLuint64 kNanoseconds = 100'000'000;
  auto* sync = static_cast<GLsync>(fence);
  absl::Status status;
  GLenum result = GL_TIMEOUT_EXPIRED;
  while (result == GL_TIMEOUT_EXPIRED && status.ok()) {
    result = glClientWaitSync(sync, 0, kNanoseconds);
    status = check();
  }
  if (result == GL_WAIT_FAILED) return absl::InternalError("the wait for the device failed");
  glDeleteSync(sync);
  return status;
}

}  // namespace scenecast::render
