#include "tests/support/plain_particles.h"

#include <algorithm>

#include <glm/gtc/constants.hpp>

#include "server/sim/random.h"

namespace scenecast::test {
namespace {

using Pool = sim::ParticlePool;
using sim::Draw;
using sim::Field;

float SineOfTurns(float turns) { return std::sin(glm::two_pi<float>() * turns); }

struct Noise {
  glm::vec3 value;
  // Along X, Y and Z.
  glm::mat3 slopes;
};

Noise NoiseAt(const glm::vec3& point) {
  const glm::vec3 cell = glm::floor(point);
  const glm::vec3 t = point - cell;
  const glm::vec3 weight = t * t * t * (10.0F + t * (6.0F * t - 15.0F));
  const glm::vec3 slope = 30.0F * t * t * (1.0F - t) * (1.0F - t) * (2.0F / 1023);
  const glm::uvec3 low{glm::ivec3(cell)};
  const auto corner = [&](uint32_t x, uint32_t y, uint32_t z) {
    const glm::uvec3 at = (low + glm::uvec3(x, y, z)) & 1023U;
    const uint32_t bits =
        sim::Scramble(at.x * sim::kNoiseStrides[0] + at.y * sim::kNoiseStrides[1] +
                      at.z * sim::kNoiseStrides[2] + sim::kGoldenStep);
    return glm::vec3(bits & 1023, (bits >> 10) & 1023, bits >> 22);
  };
  std::array<Noise, 2> faces{};
  for (uint32_t z = 0; z < 2; ++z) {
    const glm::vec3 low_start = corner(0, 0, z);
    const glm::vec3 low_rise = corner(1, 0, z) - low_start;
    const glm::vec3 high_start = corner(0, 1, z);
    const glm::vec3 high_rise = corner(1, 1, z) - high_start;
    const glm::vec3 near = low_start + low_rise * weight.x;
    const glm::vec3 rise = high_start + high_rise * weight.x - near;
    faces[z] = {near + rise * weight.y, {glm::mix(low_rise, high_rise, weight.y), rise, rise}};
  }
  return {glm::mix(faces[0].value, faces[1].value, weight.z) * (2.0F / 1023) - 1.0F,
          {glm::mix(faces[0].slopes[0], faces[1].slopes[0], weight.z) * slope.x,
           glm::mix(faces[0].slopes[1], faces[1].slopes[1], weight.z) * slope.y,
           (faces[1].value - faces[0].value) * slope.z}};
}

glm::vec3 PushOf(const Field& field, const glm::vec3& position) {
  const glm::vec3 from_center = position - field.center;
  if (field.kind == Field::Kind::kCurl || field.kind == Field::Kind::kTurbulence) {
    const Noise noise = NoiseAt(from_center * field.per_metre + field.axis);
    const glm::mat3& d = noise.slopes;
    const glm::vec3 curl(d[1].z - d[2].y, d[2].x - d[0].z, d[0].y - d[1].x);
    return (field.kind == Field::Kind::kCurl ? curl : noise.value) * field.strength;
  }
  const glm::vec3 way =
      field.kind == Field::Kind::kAttract ? -from_center : glm::cross(field.axis, from_center);
  const float distance = std::max(glm::length(way), 1e-9F);
  return way * (field.strength * std::max(1 - distance * field.per_metre, 0.0F) / distance);
}

void Orbit(const Field& field, float seconds, glm::vec3& position, glm::vec3& velocity) {
  const float radius =
      std::max(glm::length(glm::cross(field.axis, position - field.center)), 1e-4F);
  const float half_tangent = field.strength / 2 * seconds / radius;
  const auto turned = [&](const glm::vec3& vector) {
    const glm::vec3 across = glm::cross(field.axis, vector);
    return vector + (across + glm::cross(field.axis, across) * half_tangent) *
                        (2 * half_tangent / (1 + half_tangent * half_tangent));
  };
  position = field.center + turned(position - field.center);
  velocity = turned(velocity);
}

glm::vec3 Capped(const glm::vec3& velocity, float most) {
  const float speed = glm::length(velocity);
  return speed > most ? velocity * (most / speed) : velocity;
}

// As the vector code does, it draws nothing for a constant.
float ValueOf(const sim::Curve& curve, float time, Draw draw, const Pool& pool, size_t i) {
  if (curve.form == sim::Curve::Form::kConstant) return curve.start;
  return curve.At(time, sim::UnitOf(pool[Pool::kSeed][i], draw), pool[Pool::kNumber][i]);
}

glm::vec4 ColorOf(const sim::ColorCurve& curve, float time, uint32_t seed) {
  using Form = sim::ColorCurve::Form;
  const int last = static_cast<int>(curve.stops.size()) - 1;
  float place = curve.form == Form::kRamp ? sim::Eased(curve.ease, time) * static_cast<float>(last)
                                          : sim::UnitOf(seed, Draw::kColor);
  if (curve.form == Form::kPick) place = std::floor(place * static_cast<float>(last + 1));
  place = std::clamp(place, 0.0F, static_cast<float>(last));
  const int stop = static_cast<int>(place);
  return glm::mix(curve.stops[stop], curve.stops[std::min(stop + 1, last)],
                  place - static_cast<float>(stop));
}

}  // namespace

size_t MovePlainly(const sim::Motion& motion, const Pool& pool) {
  const float lost_each_second = (1 - motion.kept_speed) / motion.seconds;
  size_t doomed = 0;
  for (size_t i = 0; i < pool.size(); ++i) {
    const float age = pool[Pool::kAge][i] += motion.seconds;
    const float seconds = std::min(age, motion.seconds);
    const float life = age * pool[Pool::kInverseLifespan][i];
    glm::vec3 position = pool.Vector(Pool::kX, i);
    glm::vec3 velocity = pool.Vector(Pool::kVelocityX, i);
    glm::vec3 push = motion.acceleration;
    for (const Field& field : motion.fields) {
      if (field.kind == Field::Kind::kOrbit) {
        Orbit(field, seconds, position, velocity);
      } else {
        push += PushOf(field, position);
      }
    }
    if (motion.sway != 0) {
      const float turns = age * motion.sway_frequency;
      push.x += motion.sway * SineOfTurns(turns + sim::UnitOf(pool[Pool::kSeed][i], Draw::kSwayX));
      push.z += motion.sway * SineOfTurns(turns * sim::kSwayRatio +
                                          sim::UnitOf(pool[Pool::kSeed][i], Draw::kSwayZ));
    }
    glm::vec3 next = (velocity + push * seconds) * (1 - lost_each_second * seconds);
    if (motion.max_speed > 0) {
      velocity = Capped(velocity, motion.max_speed);
      next = Capped(next, motion.max_speed);
    }
    position += (velocity + next) * (seconds / 2);
    pool.SetVector(Pool::kX, i, position);
    pool.SetVector(Pool::kVelocityX, i, next);
    if (motion.spin != nullptr)
      pool[Pool::kTurned][i] +=
          ValueOf(*motion.spin, std::min(life, 1.0F), Draw::kSpin, pool, i) * seconds;
    if (life >= 1 || position.y < motion.floor) pool[Pool::kDoomed][doomed++] = i;
  }
  return doomed;
}

namespace {

struct Look {
  float width;
  float height;
  float roll;
  float alpha;
  uint32_t color;
};

void PaintPlainly(const sim::Appearance& appearance, const Pool& pool, std::vector<Look>& looks) {
  looks.resize(pool.size());
  for (size_t i = 0; i < pool.size(); ++i) {
    const float age = pool[Pool::kAge][i];
    const uint32_t seed = pool[Pool::kSeed][i];
    const float time = std::clamp(age * pool[Pool::kInverseLifespan][i], 0.0F, 1.0F);
    const float width = std::max(ValueOf(appearance.size, time, Draw::kSize, pool, i), 0.0F) *
                        std::max(ValueOf(appearance.scale, time, Draw::kScale, pool, i), 0.0F);
    const glm::vec4 color = ColorOf(appearance.color, time, seed);
    float alpha =
        color.a * std::clamp(ValueOf(appearance.alpha, time, Draw::kAlpha, pool, i), 0.0F, 1.0F);
    if (appearance.twinkle > 0) {
      alpha *= 1 - appearance.twinkle / 2 *
                       (1 + SineOfTurns(age * appearance.twinkle_frequency +
                                        sim::UnitOf(seed, Draw::kTwinkle)));
    }
    const glm::ivec3 levels(glm::vec3(color) * 255.0F + 0.5F);
    looks[i].width = width;
    looks[i].height =
        width * std::max(ValueOf(appearance.aspect, time, Draw::kAspect, pool, i), 0.0F);
    looks[i].roll =
        ValueOf(appearance.rotate, time, Draw::kRotate, pool, i) + pool[Pool::kTurned][i];
    looks[i].alpha = alpha;
    looks[i].color = levels.r | levels.g << 8 | levels.b << 16;
  }
}

}  // namespace

void MakeSpritesPlainly(const sim::Emitter& emitter, sim::SpriteCloud& cloud) {
  const Pool& pool = emitter.pool();
  const sim::SpriteRules& rules = emitter.rules().sprites;
  const float scale = emitter.context().scale;
  // Kept, so that no call but the first is timed with an allocation.
  static thread_local std::vector<Look> looks;
  PaintPlainly(emitter.rules().appearance, pool, looks);
  cloud.sprites.clear();
  glm::vec3 min(HUGE_VALF);
  glm::vec3 max(-HUGE_VALF);
  for (size_t i = 0; i < pool.size(); ++i) {
    sim::Sprite sprite{pool.Vector(Pool::kX, i),
                       looks[i].width * scale,
                       pool.Vector(Pool::kVelocityX, i),
                       looks[i].height * scale,
                       looks[i].color | (pool[Pool::kSeed][i] & 0xff000000),
                       looks[i].alpha,
                       glm::radians(looks[i].roll),
                       rules.frames.size() == 1 ? rules.frames[0] : sim::FrameOf(rules, pool, i),
                       rules.hue_jitter > 0 ? sim::HueShiftOf(rules, pool, i) : int16_t{0}};
    if (rules.stretch > 0) sprite.width += rules.stretch * glm::length(sprite.velocity);
    const float reach = (sprite.width + sprite.height) / 2;
    const glm::vec3 away = glm::abs(sprite.position);
    if (!(sprite.alpha > 0 && sprite.height > 0 &&
          away.x + away.y + away.z + reach < sim::kFarthestSprite))
      continue;
    min = glm::min(min, sprite.position - reach);
    max = glm::max(max, sprite.position + reach);
    cloud.sprites.push_back(sprite);
  }
  cloud.min = min;
  cloud.max = max;
}

}  // namespace scenecast::test
