#include "server/encode/video_session.h"

#include <libyuv/convert.h>
#include <libyuv/convert_from.h>
#include <libyuv/planar_functions.h>

extern "C" {
#include <libavutil/hwcontext.h>
#include <libavutil/opt.h>
}

#include "server/encode/h264_sps.h"
#include "wire/status/errors.h"

namespace scenecast::encode {
namespace {

// Of the quantiser's whole range.
constexpr AVRational kFinerBy{-1, 5};

absl::Status AskForQuality(AVFrame& frame) {
  AVFrameSideData* data =
      av_frame_new_side_data(&frame, AV_FRAME_DATA_REGIONS_OF_INTEREST, sizeof(AVRegionOfInterest));
  if (data == nullptr) return CheckLibav(AVERROR(ENOMEM), "mark a frame");
  const AVRegionOfInterest whole{
      sizeof(AVRegionOfInterest), 0, frame.height, 0, frame.width, kFinerBy};
  std::memcpy(data->data, &whole, sizeof(whole));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::unique_ptr<VideoSession>> VideoSession::Open(const EncoderKind& kind,
                                                                 const EncoderDevice& device,
                                                                 const EncoderSettings& settings) {
  auto session = std::make_unique<VideoSession>(kind);
  RETURN_IF_ERROR(wire::InContext(kind.name, session->Configure(device, settings)));
  return session;
}

absl::Status VideoSession::Configure(const EncoderDevice& device, const EncoderSettings& settings) {
  const AVCodec* codec = avcodec_find_encoder_by_name(kind_.name);
  if (codec == nullptr) return CheckLibav(AVERROR_ENCODER_NOT_FOUND, "find the encoder");
  const bool hardware = kind_.api != EncoderApi::kSoftware;
  const AVPixelFormat format = hardware ? AV_PIX_FMT_NV12 : AV_PIX_FMT_YUV420P;
  context_.reset(avcodec_alloc_context3(codec));
  const image::Size size = PaddedSize(settings.size);
  context_->width = static_cast<int>(size.width);
  context_->height = static_cast<int>(size.height);
  context_->pix_fmt = format;
  context_->framerate = av_d2q(settings.fps, 100'000);
  context_->time_base = av_inv_q(context_->framerate);
  context_->max_b_frames = 0;
  // The transport loses nothing, so keyframes come only when they are asked for.
  context_->gop_size = 1 << 30;
  // x264 cuts each frame into a slice for each thread, which adds no delay.
  context_->thread_count = static_cast<int>(std::clamp<size_t>(size.pixels() / 400'000, 1, 4));
  if (kind_.codec == v1::CODEC_HEVC) context_->thread_count = 1;
  context_->thread_type = FF_THREAD_SLICE;
  context_->color_range = AVCOL_RANGE_MPEG;
  context_->colorspace = AVCOL_SPC_BT709;
  context_->color_primaries = AVCOL_PRI_BT709;
  context_->color_trc = AVCOL_TRC_IEC61966_2_1;
  context_->chroma_sample_location = AVCHROMA_LOC_CENTER;
  context_->bit_rate = 0;
  for (const auto& [key, value] : OptionsOf(kind_, settings.profile)) {
    RETURN_IF_ERROR(
        CheckLibav(av_opt_set(context_->priv_data, key, value.c_str(), 0), "set an option"));
  }
  if (kind_.rate == RateMode::kQuantizer) {
    // x264 takes a rate factor of 0 to mean lossless, from which there is no way back.
    SetQuantizer(20);
  } else {
    SetBitrate(settings.bitrate);
  }
  if (hardware) RETURN_IF_ERROR(AttachDevice(device));
  RETURN_IF_ERROR(CheckLibav(avcodec_open2(context_.get(), codec, nullptr), "open the encoder"));
  ASSIGN_OR_RETURN(frame_, NewFrame(format));
  return absl::OkStatus();
}

absl::Status VideoSession::AttachDevice(const EncoderDevice& device) {
  ASSIGN_OR_RETURN(LibavPtr<AVBufferRef> hardware, HardwareContext(kind_.api, device));
  if (kind_.api == EncoderApi::kNvenc) {
    context_->hw_device_ctx = hardware.release();
    return absl::OkStatus();
  }
  context_->pix_fmt = AV_PIX_FMT_VAAPI;
  context_->hw_frames_ctx = av_hwframe_ctx_alloc(hardware.get());
  auto* frames = reinterpret_cast<AVHWFramesContext*>(context_->hw_frames_ctx->data);
  frames->format = AV_PIX_FMT_VAAPI;
  frames->sw_format = AV_PIX_FMT_NV12;
  frames->width = context_->width;
  frames->height = context_->height;
  frames->initial_pool_size = 8;
  return CheckLibav(av_hwframe_ctx_init(context_->hw_frames_ctx), "make VAAPI surfaces");
}

void VideoSession::SetQuantizer(int quantizer) {
  av_opt_set_double(context_->priv_data, "crf", quantizer, 0);
}

void VideoSession::SetBitrate(uint64_t bitrate) {
  context_->rc_max_rate = static_cast<int64_t>(std::min<uint64_t>(bitrate, 200'000'000));
  // x264 changes its bitrate as it runs only if that is also its highest.
  context_->bit_rate = context_->rc_max_rate * (kind_.api == EncoderApi::kSoftware ? 4 : 3) / 4;
  context_->rc_buffer_size = static_cast<int>(context_->rc_max_rate / 4);
}

absl::StatusOr<LibavPtr<AVFrame>> VideoSession::NewFrame(AVPixelFormat format) const {
  LibavPtr<AVFrame> frame(av_frame_alloc());
  frame->format = format;
  frame->width = context_->width;
  frame->height = context_->height;
  RETURN_IF_ERROR(CheckLibav(av_frame_get_buffer(frame.get(), 0), "allocate a frame"));
  return frame;
}

absl::Status VideoSession::Fill(const Pixels& pixels) {
  RETURN_IF_ERROR(CheckLibav(av_frame_make_writable(frame_.get()), "reuse a frame"));
  const AVFrame& to = *frame_;
  const bool to_nv12 = to.format == AV_PIX_FMT_NV12;
  if (!pixels.nv12.empty()) {
    const int stride = static_cast<int>(pixels.nv12.size() / (to.height * 3 / 2));
    const uint8_t* y = pixels.nv12.data();
    const uint8_t* uv = y + static_cast<ptrdiff_t>(stride) * to.height;
    if (to_nv12) {
      libyuv::NV12Copy(y, stride, uv, stride, to.data[0], to.linesize[0], to.data[1],
                       to.linesize[1], to.width, to.height);
    } else {
      libyuv::NV12ToI420(y, stride, uv, stride, to.data[0], to.linesize[0], to.data[1],
                         to.linesize[1], to.data[2], to.linesize[2], to.width, to.height);
    }
    return absl::OkStatus();
  }
  if (to_nv12 && planar_ == nullptr) {
    ASSIGN_OR_RETURN(planar_, NewFrame(AV_PIX_FMT_YUV420P));
  }
  const AVFrame& planar = to_nv12 ? *planar_ : to;
  converter_.Convert(pixels.color, {{planar.data[0], planar.data[1], planar.data[2]},
                                    {planar.linesize[0], planar.linesize[1], planar.linesize[2]}});
  if (to_nv12) {
    libyuv::I420ToNV12(planar.data[0], planar.linesize[0], planar.data[1], planar.linesize[1],
                       planar.data[2], planar.linesize[2], to.data[0], to.linesize[0], to.data[1],
                       to.linesize[1], to.width, to.height);
  }
  return absl::OkStatus();
}

absl::StatusOr<LibavPtr<AVFrame>> VideoSession::Upload() const {
  if (context_->hw_frames_ctx == nullptr) return LibavPtr<AVFrame>(av_frame_clone(frame_.get()));
  LibavPtr<AVFrame> surface(av_frame_alloc());
  RETURN_IF_ERROR(CheckLibav(av_hwframe_get_buffer(context_->hw_frames_ctx, surface.get(), 0),
                             "get a surface"));
  RETURN_IF_ERROR(
      CheckLibav(av_hwframe_transfer_data(surface.get(), frame_.get(), 0), "upload a frame"));
  return surface;
}

absl::StatusOr<Packet> VideoSession::Encode(const Pixels& pixels, bool keyframe, bool finer) {
  RETURN_IF_ERROR(Fill(pixels));
  ASSIGN_OR_RETURN(const LibavPtr<AVFrame> frame, Upload());
  frame->pts = frames_++;
  frame->pict_type = keyframe ? AV_PICTURE_TYPE_I : AV_PICTURE_TYPE_NONE;
  // x265 crashes on a region of interest unless every frame has one.
  if (finer && std::string_view(kind_.name) != "libx265") RETURN_IF_ERROR(AskForQuality(*frame));
  RETURN_IF_ERROR(CheckLibav(avcodec_send_frame(context_.get(), frame.get()), "encode a frame"));
  const LibavPtr<AVPacket> coded(av_packet_alloc());
  RETURN_IF_ERROR(
      CheckLibav(avcodec_receive_packet(context_.get(), coded.get()), "get a frame back at once"));
  Packet packet{{reinterpret_cast<const char*>(coded->data), static_cast<size_t>(coded->size)},
                (coded->flags & AV_PKT_FLAG_KEY) != 0};
  if (packet.keyframe && kind_.codec == v1::CODEC_H264) DeclareNoReordering(packet.data);
  return packet;
}

}  // namespace scenecast::encode
