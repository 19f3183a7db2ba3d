// The bits of floats, for the tables that shaders read. GLM's own casts break C++'s aliasing rule,
// so an optimiser may drop the values that they are given.
#pragma once

#include <bit>
#include <cstdint>

#include <glm/glm.hpp>

namespace scenecast {

inline uint32_t BitsOf(float number) { return std::bit_cast<uint32_t>(number); }
inline float FloatOf(uint32_t bits) { return std::bit_cast<float>(bits); }

template <glm::length_t N>
glm::vec<N, uint32_t> BitsOf(const glm::vec<N, float>& numbers) {
  return std::bit_cast<glm::vec<N, uint32_t>>(numbers);
}

template <glm::length_t N>
glm::vec<N, float> FloatOf(const glm::vec<N, uint32_t>& bits) {
  return std::bit_cast<glm::vec<N, float>>(bits);
}

}  // namespace scenecast
