// The encoders that work on this machine.
#pragma once

#include "server/encode/encoder_kind.h"

namespace scenecast::encode {

class EncoderList {
 public:
  // Finds those that open and give a frame. `choice` is as --encoder has it. x264 is tried in any
  // case, and the other software encoders only for "software", as they are too slow for most views.
  static EncoderList Probe(const std::string& choice, const EncoderDevice& device);
  explicit EncoderList(std::vector<EncoderKind> kinds, EncoderDevice device = {});

  const std::vector<EncoderKind>& kinds() const { return kinds_; }
  const EncoderDevice& device() const { return device_; }
  // The video codecs, and then JPEG, PNG and raw.
  std::vector<v1::Codec> codecs() const;
  // The best first.
  std::vector<std::string> NamesFor(v1::Codec codec) const;

  // The first that opens for these settings. A card has only so many sessions.
  absl::StatusOr<std::unique_ptr<Encoder>> Open(const EncoderSettings& settings) const;

 private:
  std::vector<EncoderKind> kinds_;
  EncoderDevice device_;
};

// As people write it.
const char* NameOf(v1::Codec codec);

}  // namespace scenecast::encode
