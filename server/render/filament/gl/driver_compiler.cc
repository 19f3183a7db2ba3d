#include "server/render/filament/gl/driver_compiler.h"

#include <set>

#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "server/render/filament/gl/egl_context.h"
#include "server/render/filament/gl/gl_calls.h"
#include "server/render/filament/shaders/material_table.h"
#include "server/render/filament/shaders/shader_package.h"
#include "wire/status/errors.h"

namespace scenecast::render {
namespace {

constexpr size_t kMostErrors = 5;

// Mesa writes "0:12(5): error: ...", and NVIDIA "0(12) : error C1008: ...".
absl::Status Explained(const std::string& log, const assets::ShaderCode& code) {
  std::string text;
  std::set<size_t> lines;
  for (const absl::string_view entry : absl::StrSplit(log, '\n')) {
    const size_t word = entry.find("error");
    if (word == absl::string_view::npos) continue;
    const absl::string_view problem =
        absl::StripAsciiWhitespace(entry.substr(entry.find(':', word) + 1));
    size_t line = 0;
    for (size_t i = 2; entry[0] == '0' && i < word && absl::ascii_isdigit(entry[i]); ++i)
      line = 10 * line + (entry[i] - '0');
    // What follows the first error of a line mostly follows from it.
    if (!lines.insert(line).second || lines.size() > kMostErrors) continue;
    std::string place = fmt::format("line {}: ", line);
    if (line == 0) place = "";
    if (line > code.lines) place = "a name of its own clashes with the server's code:  ";
    text += fmt::format("{}{}{}", text.empty() ? "" : "; ", place,
                        wire::Shortened(std::string(problem), 200));
    if (line > code.lines) break;
  }
  return absl::InvalidArgumentError(
      text.empty() ? "it does not compile: " + wire::Shortened(log, 500) : text);
}

// The variant with the most in it. An error has the driver's log.
absl::StatusOr<GLuint> Link(const std::string& package) {
  const std::vector<ProgramText> programs = ProgramsOf(package);
  const ProgramText& text = *std::ranges::max_element(
      programs, {}, [](const ProgramText& variant) { return variant.fragment.size(); });
  const GLuint program = glCreateProgram();
  std::string log(16 << 10, '\0');
  GLsizei length = 0;
  GLint good = GL_TRUE;
  for (const GLenum stage : {GL_FRAGMENT_SHADER, GL_VERTEX_SHADER}) {
    const GLuint shader = glCreateShader(stage);
    const char* source = (stage == GL_VERTEX_SHADER ? text.vertex : text.fragment).c_str();
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    glGetShaderiv(shader, GL_COMPILE_STATUS, &good);
    glGetShaderInfoLog(shader, static_cast<GLsizei>(log.size()), &length, log.data());
    if (good == GL_FALSE) return absl::InternalError(log.substr(0, length));
    glAttachShader(program, shader);
  }
  glLinkProgram(program);
  glGetProgramiv(program, GL_LINK_STATUS, &good);
  glGetProgramInfoLog(program, static_cast<GLsizei>(log.size()), &length, log.data());
  if (good == GL_FALSE) return absl::InternalError(log.substr(0, length));

  return program;
}

// A driver does much of its work at the first draw, for which each sampler needs a unit of its own.
void DrawWith(GLuint program) {
  std::string name(256, '\0');
  glUseProgram(program);
  GLint uniforms = 0;
  glGetProgramiv(program, GL_ACTIVE_UNIFORMS, &uniforms);
  for (GLint i = 0, unit = 0; i < uniforms; ++i) {
    glGetActiveUniformName(program, i, static_cast<GLsizei>(name.size()), nullptr, name.data());
    if (const GLint place = glGetUniformLocation(program, name.c_str()); place >= 0)
      glUniform1i(place, unit++);
  }
  glDrawArrays(GL_TRIANGLES, 0, 3);
  glFinish();
}

// Those in capitals differ from one kind of material to the next, so no one trial would meet them.
absl::Status CheckMacros(const assets::ShaderCode& code) {
  const std::set<std::string> macros = MacrosAroundHooks();
  for (const auto& [word, line] : code.words) {
    if (absl::ascii_isupper(word[0]) && word != "PI" && macros.contains(word))
      return absl::InvalidArgumentError(
          fmt::format("line {}: {} is reserved here", line, wire::Quoted(word)));
  }
  return absl::OkStatus();
}

// Zeros for every block of uniforms, and a vertex array.
void BindBlanks() {
  GLuint array = 0;
  glGenVertexArrays(1, &array);
  glBindVertexArray(array);
  GLuint buffer = 0;
  glGenBuffers(1, &buffer);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, buffer);
  const std::vector<char> zeros(16 << 10);
  glBufferData(GL_UNIFORM_BUFFER, std::ssize(zeros), zeros.data(), GL_STATIC_DRAW);
}

}  // namespace

absl::Status CompileWithDriver(const assets::ShaderCode& code) {
  RETURN_IF_ERROR(CheckMacros(code));
  BindBlanks();
  BindOverrunFlag();
  // Between them, these two have every function and variable that the others have.
  const std::vector<const char*> names =
      code.kind == assets::ShaderCode::Kind::kEffect
          ? std::vector{"effect"}
          : std::vector{"hooked_lit_transparent_1", "hooked_unlit_masked_0"};
  for (const char* name : names) {
    ASSIGN_OR_RETURN(const std::string package, TailoredPackage(name, 0, &code));
    const absl::StatusOr<GLuint> program = Link(package);
    if (!program.ok()) return Explained(std::string(program.status().message()), code);
    DrawWith(*program);
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> LinkAllMaterials(const std::string& device) {
  // All the bits of features.glsl but those that only take away, ACES, and lit fog, which would be
  // a seventeenth sampler.
  constexpr uint64_t kEverything = 0xe'fe9ffbff;
  ASSIGN_OR_RETURN(const std::unique_ptr<EglContext> context, EglContext::Open(device));
  if (!context->Bind()) return absl::UnavailableError("a context does not bind");
  const absl::Cleanup unbind = [&] { context->Unbind(); };
  for (const MaterialPackage& material : MaterialPackages()) {
    ASSIGN_OR_RETURN(const std::string package,
                     TailoredPackage(material.name, kEverything, nullptr));
    if (const absl::Status linked = Link(package).status(); !linked.ok())
      return absl::InternalError(fmt::format("the material {} does not link on {}: {}",
                                             material.name, context->device().name,
                                             std::string(linked.message())));
  }
  return MaterialPackages().size();
}

}  // namespace scenecast::render
