#include "server/encode/h264_session.h"

#include <libyuv/convert_from.h>

extern "C" {
#include <libavcodec/avcodec.h>
#include <libavutil/hwcontext.h>
#include <libavutil/opt.h>
}

#include "server/encode/h264_encoder.h"
#include "wire/errors.h"

namespace scenecast::encode {
namespace {

using Options = std::vector<std::pair<const char*, std::string>>;

struct FreeFrame {
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
};
using OwnedFrame = std::unique_ptr<AVFrame, FreeFrame>;

absl::Status Check(int result, const char* step) {
  if (result >= 0) return absl::OkStatus();
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(result, text, sizeof(text));
  return wire::Error(v1::REASON_ENCODE_FAILED, fmt::format("H.264: cannot {}: {}", step, text));
}

absl::Status Allocate(AVFrame* frame, AVPixelFormat format, const AVCodecContext& context) {
  frame->format = format;
  frame->width = context.width;
  frame->height = context.height;
  return Check(av_frame_get_buffer(frame, 0), "allocate a frame");
}

Options OptionsFor(const std::string& name, v1::H264Profile profile, std::optional<int> quantizer) {
  const bool baseline = profile == v1::H264_PROFILE_BASELINE;
  const char* profile_name = profile == v1::H264_PROFILE_MAIN ? "main" : "high";
  if (baseline) profile_name = name == kVaapi ? "constrained_baseline" : "baseline";
  Options options = {{"profile", profile_name}};
  if (name == kX264) {
    // With qcomp=1 the rate factor is the quantiser, and unlike a fixed one it can change. Finer
    // chroma keeps flat colours true. CABAC, where it is allowed, saves bytes for little time.
    options.insert(options.end(),
                   {{"preset", "ultrafast"},
                    {"tune", "zerolatency"},
                    {"forced-idr", "1"},
                    {"crf", std::to_string(quantizer.value_or(0))},
                    {"x264-params",
                     fmt::format("qcomp=1:ipratio=1:chroma-qp-offset=-4:cabac={:d}", !baseline)}});
    return options;
  }
  if (name == kNvenc) {
    options.insert(options.end(), {{"preset", "p2"},
                                   {"tune", "ull"},
                                   {"zerolatency", "1"},
                                   {"delay", "0"},
                                   {"forced-idr", "1"},
                                   {"rc", quantizer ? "constqp" : "vbr"}});
  } else {
    options.emplace_back("async_depth", "1");
  }
  if (quantizer) options.emplace_back("qp", std::to_string(*quantizer));
  return options;
}

}  // namespace

absl::StatusOr<std::unique_ptr<H264Session>> H264Session::Open(const std::string& name,
                                                               const EncoderSettings& settings,
                                                               std::optional<int> quantizer) {
  // Failures come back as statuses, and probing for hardware is expected to fail.
  av_log_set_level(AV_LOG_PANIC);
  auto session = std::make_unique<H264Session>();
  RETURN_IF_ERROR(wire::InContext(name, session->Configure(name, settings, quantizer)));
  return session;
}

H264Session::~H264Session() {
  av_packet_free(&packet_);
  av_frame_free(&frame_);
  avcodec_free_context(&context_);
}

absl::Status H264Session::Configure(const std::string& name, const EncoderSettings& settings,
                                    std::optional<int> quantizer) {
  const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
  if (codec == nullptr) return Check(AVERROR_ENCODER_NOT_FOUND, "find the encoder");
  context_ = avcodec_alloc_context3(codec);
  const image::Size size = PaddedSize(settings.size);
  context_->width = static_cast<int>(size.width);
  context_->height = static_cast<int>(size.height);
  context_->pix_fmt = AV_PIX_FMT_YUV420P;
  context_->framerate = av_d2q(settings.fps, 100'000);
  context_->time_base = av_inv_q(context_->framerate);
  context_->max_b_frames = 0;
  // The transport loses nothing, so keyframes come only when they are asked for.
  context_->gop_size = 1 << 30;
  // x264 cuts each frame into a slice for each thread, which adds no delay.
  context_->thread_count = static_cast<int>(std::clamp<size_t>(size.pixels() / 400'000, 1, 4));
  context_->thread_type = FF_THREAD_SLICE;
  context_->color_range = AVCOL_RANGE_MPEG;
  context_->colorspace = AVCOL_SPC_BT709;
  context_->color_primaries = AVCOL_PRI_BT709;
  context_->color_trc = AVCOL_TRC_BT709;
  context_->chroma_sample_location = AVCHROMA_LOC_CENTER;
  context_->bit_rate = 0;
  if (!quantizer) {
    context_->rc_max_rate = static_cast<int64_t>(std::min<uint64_t>(settings.bitrate, 200'000'000));
    context_->bit_rate = context_->rc_max_rate * 3 / 4;
    context_->rc_buffer_size = static_cast<int>(context_->rc_max_rate / 4);
  }
  for (const auto& [key, value] : OptionsFor(name, settings.profile, quantizer)) {
    RETURN_IF_ERROR(Check(av_opt_set(context_->priv_data, key, value.c_str(), 0), "set an option"));
  }
  if (name == kVaapi) RETURN_IF_ERROR(AttachVaapiFrames());
  RETURN_IF_ERROR(Check(avcodec_open2(context_, codec, nullptr), "open the encoder"));
  packet_ = av_packet_alloc();
  frame_ = av_frame_alloc();
  return Allocate(frame_, AV_PIX_FMT_YUV420P, *context_);
}

absl::Status H264Session::AttachVaapiFrames() {
  AVBufferRef* device = nullptr;
  RETURN_IF_ERROR(
      Check(av_hwdevice_ctx_create(&device, AV_HWDEVICE_TYPE_VAAPI, nullptr, nullptr, 0),
            "open a VAAPI device"));
  context_->pix_fmt = AV_PIX_FMT_VAAPI;
  context_->hw_frames_ctx = av_hwframe_ctx_alloc(device);
  av_buffer_unref(&device);
  auto* frames = reinterpret_cast<AVHWFramesContext*>(context_->hw_frames_ctx->data);
  frames->format = AV_PIX_FMT_VAAPI;
  frames->sw_format = AV_PIX_FMT_NV12;
  frames->width = context_->width;
  frames->height = context_->height;
  frames->initial_pool_size = 8;
  return Check(av_hwframe_ctx_init(context_->hw_frames_ctx), "make VAAPI surfaces");
}

void H264Session::SetQuantizer(int quantizer) {
  av_opt_set_double(context_->priv_data, "crf", quantizer, 0);
}

absl::StatusOr<Packet> H264Session::Encode(const image::Bitmap& bitmap, bool keyframe) {
  RETURN_IF_ERROR(Check(av_frame_make_writable(frame_), "reuse a frame"));
  converter_.Convert(bitmap, {{frame_->data[0], frame_->data[1], frame_->data[2]},
                              {frame_->linesize[0], frame_->linesize[1], frame_->linesize[2]}});
  RETURN_IF_ERROR(Send(keyframe));
  RETURN_IF_ERROR(Check(avcodec_receive_packet(context_, packet_), "get a frame back at once"));
  Packet packet{{reinterpret_cast<const char*>(packet_->data), static_cast<size_t>(packet_->size)},
                (packet_->flags & AV_PKT_FLAG_KEY) != 0};
  av_packet_unref(packet_);
  return packet;
}

absl::Status H264Session::Send(bool keyframe) {
  AVFrame* frame = frame_;
  const OwnedFrame surface(context_->hw_frames_ctx != nullptr ? av_frame_alloc() : nullptr);
  if (surface != nullptr) {
    const OwnedFrame nv12(av_frame_alloc());
    RETURN_IF_ERROR(Allocate(nv12.get(), AV_PIX_FMT_NV12, *context_));
    libyuv::I420ToNV12(frame->data[0], frame->linesize[0], frame->data[1], frame->linesize[1],
                       frame->data[2], frame->linesize[2], nv12->data[0], nv12->linesize[0],
                       nv12->data[1], nv12->linesize[1], frame->width, frame->height);
    RETURN_IF_ERROR(
        Check(av_hwframe_get_buffer(context_->hw_frames_ctx, surface.get(), 0), "get a surface"));
    RETURN_IF_ERROR(
        Check(av_hwframe_transfer_data(surface.get(), nv12.get(), 0), "upload a frame"));
    frame = surface.get();
  }
  frame->pts = frames_++;
  frame->pict_type = keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
  return Check(avcodec_send_frame(context_, frame), "encode a frame");
}

}  // namespace scenecast::encode
