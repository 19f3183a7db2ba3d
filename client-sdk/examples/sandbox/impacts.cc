#include "impacts.h"

#include <scenecast/wav.h>

namespace sandbox {
namespace {

// The nodes that take turns to play.
constexpr int kImpactNodes = 12;
// In newton seconds. A body at rest has less.
constexpr double kSoftest = 1;

// Tones that die away together, in half a second at the most.
std::string Struck(std::initializer_list<double> hertz, double decay_seconds) {
  std::vector<float> samples(24000);
  for (size_t i = 0; i < samples.size(); ++i) {
    const double seconds = static_cast<double>(i) / 48000;
    for (const double tone : hertz) {
      samples[i] += static_cast<float>(0.3 * std::exp(-seconds / decay_seconds) *
                                       std::sin(glm::two_pi<double>() * tone * seconds));
    }
  }
  return scenecast::WavOf(samples);
}

}  // namespace

Impacts::Impacts(const scenecast::RemoteScene& scene)
    : knock_(scene.Upload(Struck({180, 410, 730}, 0.025)).value()),
      chime_(scene.Upload(Struck({880, 1390, 2350}, 0.08)).value()) {}

void Impacts::Play(const scenecast::ContactEvents& contacts, scenecast::Edit& edit) {
  for (const scenecast::ContactEvent& contact : contacts.events) {
    if (contact.ended || contact.impulse < kSoftest) continue;
    const bool metal = contact.node.starts_with("gold") || contact.other.starts_with("gold");
    // Writing the asset starts the sound again.
    edit.SetNode("impact " + std::to_string(played_ % kImpactNodes),
                 {.position = *contact.point,
                  .sound = scenecast::Sound{.asset = metal ? chime_ : knock_,
                                            .volume = std::min(contact.impulse / 10, 1.0),
                                            .speed = 0.9 + 0.05 * (played_ % 5),
                                            .min_distance = 6}});
    ++played_;
  }
}

}  // namespace sandbox
