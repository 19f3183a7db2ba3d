#include "image/png.h"

#include <cstring>
#include <memory>

#include <fmt/core.h>
#include <spng.h>

namespace scenecast::image {
namespace {

using Context = std::unique_ptr<spng_ctx, void (*)(spng_ctx*)>;

absl::Status Damaged(int error) {
  return absl::InvalidArgumentError(
      fmt::format("the PNG is damaged or cut short ({})", spng_strerror(error)));
}

absl::StatusOr<Size> ReadPngHeader(spng_ctx* context, std::string_view file) {
  spng_ihdr header{};
  int error = spng_set_png_buffer(context, file.data(), file.size());
  if (error == 0) error = spng_get_ihdr(context, &header);
  if (error != 0) return Damaged(error);
  return Size{header.width, header.height};
}

int Append(spng_ctx* /*context*/, void* file, void* data, size_t size) {
  static_cast<std::string*>(file)->append(static_cast<const char*>(data), size);
  return 0;
}

Context NewReader() {
  Context context(spng_ctx_new(0), spng_ctx_free);
  // Compressed text and profiles could otherwise inflate without bound.
  spng_set_chunk_limits(context.get(), size_t{1} << 30, size_t{64} << 20);
  return context;
}

}  // namespace

absl::StatusOr<Size> PngSize(std::string_view file) {
  return ReadPngHeader(NewReader().get(), file);
}

absl::StatusOr<Bitmap> DecodePng(std::string_view file) {
  const Context context = NewReader();
  const absl::StatusOr<Size> size = ReadPngHeader(context.get(), file);
  if (!size.ok()) return size.status();
  Bitmap bitmap{*size, std::vector<uint8_t>(size->pixels() * 4)};
  const int error = spng_decode_image(context.get(), bitmap.rgba.data(), bitmap.rgba.size(),
                                      SPNG_FMT_RGBA8, SPNG_DECODE_TRNS);
  if (error != 0) return Damaged(error);
  return bitmap;
}

std::string PngSource(std::string_view file) {
  const Context context = NewReader();
  uint32_t count = 0;
  if (!ReadPngHeader(context.get(), file).ok() ||
      spng_get_text(context.get(), nullptr, &count) != 0)
    return "";
  std::vector<spng_text> texts(count);
  if (spng_get_text(context.get(), texts.data(), &count) != 0) return "";
  for (const spng_text& text : texts) {
    if (std::strcmp(text.keyword, "Source") == 0 && text.text != nullptr) return text.text;
  }
  return "";
}

absl::StatusOr<std::string> EncodePng(const Bitmap& bitmap, std::string source) {
  const size_t channels = !HasAlpha(bitmap) ? 3 : 4;
  spng_ihdr header{.width = bitmap.size.width,
                   .height = bitmap.size.height,
                   .bit_depth = 8,
                   .color_type = channels == 3 ? uint8_t{SPNG_COLOR_TYPE_TRUECOLOR}
                                               : uint8_t{SPNG_COLOR_TYPE_TRUECOLOR_ALPHA}};
  std::string file;
  const Context context(spng_ctx_new(SPNG_CTX_ENCODER), spng_ctx_free);
  spng_set_png_stream(context.get(), Append, &file);
  spng_set_option(context.get(), SPNG_IMG_COMPRESSION_LEVEL, 3);
  spng_set_option(context.get(), SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_UP);
  int error = spng_set_ihdr(context.get(), &header);
  spng_text text{
      .keyword = "Source", .type = SPNG_TEXT, .length = source.size(), .text = source.data()};
  if (error == 0 && !source.empty()) error = spng_set_text(context.get(), &text, 1);
  if (error == 0) {
    error = spng_encode_image(context.get(), nullptr, 0, SPNG_FMT_PNG,
                              SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
  }
  std::vector<uint8_t> row(size_t{bitmap.size.width} * channels + 1);
  for (const uint8_t* pixel = bitmap.rgba.data(); error == 0;) {
    for (size_t x = 0; x < bitmap.size.width; ++x, pixel += 4) {
      std::memcpy(&row[x * channels], pixel, 4);
    }
    error = spng_encode_row(context.get(), row.data(), row.size() - 1);
  }
  if (error != SPNG_EOI) {
    return absl::InternalError(fmt::format("cannot write a PNG ({})", spng_strerror(error)));
  }
  return file;
}

}  // namespace scenecast::image
