#include "server/assets/color_lut.h"

#include <bit>

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <glm/common.hpp>

#include "server/assets/line_ends.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

constexpr size_t kLargestSide = 65;
constexpr size_t kLongestCurve = 65536;

absl::Status Bad(const std::string& problem) { return absl::InvalidArgumentError(problem); }

class LutFile {
 public:
  absl::Status ReadLine(absl::string_view line) {
    const std::vector<absl::string_view> words =
        absl::StrSplit(line.substr(0, std::min<size_t>(line.find('#'), 4096)),
                       absl::ByAnyChar(" \t\r"), absl::SkipEmpty());
    if (words.empty()) return absl::OkStatus();
    float first = 0;
    const bool named = (absl::ascii_isalpha(words[0][0]) && !absl::SimpleAtof(words[0], &first)) ||
                       words[0] == "3DMESH";
    const std::string keyword = named ? absl::AsciiStrToUpper(words[0]) : "";
    if (keyword == "TITLE" || keyword == "3DMESH" || keyword == "LUT8" || keyword == "GAMMA")
      return absl::OkStatus();
    std::vector<float> numbers;
    for (size_t i = named ? 1 : 0; i < words.size(); ++i) {
      if (!absl::SimpleAtof(words[i], &numbers.emplace_back()) || !std::isfinite(numbers.back()))
        return Bad(wire::Quoted(std::string(words[i])) + " is not a finite number");
    }
    return named ? ReadSetting(keyword, numbers) : ReadNumbers(numbers);
  }

  absl::StatusOr<ImageRef> Finish(MemoryBudget& memory) {
    if (side_ == 0) return Bad("it is not a .cube or a .3dl file, since it gives no size");
    if (entries_.size() != Count())
      return Bad(fmt::format("it has {} colours; its size needs {}", entries_.size(), Count()));
    if (glm::any(glm::lessThanEqual(most_, least_))) return Bad("its domain is empty");
    const auto side = static_cast<uint32_t>(curves_ ? kLargestSide : side_);
    Image lut{.bitmap = {{side, side * side}}};
    ASSIGN_OR_RETURN(lut.lease, memory.Reserve(4 * lut.bitmap.size.pixels()));
    const float white = White();
    for (size_t i = 0; i < lut.bitmap.size.pixels(); ++i) {
      const glm::vec3 in =
          glm::vec3(i % side, i / side % side, i / side / side) / static_cast<float>(side - 1);
      const glm::vec3 out = glm::round(glm::clamp(At(in) / white, 0.0F, 1.0F) * 255.0F);
      for (const float level : {out.r, out.g, out.b, 255.0F})
        lut.bitmap.rgba.push_back(static_cast<uint8_t>(level));
    }
    return std::make_shared<const Image>(std::move(lut));
  }

 private:
  size_t Count() const { return curves_ ? side_ : side_ * side_ * side_; }

  absl::Status SetSide(float side, size_t most) {
    if (side_ != 0) return Bad("it gives a second size; a file may hold one table");
    if (side < 2 || side > static_cast<float>(most) || side != std::floor(side))
      return Bad(fmt::format("the size is {}; it must be from 2 to {}", side, most));
    side_ = static_cast<size_t>(side);
    return absl::OkStatus();
  }

  absl::Status ReadSetting(const std::string& keyword, const std::vector<float>& numbers) {
    if ((keyword == "LUT_3D_SIZE" || keyword == "LUT_1D_SIZE") && numbers.size() == 1) {
      curves_ = keyword == "LUT_1D_SIZE";
      return SetSide(numbers[0], curves_ ? kLongestCurve : kLargestSide);
    }
    if ((keyword == "DOMAIN_MIN" || keyword == "DOMAIN_MAX") && numbers.size() == 3) {
      (keyword == "DOMAIN_MIN" ? least_ : most_) = glm::vec3(numbers[0], numbers[1], numbers[2]);
    } else if (keyword.ends_with("_INPUT_RANGE") && numbers.size() == 2) {
      least_ = glm::vec3(numbers[0]);
      most_ = glm::vec3(numbers[1]);
    } else if (keyword == "MESH" && numbers.size() == 2) {
      white_ = std::exp2(std::clamp(numbers[1], 1.0F, 32.0F)) - 1;
    } else {
      return Bad(wire::Quoted(keyword) +
                 " with these values is not a setting that the server knows");
    }
    return absl::OkStatus();
  }

  absl::Status ReadNumbers(const std::vector<float>& numbers) {
    // A .3dl file starts with the levels of its grid.
    if (side_ == 0) {
      if (std::ranges::adjacent_find(numbers, std::greater_equal()) != numbers.end())
        return Bad(
            "it gives no size before its colours, as LUT_3D_SIZE or the rising levels of a .3dl "
            "file");
      integers_ = true;
      return SetSide(static_cast<float>(numbers.size()), kLargestSide);
    }
    if (numbers.size() != 3)
      return Bad(fmt::format("it has {} numbers; a colour has 3", numbers.size()));
    if (entries_.size() == Count()) return Bad("it has more colours than the size needs");
    entries_.emplace_back(numbers[0], numbers[1], numbers[2]);
    return absl::OkStatus();
  }

  // A .3dl file seldom says how many bits it has, so its greatest number tells.
  float White() const {
    if (!integers_ || white_ > 0) return integers_ ? white_ : 1;
    float greatest = 0;
    for (const glm::vec3& entry : entries_)
      greatest = std::max({greatest, entry.r, entry.g, entry.b});
    for (const float white : {255.0F, 1023.0F, 4095.0F, 16383.0F}) {
      if (greatest <= white) return white;
    }
    return 65535;
  }

  glm::vec3 At(const glm::vec3& color) const {
    const glm::vec3 place =
        glm::clamp((color - least_) / (most_ - least_), 0.0F, 1.0F) * static_cast<float>(side_ - 1);
    const glm::uvec3 low = glm::min(glm::uvec3(place), static_cast<uint32_t>(side_ - 2));
    const glm::vec3 share = place - glm::vec3(low);
    glm::vec3 sum(0);
    for (uint32_t corner = 0; corner < 8; ++corner) {
      const glm::uvec3 step(corner & 1, corner >> 1 & 1, corner >> 2);
      const glm::vec3 weights = glm::mix(1.0F - share, share, glm::vec3(step));
      sum += Entry(low + step) * (weights.x * weights.y * weights.z);
    }
    return sum;
  }

  // Red runs fastest in a .cube file, and blue in a .3dl.
  glm::vec3 Entry(const glm::uvec3& at) const {
    if (curves_) return {entries_[at.r].r, entries_[at.g].g, entries_[at.b].b};
    return entries_[((integers_ ? at.r : at.b) * side_ + at.g) * side_ + (integers_ ? at.b : at.r)];
  }

  size_t side_ = 0;
  // It has a curve for each channel, in place of a cube.
  bool curves_ = false;
  bool integers_ = false;
  float white_ = 0;
  glm::vec3 least_{0};
  glm::vec3 most_{1};
  std::vector<glm::vec3> entries_;
};

}  // namespace

absl::StatusOr<ImageRef> ImportLut(std::string_view file, MemoryBudget& memory) {
  if (file.starts_with("\xef\xbb\xbf")) file.remove_prefix(3);
  LutFile lut;
  size_t number = 0;
  const std::string text = WithLineFeeds(file);
  for (const absl::string_view line : absl::StrSplit(text, '\n')) {
    ++number;
    if (const absl::Status status = lut.ReadLine(line); !status.ok())
      return wire::InContext(fmt::format("line {}", number), status);
  }
  return lut.Finish(memory);
}

}  // namespace scenecast::assets
