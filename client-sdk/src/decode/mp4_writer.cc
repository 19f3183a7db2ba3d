#include "client-sdk/src/decode/mp4_writer.h"

#include <scenecast/view.h>

extern "C" {
#include <libavformat/avformat.h>
}

#include "client-sdk/src/decode/ffmpeg.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

constexpr int kAudioPacketsASecond = 100;

}  // namespace

Mp4Writer::Mp4Writer(const std::filesystem::path& path)
    : path_(path), partial_(path.string() + ".partial") {}

Mp4Writer::~Mp4Writer() {
  if (context_ != nullptr) avio_closep(&context_->pb);
  avformat_free_context(context_);
  std::error_code ignored;
  std::filesystem::remove(partial_, ignored);
}

absl::Status Mp4Writer::Check(int result) const {
  return CheckFfmpeg(result, "write " + path_.string());
}

absl::Status Mp4Writer::Open(uint32_t width, uint32_t height) {
  // Moving a file over a device or a folder would not do what was meant.
  if (std::error_code error; exists(path_, error) && !is_regular_file(path_, error)) {
    return absl::InvalidArgumentError("cannot write " + path_.string() + ": it is not a file");
  }
  // The prefix keeps FFmpeg from reading a colon in the name as a protocol.
  const std::string url = "file:" + partial_.string();
  RETURN_IF_ERROR(Check(avformat_alloc_output_context2(&context_, nullptr, "mp4", url.c_str())));
  AVStream* stream = avformat_new_stream(context_, nullptr);
  stream->time_base = {1, 90'000};
  AVCodecParameters& video = *stream->codecpar;
  video.codec_type = AVMEDIA_TYPE_VIDEO;
  video.codec_id = AV_CODEC_ID_H264;
  video.width = static_cast<int>(width + width % 2);
  video.height = static_cast<int>(height + height % 2);
  AddAudioStream();
  RETURN_IF_ERROR(Check(avio_open(&context_->pb, url.c_str(), AVIO_FLAG_WRITE)));
  return Check(avformat_write_header(context_, nullptr));
}

// FFmpeg leaves a stream that gets no packet out of the file.
void Mp4Writer::AddAudioStream() {
  // As in RFC 7845: version 1, two channels, nothing to skip, 48,000 Hz, no gain and no mapping.
  constexpr std::string_view kHeader("OpusHead\1\2\0\0\x80\xbb\0\0\0\0\0", 19);
  AVStream* stream = avformat_new_stream(context_, nullptr);
  stream->time_base = {1, AudioPacket::kRate};
  AVCodecParameters& audio = *stream->codecpar;
  audio.codec_type = AVMEDIA_TYPE_AUDIO;
  audio.codec_id = AV_CODEC_ID_OPUS;
  audio.sample_rate = AudioPacket::kRate;
  audio.frame_size = AudioPacket::kRate / kAudioPacketsASecond;
  av_channel_layout_default(&audio.ch_layout, 2);
  audio.extradata =
      static_cast<uint8_t*>(av_mallocz(kHeader.size() + AV_INPUT_BUFFER_PADDING_SIZE));
  audio.extradata_size =
      static_cast<int>(kHeader.copy(reinterpret_cast<char*>(audio.extradata), kHeader.size()));
}

absl::Status Mp4Writer::Write(const Packet& packet, double start, double end) {
  video_end_ = end;
  const double units = 1 / av_q2d(context_->streams[0]->time_base);
  const FfmpegPtr<AVPacket> sample = NewPacket(packet.data);
  sample->pts = sample->dts = std::llround(start * units);
  sample->duration = std::max<int64_t>(1, std::llround(end * units) - sample->pts);
  sample->flags = packet.keyframe ? AV_PKT_FLAG_KEY : 0;
  return Check(av_write_frame(context_, sample.get()));
}

absl::Status Mp4Writer::AppendAudio(const std::string& opus) {
  const FfmpegPtr<AVPacket> sample = NewPacket(opus);
  sample->stream_index = 1;
  sample->duration = AudioPacket::kRate / kAudioPacketsASecond;
  sample->pts = sample->dts = sample->duration * audio_packets_++;
  sample->flags = AV_PKT_FLAG_KEY;
  return Check(av_write_frame(context_, sample.get()));
}

absl::Status Mp4Writer::FillWithSilence(int64_t packets) {
  // 10 ms of stereo, with Opus's flag for silence.
  while (audio_packets_ < packets) RETURN_IF_ERROR(AppendAudio("\xf4\xff\xfe"));
  return absl::OkStatus();
}

absl::Status Mp4Writer::WriteAudio(const std::string& opus, double start) {
  const int64_t number = std::llround(start * kAudioPacketsASecond);
  if (number < audio_packets_ ||
      static_cast<double>(number + 1) > video_end_ * kAudioPacketsASecond + 1e-6)
    return absl::OkStatus();
  RETURN_IF_ERROR(FillWithSilence(number));
  return AppendAudio(opus);
}

absl::Status Mp4Writer::Finish() {
  if (audio_packets_ > 0)
    RETURN_IF_ERROR(
        FillWithSilence(static_cast<int64_t>(video_end_ * kAudioPacketsASecond + 1e-6)));
  RETURN_IF_ERROR(Check(av_write_trailer(context_)));
  RETURN_IF_ERROR(Check(avio_closep(&context_->pb)));
  std::error_code error;
  std::filesystem::rename(partial_, path_, error);
  return Check(AVERROR(error.value()));
}

}  // namespace scenecast
