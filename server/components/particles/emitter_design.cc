#include "server/components/particles/emitter_design.h"

#include <fmt/format.h>

#include "scenecast/v1/emitter.pb.h"
#include "server/assets/sprite_atlas.h"
#include "server/components/materials/material.h"
#include "server/components/particles/amounts.h"
#include "server/components/particles/zones.h"
#include "server/model/field_rules.h"
#include "server/model/up_axis.h"
#include "server/model/values.h"
#include "server/sim/particle_event.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

constexpr int kMostBursts = 64;
constexpr double kShortestRepeat = 0.001;

absl::Status Invalid(const std::string& field, const std::string& problem) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
}

absl::Status CheckRepeat(const std::string& field, double seconds) {
  if (seconds == 0 || seconds >= kShortestRepeat) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_OUT_OF_RANGE, field,
      fmt::format("is {}; it must be 0, or at least {}", seconds, kShortestRepeat));
}

absl::Status CheckCount(const char* field, int count, size_t most) {
  if (static_cast<size_t>(count) <= most) return absl::OkStatus();
  return wire::FieldError(v1::REASON_OUT_OF_RANGE, field,
                          fmt::format("has {}; it must have at most {}", count, most));
}

class EmitterCompiler {
 public:
  EmitterCompiler(const v1::Emitter& message, assets::AssetCache* cache, EmitterDesign& design)
      : in_(message), cache_(cache), out_(design) {}

  absl::Status Run() {
    out_.name = in_.name();
    out_.z_up = up_.z;
    out_.pose.position = ToGlm(in_.offset());
    if (in_.has_rotation()) out_.pose.rotation = ToRotation(in_.rotation());
    if (in_.has_seed()) out_.seed = in_.seed();
    RETURN_IF_ERROR(Emission());
    RETURN_IF_ERROR(Bursts());
    RETURN_IF_ERROR(Launch());
    RETURN_IF_ERROR(Physics());
    RETURN_IF_ERROR(Appearance());
    RETURN_IF_ERROR(Drawing());
    RETURN_IF_ERROR(Frames());
    RETURN_IF_ERROR(Collision());
    RETURN_IF_ERROR(Lighting());
    if (in_.has_on_birth()) RETURN_IF_ERROR(Sub(Event::kBirth, in_.on_birth()));
    if (in_.has_on_death()) RETURN_IF_ERROR(Sub(Event::kDeath, in_.on_death()));
    if (in_.has_on_collision()) RETURN_IF_ERROR(Sub(Event::kCollision, in_.on_collision()));
    Advise();
    return absl::OkStatus();
  }

 private:
  using Event = sim::ParticleEvent::Kind;
  using Curves = std::initializer_list<std::pair<const char*, sim::Curve*>>;

  absl::Status Read(const std::string& field, const v1::Amount& amount, bool at_birth,
                    sim::Curve& curve) const {
    absl::StatusOr<sim::Curve> compiled = CompileAmount(amount);
    if (!compiled.ok()) return wire::InField(field, compiled.status());
    if (at_birth && compiled->ChangesOverTime() && in_.duration() == 0) {
      return Invalid(
          field,
          "changes over time, but is read at birth; give the emitter a duration for it to follow");
    }
    curve = *std::move(compiled);
    return absl::OkStatus();
  }

  // By their fields' names. One that is absent keeps its default.
  absl::Status Read(Curves curves, bool at_birth) const {
    const auto& reflection = *v1::Emitter::GetReflection();
    for (const auto& [name, curve] : curves) {
      const auto* field = v1::Emitter::descriptor()->FindFieldByName(name);
      if (!reflection.HasField(in_, field)) continue;
      RETURN_IF_ERROR(Read(name, static_cast<const v1::Amount&>(reflection.GetMessage(in_, field)),
                           at_birth, *curve));
    }
    return absl::OkStatus();
  }

  absl::Status Emission() {
    sim::Emission& emission = out_.emission;
    emission = {.rate = in_.rate(),
                .rate_over_distance = in_.rate_over_distance(),
                .duration = in_.duration(),
                .loop = in_.loop(),
                .delay = in_.delay(),
                .stop_after = in_.stop_after(),
                .prewarm = in_.prewarm()};
    emission.capacity = in_.has_max() ? in_.max() : std::max(emission.capacity, in_.max_alive());
    emission.max_alive =
        std::min(emission.capacity, in_.has_max_alive() ? in_.max_alive() : UINT32_MAX);
    if (in_.has_emitting()) emission.emitting = in_.emitting();
    if (in_.has_time_scale()) emission.time_scale = in_.time_scale();
    RETURN_IF_ERROR(CheckRepeat("duration", in_.duration()));
    return Read({{"quantity", &emission.quantity}}, /*at_birth=*/true);
  }

  absl::Status Bursts() {
    RETURN_IF_ERROR(CheckCount("bursts", in_.bursts_size(), kMostBursts));
    for (const v1::Burst& burst : in_.bursts()) {
      const std::string field = fmt::format("bursts[{}].", out_.emission.bursts.size());
      if (!burst.has_count()) return Invalid(field + "count", "is missing; it is required");
      if (in_.duration() > 0 && burst.at() >= in_.duration()) {
        return wire::FieldError(
            v1::REASON_OUT_OF_RANGE, field + "at",
            fmt::format("is {}; it must be below the duration, {}", burst.at(), in_.duration()));
      }
      RETURN_IF_ERROR(CheckRepeat(field + "every", burst.every()));
      out_.emission.bursts.push_back(
          {burst.at(), burst.every(), {}, burst.has_probability() ? burst.probability() : 1});
      RETURN_IF_ERROR(Read(field + "count", burst.count(), /*at_birth=*/true,
                           out_.emission.bursts.back().count));
    }
    return absl::OkStatus();
  }

  absl::Status Launch() {
    sim::Launch& launch = out_.launch;
    RETURN_IF_ERROR(wire::InField("emit_zone", CompileEmitZone(in_.emit_zone(), cache_, launch)));
    if (in_.has_spread()) launch.axis = up_.direction();
    if (in_.has_direction()) launch.axis = Normalized(ToGlm(in_.direction()));
    launch.cone_cosine = std::cos(glm::radians(in_.spread() / 2));
    launch.inherit_velocity = in_.inherit_velocity();
    return Read({{"lifespan", &launch.lifespan},
                 {"speed", &launch.speed},
                 {"angle", &launch.angle},
                 {"elevation", &launch.elevation},
                 {"velocity_x", &launch.velocity[0]},
                 {"velocity_y", &launch.velocity[1]},
                 {"velocity_z", &launch.velocity[2]}},
                /*at_birth=*/true);
  }

  absl::Status Physics() {
    sim::Physics& physics = out_.physics;
    physics = {.local = in_.space() == v1::PARTICLE_SPACE_LOCAL,
               .acceleration = ToGlm(in_.gravity()),
               .kept_speed = 1 - in_.drag(),
               .max_speed = in_.max_velocity(),
               .sway = in_.sway()};
    if (in_.has_sway_freq()) physics.sway_frequency = in_.sway_freq();
    if (in_.has_kill_below_y()) physics.kill_below_y = in_.kill_below_y();
    if (in_.has_death_zone())
      RETURN_IF_ERROR(wire::InField("death_zone", CompileDeathZone(in_.death_zone(), physics)));
    RETURN_IF_ERROR(CheckCount("forces", in_.forces_size(), sim::kMostForces));
    for (int i = 0; i < in_.forces_size(); ++i)
      RETURN_IF_ERROR(
          wire::InField(fmt::format("forces[{}]", i), AddForce(in_.forces(i), up_, physics)));
    return in_.has_spin() ? Read("spin", in_.spin(), /*at_birth=*/false, physics.spin.emplace())
                          : absl::OkStatus();
  }

  absl::Status Appearance() {
    sim::Appearance& appearance = out_.appearance;
    appearance.twinkle = in_.twinkle();
    if (in_.has_twinkle_freq()) appearance.twinkle_frequency = in_.twinkle_freq();
    if (in_.has_color()) {
      absl::StatusOr<sim::ColorCurve> color = CompileColors(in_.color());
      if (!color.ok()) return wire::InField("color", color.status());
      appearance.color = *std::move(color);
    }
    return Read({{"size", &appearance.size},
                 {"scale", &appearance.scale},
                 {"aspect", &appearance.aspect},
                 {"alpha", &appearance.alpha},
                 {"rotate", &appearance.rotate}},
                /*at_birth=*/false);
  }

  absl::Status Drawing() {
    if (in_.facing() != v1::PARTICLE_FACING_UNSPECIFIED)
      out_.facing = static_cast<ParticleFacing>(in_.facing() - v1::PARTICLE_FACING_CAMERA);
    if (in_.has_soft() || out_.facing == ParticleFacing::kFlat) out_.soft = in_.soft();
    if (in_.has_fog()) out_.fog = in_.fog();
    if (out_.facing == ParticleFacing::kVelocity) out_.sprites.stretch = in_.stretch();
    out_.sprites.hue_jitter = in_.hue();
    assets::Surface surface{.unlit = in_.has_lit() && !in_.lit(),
                            .alpha = assets::Alpha::kBlended,
                            .blend_mode = in_.blend() == v1::PARTICLE_BLEND_ADD
                                              ? assets::BlendMode::kAdditive
                                              : assets::BlendMode::kNormal};
    assets::TextureMap& atlas = surface.maps[assets::kBaseColorMap];
    if (in_.has_texture()) {
      absl::StatusOr<assets::TextureMap> map = CompileTexture(in_.texture(), *cache_);
      if (!map.ok()) return wire::InField("texture", map.status());
      if (map->layers > 1 || map->image->feed || MappingOf(in_.texture()) != assets::UvMapping())
        return Invalid(
            "texture",
            "has layers, a camera, a UV set or a transform; particles take none of those");
      atlas = *std::move(map);
      out_.columns = std::max(in_.columns(), 1U);
      out_.rows = std::max(in_.rows(), 1U);
    } else if (in_.has_columns() || in_.has_rows()) {
      return Invalid(in_.has_columns() ? "columns" : "rows",
                     "is set; it divides a texture, and there is none");
    } else {
      atlas.image = assets::SpriteAtlas();
      out_.columns = out_.rows = assets::kSpriteAtlasSide;
    }
    out_.surface = std::make_shared<const assets::Surface>(std::move(surface));
    return absl::OkStatus();
  }

  absl::Status Frames() {
    if (!in_.has_frame()) return absl::OkStatus();
    const v1::Frames& frames = in_.frame();
    if (in_.has_texture() ? frames.numbers().empty() || !frames.names().empty()
                          : frames.names().empty() || !frames.numbers().empty()) {
      return Invalid("frame", in_.has_texture()
                                  ? "must have numbers and no names, since there is a texture"
                                  : "must have names and no numbers, since there is no texture");
    }
    if (frames.cycle() && frames.has_animate())
      return Invalid("frame.animate", "is set with cycle; give only one");
    out_.sprites.cycle = frames.cycle();
    out_.sprites.animate = frames.animate();
    std::vector<uint16_t>& numbers = out_.sprites.frames;
    numbers.clear();
    for (const uint32_t number : frames.numbers()) {
      if (number >= out_.columns * out_.rows) {
        return wire::FieldError(v1::REASON_OUT_OF_RANGE,
                                fmt::format("frame.numbers[{}]", numbers.size()),
                                fmt::format("is {}; it must be below columns times rows, {}",
                                            number, out_.columns * out_.rows));
      }
      numbers.push_back(number);
    }
    for (const std::string& name : frames.names()) {
      const auto* found = std::ranges::find(assets::kSpriteNames, name);
      if (found == assets::kSpriteNames.end()) {
        return Invalid(fmt::format("frame.names[{}]", numbers.size()),
                       fmt::format("is {}; it must be one of {}", wire::Quoted(name),
                                   fmt::join(assets::kSpriteNames, ", ")));
      }
      numbers.push_back(found - assets::kSpriteNames.begin());
    }
    return absl::OkStatus();
  }

  absl::Status Collision() {
    if (!in_.has_collision()) {
      return in_.has_on_collision() ? Invalid("on_collision", "is set; it needs collision")
                                    : absl::OkStatus();
    }
    const v1::ParticleCollision& given = in_.collision();
    sim::Collision& collision = out_.physics.collision.emplace();
    collision = {static_cast<sim::Collision::Response>(
                     std::max(given.response() - v1::COLLISION_RESPONSE_DIE, 0)),
                 FIELD_OR(given, bounciness, collision.bounciness),
                 FIELD_OR(given, friction, collision.friction), given.radius(),
                 FIELD_OR(given, layer_mask, collision.layer_mask)};
    if (!out_.physics.local || collision.response == sim::Collision::Response::kDie)
      return absl::OkStatus();
    return Invalid("collision.response",
                   "must be die for particles in local space, which the emitter carries along");
  }

  absl::Status Lighting() {
    if (const v1::ParticleLight& light = in_.light(); in_.has_light()) {
      out_.light = {FIELD_OR(light, intensity, 0.1F), std::nullopt, light.range(),
                    light.cast_shadows()};
      if (light.has_color()) out_.light->color = ToLinear(light.color());
    }
    if (!in_.has_volume()) return absl::OkStatus();
    out_.volume_density = FIELD_OR(in_.volume(), density, 1);
    if (!out_.surface->unlit && in_.blend() != v1::PARTICLE_BLEND_ADD) return absl::OkStatus();
    return Invalid("volume", "is set; it needs particles that are lit, with the normal blend");
  }

  absl::Status Sub(Event event, const v1::SubEmitter& message) {
    const auto index = static_cast<size_t>(event);
    if (message.effect().empty())
      return Required(fmt::format("{}.effect", kSubEmitterFields[index]));
    out_.sub_emitters[index] = {message.effect(), FIELD_OR(message, chance, 1),
                                message.inherit_velocity(), FIELD_OR(message, scale, 1)};
    return absl::OkStatus();
  }

  void Advise() {
    const auto advise = [&](bool holds, std::string_view text) {
      if (holds) out_.warnings.push_back(text);
    };
    const bool angles = in_.has_angle() || in_.has_elevation();
    const bool cone = out_.launch.axis.has_value();
    const sim::Emission& emission = out_.emission;
    advise(angles && cone, "angle and elevation have no effect beside direction or spread");
    advise(out_.launch.radial && (angles || cone),
           "a radial zone takes no angle, elevation, direction or spread");
    advise((angles || cone || out_.launch.radial) && !in_.has_speed(),
           "the way of a launch has no effect without a speed");
    advise(in_.stretch() > 0 && out_.facing != ParticleFacing::kVelocity,
           "stretch has no effect unless the facing is velocity");
    advise((in_.collision().has_bounciness() || in_.collision().has_friction()) &&
               in_.collision().response() != v1::COLLISION_RESPONSE_BOUNCE,
           "bounciness and friction have no effect unless the collision's response is bounce");
    advise(in_.loop() && in_.duration() == 0, "loop has no effect without a duration");
    advise(!in_.has_max() && !in_.has_max_alive() && Demand() > 1.1 * emission.capacity,
           "it asks for more than the 500 particles that max allows by default");
  }

  // About how many would live at once.
  double Demand() const {
    const sim::Emission& emission = out_.emission;
    const auto typical = [](const sim::Curve& curve) {
      return curve.form == sim::Curve::Form::kRange ? (curve.start + curve.end) / 2
                                                    : curve.Largest();
    };
    double seconds = typical(out_.launch.lifespan);
    if (emission.duration > 0 && !emission.loop) seconds = std::min(seconds, emission.duration);
    double demand = emission.rate * std::max(1.0F, typical(emission.quantity)) * seconds;
    for (const sim::TimedBurst& burst : emission.bursts)
      demand = std::max(
          demand, typical(burst.count) * (burst.every > 0 ? std::ceil(seconds / burst.every) : 1));
    return emission.stop_after > 0 ? std::min<double>(demand, emission.stop_after) : demand;
  }

  const v1::Emitter& in_;
  const UpAxis up_ = UpAxis::Of(in_.upright());
  assets::AssetCache* const cache_{};
  EmitterDesign& out_;
};

}  // namespace

absl::StatusOr<DesignRef> CompileDesign(const v1::Emitter& message, assets::AssetCache* cache) {
  auto design = std::make_shared<EmitterDesign>();
  RETURN_IF_ERROR(EmitterCompiler(message, cache, *design).Run());
  design->source.bytes = message.SerializeAsString();
  if (cache != nullptr) RETURN_IF_ERROR(CollectDependencies(message, *cache, design->source));
  return design;
}

absl::StatusOr<DesignRef> SharedDesign(const v1::Emitter& message, assets::AssetCache& cache) {
  return cache.FindOrMake<EmitterDesign>("emitter " + wire::DigestOf(message.SerializeAsString()),
                                         [&] { return CompileDesign(message, &cache); });
}

absl::StatusOr<EmitterComponent> CompileEmitter(const v1::Emitter& message,
                                                assets::AssetCache& cache) {
  EmitterComponent part;
  ASSIGN_OR_RETURN(part.design, CompileDesign(message, &cache));
  return part;
}

absl::StatusOr<EffectComponent> CompilePlayEffect(const v1::PlayEffect& message) {
  if (message.name().empty()) return Invalid("name", "is missing; it is required");
  EffectComponent part;
  part.name = message.name();
  if (message.has_scale()) part.scale = message.scale();
  if (message.has_time_scale()) part.time_scale = message.time_scale();
  if (message.has_seed()) part.seed = message.seed();
  return part;
}

}  // namespace scenecast::scene
