#include "server/stream/view_config.h"

#include <fmt/format.h>

#include "server/components/sound/bus_overrides.h"
#include "server/model/field_rules.h"
#include "server/replica/channels.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

absl::StatusOr<Delivery> CompileDelivery(v1::StreamSettings settings,
                                         std::span<const v1::Codec> codecs) {
  if (settings.codecs().empty()) settings.add_codecs(v1::CODEC_H264);
  // A newer client may list codecs that this server has never heard of.
  const auto codec = std::find_first_of(settings.codecs().begin(), settings.codecs().end(),
                                        codecs.begin(), codecs.end());
  if (codec == settings.codecs().end()) {
    std::vector<const char*> names;
    std::ranges::transform(codecs, std::back_inserter(names), encode::NameOf);
    return wire::FieldError(
        v1::REASON_NO_COMMON_CODEC, "codecs",
        fmt::format("has none that the server can encode: {} or {}",
                    fmt::join(names.begin(), names.end() - 1, ", "), names.back()));
  }
  Delivery delivery{.codec = static_cast<v1::Codec>(*codec),
                    .on_request = settings.on_request(),
                    .paused = settings.paused()};
  settings.clear_codecs();
  RETURN_IF_ERROR(scene::CheckFields(settings));
  RETURN_IF_ERROR(scene::CheckChannels(settings.channels()));
  delivery.channels = settings.channels();
  if (settings.has_audio())
    delivery.audio = std::make_shared<const v1::AudioSettings>(settings.audio());
  if (settings.h264_profile() != v1::H264_PROFILE_UNSPECIFIED)
    delivery.profile = settings.h264_profile();
  if (settings.has_max_fps()) delivery.max_fps = settings.max_fps();
  if (encode::IsVideo(delivery.codec)) delivery.bitrate = encode::EncoderSettings().bitrate;
  if (settings.has_bitrate()) delivery.bitrate = settings.bitrate();
  if (settings.has_max_frames_in_flight())
    delivery.max_frames_in_flight = settings.max_frames_in_flight();
  delivery.sharpen =
      encode::IsLossy(delivery.codec) && (!settings.has_sharpen() || settings.sharpen());
  delivery.reducible = encode::IsLossy(delivery.codec) && !settings.exact() &&
                       !delivery.on_request && !scene::WantsAny(delivery.channels);
  return delivery;
}

}  // namespace

encode::EncoderSettings ViewConfig::encoder_settings() const {
  return {delivery.codec, shot->size, delivery.profile, delivery.max_fps, delivery.bitrate};
}

absl::StatusOr<ViewConfig> Updated(ViewConfig config, const v1::ViewUpdate& update,
                                   const scene::Scene& scene, std::span<const v1::Codec> codecs,
                                   bool resume) {
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(update));
  config.input_sequence = update.input_sequence();
  if (update.has_min_position()) {
    config.min_position = scene::PositionOf(update.min_position());
    RETURN_IF_ERROR(scene.published().CheckEpoch(config.min_position));
  }
  if (update.has_stream()) {
    const absl::StatusOr<Delivery> delivery = CompileDelivery(update.stream(), codecs);
    if (!delivery.ok()) return wire::InField("stream", delivery.status());
    RETURN_IF_ERROR(wire::InField("stream.audio", scene::CheckBuses(update.stream().audio().buses(),
                                                                    scene.services().limits)));
    config.delivery = *delivery;
  }
  if (update.has_shot()) {
    ASSIGN_OR_RETURN(config.shot, scene::CompileShot(update.shot(), &Limits::max_video_side,
                                                     scene.services(), scene::Origin::kClient));
    config.check_shot_later = !resume && !scene.position().Includes(config.min_position);
    if (!resume && !config.check_shot_later) {
      RETURN_IF_ERROR(
          scene::CheckShotAgainst(*config.shot, scene.lookup(), scene.services().assets));
    }
  }
  return config;
}

}  // namespace scenecast::stream
