// Packets and stills into pixels. Part of scenecast::decode.
#pragma once

#include <array>
#include <memory>

#include <absl/status/statusor.h>
#include <glm/ext/vector_uint4_sized.hpp>
#include <scenecast/frame.h>

namespace scenecast {

// sRGB red, green, blue and alpha, a byte each, in rows from the top with no padding.
struct Image {
  uint32_t width = 0;
  uint32_t height = 0;
  std::vector<uint8_t> rgba;

  // The pixel must be inside the image.
  glm::u8vec4 At(uint32_t x, uint32_t y) const;
  // The file records `renderer`, if there is one.
  absl::Status SavePng(const std::filesystem::path& path, const std::string& renderer = "") const;

  bool operator==(const Image&) const = default;
};

struct ImageFile {
  Image image;
  // As SavePng recorded it.
  std::string renderer;
};

// A PNG or a JPEG, of up to 16,384 pixels a side.
absl::StatusOr<ImageFile> LoadImage(const std::filesystem::path& path);

// Y, U and V in 4:2:0, BT.709 and limited range. U and V have half the size, rounded up.
struct YuvPlanes {
  std::array<const uint8_t*, 3> data;
  std::array<int, 3> stride;
};

// A decoded picture. Copies share its pixels.
class Frame {
 public:
  // The packet that it came from.
  const Packet& packet() const;
  const FrameInfo& info() const { return packet().info; }

  // Only video has planes. They last as long as the frame.
  std::optional<YuvPlanes> yuv() const;
  // At the true size, without video's padding.
  Image ToImage() const;

  struct Pixels;
  explicit Frame(std::shared_ptr<const Pixels> pixels) : pixels_(std::move(pixels)) {}

 private:
  std::shared_ptr<const Pixels> pixels_;
};

// Give it every packet of one view, in order, from one thread at a time.
class Decoder {
 public:
  Decoder();
  Decoder(Decoder&& other) noexcept;
  Decoder& operator=(Decoder&& other) noexcept;
  ~Decoder();

  absl::StatusOr<Frame> Decode(Packet packet);

 private:
  class Video;
  std::unique_ptr<Video> video_;
};

absl::StatusOr<Image> DecodeStill(const Still& still);

}  // namespace scenecast
