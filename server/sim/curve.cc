#include "server/sim/curve.h"

#include <algorithm>
#include <cmath>

namespace scenecast::sim {

float Curve::At(float time, float draw, uint32_t number) const {
  const int last = static_cast<int>(values.size()) - 1;
  const auto key = [&](int index) { return values[std::clamp(index, 0, last)]; };
  const float eased = Eased(ease, time);
  switch (form) {
    case Form::kConstant:
      return start;
    case Form::kRange:
      return start + (end - start) * draw;
    case Form::kWholeRange:
      return std::min(end, start + std::floor((end - start + 1) * draw));
    case Form::kPick:
      return key(static_cast<int>(draw * static_cast<float>(values.size())));
    case Form::kEased: {
      const float from = random_start ? start + (end - start) * draw : start;
      return from + (end - from) * eased;
    }
    case Form::kSteppedKeys:
      return key(static_cast<int>(eased * static_cast<float>(values.size())));
    case Form::kSteps:
      return start + (end - start) * static_cast<float>(PlaceInTurn(number, steps, yoyo)) /
                         static_cast<float>(steps - 1);
    case Form::kLinearKeys:
    case Form::kSplineKeys:
      break;
  }
  const float place = std::clamp(eased, 0.0F, 1.0F) * static_cast<float>(last);
  const int index = static_cast<int>(place);
  const float t = place - static_cast<float>(index);
  const float rise = key(index + 1) - key(index);
  if (form == Form::kLinearKeys) return key(index) + rise * t;
  const float leaving = (key(index + 1) - key(index - 1)) / 2;
  const float arriving = (key(index + 2) - key(index)) / 2;
  return key(index) + t * (leaving + t * (3 * rise - 2 * leaving - arriving +
                                          t * (leaving + arriving - 2 * rise)));
}

float Curve::Largest() const {
  if (!values.empty()) return std::ranges::max(values);
  return form == Form::kConstant ? start : std::max(start, end);
}

uint32_t PlaceInTurn(uint32_t number, uint32_t count, bool yoyo) {
  if (!yoyo || count < 2) return number % count;
  const uint32_t place = number % (2 * count - 2);
  return place < count ? place : 2 * count - 2 - place;
}

}  // namespace scenecast::sim
