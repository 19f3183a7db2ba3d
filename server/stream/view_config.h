// A view's settings, checked and with their defaults filled in.
#pragma once

#include "scenecast/v1/sound.pb.h"
#include "server/encode/encoder_list.h"
#include "server/replica/shot.h"
#include "server/scene/scene.h"

namespace scenecast::stream {

// view.proto's StreamSettings defines these.
struct Delivery {
  v1::Codec codec = v1::CODEC_H264;
  v1::H264Profile profile = v1::H264_PROFILE_HIGH;
  double max_fps = 60;
  // 0 for no limit.
  uint64_t bitrate = 0;
  // Default what the link needs.
  std::optional<uint32_t> max_frames_in_flight;
  bool sharpen = true;
  bool on_request = false;
  bool paused = false;
  // Whether its frames may be reduced.
  bool reducible = false;
  v1::Channels channels{};
  // Null for no sound.
  std::shared_ptr<const v1::AudioSettings> audio{};
};

struct ViewConfig {
  std::shared_ptr<const scene::Shot> shot;
  // The shot may name what `min_position` will bring, so it is checked once that is reached.
  bool check_shot_later = false;
  Delivery delivery;
  scene::Position min_position;
  uint64_t input_sequence = 0;

  encode::EncoderSettings encoder_settings() const;
};

// `config` with the parts that `update` gives. `codecs` are those that the server can encode. With
// `resume`, the shot is not checked against the scene.
absl::StatusOr<ViewConfig> Updated(ViewConfig config, const v1::ViewUpdate& update,
                                   const scene::Scene& scene, std::span<const v1::Codec> codecs,
                                   bool resume = false);

}  // namespace scenecast::stream
