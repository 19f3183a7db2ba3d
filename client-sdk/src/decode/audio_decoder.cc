#include <scenecast/audio_decoder.h>

#include "client-sdk/src/decode/ffmpeg.h"
#include "wire/status/status_macros.h"

namespace scenecast {

struct AudioDecoder::Opus {
  FfmpegPtr<AVCodecContext> context;
  FfmpegPtr<AVFrame> frame{av_frame_alloc()};
};

AudioDecoder::AudioDecoder() = default;
AudioDecoder::AudioDecoder(AudioDecoder&& other) noexcept = default;
AudioDecoder& AudioDecoder::operator=(AudioDecoder&& other) noexcept = default;
AudioDecoder::~AudioDecoder() = default;

absl::StatusOr<std::vector<float>> AudioDecoder::Decode(const AudioPacket& packet) {
  if (opus_ == nullptr) {
    const AVCodec* codec = avcodec_find_decoder_by_name("opus");
    if (codec == nullptr) return absl::UnimplementedError("this FFmpeg cannot decode Opus");
    FfmpegPtr<AVCodecContext> context(avcodec_alloc_context3(codec));
    av_channel_layout_default(&context->ch_layout, 2);
    RETURN_IF_ERROR(CheckFfmpeg(avcodec_open2(context.get(), codec, nullptr), "decode Opus"));
    opus_ = std::make_unique<Opus>(Opus{std::move(context)});
  }
  // FFmpeg would take an empty one for the end of the stream.
  if (packet.data.empty()) return absl::InvalidArgumentError("the audio packet is empty");
  AVCodecContext* context = opus_->context.get();
  AVFrame& frame = *opus_->frame;
  RETURN_IF_ERROR(
      CheckFfmpeg(avcodec_send_packet(context, NewPacket(packet.data).get()), "decode Opus"));
  std::vector<float> samples;
  while (avcodec_receive_frame(context, &frame) == 0) {
    for (int i = 0; i < 2 * frame.nb_samples; ++i)
      samples.push_back(reinterpret_cast<const float*>(frame.extended_data[i % 2])[i / 2]);
  }
  return samples;
}

}  // namespace scenecast
