// Fills the closed loops among line segments in a plane.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <glm/glm.hpp>

namespace scenecast::assets {

using FlatSegment = std::array<glm::dvec2, 2>;
// Counter-clockwise. Two of its corners may be one.
using Trapezoid = std::array<glm::dvec2, 4>;

// The segments come in any order, and ends within `slack` of one another are joined. Open chains
// are left out. Counter-clockwise loops add area and clockwise ones take it away, so loops may
// overlap and have holes. If the directions do not agree, each loop inverts what is inside it.
//
// It gives up, with nothing, on an outline that would take more than about a second.
std::vector<Trapezoid> FillLoops(std::span<const FlatSegment> segments, double slack);

}  // namespace scenecast::assets
