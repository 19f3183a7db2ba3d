#include "server/assets/lighting/atmosphere.h"

#include <algorithm>

#include <glm/glm.hpp>
#include <glm/gtc/constants.hpp>

namespace scenecast::assets {
namespace {

constexpr double kGround = 6'360'000;
constexpr double kThickness = 100'000;
constexpr glm::vec3 kRayleigh(5.802e-6F, 13.558e-6F, 33.1e-6F);
constexpr glm::vec3 kOzone(0.650e-6F, 1.881e-6F, 0.085e-6F);
constexpr float kMieScattering = 3.996e-6F;
constexpr float kMieExtinction = 4.44e-6F;
constexpr float kMieAsymmetry = 0.8F;

struct Grid {
  int altitudes;
  int rises;
};
constexpr Grid kTransmittanceGrid{32, 128};
constexpr Grid kMultipleGrid{12, 24};

// Both axes of a table crowd toward 0, where the light changes fastest.
template <typename Entry>
std::vector<glm::vec3> Tabulate(Grid grid, const Entry& entry) {
  std::vector<glm::vec3> table;
  for (int row = 0; row < grid.altitudes; ++row) {
    for (int column = 0; column < grid.rises; ++column) {
      const double height = static_cast<double>(row) / (grid.altitudes - 1);
      const double root = 2.0 * column / (grid.rises - 1) - 1;
      table.push_back(entry(1 + height * height * (kThickness - 2), root * std::abs(root)));
    }
  }
  return table;
}

glm::vec3 LookUp(const std::vector<glm::vec3>& table, Grid grid, double altitude, double rise) {
  const glm::vec2 last(grid.rises - 1, grid.altitudes - 1);
  const glm::vec2 place =
      last * glm::clamp(glm::vec2((std::copysign(std::sqrt(std::abs(rise)), rise) + 1) / 2,
                                  std::sqrt(std::max(altitude, 0.0) / kThickness)),
                        0.0F, 0.9999F);
  const glm::vec2 share = glm::fract(place);
  const glm::vec3* low = &table[static_cast<int>(place.y) * grid.rises + static_cast<int>(place.x)];
  return glm::mix(glm::mix(low[0], low[1], share.x),
                  glm::mix(low[grid.rises], low[grid.rises + 1], share.x), share.y);
}

// Where a ray is inside the air, and whether it ends on the ground.
struct RaySegment {
  double start = 0;
  double end = 0;
  bool lands = false;
};

RaySegment PassageOf(double altitude, double rise) {
  const double radius = kGround + altitude;
  const double nearest = -radius * rise;
  const auto half_chord2 = [&](double sphere) {
    return sphere * sphere - radius * radius + nearest * nearest;
  };
  const double half = std::sqrt(std::max(half_chord2(kGround + kThickness), 0.0));
  const bool lands = rise < 0 && half_chord2(kGround) >= 0;
  return {std::max(nearest - half, 0.0),
          std::max(lands ? nearest - std::sqrt(half_chord2(kGround)) : nearest + half, 0.0), lands};
}

}  // namespace

Atmosphere::Atmosphere(const Parameters& recipe) : recipe_(recipe) {
  transmittance_ = Tabulate(kTransmittanceGrid, [&](double altitude, double rise) {
    return MarchToSpace(altitude, rise);
  });
  multiple_ = Tabulate(kMultipleGrid,
                       [&](double altitude, double rise) { return ScatterAgain(altitude, rise); });
}

glm::vec3 Atmosphere::rayleigh_extinction() const { return kRayleigh * recipe_.rayleigh; }
float Atmosphere::mie_extinction() const { return kMieExtinction * recipe_.mie; }

Atmosphere::Air Atmosphere::AirAt(double altitude) const {
  const auto thinning = [&](double height) {
    return std::exp(static_cast<float>(-std::max(altitude, 0.0) / height));
  };
  const glm::vec3 rayleigh = rayleigh_extinction() * thinning(kRayleighHeight);
  const float haze = recipe_.mie * thinning(kMieHeight);
  const auto ozone = static_cast<float>(std::max(1 - std::abs(altitude - 25'000) / 15'000, 0.0));
  return {rayleigh, kMieScattering * haze,
          rayleigh + kMieExtinction * haze + kOzone * (ozone * recipe_.ozone) + 1e-15F};
}

glm::vec3 Atmosphere::MarchToSpace(double altitude, double rise) const {
  constexpr int kSteps = 32;
  const RaySegment segment = PassageOf(altitude, rise);
  if (segment.lands) return glm::vec3(0);
  const double radius = kGround + altitude;
  glm::vec3 depth(0);
  for (int i = 0; i < kSteps; ++i) {
    const double unit = segment.end / (kSteps * kSteps);
    const double way = unit * (i + 0.5) * (i + 0.5);
    depth +=
        AirAt(std::sqrt(radius * radius + way * (way + 2 * radius * rise)) - kGround).extinction *
        static_cast<float>(unit * (2 * i + 1));
  }
  return glm::exp(-depth);
}

glm::vec3 Atmosphere::Transmittance(double altitude, double rise) const {
  if (altitude > kThickness) return glm::vec3(PassageOf(altitude, rise).lands ? 0 : 1);
  return LookUp(transmittance_, kTransmittanceGrid, altitude, rise);
}

Atmosphere::Gathered Atmosphere::March(double altitude, const glm::dvec3& direction,
                                       const glm::dvec3& sun, int steps, bool ground) const {
  const bool even = multiple_.empty();
  const auto cosine = static_cast<float>(glm::dot(direction, sun));
  constexpr float kSquare = kMieAsymmetry * kMieAsymmetry;
  const float rayleigh_phase =
      even ? 1 / (4 * glm::pi<float>()) : 3 * (1 + cosine * cosine) / (16 * glm::pi<float>());
  const float mie_phase =
      (even ? 1 : (1 - kSquare) / std::pow(1 + kSquare - 2 * kMieAsymmetry * cosine, 1.5F)) /
      (4 * glm::pi<float>());
  const RaySegment segment = PassageOf(altitude, direction.y);
  const double unit = (segment.end - segment.start) / (steps * steps);
  const glm::dvec3 origin(0, kGround + altitude, 0);
  Gathered gathered;
  glm::vec3 kept(1);
  for (int i = 0; i < steps; ++i) {
    // The steps are short where the air is thick.
    const double share = (i + 0.5) * (i + 0.5) * unit;
    const bool from_end = segment.lands && altitude > kRayleighHeight;
    const double back = (steps - i - 0.5) * (steps - i - 0.5) * unit;
    const glm::dvec3 point =
        origin + direction * (from_end ? segment.end - back : segment.start + share);
    const double length = unit * (2 * (from_end ? steps - 1 - i : i) + 1);
    const double radius = glm::length(point);
    const double height = radius - kGround;
    const double rise = glm::dot(point, sun) / radius;
    const Air air = AirAt(height);
    glm::vec3 source =
        Transmittance(height, rise) * (air.rayleigh * rayleigh_phase + air.mie * mie_phase);
    if (!even) source += LookUp(multiple_, kMultipleGrid, height, rise) * (air.rayleigh + air.mie);
    const glm::vec3 passed = glm::exp(-air.extinction * static_cast<float>(length));
    const glm::vec3 weight = kept * (1.0F - passed) / air.extinction;
    gathered.light += source * weight;
    gathered.transfer += (air.rayleigh + air.mie) * weight;
    kept *= passed;
  }
  if (segment.lands && ground) {
    const double rise = glm::dot(glm::normalize(origin + direction * segment.end), sun);
    glm::vec3 shown =
        Transmittance(0, rise) * static_cast<float>(std::max(rise, 0.0)) / glm::pi<float>();
    // What the air sends down is about what it scatters again.
    if (!even) shown += LookUp(multiple_, kMultipleGrid, 0, rise);
    gathered.light += kept * recipe_.ground_albedo * shown;
  }
  return gathered;
}

// Each order of scattering is taken to be the same share of the one before, so they sum as a
// series.
glm::vec3 Atmosphere::ScatterAgain(double altitude, double rise) const {
  constexpr int kRays = 32;
  const glm::dvec3 sun(std::sqrt(1 - rise * rise), rise, 0);
  Gathered mean;
  for (int i = 0; i < kRays; ++i) {
    const double y = 1 - (2.0 * i + 1) / kRays;
    const double around = i * glm::pi<double>() * (3 - std::sqrt(5.0));
    const double level = std::sqrt(1 - y * y);
    const Gathered ray =
        March(altitude, {level * std::cos(around), y, level * std::sin(around)}, sun, 10, true);
    mean.light += ray.light / float{kRays};
    mean.transfer += ray.transfer / float{kRays};
  }
  return recipe_.multiple_scattering * mean.light / (1.0F - glm::min(mean.transfer, 0.95F));
}

glm::vec3 Atmosphere::Radiance(double altitude, const glm::dvec3& direction, const glm::dvec3& sun,
                               bool ground) const {
  return March(altitude, direction, sun, 16, ground).light;
}

}  // namespace scenecast::assets
