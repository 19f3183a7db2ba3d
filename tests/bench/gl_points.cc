#include "tests/bench/gl_points.h"

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>

#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr char kVertexShader[] = R"(#version 330
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
uniform mat4 clip_from_world;
out vec4 shade;
void main() {
  gl_Position = clip_from_world * vec4(position, 1);
  shade = color;
})";

constexpr char kFragmentShader[] = R"(#version 330
in vec4 shade;
out vec4 pixel;
void main() { pixel = shade; })";

void AttachShader(GLuint program, GLenum stage, const char* text) {
  const GLuint shader = glCreateShader(stage);
  glShaderSource(shader, 1, &text, nullptr);
  glCompileShader(shader);
  glAttachShader(program, shader);
}

template <typename Vector>
void SetAttribute(GLuint location, GLenum type, const std::vector<Vector>& values) {
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBuffer(GL_ARRAY_BUFFER, buffer);
  glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(values.size() * sizeof(Vector)),
               values.data(), GL_STATIC_DRAW);
  glVertexAttribPointer(location, Vector::length(), type, GL_TRUE, 0, nullptr);
  glEnableVertexAttribArray(location);
}

void AttachRenderbuffer(GLenum attachment, GLenum format, const glm::ivec2& size) {
  GLuint buffer = 0;
  glGenRenderbuffers(1, &buffer);
  glBindRenderbuffer(GL_RENDERBUFFER, buffer);
  glRenderbufferStorage(GL_RENDERBUFFER, format, size.x, size.y);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, attachment, GL_RENDERBUFFER, buffer);
}

}  // namespace

absl::StatusOr<std::unique_ptr<GlPoints>> GlPoints::Create(const std::string& device,
                                                           const test::PointCloud& cloud,
                                                           image::Size size) {
  auto self = std::make_unique<GlPoints>();
  ASSIGN_OR_RETURN(self->context_, render::EglContext::Open(device));
  if (!self->context_->Bind()) return absl::UnavailableError("cannot bind an OpenGL context");
  self->size_ = {size.width, size.height};
  self->count_ = static_cast<int>(cloud.positions.size());
  self->pixels_.resize(size.pixels() * 4);

  const GLuint program = glCreateProgram();
  AttachShader(program, GL_VERTEX_SHADER, kVertexShader);
  AttachShader(program, GL_FRAGMENT_SHADER, kFragmentShader);
  glLinkProgram(program);
  glUseProgram(program);
  self->matrix_ = glGetUniformLocation(program, "clip_from_world");
  GLuint name = 0;
  glGenVertexArrays(1, &name);
  glBindVertexArray(name);
  SetAttribute(0, GL_FLOAT, cloud.positions);
  SetAttribute(1, GL_UNSIGNED_BYTE, cloud.colors);
  glGenFramebuffers(1, &name);
  glBindFramebuffer(GL_FRAMEBUFFER, name);
  AttachRenderbuffer(GL_COLOR_ATTACHMENT0, GL_RGBA8, self->size_);
  AttachRenderbuffer(GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24, self->size_);
  glViewport(0, 0, self->size_.x, self->size_.y);
  glEnable(GL_DEPTH_TEST);
  glPointSize(3);
  RETURN_IF_ERROR(self->context_->Check());
  return self;
}

const std::string& GlPoints::Draw(const glm::mat4& clip_from_world) {
  glUniformMatrix4fv(matrix_, 1, GL_FALSE, &clip_from_world[0][0]);
  glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
  glDrawArrays(GL_POINTS, 0, count_);
  glReadPixels(0, 0, size_.x, size_.y, GL_RGBA, GL_UNSIGNED_BYTE, pixels_.data());
  return pixels_;
}

}  // namespace scenecast::bench
