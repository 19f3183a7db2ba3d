#include "server/audio/mixer.h"

#include "server/audio/acoustics.h"
#include "server/components/settings/settings.h"
#include "wire/status/status_macros.h"

namespace scenecast::audio {
namespace {

// A sound that the mixer hears of this late still plays from its start, or it would lose its
// attack. A loop does not, since it would stay behind the picture for good.
constexpr uint64_t kMostTicksLate = 3;
// A reverb's first echo comes sooner than this.
constexpr int kTicksToSettle = 12;

void Smooth(const glm::dvec3& latest, std::optional<glm::dvec3>& velocity) {
  velocity = glm::mix(velocity.value_or(latest), latest, 0.25);
}

// Whether `next` only changes the speed or the looping.
bool GoesOnFrom(const scene::Playhead& head, const scene::Playhead& next) {
  return next == head || std::abs(head.At(next.since) - next.At(next.since)) < 1e-6;
}

BusChain ChainOf(const scene::Buses& buses, const std::string& name) {
  const auto find = [&](const std::string& wanted) {
    return buses.contains(wanted) ? buses.at(wanted) : scene::Bus();
  };
  return {name == scene::Bus::kMaster ? scene::Bus() : find(name), find(scene::Bus::kMaster)};
}

}  // namespace

struct Mixer::Source {
  Track* track;
  const scene::Sound* sound;
  const scene::AncestorChain* chain;
  BusChain buses;
  // A body or a commit gives only where the node is at `end`. This is the way there, for each tick.
  glm::dvec3 drift{0};
  uint64_t end = 0;

  sim::Pose PoseAt(uint64_t tick) const {
    sim::Pose pose = chain->PoseAt(tick);
    pose.position -= drift * static_cast<double>(end - tick);
    return pose;
  }
};

void Mixer::SkipTo(uint64_t tick) {
  if (tick <= tick_) return;
  tick_ = tick;
  fading_.clear();
  // The Doppler effect can end a sound ahead of its playhead, and its end must not come again.
  std::erase_if(tracks_, [](const auto& entry) { return !entry.second.ended; });
  listener_velocity_.reset();
}

void Mixer::Release(Track& track) {
  if (track.voice != nullptr) fading_.push_back(std::move(track.voice));
}

std::vector<Mixer::Source> Mixer::FollowSounds(uint64_t end, const Audible& audible,
                                               const Listener& listener,
                                               const scene::Buses& buses) {
  std::vector<Source> sources;
  std::map<std::string, Track> gone = std::exchange(tracks_, {});
  for (const auto& [id, chain] : audible.nodes) {
    const scene::Record& node = chain.node();
    const auto* sound = node.Find<scene::Sound>();
    if (sound == nullptr || node.playback == nullptr || sound->speed == 0 ||
        !listener.Hears(id, chain, tick_))
      continue;
    const scene::Playhead& head = node.playback->sound;
    const auto known = gone.find(id);
    if (known != gone.end() && known->second.clip == sound->clip &&
        GoesOnFrom(known->second.head, head))
      tracks_.insert(gone.extract(known));
    Track& track = tracks_.try_emplace(id, Track{head, sound->clip}).first->second;
    track.head = head;
    track.ended = track.ended && !sound->loop;
    if (track.voice != nullptr && track.voice->spatial() != sound->spatial) Release(track);
    if (track.voice == nullptr && (track.ended || (head.since <= tick_ && !SecondsOf(track))))
      continue;

    Source& source =
        sources.emplace_back(Source{&track, sound, &chain, ChainOf(buses, sound->bus)});
    source.end = end;
    if (track.position) {
      source.drift = VelocityOf(chain.PoseAt(tick_).position - *track.position, end - tick_) /
                     double{scene::kTicksPerSecond};
    }
    track.position = chain.PoseAt(end).position;
  }
  for (auto& [id, track] : gone) Release(track);
  return sources;
}

std::optional<double> Mixer::SecondsOf(const Track& track) const {
  const scene::Playhead& head = track.head;
  if (track.ended || head.since > tick_) return std::nullopt;
  const bool fresh = !head.loop && head.since > first_tick_ && tick_ - head.since <= kMostTicksLate;
  const uint64_t tick = fresh ? head.since : tick_;
  if (!head.MovesAfter(tick)) return std::nullopt;
  return head.Within(track.clip->seconds(), tick);
}

Voice::Settings Mixer::Hear(Source& source, const Listener& listener, double wet) const {
  const scene::Sound& sound = *source.sound;
  Voice::Settings settings{.gain = sound.volume * source.buses[0].volume * source.buses[1].volume,
                           .pitch = sound.speed,
                           .loop = sound.loop,
                           .buses = source.buses};
  if (!sound.spatial) return settings;
  const sim::Pose pose = source.PoseAt(tick_);
  Smooth(VelocityOf(source.PoseAt(tick_ + 1).position - pose.position, 1), source.track->velocity);
  const glm::dvec3 to_listener = listener.PositionAt(tick_) - pose.position;
  settings.gain *= GainOf(sound, to_listener, pose.rotation * glm::dvec3(0, 0, -1));
  settings.pitch *= DopplerShift(sound, to_listener, *source.track->velocity, *listener_velocity_);
  settings.position = listener.Facing(-to_listener);
  settings.reverb = sound.reverb * wet;
  return settings;
}

absl::Status Mixer::MixTick(std::vector<Source>& sources, const Listener& listener,
                            const scene::Reverb& reverb, Block& block) {
  Smooth(listener.VelocityAt(tick_), listener_velocity_);
  std::vector<std::pair<Source*, Voice::Settings>> heard;
  bool playing = false;
  for (Source& source : sources) {
    Track& track = *source.track;
    if (track.voice == nullptr && !SecondsOf(track)) continue;
    playing = true;
    const Voice::Settings settings = Hear(source, listener, reverb.wet);
    settings.gain > kInaudible ? void(heard.emplace_back(&source, settings)) : Release(track);
  }
  if (heard.size() > most_voices_) {
    // One that is heard already has the advantage, or two alike would take turns.
    std::ranges::stable_sort(heard, std::greater(), [](const auto& entry) {
      return entry.second.gain * (entry.first->track->voice == nullptr ? 1 : 1.1);
    });
    for (; heard.size() > most_voices_; heard.pop_back()) Release(*heard.back().first->track);
  }

  if (!heard.empty() || !fading_.empty()) quiet_ticks_ = 0;
  if (device_ == nullptr && !heard.empty()) {
    // As many again may be fading out.
    ASSIGN_OR_RETURN(device_, Device::Open(2 * most_voices_));
  }
  const bool silent = device_ == nullptr || quiet_ticks_ >= kTicksToSettle;
  idle_ = silent && !playing;
  block.fill(0);
  if (silent) return absl::OkStatus();

  if (reverb.wet > 0) device_->SetReverb(reverb);
  for (const auto& [source, settings] : heard) {
    Track& track = *source->track;
    if (track.voice == nullptr) {
      track.voice = std::make_unique<Voice>(*device_, track.clip, SecondsOf(track).value_or(0),
                                            source->sound->spatial);
    }
    track.voice->Update(settings);
    track.ended = track.voice->ended();
    if (track.ended) Release(track);
  }
  for (const auto& voice : fading_) voice->FadeOut();
  device_->Render(block);
  fading_.clear();
  quiet_ticks_ = IsSilent(block) ? quiet_ticks_ + 1 : 0;
  return absl::OkStatus();
}

absl::Status Mixer::MixTo(uint64_t end, const Audible& audible, const Listener& listener,
                          const scene::BusOverrides& of_view, const Sink& sink) {
  if (end <= tick_) return absl::OkStatus();
  std::vector<Source> sources =
      FollowSounds(end, audible, listener,
                   listener.BusesOf(audible.settings->core<scene::Settings>().buses, of_view));
  std::vector<PlacedZone> zones;
  std::vector<const scene::AncestorChain*> zone_chains;
  for (const auto& [id, chain] : audible.nodes) {
    const auto* zone = sources.empty() ? nullptr : chain.node().Find<scene::ReverbZone>();
    if (zone == nullptr || !listener.Hears(id, chain, tick_)) continue;
    zones.push_back({zone});
    zone_chains.push_back(&chain);
  }
  for (Block block; tick_ < end; ++tick_) {
    for (size_t i = 0; i < zones.size(); ++i)
      zones[i].world_from_zone = zone_chains[i]->MatrixAt(tick_);
    RETURN_IF_ERROR(MixTick(sources, listener, ReverbAt(listener.PositionAt(tick_), zones), block));
    sink(tick_, block);
  }
  return absl::OkStatus();
}

}  // namespace scenecast::audio
