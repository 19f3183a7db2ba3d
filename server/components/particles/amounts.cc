#include "server/components/particles/amounts.h"

#include <fmt/format.h>

#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using Form = sim::Curve::Form;
using Names = std::initializer_list<std::string_view>;

constexpr int kMostColors = 32;

// The fields that are set must be all of `required`, and any of `optional`.
absl::Status CheckForm(const google::protobuf::Message& message, Names required, Names optional) {
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const auto* field : fields) {
    if (std::ranges::count(required, field->name()) + std::ranges::count(optional, field->name()) >
        0)
      continue;
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, field->name(),
        fmt::format("does not go with {}; give one form only", fmt::join(required, " and ")));
  }
  for (const std::string_view name : required) {
    if (std::ranges::any_of(fields, [&](const auto* field) { return field->name() == name; }))
      continue;
    return wire::FieldError(v1::REASON_INVALID_VALUE, std::string(name),
                            fmt::format("is missing; give {}", fmt::join(required, " and ")));
  }
  return absl::OkStatus();
}

const sim::EaseTable* TableOf(v1::Ease ease) {
  if (ease < v1::EASE_QUAD_IN) return nullptr;
  const int number = ease - v1::EASE_QUAD_IN;
  return &sim::TableOf(static_cast<sim::EaseShape>(number / 3),
                       static_cast<sim::EaseEnds>(number % 3));
}

absl::StatusOr<sim::Curve> CompileRange(const v1::Amount& amount) {
  RETURN_IF_ERROR(CheckForm(amount, {"min", "max"}, {"whole"}));
  const sim::Curve range = amount.whole() ? sim::Curve{Form::kWholeRange, std::ceil(amount.min()),
                                                       std::floor(amount.max())}
                                          : sim::Curve{Form::kRange, amount.min(), amount.max()};
  if (range.start <= range.end) return range;
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, "max",
                          fmt::format("is {}; it must be at least {}", amount.max(), range.start));
}

glm::vec4 ToSrgb(const v1::Color& color) {
  return {color.r(), color.g(), color.b(), color.has_a() ? color.a() : 1};
}

}  // namespace

absl::StatusOr<sim::Curve> CompileAmount(const v1::Amount& amount) {
  if (amount.has_min() || amount.has_max()) return CompileRange(amount);
  sim::Curve curve{.start = amount.start(),
                   .end = amount.end(),
                   .ease = TableOf(amount.ease()),
                   .random_start = amount.random(),
                   .steps = amount.steps(),
                   .yoyo = amount.yoyo()};
  if (amount.has_value()) {
    RETURN_IF_ERROR(CheckForm(amount, {"value"}, {}));
    curve.start = amount.value();
  } else if (amount.has_steps()) {
    RETURN_IF_ERROR(CheckForm(amount, {"start", "end", "steps"}, {"yoyo"}));
    curve.form = Form::kSteps;
  } else if (amount.has_start() || amount.has_end()) {
    RETURN_IF_ERROR(CheckForm(amount, {"start", "end"}, {"ease", "random"}));
    curve.form = Form::kEased;
  } else if (!amount.pick().empty()) {
    RETURN_IF_ERROR(CheckForm(amount, {"pick"}, {}));
    curve.form = Form::kPick;
    curve.values.assign(amount.pick().begin(), amount.pick().end());
  } else if (!amount.values().empty()) {
    RETURN_IF_ERROR(CheckForm(amount, {"values"}, {"ease", "interpolation"}));
    curve.form = Form::kLinearKeys;
    if (amount.interpolation() == v1::INTERPOLATION_CATMULL) curve.form = Form::kSplineKeys;
    if (amount.interpolation() == v1::INTERPOLATION_STEPPED) curve.form = Form::kSteppedKeys;
    curve.values.assign(amount.values().begin(), amount.values().end());
  } else {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "values",
                            "is empty; give some, or value, min and max, pick, or start and end");
  }
  return curve;
}

absl::StatusOr<sim::ColorCurve> CompileColors(const v1::Colors& colors) {
  using ColorForm = sim::ColorCurve::Form;
  if (colors.has_min() || colors.has_max()) {
    RETURN_IF_ERROR(CheckForm(colors, {"min", "max"}, {}));
    return sim::ColorCurve{ColorForm::kBlend, {ToSrgb(colors.min()), ToSrgb(colors.max())}};
  }
  const bool picks = !colors.pick().empty();
  const auto& stops = picks ? colors.pick() : colors.values();
  if (stops.empty() || stops.size() > kMostColors) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, picks ? "pick" : "values",
        fmt::format("has {} colours; it must have from 1 to {}", stops.size(), kMostColors));
  }
  RETURN_IF_ERROR(picks ? CheckForm(colors, {"pick"}, {})
                        : CheckForm(colors, {"values"}, {"ease"}));
  sim::ColorCurve curve{picks ? ColorForm::kPick : ColorForm::kRamp, {}, TableOf(colors.ease())};
  for (const v1::Color& stop : stops) curve.stops.push_back(ToSrgb(stop));
  return curve;
}

}  // namespace scenecast::scene
