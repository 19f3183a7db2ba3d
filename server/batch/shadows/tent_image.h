// An image that is the sum of many soft spots, each of which costs the same whatever its size.
#pragma once

#include <vector>

#include <glm/glm.hpp>

namespace scenecast::batch {

// Each spot is a tent along both axes. It holds only their second differences until it is resolved.
class TentImage {
 public:
  // No tent may be wider than `widest` texels from its middle to its edge.
  TentImage(int side, float widest);

  // The middle of the first texel is at (0, 0), and the spot's texels add up to `amount`. One that
  // is centred outside the image is left out.
  void Add(const glm::vec2& middle, const glm::vec2& radius, float amount);
  // Row by row. It leaves the image empty.
  std::vector<float> Resolve();

 private:
  const int side_;
  const float widest_;
  const int border_;
  const int stride_;
  std::vector<double> differences_;
};

}  // namespace scenecast::batch
