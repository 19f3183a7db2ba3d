#include "server/transaction/live_state.h"

#include "server/components/animation/playback.h"
#include "server/components/animation/stored_motion.h"
#include "server/model/values.h"
#include "server/physics/settings.h"

namespace scenecast::scene {
namespace {

// About 500 years.
constexpr uint64_t kLatestTick = 1'000'000'000'000;
constexpr int kMostLayers = 64;

bool IsModerate(double number) { return std::abs(number) < 1e16; }

bool IsSound(const v1::StoredPlayhead& head, uint64_t tick) {
  return IsModerate(head.time()) && IsModerate(head.speed()) && IsModerate(head.seconds()) &&
         head.seconds() >= 0 && head.since() <= tick;
}

bool IsSound(const v1::StoredChange& motion, uint64_t tick, const Limits& limits) {
  const v1::StoredPlayback& playback = motion.playback();
  for (const v1::StoredPlayback::Layer& layer : playback.layers()) {
    if (!IsSound(layer.head(), tick) || layer.began() > tick || !IsModerate(layer.fade_seconds()))
      return false;
  }
  constexpr int kEach = 1 + kNumbersOfAPose;
  const auto& glide = motion.glide();
  // It also keeps poses that it has reached.
  if (glide.size() % kEach != 0 ||
      static_cast<uint64_t>(glide.size() / kEach) > 2 * limits.max_timed_poses + 2)
    return false;
  for (int i = 0; i < glide.size(); i += kEach) {
    if (!IsModerate(glide[i]) || (i > 0 && glide[i] <= glide[i - kEach]) ||
        !IsPossible(PoseAt(&glide[i + 1])))
      return false;
  }
  return playback.layers_size() <= kMostLayers && IsSound(playback.motion(), tick) &&
         IsSound(playback.spin(), tick) && IsSound(playback.sound(), tick) &&
         playback.shake_since() <= tick && playback.fade_since() <= tick;
}

bool IsSound(const v1::StoredBody& body) {
  const v1::Quat& turn = body.rotation();
  const auto at_most = [](const v1::Vec3& vector, double most) {
    return glm::length(ToGlm(vector)) <= most;
  };
  return IsPossible({{}, {turn.w(), turn.x(), turn.y(), turn.z()}}) &&
         at_most(body.position(), 2e13) && at_most(body.velocity(), 1e3 * physics::kFastest) &&
         at_most(body.flight(), 1e3 * physics::kFastest) && at_most(body.spin(), 1e9);
}

bool IsSound(const v1::StoredJoint& joint) {
  const v1::Quat& turn = joint.rotation();
  return IsPossible({{}, {turn.w(), turn.x(), turn.y(), turn.z()}}) &&
         glm::length(ToGlm(joint.position())) <= 1e14;
}

bool IsSound(const v1::StoredCloth& cloth) {
  return IsModerate(glm::length(ToGlm(cloth.origin()))) &&
         std::ranges::all_of(cloth.offsets(), IsModerate) &&
         std::ranges::all_of(cloth.node_from_offset(), IsModerate) &&
         std::ranges::all_of(cloth.velocities(),
                             [](float speed) { return std::abs(speed) <= 2 * physics::kFastest; });
}

bool IsSound(const v1::StoredTrail& trail, uint64_t tick) {
  const auto& ticks = trail.ticks();
  return !ticks.empty() && trail.since() == 0 && trail.oldest() == ticks[0] &&
         ticks[ticks.size() - 1] <= tick && trail.positions_size() == 3 * ticks.size() &&
         trail.jumped_size() == ticks.size() &&
         std::ranges::adjacent_find(ticks, std::greater_equal()) == ticks.end();
}

void Delay(uint64_t ticks, v1::StoredPlayback& playback) {
  const auto delay = [&](v1::StoredPlayhead* head) { head->set_since(head->since() + ticks); };
  for (v1::StoredPlayback::Layer& layer : *playback.mutable_layers()) {
    delay(layer.mutable_head());
    layer.set_began(layer.began() + ticks);
  }
  delay(playback.mutable_motion());
  delay(playback.mutable_spin());
  if (playback.has_sound()) delay(playback.mutable_sound());
  playback.set_shake_since(playback.shake_since() + ticks);
  playback.set_fade_since(playback.fade_since() + ticks);
}

}  // namespace

std::set<std::string> AssetsOf(const v1::StoredPiece& simulation) {
  std::set<std::string> digests;
  for (const v1::StoredParticles& saved : simulation.particles())
    digests.insert(saved.assets().begin(), saved.assets().end());
  return digests;
}

absl::StatusOr<v1::StoredLiveState> ParseLiveState(const std::string& bytes, const Limits& limits) {
  v1::StoredLiveState state;
  const bool parses = state.ParseFromString(bytes);
  const v1::StoredPiece& simulation = state.simulation();
  const uint64_t tick = state.tick();
  const auto is_sound = [](const auto& entry) { return IsSound(entry.second); };
  if (parses && tick <= kLatestTick && state.clock_remainder() > -1'000'000 &&
      state.clock_remainder() < 1'000'000'000 &&
      std::ranges::all_of(state.motions(),
                          [&](const auto& motion) { return IsSound(motion, tick, limits); }) &&
      std::ranges::all_of(simulation.bodies(), is_sound) &&
      std::ranges::all_of(simulation.joints(), is_sound) &&
      std::ranges::all_of(simulation.cloths(), is_sound) &&
      std::ranges::all_of(simulation.trails(),
                          [&](const auto& trail) { return IsSound(trail, tick); }) &&
      simulation.particles_size() <= 1 &&
      std::ranges::all_of(simulation.particles(),
                          [](const auto& saved) { return saved.inputs().empty(); }))
    return state;
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, "data",
      "is damaged or incomplete; it must be the live state that ReadScene gave");
}

void Rebase(const Position& position, v1::StoredLiveState& state) {
  for (auto& entry : *state.mutable_simulation()->mutable_bodies())
    entry.second.set_revision(position.revision);
  if (position.tick <= state.tick()) return;
  const uint64_t later = position.tick - state.tick();
  state.set_tick(position.tick);
  for (v1::StoredChange& motion : *state.mutable_motions()) {
    if (motion.has_playback()) Delay(later, *motion.mutable_playback());
    for (int i = 0; i < motion.glide_size(); i += 1 + kNumbersOfAPose)
      motion.set_glide(i, motion.glide(i) + static_cast<double>(later));
  }
  for (v1::StoredTrail& trail : *state.mutable_simulation()->mutable_trails()) {
    trail.set_oldest(trail.oldest() + later);
    for (uint64_t& tick : *trail.mutable_ticks()) tick += later;
  }
}

RecordRef WithMotion(const Record& node, const v1::StoredChange& motion) {
  Record moved = node;
  TakeMotion(motion, moved);
  if (node.playback == nullptr || moved.playback == nullptr ||
      node.playback->layers.empty() != moved.playback->layers.empty() ||
      node.playback->sound.seconds != moved.playback->sound.seconds)
    moved.playback = node.playback;
  return std::make_shared<const Record>(std::move(moved));
}

void StageLiveState(v1::StoredLiveState state, Transaction& transaction) {
  Rebase(transaction.position(), state);
  for (const v1::StoredChange& motion : state.motions()) {
    const Key key{Kind::kNode, motion.change().node_id()};
    if (const RecordRef node = transaction.Find(key))
      transaction.Stage(key, WithMotion(*node, motion));
  }
  transaction.set_live_state(std::make_shared<const v1::StoredLiveState>(std::move(state)));
}

}  // namespace scenecast::scene
