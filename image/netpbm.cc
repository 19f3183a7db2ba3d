#include "image/netpbm.h"

#include <map>
#include <sstream>

#include <fmt/core.h>

namespace scenecast::image {
namespace {

struct Layout {
  Size size;
  size_t channels = 0;
  std::string_view pixels;
};

absl::StatusOr<Layout> ReadHeader(std::string_view file) {
  constexpr size_t kLongestHeader = 4096;
  std::istringstream text{std::string(file.substr(0, kLongestHeader))};
  const auto next = [&] {
    std::string word;
    while (text >> word && word.starts_with('#')) std::getline(text, word);
    return text ? word : "";
  };
  std::map<std::string, std::string> fields;
  if (const std::string magic = next(); magic == "P7") {
    for (std::string key = next(); !key.empty() && key != "ENDHDR"; key = next())
      fields[key] = next();
  } else {
    fields.emplace("DEPTH", magic == "P5" ? "1" : "3");
    for (const char* key : {"WIDTH", "HEIGHT", "MAXVAL"}) fields[key] = next();
  }
  const auto number = [&](const char* key) {
    return static_cast<uint32_t>(
        std::clamp(std::strtoll(fields[key].c_str(), nullptr, 10), 0LL, 1LL << 30));
  };
  Layout layout{{number("WIDTH"), number("HEIGHT")}, number("DEPTH")};
  // One byte of white space ends the header.
  if (text.get() == EOF || layout.size.pixels() == 0 || layout.channels < 1 ||
      layout.channels > 4 || number("MAXVAL") != 255) {
    return absl::InvalidArgumentError(
        "the Netpbm header is damaged; it needs a size, 1 to 4 channels and a maximum of 255");
  }
  layout.pixels = file.substr(static_cast<size_t>(text.tellg()));
  if (layout.pixels.size() < layout.size.pixels() * layout.channels) {
    return absl::InvalidArgumentError(
        fmt::format("the pixels are cut short: there are {} of {} bytes", layout.pixels.size(),
                    layout.size.pixels() * layout.channels));
  }
  return layout;
}

}  // namespace

bool IsNetpbm(std::string_view file) {
  return file.starts_with("P5") || file.starts_with("P6") || file.starts_with("P7");
}

absl::StatusOr<Size> NetpbmSize(std::string_view file) {
  const absl::StatusOr<Layout> layout = ReadHeader(file);
  if (!layout.ok()) return layout.status();
  return layout->size;
}

absl::StatusOr<Bitmap> DecodeNetpbm(std::string_view file) {
  const absl::StatusOr<Layout> layout = ReadHeader(file);
  if (!layout.ok()) return layout.status();
  const size_t channels = layout->channels;
  Bitmap bitmap{layout->size, std::vector<uint8_t>(layout->size.pixels() * 4, 255)};
  for (size_t i = 0; i < layout->size.pixels(); ++i) {
    const char* pixel = &layout->pixels[i * channels];
    for (size_t c = 0; c < 3; ++c) bitmap.rgba[4 * i + c] = pixel[channels < 3 ? 0 : c];
    if (channels % 2 == 0) bitmap.rgba[4 * i + 3] = pixel[channels - 1];
  }
  return bitmap;
}

}  // namespace scenecast::image
