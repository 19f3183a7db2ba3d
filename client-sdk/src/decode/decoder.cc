#include <scenecast/decoder.h>

#include "client-sdk/src/decode/ffmpeg.h"
#include "client-sdk/src/decode/rgb.h"
#include "client-sdk/src/files.h"
#include "image/png.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

absl::Status WrongSize() {
  return absl::DataLossError("the picture does not have the size that came with it");
}

std::optional<AVCodecID> VideoCodecOf(Codec codec) {
  if (codec == Codec::kH264) return AV_CODEC_ID_H264;
  if (codec == Codec::kHevc) return AV_CODEC_ID_HEVC;
  return codec == Codec::kAv1 ? std::optional(AV_CODEC_ID_AV1) : std::nullopt;
}

absl::StatusOr<Image> DecodePicture(const FrameInfo& info, const std::string& data) {
  const image::Size size{info.width, info.height};
  if (info.codec == Codec::kRaw) {
    if (data.size() != size.pixels() * 4) return WrongSize();
    return Image{size.width, size.height, {data.begin(), data.end()}};
  }
  ASSIGN_OR_RETURN(const image::Size declared, image::DeclaredSize(data));
  if (declared != size) return WrongSize();
  ASSIGN_OR_RETURN(image::Bitmap bitmap, image::Decode(data));
  return Image{size.width, size.height, std::move(bitmap.rgba)};
}

}  // namespace

struct Frame::Pixels {
  Packet packet;
  // One of these holds the picture.
  FfmpegPtr<AVFrame> planes;
  Image image;
};

class Decoder::Video {
 public:
  absl::StatusOr<FfmpegPtr<AVFrame>> Decode(const Packet& packet, AVCodecID codec) {
    if (context_ == nullptr || context_->codec_id != codec) RETURN_IF_ERROR(Open(codec));
    FfmpegPtr<AVFrame> frame(av_frame_alloc());
    RETURN_IF_ERROR(CheckFfmpeg(avcodec_send_packet(context_.get(), NewPacket(packet.data).get()),
                                "decode video"));
    RETURN_IF_ERROR(
        CheckFfmpeg(avcodec_receive_frame(context_.get(), frame.get()), "decode video"));
    if (frame->format != AV_PIX_FMT_YUV420P ||
        static_cast<uint32_t>(frame->width) < packet.info.width ||
        static_cast<uint32_t>(frame->height) < packet.info.height) {
      return WrongSize();
    }
    return frame;
  }

 private:
  absl::Status Open(AVCodecID codec) {
    FfmpegPtr<AVCodecContext> context(avcodec_alloc_context3(avcodec_find_decoder(codec)));
    // A thread for each frame would hold pictures back. One for each slice does not.
    context->flags |= AV_CODEC_FLAG_LOW_DELAY;
    context->thread_type = FF_THREAD_SLICE;
    context->thread_count = codec == AV_CODEC_ID_AV1 ? 1 : 2;
    RETURN_IF_ERROR(
        CheckFfmpeg(avcodec_open2(context.get(), nullptr, nullptr), "open a video decoder"));
    context_ = std::move(context);
    return absl::OkStatus();
  }

  FfmpegPtr<AVCodecContext> context_;
};

glm::u8vec4 Image::At(uint32_t x, uint32_t y) const {
  const uint8_t* pixel = &rgba[(size_t{y} * width + x) * 4];
  return {pixel[0], pixel[1], pixel[2], pixel[3]};
}

absl::Status Image::SavePng(const std::filesystem::path& path, const std::string& renderer) const {
  if (rgba.size() != size_t{width} * height * 4) return WrongSize();
  ASSIGN_OR_RETURN(const std::string file, image::EncodePng({{width, height}, rgba}, renderer));
  return WriteFile(path, file);
}

absl::StatusOr<ImageFile> LoadImage(const std::filesystem::path& path) {
  ASSIGN_OR_RETURN(const std::string file, ReadFile(path));
  const absl::StatusOr<image::Size> size = image::DeclaredSize(file);
  absl::StatusOr<image::Bitmap> bitmap =
      size.ok() && std::max(size->width, size->height) > 16'384
          ? absl::InvalidArgumentError("it is over 16,384 pixels a side")
          : image::Decode(file);
  if (!bitmap.ok()) {
    return absl::InvalidArgumentError("cannot read " + path.string() + ": " +
                                      std::string(bitmap.status().message()));
  }
  return ImageFile{{bitmap->size.width, bitmap->size.height, std::move(bitmap->rgba)},
                   image::PngSource(file)};
}

const Packet& Frame::packet() const { return pixels_->packet; }

std::optional<YuvPlanes> Frame::yuv() const {
  const AVFrame* frame = pixels_->planes.get();
  if (frame == nullptr) return std::nullopt;
  return YuvPlanes{{frame->data[0], frame->data[1], frame->data[2]},
                   {frame->linesize[0], frame->linesize[1], frame->linesize[2]}};
}

Image Frame::ToImage() const {
  const std::optional<YuvPlanes> planes = yuv();
  return planes ? ImageOf(*planes, info().width, info().height) : pixels_->image;
}

Decoder::Decoder() : video_(std::make_unique<Video>()) {}
Decoder::Decoder(Decoder&& other) noexcept = default;
Decoder& Decoder::operator=(Decoder&& other) noexcept = default;
Decoder::~Decoder() = default;

absl::StatusOr<Frame> Decoder::Decode(Packet packet) {
  auto pixels = std::make_shared<Frame::Pixels>();
  if (const std::optional<AVCodecID> codec = VideoCodecOf(packet.info.codec)) {
    ASSIGN_OR_RETURN(pixels->planes, video_->Decode(packet, *codec));
  } else {
    ASSIGN_OR_RETURN(pixels->image, DecodePicture(packet.info, packet.data));
  }
  pixels->packet = std::move(packet);
  return Frame(std::move(pixels));
}

absl::StatusOr<Image> DecodeStill(const Still& still) {
  return DecodePicture(still.info, still.data);
}

}  // namespace scenecast
