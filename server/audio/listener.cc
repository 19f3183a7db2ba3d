#include "server/audio/listener.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/audio/acoustics.h"
#include "server/components/node/placement.h"
#include "server/model/scene_clock.h"

namespace scenecast::audio {

std::optional<Listener> Listener::Of(const v1::FrameInfo& frame,
                                     std::shared_ptr<const scene::Shot> shot,
                                     const std::optional<Listener>& before) {
  // A camera that stops brings no frame to say so.
  constexpr uint64_t kMostTicksAhead = 15;
  const auto& numbers = frame.world_from_camera();
  if (numbers.size() != 16 ||
      !std::all_of(numbers.begin(), numbers.end(), [](double n) { return std::abs(n) < 1e100; }))
    return std::nullopt;
  const glm::dmat4 world = glm::make_mat4(numbers.data());
  Listener listener;
  listener.shot_ = std::move(shot);
  if (frame.lens().has_layer_mask()) listener.layer_mask_ = frame.lens().layer_mask();
  listener.buses_ = frame.lens().buses();
  listener.tick_ = frame.position().tick();
  listener.position_ = world[3];
  listener.axes_ = world;
  // An orbit with the mouse is no motion of a listener, and would make every sound warble.
  const bool steered =
      frame.has_controller() && listener.shot_->authored.controller().node().empty();
  if (!before || steered) return listener;
  if (listener.tick_ > before->tick_) {
    const uint64_t ticks = listener.tick_ - before->tick_;
    listener.velocity_ = VelocityOf(listener.position_ - before->position_, ticks);
    listener.moving_from_ = before->tick_;
    listener.moving_until_ = listener.tick_ + std::min(2 * ticks + 4, kMostTicksAhead);
  } else {
    listener.velocity_ = before->velocity_;
    listener.moving_from_ = before->moving_from_;
    listener.moving_until_ = before->moving_until_;
  }
  return listener;
}

glm::dvec3 Listener::VelocityAt(uint64_t tick) const {
  return tick < moving_until_ ? velocity_ : glm::dvec3(0);
}

glm::dvec3 Listener::PositionAt(uint64_t tick) const {
  const auto ticks = static_cast<int64_t>(std::max(tick, moving_from_) - tick_);
  return position_ + VelocityAt(tick) * (static_cast<double>(ticks) / scene::kTicksPerSecond);
}

bool Listener::Hears(const std::string& id, const scene::AncestorChain& chain,
                     uint64_t tick) const {
  const std::vector<scene::RecordRef>& records = chain.records();
  uint32_t inherited = 1;
  uint32_t layers = 1;
  for (size_t i = 0; i < records.size(); ++i) {
    const scene::Traits& traits = *records[i]->core<scene::Placement>().traits;
    const auto change = shot_->overrides.find(
        i + 1 < records.size() ? records[i + 1]->core<scene::Placement>().parent() : id);
    const bool visible = change == shot_->overrides.end()
                             ? traits.visible
                             : change->second.own.visible.value_or(traits.visible);
    if (!visible ||
        (traits.parent_part && !scene::PlaceIn(records[i - 1].get(), *records[i], tick).visible))
      return false;
    layers = traits.layers.value_or(inherited);
    if (traits.pass_layers_down) inherited = layers;
  }
  return (layers & layer_mask_) != 0;
}

scene::Buses Listener::BusesOf(scene::Buses buses, const scene::BusOverrides& of_view) const {
  scene::ApplyBusOverrides(buses_, /*only_less=*/false, buses);
  scene::ApplyBusOverrides(of_view, /*only_less=*/shot_->authored.as_visitor(), buses);
  return buses;
}

}  // namespace scenecast::audio
