#include "tests/bench/particles.h"

#include "server/base/telemetry/heap_bytes.h"
#include "server/sim/sprites.h"
#include "tests/bench/figures.h"
#include "tests/bench/particle_steps.h"
#include "tests/support/plain_particles.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr int kSteps = 41;
constexpr float kSeconds = 1.0F / 60;

// A cloud of them, at all stages of lives that outlast the benchmark.
sim::Emitter NewCloud(int particles) {
  auto rules = std::make_shared<sim::EmitterRules>();
  rules->emission.capacity = rules->emission.max_alive = particles;
  rules->launch.zone = {.shape = sim::Zone::Shape::kSphere, .radius = 20};
  rules->launch.speed = {sim::Curve::Form::kRange, 1, 5};
  rules->launch.lifespan = sim::Curve::Constant(100);
  rules->appearance.color.stops = {{1, 0.9, 0.5, 1}, {1, 0.4, 0.1, 1}, {0.25, 0.06, 0, 1}};
  sim::Emitter emitter(rules, {}, glm::dvec3(0), glm::dquat(1, 0, 0, 0));
  emitter.Burst(particles, {});
  sim::Random random(1);
  for (int i = 0; i < particles; ++i) emitter.pool()[sim::ParticlePool::kAge][i] = 95 * random();
  return emitter;
}

nlohmann::ordered_json Compare(const sim::Motion& motion, int particles) {
  const sim::Emitter wide = NewCloud(particles);
  const sim::Emitter plain = NewCloud(particles);
  sim::SpriteCloud wide_cloud;
  sim::SpriteCloud plain_cloud;
  std::vector<double> vector_times;
  std::vector<double> scalar_times;
  // In turn, so that a noisy machine slows them alike.
  for (int step = 0; step < kSteps; ++step) {
    Instant start = SteadyNow();
    sim::MoveParticles(motion, wide.pool());
    sim::MakeSprites(wide, wide_cloud);
    vector_times.push_back(MillisecondsSince(start));
    start = SteadyNow();
    test::MovePlainly(motion, plain.pool());
    test::MakeSpritesPlainly(plain, plain_cloud);
    scalar_times.push_back(MillisecondsSince(start));
  }
  return {{"vector_ms", Rounded(Median(vector_times))},
          {"scalar_ms", Rounded(Median(scalar_times))},
          {"speedup", Rounded(Median(scalar_times) / Median(vector_times))}};
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureParticles(const ParticleOptions& options) {
  nlohmann::ordered_json figures = {{"instruction_set", sim::ParticleInstructionSet()},
                                    {"particles", options.particles}};
  {
    const uint64_t before = HeapBytes();
    const sim::Emitter emitter = NewCloud(options.particles);
    figures["state_bytes_each"] =
        Rounded(static_cast<double>(HeapBytes() - before) / options.particles);
  }
  sim::Motion motion{
      .seconds = kSeconds, .acceleration = {0, -9.81F, 0}, .kept_speed = std::pow(0.7F, kSeconds)};
  figures["gravity_drag_ramp"] = Compare(motion, options.particles);
  const std::array<sim::Field, 1> curl = {
      {{.kind = sim::Field::Kind::kCurl, .strength = 2, .per_metre = 0.5F}}};
  motion.fields = curl;
  figures["with_curl_noise"] = Compare(motion, options.particles);
  ASSIGN_OR_RETURN(figures["scene"],
                   MeasureParticleSteps((options.particles + 9) / 10, options.ticks));
  return figures;
}

}  // namespace scenecast::bench
