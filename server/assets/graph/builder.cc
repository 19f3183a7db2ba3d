#include "server/assets/graph/builder.h"

#include <algorithm>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "wire/status/errors.h"

namespace scenecast::assets::graph {
namespace {

constexpr std::string_view kAxes = "xyzw";
constexpr std::string_view kChannels = "rgba";

std::string ArgumentField(size_t index) { return fmt::format("args[{}]", index); }

// A colour among vectors of three loses its alpha.
int CommonSize(const Operation& operation, const std::vector<Value>& values) {
  int size = 1;
  for (size_t i = 0; i < values.size(); ++i) {
    const int own = values[i].size();
    if (operation.arguments[i] == 'n' && (size == 1 || (size == 4 && own == 3))) size = own;
  }
  return size;
}

}  // namespace

std::string TypeOfSize(int size) { return size == 1 ? "float" : fmt::format("vec{}", size); }

int Value::size() const { return builder->steps()[step].size; }
uint32_t Value::uses() const { return builder->steps()[step].uses; }
Value Value::operator[](std::string_view letters) const { return builder->Swizzle(*this, letters); }

Value Value::Resized(int wanted) const {
  if (size() >= wanted) return (*this)[kAxes.substr(0, wanted)];
  if (size() == 1) return builder->Fitted(*this, wanted, "");
  return builder->Apply(v1::GRAPH_OP_COMBINE, {*this, builder->Of(0.0).Resized(wanted - size())});
}

Value operator+(Value a, const Operand& b) { return a.builder->Apply(v1::GRAPH_OP_ADD, {a, b}); }
Value operator-(Value a, const Operand& b) {
  return a.builder->Apply(v1::GRAPH_OP_SUBTRACT, {a, b});
}
Value operator*(Value a, const Operand& b) {
  return a.builder->Apply(v1::GRAPH_OP_MULTIPLY, {a, b});
}
Value operator/(Value a, const Operand& b) { return a.builder->Apply(v1::GRAPH_OP_DIVIDE, {a, b}); }

Value Builder::Add(Step step) {
  const auto index = static_cast<uint32_t>(steps_.size());
  if (!step.parameter) {
    const auto [found, is_new] =
        known_.try_emplace({step.glsl, step.arguments, step.texture}, index);
    if (!is_new) return {this, found->second};
  }
  for (const uint32_t argument : step.arguments) step.uses |= steps_[argument].uses;
  steps_.push_back(std::move(step));
  return {this, index};
}

Value Builder::Fail(const std::string& field, const std::string& problem, int size) {
  status_.Update(wire::FieldError(v1::REASON_INVALID_VALUE, field, problem));
  return Constant(std::vector<float>(size));
}

absl::Status Builder::TakeStatus() { return std::exchange(status_, absl::OkStatus()); }

Value Builder::Constant(std::span<const float> numbers) {
  const int size = static_cast<int>(numbers.size());
  return Add({.glsl = fmt::format("{}({:.8e})", TypeOfSize(size), fmt::join(numbers, ", ")),
              .size = size});
}

Value Builder::Of(const Operand& operand) {
  return operand.value ? *operand.value : Constant({&operand.number, 1});
}

Value Builder::Parameter(const glm::vec4& numbers, int size) {
  return Add({.glsl = "parameter({own})", .size = 4, .cost = 2, .parameter = numbers})
      .Resized(size);
}

Value Builder::Read(std::string_view name) {
  const BuiltIn& found = *std::ranges::find(BuiltIns(), name, &BuiltIn::name);
  return Add({.glsl = std::string(found.glsl), .size = found.size, .cost = 1, .uses = found.uses});
}

Value Builder::Swizzle(Value value, std::string_view letters) {
  const std::string_view own = kAxes.substr(0, value.size());
  std::string axes;
  for (const char letter : letters.substr(0, 5)) {
    const size_t index = std::min(kAxes.find(letter), kChannels.find(letter));
    if (index < own.size()) axes += own[index];
  }
  if (axes.empty() || axes.size() > 4 || axes.size() != letters.size()) {
    return Fail("name", fmt::format("ends with {}; it may end with 1 to 4 letters of {} or {}",
                                    wire::Quoted(letters), own, kChannels.substr(0, own.size())));
  }
  if (axes == own) return value;
  const int size = static_cast<int>(axes.size());
  if (value.size() == 1) return Fitted(value, size, "");
  return Add({"{0}." + axes, {value.step}, size});
}

Value Builder::Fitted(Value value, int size, const std::string& field) {
  if (value.size() == size) return value;
  if (value.size() == 1) return Add({TypeOfSize(size) + "({0})", {value.step}, size});
  if (value.size() == 4 && size == 3) return value["xyz"];
  return Fail(field,
              fmt::format("has {} numbers; it must have 1{}", value.size(),
                          size == 1 ? "" : fmt::format(" or {}", size)),
              size);
}

Value Builder::Combine(const std::vector<Value>& parts) {
  Step step{.size = 0};
  for (const Value& part : parts) {
    step.glsl += fmt::format("{}{{{}}}", step.size == 0 ? "" : ", ", step.arguments.size());
    step.arguments.push_back(part.step);
    step.size += part.size();
  }
  if (step.size < 2 || step.size > 4)
    return Fail("args", fmt::format("has {} numbers in all; it must have 2 to 4", step.size));
  step.glsl = fmt::format("vec{}({})", step.size, step.glsl);
  return Add(std::move(step));
}

std::vector<Value> Builder::Completed(const Operation& operation, std::vector<Value> values) {
  const bool flat = operation.op == v1::GRAPH_OP_VORONOI && values[0].size() < 3;
  while (values.size() < operation.arguments.size()) {
    const std::string_view fill = operation.defaults.at(values.size() - operation.least());
    values.push_back(absl::ascii_isdigit(fill[0]) ? Of(std::stod(std::string(fill))) : Read(fill));
  }
  if (flat) values.back() = Of(0.0);
  return values;
}

Value Builder::Apply(v1::GraphOp op, const std::vector<Operand>& operands) {
  std::vector<Value> values;
  values.reserve(operands.size());
  for (const Operand& operand : operands) values.push_back(Of(operand));
  if (op == v1::GRAPH_OP_COMBINE) return Combine(values);
  const Operation& operation = *FindOperation(op);
  values = Completed(operation, std::move(values));
  const int common = CommonSize(operation, values);
  Step step{.size = operation.size == 0 ? common : operation.size,
            .cost = operation.cost,
            .uses = operation.uses};
  for (size_t i = 0; i < values.size(); ++i) {
    const char kind = operation.arguments[i];
    Value value = values[i];
    if (kind == 'p' && value.size() == 1) value = Combine({value, Of(0.0)});
    value = kind == 'p' ? value.Resized(3)
                        : Fitted(value, kind == 'n' ? common : kind - '0', ArgumentField(i));
    step.arguments.push_back(value.step);
  }
  step.glsl = fmt::format(fmt::runtime(operation.glsl), "{0}", "{1}", "{2}", "{3}", "{4}",
                          fmt::arg("T", TypeOfSize(common)),
                          fmt::arg("B", common == 1 ? "bool" : "b" + TypeOfSize(common)));
  return Add(std::move(step));
}

size_t Builder::AddTexture(const TextureMap& map) {
  textures_.push_back(map);
  return textures_.size() - 1;
}

Value Builder::Sample(size_t texture, Value uv) {
  return Add({.glsl = "light_sample(light_texture{own}, {0})",
              .arguments = {uv.step},
              .size = 4,
              .cost = 15,
              .texture = texture});
}

Value Builder::Mapped(Value uv, const glm::mat3x2& matrix) {
  return Add({"mat2({1}) * {0} + {2}.xy",
              {uv.step, Parameter({matrix[0], matrix[1]}).step, Parameter({matrix[2], 0, 0}).step},
              2,
              1});
}

Value Builder::Gradient(std::span<const glm::vec4> stops, Value x) {
  Value from = Parameter(stops[0]);
  Value color = from["rgb"];
  for (const glm::vec4& stop : stops.subspan(1)) {
    const Value to = Parameter(stop);
    color = Add({"light_ramp({0}, {1}, {2}, {3})", {color.step, x.step, from.step, to.step}, 3, 2});
    from = to;
  }
  return color;
}

void Builder::SetOutput(Output output, Value value, const std::string& field) {
  constexpr std::array<int, kOutputs> kSizes = {3, 1, 1, 1, 3, 3, 1, 3, 1, 3};
  if (output == kOffset && (value.uses() & kPixels) != 0)
    Fail(field, "moves vertices, but depends on something that only a pixel has");
  outputs_.at(output) = Fitted(value, kSizes.at(output), field);
}

}  // namespace scenecast::assets::graph
