#include "tests/bench/particle_steps.h"

#include "server/store/data_directory.h"
#include "tests/bench/figures.h"
#include "tests/bench/local_scene.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr float kFallSeconds = 2;

// They fall for three quarters of their lives, onto the ground and 99 boxes, balls and capsules.
Edit Downpour(int particles, const std::optional<ParticleCollision>& collision) {
  Edit edit;
  edit.SetScene({.clock = ClockMode::kManual})
      .SetNode("ground", {.collider = Collider{HalfSpace{}}})
      .SetNode("cloud", {.position = {0, 11, 0},
                         .emitter = Emitter{.rate = static_cast<float>(particles) / kFallSeconds,
                                            .max = particles,
                                            .lifespan = kFallSeconds,
                                            .emit_zone = EmitZone{RectZone{{30, 30}}},
                                            .collision = collision,
                                            .gravity = {0, -9.81, 0}}});
  const Collider shapes[] = {{Box{}}, {Sphere{}}, {Capsule{}}};
  for (int i = 1; i < 100; ++i) {
    edit.SetNode(std::to_string(i), {.position = glm::dvec3(glm::ivec3(i % 10, 0, i / 10)) * 3.0 +
                                                 glm::dvec3(-13.5, 0.5 + i % 4, -13.5),
                                     .rotation = glm::angleAxis(0.3 * i, glm::dvec3(0.6, 0.8, 0)),
                                     .collider = shapes[i % 3]});
  }
  return edit;
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureParticleSteps(int particles, int ticks) {
  const test::Scratch folder;
  ASSIGN_OR_RETURN(const store::DataDirectory with, store::OpenDataDirectory(folder.path() / "a"));
  ASSIGN_OR_RETURN(const store::DataDirectory without,
                   store::OpenDataDirectory(folder.path() / "b"));
  struct Subject {
    LocalScene scene;
    Edit content;
    double milliseconds = 0;
  };
  Subject subjects[] = {
      {LocalScene(), Downpour(particles, std::nullopt)},
      {LocalScene(), Downpour(particles, ParticleCollision{CollisionResponse::kBounce})},
      {LocalScene(with.scenes.get()), Downpour(particles, std::nullopt)},
      {LocalScene(without.scenes.get()), Edit().SetScene({.clock = ClockMode::kManual})}};
  auto& [free, colliding, stored, empty] = subjects;
  RETURN_IF_ERROR(stored.scene.scene()->persistence().Create());
  RETURN_IF_ERROR(empty.scene.scene()->persistence().Create());
  for (Subject& subject : subjects)
    RETURN_IF_ERROR(subject.scene.Commit(subject.scene.Stamp(subject.content.Step(kFallSeconds))));
  // In turn, so that a noisy machine slows them alike. A mean counts the rare saves of a whole
  // state.
  for (int tick = 0; tick < ticks; ++tick) {
    for (Subject& subject : subjects) {
      const v1::CommitRequest step = subject.scene.Stamp(Edit().Step(1.0 / 60));
      const Instant start = SteadyNow();
      RETURN_IF_ERROR(subject.scene.Commit(step));
      subject.milliseconds += MillisecondsSince(start) / ticks;
    }
  }
  return nlohmann::ordered_json{
      {"particles", particles},
      {"free_ms", Rounded(free.milliseconds)},
      {"colliding_ms", Rounded(colliding.milliseconds)},
      {"stored_ms", Rounded(stored.milliseconds)},
      {"stored_empty_ms", Rounded(empty.milliseconds)},
      {"colliding_over_free", Rounded(colliding.milliseconds / free.milliseconds)},
      {"stored_over_unstored",
       Rounded(stored.milliseconds / (free.milliseconds + empty.milliseconds))}};
}

}  // namespace scenecast::bench
