// The vector kernels against the plain ones, and against the mathematics.

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include "server/sim/random.h"
#include "tests/support/plain_particles.h"

namespace scenecast::sim {
namespace {

using Pool = ParticlePool;
using Form = Curve::Form;

// An odd number, so that the last vector is partly empty.
Pool RandomPool(size_t count = 1003) {
  Pool pool;
  pool.SetCapacity(count);
  Random random(5);
  const auto vector = [&](float reach) {
    return (glm::vec3{random(), random(), random()} * 2.0F - 1.0F) * reach;
  };
  while (pool.size() < count) {
    const size_t i = pool.Add();
    pool.SetVector(Pool::kX, i, vector(4));
    pool.SetVector(Pool::kVelocityX, i, vector(3));
    pool[Pool::kAge][i] = 2 * random() - 0.01F;
    pool[Pool::kInverseLifespan][i] = 1 / (1.5F + random());
    pool[Pool::kSeed][i] = Derive(9, i);
    pool[Pool::kNumber][i] = i;
  }
  return pool;
}

class EveryInstructionSet : public testing::Test {
 protected:
  ~EveryInstructionSet() override { hwy::SetSupportedTargetsForTest(0); }

  // Runs `vector` on each that this processor has. All must agree to the bit, and nearly with
  // `plain`.
  static void Compare(const std::function<size_t(const Pool&)>& vector,
                      const std::function<size_t(const Pool&)>& plain) {
    const Pool wanted = RandomPool();
    const size_t doomed = plain(wanted);
    std::vector<float> first;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      const Pool pool = RandomPool();
      ASSERT_EQ(vector(pool), doomed) << ParticleInstructionSet();
      std::vector<float> numbers;
      for (size_t i = 0; i < pool.size(); ++i) {
        for (int column = 0; column < Pool::kNumbers; ++column) {
          const auto number = static_cast<Pool::Number>(column);
          ASSERT_NEAR(pool[number][i], wanted[number][i], 1e-4 * (1 + std::abs(wanted[number][i])))
              << column << " of " << i;
          numbers.push_back(pool[number][i]);
        }
        ASSERT_EQ(pool[Pool::kDoomed][i], wanted[Pool::kDoomed][i]);
      }
      if (first.empty()) first = numbers;
      EXPECT_TRUE(numbers == first) << ParticleInstructionSet();
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  static void ExpectNear(const Sprite& sprite, const Sprite& wanted) {
    const auto numbers = [](const Sprite& one) {
      return std::array{one.position.x, one.position.y, one.position.z, one.velocity.x,
                        one.velocity.y, one.velocity.z, one.width,      one.height,
                        one.alpha,      one.roll};
    };
    const auto got = numbers(sprite);
    const auto right = numbers(wanted);
    for (size_t i = 0; i < got.size(); ++i) ASSERT_NEAR(got[i], right[i], 1e-3) << i;
    for (const int shift : {0, 8, 16})
      ASSERT_NEAR(sprite.color >> shift & 255, wanted.color >> shift & 255, 1);
    ASSERT_EQ(std::tuple(sprite.rank(), sprite.frame, sprite.hue_shift),
              std::tuple(wanted.rank(), wanted.frame, wanted.hue_shift));
  }

  static void CompareSprites(const std::shared_ptr<EmitterRules>& rules, uint32_t count) {
    rules->emission.capacity = rules->emission.max_alive = count;
    Emitter emitter(rules, {.scale = 1.5F}, glm::dvec3(0), glm::dquat(1, 0, 0, 0));
    emitter.Burst(count, {});
    const Pool random = RandomPool(count);
    for (int column = 0; column < Pool::kNumbers; ++column) {
      const auto number = static_cast<Pool::Number>(column);
      std::copy_n(random[number], count, emitter.pool()[number]);
    }
    emitter.pool()[Pool::kX][7] = 2 * kFarthestSprite;
    SpriteCloud wanted;
    test::MakeSpritesPlainly(emitter, wanted);
    ASSERT_GT(wanted.sprites.size(), 100);
    ASSERT_LT(wanted.sprites.size(), count);
    std::vector<Sprite> first;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      SCOPED_TRACE(ParticleInstructionSet());
      SpriteCloud cloud;
      MakeSprites(emitter, cloud);
      ASSERT_EQ(cloud.sprites.size(), wanted.sprites.size());
      for (size_t i = 0; i < cloud.sprites.size(); ++i)
        ASSERT_NO_FATAL_FAILURE(ExpectNear(cloud.sprites[i], wanted.sprites[i]));
      EXPECT_LT(glm::distance(cloud.min, wanted.min) + glm::distance(cloud.max, wanted.max), 1e-2);
      if (first.empty()) first = cloud.sprites;
      EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(first)),
                                     std::as_bytes(std::span(cloud.sprites))));
    }
    hwy::SetSupportedTargetsForTest(0);
  }

  const EaseTable* bounce = &TableOf(EaseShape::kBounce, EaseEnds::kInOut);
  const EaseTable* back = &TableOf(EaseShape::kBack, EaseEnds::kInOut);
};

TEST_F(EveryInstructionSet, MovesAsThePlainCodeDoes) {
  const glm::vec3 axis = glm::normalize(glm::vec3(1, 2, 3));
  const std::vector<Field> fields = {{Field::Kind::kAttract, {1, 0, 0}, 30, 0.2F},
                                     {Field::Kind::kVortex, {0, 1, 0}, -20, 0.1F, axis},
                                     {Field::Kind::kOrbit, {0, 0, 1}, 4, 0, axis},
                                     {Field::Kind::kCurl, {1, 1, 1}, 15, 1.3F, {3, 0.5F, 7}},
                                     {Field::Kind::kTurbulence, {}, 25, 2, {1, 2, 3}}};
  const Curve spin{Form::kEased, 90, -400, {}, back};
  const Motion motion{0.02F, {1, -9, 2}, 0.97F, 4, 12, 0.8F, -3.5F, fields, &spin};
  Compare([&](const Pool& pool) { return MoveParticles(motion, pool); },
          [&](const Pool& pool) { return test::MovePlainly(motion, pool); });
  EXPECT_GT(MoveParticles(motion, RandomPool()), 50);
}

TEST_F(EveryInstructionSet, MakesSpritesAsThePlainCodeDoes) {
  const std::vector<float> keys = {0.2F, 1, 0, 0.7F};
  const std::vector<Curve> curves = {Curve::Constant(0.5F),
                                     {Form::kRange, 0.2F, 0.9F},
                                     {Form::kWholeRange, 0, 3},
                                     {Form::kPick, 0, 0, keys},
                                     {Form::kEased, 1, 0, {}, bounce},
                                     {Form::kEased, 0, 1, {}, nullptr, true},
                                     {Form::kLinearKeys, 0, 0, keys, back},
                                     {Form::kSplineKeys, 0, 0, keys},
                                     {Form::kSteppedKeys, 0, 0, keys},
                                     {Form::kSteps, 0, 1, {}, nullptr, false, 5, true}};
  for (size_t i = 0; i < curves.size(); ++i) {
    const auto curve = [&](size_t later) { return curves[(i + later) % curves.size()]; };
    Appearance look{
        curve(0), curve(1),
        curve(2), curve(3),
        curve(4), {static_cast<ColorCurve::Form>(i % 3), {{1, 0, 0.5, 1}, {0, 1, 0.2, 0.3}}, back},
        0.6F};
    if (look.color.form != ColorCurve::Form::kBlend)
      look.color.stops.emplace_back(0.1, 0.3, 1, 0.8);
    auto rules = std::make_shared<EmitterRules>();
    rules->appearance = look;
    if (i % 2 == 1) rules->sprites = {.hue_jitter = 40, .stretch = 0.5F, .frames = {3, 1, 4}};
    // The first is large enough to be written past the caches.
    CompareSprites(rules, i == 0 ? 100'003 : 1003);
  }
}

// The push of a field, from what it does in a second to a particle at rest.
glm::dvec3 PushAt(const Field& field, const glm::vec3& point) {
  const Pool pool = RandomPool(1);
  pool.SetVector(Pool::kX, 0, point);
  pool.SetVector(Pool::kVelocityX, 0, glm::vec3(0));
  pool[Pool::kAge][0] = 0;
  MoveParticles({.seconds = 1, .fields = {&field, 1}}, pool);
  return pool.Vector(Pool::kVelocityX, 0);
}

TEST(Noise, CurlHasNoDivergenceThoughTurbulenceHas) {
  const auto divergence_over_shear = [](Field::Kind kind) {
    Random random(2);
    double divergence = 0;
    double shear = 0;
    for (int i = 0; i < 500; ++i) {
      const glm::vec3 point = glm::vec3{random(), random(), random()} * 8.0F - 4.0F;
      double sum = 0;
      for (int axis = 0; axis < 3; ++axis) {
        glm::vec3 step(0);
        step[axis] = 1.0F / 512;
        const double slope = (PushAt({kind, {}, 1, 1, {}}, point + step) -
                              PushAt({kind, {}, 1, 1, {}}, point - step))[axis] *
                             256;
        sum += slope;
        shear += std::abs(slope);
      }
      divergence += std::abs(sum);
    }
    EXPECT_GT(shear, 300);
    return divergence / shear;
  };
  EXPECT_LT(divergence_over_shear(Field::Kind::kCurl), 1e-3);
  EXPECT_GT(divergence_over_shear(Field::Kind::kTurbulence), 0.3);
}

TEST(Fields, AttractAndVortexFadeToTheirRadius) {
  EXPECT_EQ(PushAt({Field::Kind::kAttract, {1, 0, 0}, 8, 0.25F}, {4, 0, 0}), glm::dvec3(-2, 0, 0));
  EXPECT_EQ(PushAt({Field::Kind::kAttract, {1, 0, 0}, 8, 0.25F}, {6, 0, 0}), glm::dvec3(0));
  EXPECT_EQ(PushAt({Field::Kind::kVortex, {}, 8, 0.25F}, {2, 9, 0}), glm::dvec3(0, 0, -4));
  EXPECT_EQ(PushAt({Field::Kind::kVortex, {}, 8}, {0, 0, 0}), glm::dvec3(0)) << "on its axis";
}

TEST(Curves, EachFormHasItsValues) {
  const std::vector<float> keys = {0, 10, 0, 20};
  EXPECT_FLOAT_EQ((Curve{Form::kLinearKeys, 0, 0, keys}).At(0.75F, 0, 0), 5);
  EXPECT_FLOAT_EQ((Curve{Form::kSplineKeys, 0, 0, keys}).At(0.5F, 0, 0),
                  (9 * (10 + 0) - (0 + 20)) / 16.0F);
  EXPECT_FLOAT_EQ((Curve{Form::kSteppedKeys, 0, 0, keys}).At(0.49F, 0, 0), 10);
  EXPECT_FLOAT_EQ((Curve{Form::kSteppedKeys, 0, 0, keys}).At(1, 0, 0), 20);
  EXPECT_FLOAT_EQ((Curve{Form::kWholeRange, 1, 3}).At(0, 0.7F, 0), 3);
  EXPECT_FLOAT_EQ(
      (Curve{Form::kEased, 0, 8, {}, &TableOf(EaseShape::kCubic, EaseEnds::kOut)}).At(0.5F, 0, 0),
      7);
  EXPECT_FLOAT_EQ((Curve{Form::kEased, 0, 8, {}, nullptr, true}).At(0.5F, 0.5F, 0), 6);
  std::vector<float> steps(6);
  for (uint32_t i = 0; i < 6; ++i)
    steps[i] = Curve{Form::kSteps, 1, 3, {}, nullptr, false, 3, true}.At(0, 0, i);
  EXPECT_EQ(steps, (std::vector<float>{1, 2, 3, 2, 1, 2}));
  for (int i = 0; i < 21; ++i) {
    const EaseTable& table = TableOf(static_cast<EaseShape>(i / 3), static_cast<EaseEnds>(i % 3));
    EXPECT_EQ(std::pair(Eased(&table, 0), Eased(&table, 1)), std::pair(0.0F, 1.0F));
    for (int k = 0; k < kEaseSegments; ++k)
      ASSERT_LT(std::abs(table[k + 1] - table[k]), 0.07) << i << " jumps";
  }
}

}  // namespace

}  // namespace scenecast::sim
