// A client's shader, made ready to go into our own. docs/guides/shaders.md gives the language.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec4.hpp>

namespace scenecast::assets {

struct ShaderCode : std::enable_shared_from_this<ShaderCode> {
  enum class Kind { kSurface, kEffect };

  struct Parameter {
    std::string name;
    // "float", "int", "bool", "vec2" to "vec4", or "color".
    std::string type;
    // A colour is linear.
    glm::vec4 value{0};

    // How many numbers it takes. 0 for a bool or a colour.
    int numbers() const;
  };

  static constexpr size_t kMostParameters = 16;

  Kind kind = Kind::kSurface;
  // Its lines keep their numbers. After them come the hooks that it leaves out, and
  // `void loadParameters()`, which reads each from `vec4 parameter(int)`.
  std::string glsl;
  size_t lines = 0;
  // Each that it has, with the first line that it is on.
  std::map<std::string, size_t> words;
  std::vector<Parameter> parameters;
  bool animated = false;
  bool reads_depth = false;
  // The first eight digits of its digest.
  uint32_t id = 0;
  // As loop_budget.h leaves it.
  bool counts_loops = false;
};

using ShaderCodeRef = std::shared_ptr<const ShaderCode>;

struct ShaderUse {
  // Null for none.
  ShaderCodeRef code;
  // One for each parameter.
  std::vector<glm::vec4> values;
  float reach = 0;
};

// It checks all that needs no compiler. An error names the line.
absl::StatusOr<ShaderCode> ReadShader(std::string_view text);

// For one of ours, whose loops need no budget.
absl::StatusOr<ShaderCode> ReadOwnShader(std::string_view text);

}  // namespace scenecast::assets
