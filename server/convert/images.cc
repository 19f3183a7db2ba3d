#include "server/convert/images.h"

#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <avif/avif.h>
#include <fmt/format.h>
#include <glm/glm.hpp>
#include <stb/stb_image.h>
#include <webp/decode.h>

#include "image/png.h"
#include "wire/files/formats.h"

namespace scenecast::convert {
namespace {

[[noreturn]] void FailImage(const char* format, const std::string& cause) {
  throw std::runtime_error(fmt::format("the {} is damaged or cut short ({})", format, cause));
}

image::Size CheckedSize(const Input& input, int64_t width, int64_t height) {
  if (width <= 0 || height <= 0) throw std::runtime_error("the image has no pixels");
  RequireWithin(input.limits, &Limits::max_image_side, std::max(width, height),
                "pixels along a side of the image");
  return {static_cast<uint32_t>(width), static_cast<uint32_t>(height)};
}

image::Bitmap BlankBitmap(const image::Size& size) {
  return {size, std::vector<uint8_t>(4 * size.pixels())};
}

const uint8_t* UnsignedBytesOf(const Input& input) {
  return reinterpret_cast<const uint8_t*>(input.file.data());
}

image::Bitmap DecodeWebp(const Input& input) {
  WebPBitstreamFeatures features{};
  if (WebPGetFeatures(UnsignedBytesOf(input), input.file.size(), &features) != VP8_STATUS_OK)
    FailImage("WebP", "its header");
  if (features.has_animation != 0)
    throw std::runtime_error("it is an animated WebP, and a texture must be still");
  image::Bitmap bitmap = BlankBitmap(CheckedSize(input, features.width, features.height));
  if (WebPDecodeRGBAInto(UnsignedBytesOf(input), input.file.size(), bitmap.rgba.data(),
                         bitmap.rgba.size(), 4 * features.width) == nullptr)
    FailImage("WebP", "its pixels");
  return bitmap;
}

image::Bitmap DecodeAvif(const Input& input) {
  const std::unique_ptr<avifDecoder, void (*)(avifDecoder*)> decoder(avifDecoderCreate(),
                                                                     avifDecoderDestroy);
  const auto check = [](avifResult result) {
    if (result != AVIF_RESULT_OK) FailImage("AVIF", avifResultToString(result));
  };
  // As browsers have it.
  decoder->strictFlags = AVIF_STRICT_DISABLED;
  check(avifDecoderSetIOMemory(decoder.get(), UnsignedBytesOf(input), input.file.size()));
  check(avifDecoderParse(decoder.get()));
  CheckedSize(input, decoder->image->width, decoder->image->height);
  check(avifDecoderNextImage(decoder.get()));
  image::Bitmap bitmap =
      BlankBitmap(CheckedSize(input, decoder->image->width, decoder->image->height));
  avifRGBImage pixels;
  avifRGBImageSetDefaults(&pixels, decoder->image);
  pixels.depth = 8;
  pixels.pixels = bitmap.rgba.data();
  pixels.rowBytes = 4 * bitmap.size.width;
  check(avifImageYUVToRGB(decoder->image, &pixels));
  return bitmap;
}

// The library takes what lies past a file's end for zeros, so this notes a read there.
struct StbReader {
  std::string_view left;
  bool overrun = false;

  static int Read(void* self, char* bytes, int size) {
    auto& reader = *static_cast<StbReader*>(self);
    const size_t count = reader.left.copy(bytes, size);
    reader.left.remove_prefix(count);
    // It fills its own small buffer with as much as there is.
    reader.overrun =
        reader.overrun || count == 0 || (count < static_cast<size_t>(size) && size != 128);
    return static_cast<int>(count);
  }
  static void Skip(void* self, int size) {
    std::string_view& left = static_cast<StbReader*>(self)->left;
    left.remove_prefix(std::min<size_t>(left.size(), size));
  }
  static int Ended(void* self) { return static_cast<StbReader*>(self)->left.empty() ? 1 : 0; }
};

image::Bitmap DecodeWithStb(const Input& input, const char* format) {
  int width = 0;
  int height = 0;
  if (stbi_info_from_memory(UnsignedBytesOf(input), static_cast<int>(input.file.size()), &width,
                            &height, nullptr) == 0)
    throw std::runtime_error(fmt::format(
        "the {} is damaged, or of a kind that cannot be read; save it as a PNG", format));
  CheckedSize(input, width, std::abs(int64_t{height}));
  StbReader reader{input.file};
  const stbi_io_callbacks callbacks{StbReader::Read, StbReader::Skip, StbReader::Ended};
  const std::unique_ptr<uint8_t, void (*)(void*)> pixels(
      stbi_load_from_callbacks(&callbacks, &reader, &width, &height, nullptr, 4), stbi_image_free);
  if (pixels == nullptr || reader.overrun)
    FailImage(format, pixels == nullptr ? stbi_failure_reason() : "it ends early");
  image::Bitmap bitmap = BlankBitmap(CheckedSize(input, width, height));
  std::copy_n(pixels.get(), bitmap.rgba.size(), bitmap.rgba.begin());
  // Programs write 32 bits a pixel and leave the alpha at 0.
  bool unused = true;
  for (size_t i = 3; i < bitmap.rgba.size(); i += 4) unused = unused && bitmap.rgba[i] == 0;
  for (size_t i = 3; unused && i < bitmap.rgba.size(); i += 4) bitmap.rgba[i] = 255;
  return bitmap;
}

void AppendRgbe(glm::vec3 color, std::string& file) {
  color = glm::clamp(glm::mix(color, glm::vec3(0), glm::isnan(color)), 0.0F, 1e30F);
  const float most = std::max({color.r, color.g, color.b});
  int exponent = -128;
  if (most > 1e-30F) std::frexp(most, &exponent);
  for (int i = 0; i < 3; ++i)
    file += static_cast<char>(
        exponent == -128 ? 0 : std::min(255L, std::lround(std::ldexp(color[i], 8 - exponent))));
  file += static_cast<char>(exponent + 128);
}

std::string RadianceOfExr(const Input& input) {
  Imf::StdISStream stream;
  stream.str(std::string(input.file));
  Imf::InputFile exr(stream, 0);
  const Imath::Box2i window = exr.header().dataWindow();
  const image::Size size = CheckedSize(input, int64_t{window.max.x} - window.min.x + 1,
                                       int64_t{window.max.y} - window.min.y + 1);
  std::string file =
      fmt::format("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {} +X {}\n", size.height, size.width);
  if (exr.header().channels().findChannel("R") != nullptr) {
    // As floats, since a sun is brighter than a half can hold.
    std::vector<glm::vec3> row(size.width);
    Imf::FrameBuffer buffer;
    for (int i = 0; i < 3; ++i)
      buffer.insert(
          std::string(1, "RGB"[i]),
          Imf::Slice(Imf::FLOAT,
                     reinterpret_cast<char*>(&row[0][i]) - window.min.x * ptrdiff_t{sizeof(row[0])},
                     sizeof(row[0]), 0));
    exr.setFrameBuffer(buffer);
    for (int y = window.min.y; y <= window.max.y; ++y) {
      exr.readPixels(y);
      for (const glm::vec3& color : row) AppendRgbe(color, file);
    }
    return file;
  }
  if (exr.header().channels().findChannel("Y") == nullptr)
    throw std::runtime_error(
        "the EXR has neither R, G and B nor Y; save the one layer that you want");
  stream.seekg(0);
  Imf::RgbaInputFile luminance(stream, 0);
  std::vector<Imf::Rgba> row(size.width);
  luminance.setFrameBuffer(row.data() - window.min.x, 1, 0);
  for (int y = window.min.y; y <= window.max.y; ++y) {
    luminance.readPixels(y);
    for (const Imf::Rgba& color : row)
      AppendRgbe({float{color.r}, float{color.g}, float{color.b}}, file);
  }
  return file;
}

}  // namespace

Output ConvertImage(const Input& input) {
  using enum wire::ImageFormat;
  const wire::ImageFormat format = wire::ImageFormatOf(input.file);
  if (format == kExr) {
    try {
      return {RadianceOfExr(input)};
    } catch (const Iex::BaseExc& error) {
      FailImage("EXR", error.what());
    }
  }
  return {image::EncodePng(format == kWebp   ? DecodeWebp(input)
                           : format == kAvif ? DecodeAvif(input)
                                             : DecodeWithStb(input, format == kBmp ? "BMP" : "TGA"))
              .value()};
}

}  // namespace scenecast::convert
