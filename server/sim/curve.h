// Numbers and colours that vary between particles, or over time. amount.proto defines the forms.
#pragma once

#include <cstdint>
#include <vector>

#include <glm/glm.hpp>

#include "server/sim/ease.h"

namespace scenecast::sim {

struct Curve {
  enum class Form {
    kConstant,
    kRange,
    kWholeRange,
    kPick,
    kEased,
    kLinearKeys,
    kSplineKeys,
    kSteppedKeys,
    kSteps
  };

  Form form = Form::kConstant;
  // The constant, or the ends of a range, an ease or the steps.
  float start = 0;
  float end = 0;
  // To pick from, or the keys. Never empty in those forms.
  std::vector<float> values;
  const EaseTable* ease = nullptr;
  bool random_start = false;
  uint32_t steps = 0;
  bool yoyo = false;

  static Curve Constant(float value) { return {.start = value}; }

  // `time` is from 0 to 1. `draw` is the particle's own, from 0 up to 1, and `number` its place in
  // the order of birth.
  float At(float time, float draw, uint32_t number) const;
  bool ChangesOverTime() const { return form >= Form::kEased && form <= Form::kSteppedKeys; }
  // Of the numbers that it was given. A spline or an ease can overshoot that a little.
  float Largest() const;
};

// Which of `count` places is number `number`'s, when they are taken in turn or back and forth.
uint32_t PlaceInTurn(uint32_t number, uint32_t count, bool yoyo);

struct ColorCurve {
  enum class Form { kRamp, kPick, kBlend };

  Form form = Form::kRamp;
  // sRGB and alpha. Never empty.
  std::vector<glm::vec4> stops{glm::vec4(1)};
  const EaseTable* ease = nullptr;
};

}  // namespace scenecast::sim
