#include "server/assets/lighting/radiance.h"

#include <cmath>
#include <sstream>

#include "wire/status/status_macros.h"

namespace scenecast::assets {
namespace {

struct Header {
  image::Size size;
  bool upward = false;
  std::string_view rows;
};

absl::Status Damaged() {
  return absl::InvalidArgumentError("the .hdr file is damaged or cut short");
}

absl::StatusOr<Header> ReadHeader(std::string_view file) {
  const size_t blank = file.find("\n\n");
  const size_t end = blank == std::string_view::npos ? blank : file.find('\n', blank + 2);
  if (end == std::string_view::npos || end - blank > 100) return Damaged();
  if (file.substr(0, blank).find("FORMAT=32-bit_rle_xyze") != std::string_view::npos)
    return absl::InvalidArgumentError("the .hdr file is in XYZ; only RGB is supported");
  Header header{.rows = file.substr(end + 1)};
  std::string down;
  std::string across;
  std::istringstream(std::string(file.substr(blank, end - blank))) >> down >> header.size.height >>
      across >> header.size.width;
  header.upward = down == "+Y";
  if ((down != "-Y" && !header.upward) || across != "+X" || header.size.pixels() == 0)
    return Damaged();
  return header;
}

// Each channel in turn, as runs of one value and of many.
bool TakePackedRow(std::string_view& left, std::vector<uint8_t>& rgbe) {
  for (size_t channel = 0; channel < 4; ++channel) {
    for (size_t at = channel; at < rgbe.size();) {
      const size_t code = left.empty() ? 0 : static_cast<uint8_t>(left[0]);
      const bool repeats = code > 128;
      const size_t count = repeats ? code - 128 : code;
      const size_t bytes = 1 + (repeats ? 1 : count);
      if (count == 0 || bytes > left.size() || at + 4 * (count - 1) >= rgbe.size()) return false;
      for (size_t i = 0; i < count; ++i, at += 4) rgbe[at] = left[1 + (repeats ? 0 : i)];
      left.remove_prefix(bytes);
    }
  }
  return true;
}

bool TakeRowBytes(std::string_view& left, std::vector<uint8_t>& rgbe) {
  const size_t width = rgbe.size() / 4;
  if (width >= 8 && left.starts_with(std::string{2, 2, static_cast<char>(width >> 8),
                                                 static_cast<char>(width)})) {
    left.remove_prefix(4);
    return TakePackedRow(left, rgbe);
  }
  if (left.size() < rgbe.size()) return false;
  std::copy_n(left.begin(), rgbe.size(), rgbe.begin());
  left.remove_prefix(rgbe.size());
  return true;
}

}  // namespace

bool IsRadiance(std::string_view file) { return file.starts_with("#?"); }

absl::StatusOr<image::Size> RadianceSize(std::string_view file) {
  ASSIGN_OR_RETURN(const Header header, ReadHeader(file));
  return header.size;
}

absl::Status DecodeRadiance(std::string_view file, const TakeRow& take) {
  ASSIGN_OR_RETURN(Header header, ReadHeader(file));
  std::vector<uint8_t> rgbe(size_t{4} * header.size.width);
  std::vector<glm::vec3> row(header.size.width);
  for (uint32_t y = 0; y < header.size.height; ++y) {
    if (!TakeRowBytes(header.rows, rgbe)) return Damaged();
    for (size_t x = 0; x < row.size(); ++x) {
      const uint8_t* pixel = &rgbe[4 * x];
      row[x] = glm::vec3(pixel[0], pixel[1], pixel[2]) *
               (pixel[3] == 0 ? 0 : std::ldexp(1.0F, pixel[3] - 136));
    }
    take(header.upward ? header.size.height - 1 - y : y, row);
  }
  return absl::OkStatus();
}

}  // namespace scenecast::assets
