#include "server/batch/items/ground_shadow_item.h"

#include <array>

#include <glm/packing.hpp>

#include "server/assets/float_bits.h"
#include "server/assets/geometry/shapes.h"

namespace scenecast::batch {
namespace {

using Floor = scene::ShadowStyle::Floor;

// The card's side in radii of the footprint. shadow.mat.in fades it to nothing at its edge.
constexpr double kSideInRadii = 3;
constexpr double kLongestStretch = 3;
// Within this sine of the floor's normal, a direction's pull eases off, so that the shadow does not
// flip as a sun passes overhead.
constexpr double kEasing = 0.25;

glm::dvec3 UpOf(const scene::ShadowStyle& style) {
  return style.normal.value_or(glm::dvec3(0, 1, 0));
}

// How far the ellipsoid reaches from its centre along a unit vector.
double Reach(const Caster& caster, const glm::dvec3& direction) {
  return glm::length(direction * caster.half_axes);
}

double LongestRadius(const Caster& caster) {
  return std::max({glm::length(caster.half_axes[0]), glm::length(caster.half_axes[1]),
                   glm::length(caster.half_axes[2])});
}

// An ellipse on the floor.
struct Ellipse {
  // From the centre to the rim. With the floor's normal they are right-handed.
  glm::dvec3 first;
  glm::dvec3 second;
  // From under the caster.
  glm::dvec3 shift{0};
};

// The outline of the ellipsoid seen along `up`.
Ellipse FootprintOf(const Caster& caster, const glm::dvec3& up) {
  const glm::dvec3 u = glm::normalize(
      glm::cross(up, std::abs(up.z) < 0.9 ? glm::dvec3(0, 0, 1) : glm::dvec3(1, 0, 0)));
  const glm::dvec3 v = glm::cross(up, u);
  const glm::dvec3 along_u = u * caster.half_axes;
  const glm::dvec3 along_v = v * caster.half_axes;
  const double angle = std::atan2(2 * glm::dot(along_u, along_v),
                                  glm::dot(along_u, along_u) - glm::dot(along_v, along_v)) /
                       2;
  const glm::dvec3 major = u * std::cos(angle) + v * std::sin(angle);
  const glm::dvec3 minor = glm::cross(up, major);
  const double length = Reach(caster, major);
  // A wall or a card has no depth, and would leave no mark.
  return {major * length, minor * std::max(Reach(caster, minor), length / 8)};
}

// Slides and stretches it along `direction`. Returns what its opacity is multiplied by.
double Pull(const scene::ShadowStyle& style, const glm::dvec3& direction, const glm::dvec3& up,
            Ellipse& ellipse) {
  const glm::dvec3 level = direction - up * glm::dot(direction, up);
  const double sine = glm::length(level);
  if (!(sine > 0)) return 1;
  const glm::dvec3 along = level / sine;
  const double pull = std::min(1.0, sine / kEasing);
  const double radius = std::hypot(glm::dot(ellipse.first, along), glm::dot(ellipse.second, along));
  ellipse.shift = along * (radius * pull * style.offset.value_or(style.aim ? 0.5F : 0));
  const double stretch = 1 + pull * (style.stretch.value_or(1) - 1);
  for (glm::dvec3* axis : {&ellipse.first, &ellipse.second}) {
    *axis += along * (glm::dot(*axis, along) * (std::min(stretch, kLongestStretch) - 1));
  }
  return 1 / std::sqrt(stretch);
}

// How far a silhouette moves along the floor for each metre that it falls.
glm::dvec3 SlantOf(const glm::dvec3& direction, const glm::dvec3& up) {
  // The cotangent of 15 degrees.
  constexpr double kLongest = 3.732;
  const double fall = -glm::dot(direction, up);
  const glm::dvec3 level = direction + up * fall;
  return level / std::max({fall, glm::length(level) / kLongest, 1e-9});
}

// The rectangle that holds the caster's box as it falls by `slant`, and its blur after `drop` more
// metres. It is level with the caster's centre, and its axes are whole sides.
std::array<glm::dvec3, 2> FrameOfSilhouette(const Caster& caster, const Silhouette& silhouette,
                                            const glm::dvec3& up, const glm::dvec3& slant,
                                            double drop) {
  const glm::dvec3 along =
      glm::length(slant) > 1e-3
          ? glm::normalize(slant)
          : glm::normalize(
                glm::cross(up, std::abs(up.z) < 0.9 ? glm::dvec3(0, 0, 1) : glm::dvec3(1, 0, 0)));
  const double blur = silhouette.softness * drop * std::hypot(1, glm::length(slant));
  std::array<glm::dvec3, 2> sides = {along, glm::cross(up, along)};
  for (glm::dvec3& side : sides) {
    const glm::dvec3 reach = glm::abs((side + up * glm::dot(slant, side)) * caster.half_axes);
    side *=
        2.1 * (std::max(reach.x + reach.y + reach.z, LongestRadius(caster) / 8) * silhouette.scale +
               blur);
  }
  return sides;
}

}  // namespace

bool LiesFlat(const Caster& caster, const scene::ShadowStyle& style) {
  // A ramp is judged by its own thickness.
  const glm::dvec3 own_up = glm::normalize(glm::cross(caster.half_axes[2], caster.half_axes[0]));
  const bool ramp = std::abs(glm::dot(own_up, UpOf(style))) > 0.7;
  return Reach(caster, ramp ? own_up : UpOf(style)) < LongestRadius(caster) / 20;
}

void ShapeShadow(const Caster& caster, const scene::ShadowStyle& style, const glm::dvec3& origin,
                 const ShadowSource& source, DrawItem& item) {
  const Floor floor = style.floor.value_or(Floor());
  const glm::dvec3 anchor = floor.kind == Floor::Kind::kHeight
                                ? glm::dvec3(origin.x, floor.point.y, origin.z)
                                : floor.point;
  glm::dvec3 up = UpOf(style);
  const double half_height = Reach(caster, up);
  const bool named = floor.kind != Floor::Kind::kDrape;
  // The shadow is on the caster's side of the floor, so a normal that points into the ground does
  // no harm.
  if (named && glm::dot(caster.center - anchor, up) < -0.99 * half_height) up = -up;
  // A floor that cuts well into the caster may have been named too high, and a card there would be
  // a ring around it. Draping finds the real floor, whether that is the named one or not.
  const double sunk = named ? half_height - glm::dot(caster.center - anchor, up) : 0;
  const bool drapes = !named || sunk > half_height / 2 + 1e-6 * LongestRadius(caster);

  Ellipse ellipse = FootprintOf(caster, up);
  ellipse.first *= style.scale.value_or(1);
  ellipse.second *= style.scale.value_or(1);
  const glm::dvec3 direction =
      source.point ? glm::normalize(caster.center - *source.point) : source.direction;
  const double fade_height = style.fade_height.value_or(8 * LongestRadius(caster));
  // Of the caster's centre, over a named floor.
  const double height = glm::dot(caster.center - anchor, up);
  double strength = style.opacity.value_or(0.5F);
  glm::dvec3 slant(0);
  std::array<glm::dvec3, 2> sides{};
  if (item.silhouette != nullptr) {
    if (style.aim && glm::length(direction) > 0) slant = SlantOf(direction, up);
    const double drop =
        drapes ? std::min(fade_height, 8 * LongestRadius(caster)) + half_height : height;
    sides = FrameOfSilhouette(caster, *item.silhouette, up, slant, drop + half_height);
  } else {
    strength *= Pull(style, direction, up, ellipse);
    sides = {ellipse.first * kSideInRadii, ellipse.second * kSideInRadii};
  }
  const glm::dvec4 first(sides[0], 0);
  const glm::dvec4 second(sides[1], 0);
  // For each metre of height.
  const glm::dvec3 rise = up - slant;

  if (drapes) {
    // The box goes from where the shadow has faded to above the caster's foot, for rising ground.
    const double above_foot = std::max({half_height, 2 * sunk, glm::length(ellipse.first) / 2});
    const double tall = fade_height + above_foot;
    const glm::dvec3 middle = caster.center + rise * (above_foot - half_height - tall / 2);
    item.kind.role = Role::kDrapedShadow;
    item.kind.geometry = &assets::UnitBox()->primitives[0].geometry;
    item.world_from_item = {second, glm::dvec4(rise * tall, 0), first,
                            glm::dvec4(middle + ellipse.shift, 1)};
    item.receivers = floor.layer_mask;
    item.detail = BitsOf(static_cast<float>(tall / fade_height));
  } else {
    const bool plumb = floor.kind == Floor::Kind::kHeight && item.silhouette == nullptr &&
                       std::abs(up.y) >= scene::kSteepestHeightFloor;
    const glm::dvec3 foot =
        caster.center - (plumb ? glm::dvec3(0, height / up.y, 0) : rise * height);
    strength *= std::clamp(1 - (height - half_height) / fade_height, 0.0, 1.0);
    item.kind.role = Role::kFlatShadow;
    item.kind.geometry = &assets::UnitCard()->primitives[0].geometry;
    item.world_from_item = {first, second, glm::dvec4(rise, 0),
                            glm::dvec4(foot + ellipse.shift, 1)};
  }
  if (!(glm::length(first) > 0)) strength = 0;
  item.tint.a *= static_cast<float>(strength);
}

}  // namespace scenecast::batch
