// Photometric files in the format IES LM-63, of any edition from 1986 to 2019.
#pragma once

#include <string_view>
#include <vector>

#include <absl/status/statusor.h>
#include <glm/vec3.hpp>

namespace scenecast::assets {

// A luminaire's measured intensities.
struct Photometry {
  // How its angles give a direction. The values are the file's.
  enum class Type { kC = 1, kB = 2, kA = 3 };

  Type type = Type::kC;
  // In degrees. Each list rises, and is not empty.
  std::vector<double> vertical;
  std::vector<double> horizontal;
  // For each horizontal angle, one for each vertical angle. The file's factors are in them.
  std::vector<float> candelas;

  // Toward a unit vector in the axes of light.proto. It is linear between the angles, mirrored as
  // their range implies, and 0 where nothing was measured.
  double CandelasToward(const glm::dvec3& direction) const;
};

// An error starts with the line at fault.
absl::StatusOr<Photometry> ReadIes(std::string_view file);

}  // namespace scenecast::assets
