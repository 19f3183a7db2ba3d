// An armillary sphere on a plinth, with rippling columns around it.
#pragma once

#include <numbers>

#include <scenecast/scenecast.h>

namespace demo {

namespace sc = scenecast;

inline constexpr double kTurn = 2 * std::numbers::pi;
inline constexpr glm::dvec3 kX(1, 0, 0);
inline constexpr glm::dvec3 kY(0, 1, 0);
inline constexpr glm::dvec3 kZ(0, 0, 1);

// Its shadow falls along the light "sun".
void AddArmillary(sc::Edit& edit);
// It repeats with each turn of `angle`.
void TurnArmillary(double angle, sc::Edit& edit);

}  // namespace demo
