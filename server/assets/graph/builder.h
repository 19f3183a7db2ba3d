// A graph as a list of typed steps, each of which reads only earlier ones. A material's nodes and a
// file's blocks are both lowered to it.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <absl/status/status.h>

#include "server/assets/graph/operations.h"
#include "server/assets/surface.h"

namespace scenecast::assets::graph {

class Builder;

// The result of one step. It lasts as long as its builder.
struct Value {
  Builder* builder = nullptr;
  uint32_t step = 0;

  // How many numbers it has, from 1 to 4.
  int size() const;
  // As in Use.
  uint32_t uses() const;
  // Some of its numbers, by letters of "xyzw" or "rgba".
  Value operator[](std::string_view letters) const;
  // A single number is repeated. Any other is cut short, or filled with zeros.
  Value Resized(int wanted) const;

  bool operator==(const Value&) const = default;
};

// A value, or a plain number.
struct Operand {
  // NOLINTBEGIN(google-explicit-constructor): they are there to convert.
  Operand(Value given) : value(given) {}
  Operand(double given) : number(static_cast<float>(given)) {}
  // NOLINTEND(google-explicit-constructor)

  std::optional<Value> value;
  float number = 0;
};

Value operator+(Value a, const Operand& b);
Value operator-(Value a, const Operand& b);
Value operator*(Value a, const Operand& b);
Value operator/(Value a, const Operand& b);

// In the order of the fields of v1::GraphOutputs.
enum Output {
  kColor,
  kAlpha,
  kMetallic,
  kRoughness,
  kEmissive,
  kNormal,
  kOcclusion,
  kOffset,
  kDiscard,
  kFinalColor,
  kOutputs
};

struct Step {
  // {0} is its first argument. With a parameter or a texture, {own} is that.
  std::string glsl;
  std::vector<uint32_t> arguments{};
  int size = 1;
  uint32_t cost = 0;
  // With those of its arguments.
  uint32_t uses = 0;
  std::optional<glm::vec4> parameter{};
  // An index into Builder::textures.
  std::optional<size_t> texture{};
};

// Such as "float" or "vec3".
std::string TypeOfSize(int size);

// A mistake, such as arguments whose sizes do not fit, is kept until TakeStatus, and building goes
// on with a zero in place of the result.
class Builder {
 public:
  Builder() = default;
  Builder(const Builder&) = delete;

  Value Constant(std::span<const float> numbers);
  Value Of(const Operand& operand);
  // Its numbers stay out of the GLSL, so other numbers compile nothing.
  Value Parameter(const glm::vec4& numbers, int size = 4);
  // `name` is that of one of BuiltIns.
  Value Read(std::string_view name);
  Value Swizzle(Value value, std::string_view letters);

  // Not for texture or gradient. An error's field is "args", or one of them.
  Value Apply(v1::GraphOp op, const std::vector<Operand>& operands);

  // Returns its index.
  size_t AddTexture(const TextureMap& map);
  Value Sample(size_t texture, Value uv);
  // The matrix becomes a parameter.
  Value Mapped(Value uv, const glm::mat3x2& matrix);
  // Each stop is a colour and then its place, in order of place. They become parameters.
  Value Gradient(std::span<const glm::vec4> stops, Value x);

  // It may repeat one number, or drop the alpha of four. Any other size is an error on `field`.
  Value Fitted(Value value, int size, const std::string& field);
  void SetOutput(Output output, Value value, const std::string& field);

  // The first mistake since the last call.
  absl::Status TakeStatus();

  const std::vector<Step>& steps() const { return steps_; }
  const std::vector<TextureMap>& textures() const { return textures_; }
  const std::optional<Value>& output(Output which) const { return outputs_.at(which); }

 private:
  // Equal steps are one, unless they are parameters.
  Value Add(Step step);
  Value Fail(const std::string& field, const std::string& problem, int size = 1);
  Value Combine(const std::vector<Value>& parts);
  // With the defaults of those that are left out.
  std::vector<Value> Completed(const Operation& operation, std::vector<Value> values);

  std::vector<Step> steps_;
  std::map<std::tuple<std::string, std::vector<uint32_t>, std::optional<size_t>>, uint32_t> known_;
  std::vector<TextureMap> textures_;
  std::array<std::optional<Value>, kOutputs> outputs_;
  absl::Status status_;
};

}  // namespace scenecast::assets::graph
