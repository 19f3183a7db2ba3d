// The light of a planet's air, after Hillaire, "A Scalable and Production Ready Sky and Atmosphere
// Rendering Technique" (2020), whose figures for the Earth it takes.
#pragma once

#include <vector>

#include <glm/vec3.hpp>

namespace scenecast::assets {

// Altitudes are metres above the ground. Light is for a sun of 1 lux. Immutable.
class Atmosphere {
 public:
  // As in sky.proto.
  struct Parameters {
    float rayleigh = 1;
    float mie = 1;
    float ozone = 1;
    float multiple_scattering = 1;
    glm::vec3 ground_albedo{0.3F};
  };

  static constexpr double kRayleighHeight = 8000;
  static constexpr double kMieHeight = 1200;

  // It works out its tables, in some milliseconds.
  explicit Atmosphere(const Parameters& recipe);

  // The share of light that arrives from space, from a direction that rises by this sine.
  glm::vec3 Transmittance(double altitude, double rise) const;
  // What is seen in a direction, without the sun's disc. +Y is up. With `ground` off it leaves that
  // out, and gives the air in front of it.
  glm::vec3 Radiance(double altitude, const glm::dvec3& direction, const glm::dvec3& sun,
                     bool ground = true) const;
  // What a metre of each takes from the light, at the ground.
  glm::vec3 rayleigh_extinction() const;
  float mie_extinction() const;

 private:
  struct Air {
    glm::vec3 rayleigh;
    float mie;
    glm::vec3 extinction;
  };
  // Along one ray.
  struct Gathered {
    glm::vec3 light{0};
    // The share of light from all around that is scattered along it.
    glm::vec3 transfer{0};
  };

  Air AirAt(double altitude) const;
  // Before the table of multiple scattering exists, it scatters once and evenly.
  Gathered March(double altitude, const glm::dvec3& direction, const glm::dvec3& sun, int steps,
                 bool ground) const;
  glm::vec3 MarchToSpace(double altitude, double rise) const;
  glm::vec3 ScatterAgain(double altitude, double rise) const;

  Parameters recipe_;
  // Both by altitude, and then by rise.
  std::vector<glm::vec3> transmittance_;
  std::vector<glm::vec3> multiple_;
};

}  // namespace scenecast::assets
