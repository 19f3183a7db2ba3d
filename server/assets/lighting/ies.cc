#include "server/assets/lighting/ies.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <glm/common.hpp>
#include <glm/trigonometric.hpp>

#include "server/assets/line_ends.h"
#include "wire/files/text_encoding.h"
#include "wire/status/errors.h"

namespace scenecast::assets {
namespace {

constexpr size_t kLargestIesFile = 32 << 20;
// A tenth of a degree apart, all around.
constexpr double kMostIesAngles = 3601;
constexpr double kMostCandelas = 1e9;
// In degrees. A direction that is worked out from an angle gives that angle back within this.
constexpr double kAngleTolerance = 1e-5;

class IesReader {
 public:
  explicit IesReader(absl::string_view text) : rest_(text) {}

  absl::StatusOr<Photometry> Read() {
    RETURN_IF_ERROR(ReadHeader());
    RETURN_IF_ERROR(Skip("the number of lamps and their lumens", 2));
    ASSIGN_OR_RETURN(double factor, Number("the candela multiplier", 0, kMostCandelas));
    ASSIGN_OR_RETURN(const size_t verticals, Count("the number of vertical angles", 1));
    ASSIGN_OR_RETURN(const size_t horizontals, Count("the number of horizontal angles", 1));
    ASSIGN_OR_RETURN(const size_t type, Count("the photometric type", 1, 3));
    RETURN_IF_ERROR(Skip("the luminaire's unit and size", 4));
    ASSIGN_OR_RETURN(const double ballast, Number("the ballast factor", 0, kMostCandelas));
    ASSIGN_OR_RETURN(const double pairing, Number("the number after the ballast factor"));
    RETURN_IF_ERROR(Skip("the input watts", 1));
    // Some programs write 0 for a factor that they do not know.
    if (ballast > 0) factor *= ballast;
    if (pairing > 0 && before_1995_) factor *= pairing;

    Photometry photometry{.type = static_cast<Photometry::Type>(type)};
    const bool polar = photometry.type == Photometry::Type::kC;
    ASSIGN_OR_RETURN(photometry.vertical,
                     Angles("a vertical angle", verticals, polar ? 0 : -90, polar ? 180 : 90));
    ASSIGN_OR_RETURN(photometry.horizontal,
                     Angles("a horizontal angle", horizontals, -180, polar ? 360 : 180));
    const std::string what = fmt::format("one of the {} candela values", verticals * horizontals);
    for (size_t i = 0; i < verticals * horizontals; ++i) {
      ASSIGN_OR_RETURN(const double value, Number(what));
      if (std::abs(value) * factor > kMostCandelas)
        return Fault(
            fmt::format("{} times the file's factors is over {} candela", value, kMostCandelas));
      // A meter's noise leaves small negative values.
      photometry.candelas.push_back(static_cast<float>(std::max(value, 0.0) * factor));
    }
    // Some programs sign their work at the end, but more numbers mean that a count is wrong.
    if (double more = 0; absl::SimpleAtod(NextWord(), &more))
      return Fault(
          fmt::format("there are more candela values than the {} that {} vertical and {} "
                      "horizontal angles need",
                      verticals * horizontals, verticals, horizontals));
    return photometry;
  }

 private:
  absl::Status Fault(const std::string& problem) const {
    return absl::InvalidArgumentError(fmt::format("line {}: {}", line_, problem));
  }

  // The lines up to TILT are free text. A luminaire is taken as it was measured, so its factors for
  // other tilts are passed over.
  absl::Status ReadHeader() {
    for (; !rest_.empty(); ++line_) {
      const size_t end = std::min(rest_.find('\n'), rest_.size());
      const std::string upper = absl::AsciiStrToUpper(rest_.substr(0, end));
      absl::string_view line = absl::StripAsciiWhitespace(upper);
      if (absl::StartsWith(line, "IES") && absl::StrContains(line, "LM-63"))
        before_1995_ = absl::StrContains(line, "1991") || absl::StrContains(line, "1986");
      rest_.remove_prefix(end);
      if (absl::ConsumePrefix(&line, "TILT") &&
          absl::StartsWith(line = absl::StripAsciiWhitespace(line), "=")) {
        if (absl::StripAsciiWhitespace(line.substr(1)) != "INCLUDE") return absl::OkStatus();
        RETURN_IF_ERROR(Skip("the lamp's geometry", 1));
        ASSIGN_OR_RETURN(const size_t tilts, Count("the number of tilt angles", 0));
        return Skip("the tilt angles and their factors", 2 * tilts);
      }
      if (rest_.size() <= 1) break;
      rest_.remove_prefix(1);
    }
    return Fault("the file ends with no TILT= line, so it is not an IES file or it is cut short");
  }

  // Empty at the end, which leaves the line at that of the last word.
  absl::string_view NextWord() {
    // DOS ended a file with 0x1a.
    constexpr absl::string_view kSeparators(" \t\n\f,\x1a\0", 7);
    const size_t start = rest_.find_first_not_of(kSeparators);
    if (start == absl::string_view::npos) return {};
    line_ += std::count(rest_.begin(), rest_.begin() + start, '\n');
    const absl::string_view word =
        rest_.substr(start, rest_.find_first_of(kSeparators, start) - start);
    rest_.remove_prefix(start + word.size());
    return word;
  }

  absl::StatusOr<double> Number(const std::string& what, double least = -HUGE_VAL,
                                double most = HUGE_VAL) {
    const absl::string_view word = NextWord();
    if (word.empty()) return Fault("the file ends where it should have " + what);
    double number = 0;
    if (!absl::SimpleAtod(word, &number) || !std::isfinite(number))
      return Fault(fmt::format("{} is not a number; it should be {}",
                               wire::Quoted({word.data(), word.size()}), what));
    if (number < least || number > most)
      return Fault(fmt::format("{} is {}; it must be from {} to {}", what, number, least, most));
    return number;
  }

  absl::StatusOr<size_t> Count(const std::string& what, double least,
                               double most = kMostIesAngles) {
    ASSIGN_OR_RETURN(const double number, Number(what, least, most));
    if (number != std::floor(number))
      return Fault(fmt::format("{} is {}; it must be a whole number", what, number));
    return static_cast<size_t>(number);
  }

  absl::Status Skip(const std::string& what, size_t count) {
    for (size_t i = 0; i < count; ++i) RETURN_IF_ERROR(Number(what).status());
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<double>> Angles(const std::string& what, size_t count, double least,
                                             double most) {
    std::vector<double> angles;
    while (angles.size() < count) {
      ASSIGN_OR_RETURN(const double angle, Number(what, least, most));
      if (!angles.empty() && angle <= angles.back())
        return Fault(fmt::format("{} is {}; it must be above the one before, {}", what, angle,
                                 angles.back()));
      angles.push_back(angle);
    }
    return angles;
  }

  absl::string_view rest_;
  size_t line_ = 1;
  // Later editions have no ballast-lamp factor, and use its place for other things.
  bool before_1995_ = true;
};

// Two neighbours in a list of angles, and the share of the second.
struct AngleSpan {
  size_t low = 0;
  size_t high = 0;
  double share = 0;
};

std::optional<AngleSpan> SpanOf(const std::vector<double>& angles, double angle) {
  if (angle < angles.front() - kAngleTolerance || angle > angles.back() + kAngleTolerance)
    return std::nullopt;
  if (angles.size() == 1) return AngleSpan();
  const size_t high =
      std::upper_bound(angles.begin() + 1, angles.end() - 1, angle) - angles.begin();
  return AngleSpan{
      high - 1, high,
      std::clamp((angle - angles[high - 1]) / (angles[high] - angles[high - 1]), 0.0, 1.0)};
}

// For type C. Planes that span a quarter or a half of the circle are mirrored to fill it, and any
// others are closed across their gap.
AngleSpan SpanAround(const std::vector<double>& planes, double angle) {
  const double range = planes.back() - planes.front();
  double turn = glm::mod(angle - planes.front(), 360.0);
  if ((range == 180 || range == 90) && turn > 180) turn = 360 - turn;
  if (range == 90 && turn > 90) turn = 180 - turn;
  return SpanOf(planes, planes.front() + turn)
      .value_or(AngleSpan{planes.size() - 1, 0, range < 360 ? (turn - range) / (360 - range) : 0});
}

}  // namespace

double Photometry::CandelasToward(const glm::dvec3& direction) const {
  const auto angle = [](double y, double x) { return glm::degrees(std::atan2(y, x)); };
  const double x = direction.x;
  const double y = direction.y;
  const double ahead = -direction.z;
  std::optional<AngleSpan> row;
  std::optional<AngleSpan> plane;
  if (type == Type::kC) {
    row = SpanOf(vertical, angle(std::hypot(x, y), ahead));
    plane = SpanAround(horizontal, angle(y, x));
  } else {
    // The poles of type B are at the sides, and those of type A are above and below.
    const double up = angle(y, type == Type::kB ? ahead : std::hypot(x, ahead));
    const double across = angle(x, type == Type::kB ? std::hypot(y, ahead) : ahead);
    row = SpanOf(vertical, vertical.front() == 0 ? std::abs(up) : up);
    plane = SpanOf(horizontal, horizontal.front() == 0 ? std::abs(across) : across);
    if (horizontal.size() == 1) plane = AngleSpan();
  }
  if (!row || !plane) return 0;
  const auto in_plane = [&](size_t number) {
    const float* values = &candelas[number * vertical.size()];
    return std::lerp(double{values[row->low]}, double{values[row->high]}, row->share);
  };
  return std::lerp(in_plane(plane->low), in_plane(plane->high), plane->share);
}

absl::StatusOr<Photometry> ReadIes(std::string_view file) {
  if (file.size() > kLargestIesFile)
    return absl::InvalidArgumentError(
        fmt::format("it has {} bytes; an IES file may have {}", file.size(), kLargestIesFile));
  std::string storage;
  ASSIGN_OR_RETURN(const std::string_view text,
                   wire::ToUtf8(file, wire::Decoding::kUnicodeOrLatin1, storage));
  return IesReader(WithLineFeeds(text)).Read();
}

}  // namespace scenecast::assets
