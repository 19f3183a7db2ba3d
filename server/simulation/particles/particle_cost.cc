#include "server/simulation/particles/particle_cost.h"

#include "server/model/scene_clock.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// What these take, roughly, beside moving a plain particle.
constexpr double kIdleEmitter = 100;
constexpr double kNewEmitter = 2000;
constexpr double kBirth = 50;
constexpr double kNoise = 6;
constexpr double kDeathZone = 4;
constexpr double kCollision = 8;
constexpr double kBirthOnSurface = 400;

double WorkOfAParticle(const sim::Physics& physics) {
  double work = 1 + (physics.death_zone ? kDeathZone : 0) + (physics.spin ? 1 : 0) +
                (physics.sway > 0 ? 1 : 0) + (physics.collision ? kCollision : 0);
  for (const sim::DriftingField& drifting : physics.fields)
    work += drifting.field.kind >= sim::Field::Kind::kCurl ? kNoise : 1;
  return work;
}

double WorkOfStarting(const EmitterDesign& design) {
  return kNewEmitter + 10.0 * design.emission.capacity;
}

// `ticks` is above 0.
double WorkOf(const EmitterDesign& design, double ticks, double seconds) {
  ticks = std::max(ticks, ticks * std::ceil(seconds * kTicksPerSecond / ticks - 1e-6));
  const sim::Emission& emission = design.emission;
  const bool loops = emission.loop && emission.duration > 0;
  const double emitting =
      emission.duration > 0 && !loops ? std::min(seconds, emission.duration) : seconds;
  const double starts = 1 + (loops ? seconds / emission.duration : 0);
  double births = emission.rate * std::max(1.0F, emission.quantity.Largest()) * emitting;
  double firings = starts;
  for (const sim::TimedBurst& burst : emission.bursts) {
    const double times = starts + (burst.every > 0 ? emitting / burst.every : 0);
    firings += times;
    births += times * burst.count.Largest();
  }
  // The pool bounds the births of a tick, and no more are born than die.
  return ticks * (kIdleEmitter + WorkOfAParticle(design.physics) * emission.max_alive) +
         (design.launch.on_surface ? kBirthOnSurface : kBirth) *
             (std::min(births, ticks * emission.max_alive) + firings);
}

}  // namespace

double WorkOfATick(const EmitterSpec& spec, size_t particles) {
  return std::max(1.0, spec.SecondsInATick() * kTicksPerSecond) *
         (kIdleEmitter + WorkOfAParticle(spec.design->physics) * static_cast<double>(particles));
}

void ParticleCost::AddRunning(const EmitterSpec& spec) {
  ++emitters_;
  lighting_emitters_ += spec.design->volume_density || spec.design->light ? 1 : 0;
  particles_ += spec.design->emission.capacity;
  AddSubEmitter(spec);
}

void ParticleCost::AddSubEmitter(const EmitterSpec& spec) {
  const EmitterDesign& design = *spec.design;
  AddTexture(design);
  collides_ = collides_ || design.physics.collision;
  if (ticks_ == 0) return;
  const auto ticks = static_cast<double>(ticks_);
  work_ += WorkOf(design, ticks, ticks * spec.SecondsInATick());
  for (const std::optional<SubEmitter>& sub : design.sub_emitters) {
    if (!sub) continue;
    sub_effects_.insert(sub->effect);
    sub_time_scale_ = std::max(sub_time_scale_, spec.time_scale);
  }
}

void ParticleCost::AddStart(const EmitterSpec& spec, double most_prewarm_seconds) {
  const double prewarm = std::min<double>(spec.design->emission.prewarm, most_prewarm_seconds);
  work_ += WorkOfStarting(*spec.design);
  collides_ = collides_ || spec.design->physics.collision;
  if (prewarm > 0) work_ += WorkOf(*spec.design, prewarm * kTicksPerSecond, prewarm);
}

void ParticleCost::AddBurst(const EmitterSpec& spec, uint32_t count) {
  work_ += kBirth * std::min(count, spec.design->emission.max_alive);
}

void ParticleCost::AddTexture(const EmitterDesign& design) {
  // Each way of sampling an image needs draws of its own.
  textures_.insert(design.surface->maps[assets::kBaseColorMap]);
}

// As many as the caps allow of the dearest emitter that can be reached, each replaced as it ends.
void ParticleCost::AddSubEffects() {
  const auto ticks = static_cast<double>(ticks_);
  double dearest = 0;
  for (std::vector<std::string> pending(sub_effects_.begin(), sub_effects_.end());
       !pending.empty();) {
    const Effect* effect = library_.Find(pending.back());
    pending.pop_back();
    for (size_t i = 0; effect != nullptr && i < effect->size(); ++i) {
      const EmitterDesign& design = *(*effect)[i];
      const EmitterSpec spec{.design = (*effect)[i], .time_scale = sub_time_scale_};
      collides_ = collides_ || design.physics.collision;
      const double life =
          std::clamp(design.launch.lifespan.Largest() / (spec.SecondsInATick() + 1e-9), 1.0, ticks);
      const auto copies = static_cast<double>(std::min<uint64_t>(
          limits_.max_sub_emitters, limits_.max_particles / design.emission.capacity));
      dearest = std::max(dearest, copies * ticks / life *
                                      (WorkOfStarting(design) +
                                       WorkOf(design, life, life * spec.SecondsInATick())));
      for (const std::optional<SubEmitter>& sub : design.sub_emitters) {
        if (sub && sub_effects_.insert(sub->effect).second) pending.push_back(sub->effect);
      }
    }
  }
  work_ += dearest;
}

absl::Status ParticleCost::Check() {
  AddSubEffects();
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_emitters, emitters_, "emitters in the scene"));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_lighting_emitters, lighting_emitters_,
                             "emitters with a volume or a light"));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_particles, particles_,
                             "particles, adding up the max of each emitter,"));
  RETURN_IF_ERROR(CheckLimit(limits_, &Limits::max_particle_textures, textures_.size(),
                             "textures of particles"));
  const absl::Status work =
      CheckLimit(limits_, &Limits::max_particle_work, static_cast<uint64_t>(std::min(work_, 1e18)),
                 "particle-ticks of steps, prewarming and bursts in one commit");
  return ticks_ > 1 ? wire::InContext("split the step into several commits", work) : work;
}

}  // namespace scenecast::scene
