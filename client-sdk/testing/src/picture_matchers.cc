#include <fmt/core.h>
#include <scenecast/picture_matchers.h>

#include "client-sdk/testing/src/failure_files.h"
#include "client-sdk/testing/src/launch.h"

namespace scenecast::test {
namespace {

using ::testing::Matcher;
using Listener = ::testing::MatchResultListener;

// A check that cannot be made, such as of a pixel outside the picture, fails even under Not.
bool Unusable(const std::string& why) {
  ADD_FAILURE() << why;
  return false;
}

template <typename Subject>
struct Check {
  using is_gtest_matcher = void;

  bool MatchAndExplain(const Subject& subject, Listener* listener) const {
    return holds(subject, *listener);
  }
  void DescribeTo(std::ostream* out) const { *out << claim; }
  void DescribeNegationTo(std::ostream* out) const { *out << "not: " << claim; }

  std::string claim;
  std::function<bool(const Subject&, Listener&)> holds;
};

bool Fits(const Image& image, const Rectangle& area) {
  return (area.width > 0 && area.height > 0 && uint64_t{area.x} + area.width <= image.width &&
          uint64_t{area.y} + area.height <= image.height) ||
         Unusable(fmt::format("{}x{} at ({}, {}) is empty, or outside the picture of {}x{}",
                              area.width, area.height, area.x, area.y, image.width, image.height));
}

bool HasSurfaces(const Picture& picture) {
  const size_t pixels = size_t{picture.width} * picture.height;
  return (picture.still.ids.size() == pixels && picture.still.depth.size() == pixels) ||
         Unusable("the picture has no depth and IDs; take it with Capture or TakePicture");
}

std::string Hex(const glm::ivec4& color) {
  return fmt::format("#{:02x}{:02x}{:02x}{}", color.r, color.g, color.b,
                     color.a == 255 ? "" : fmt::format("{:02x}", color.a));
}

std::string NameAt(const Picture& picture, uint32_t x, uint32_t y) {
  const std::string node = picture.still.NodeAt(x, y);
  return node.empty() ? "nothing" : "\"" + node + "\"";
}

double ShareOf(const Picture& picture, const std::string& id, Listener& listener) {
  const std::vector<std::string>& nodes = picture.still.nodes;
  const auto found = std::ranges::find(nodes, id);
  if (found == nodes.end()) {
    listener << "which shows only " << ::testing::PrintToString(nodes);
    return 0;
  }
  const auto count = std::ranges::count(picture.still.ids, found - nodes.begin() + 1);
  const double share = static_cast<double>(count) / static_cast<double>(picture.still.ids.size());
  listener << "where it has " << count << " pixels, a share of " << share;
  return share;
}

bool UpdateGolden(const Picture& picture, const std::filesystem::path& path) {
  std::error_code ignored;
  std::filesystem::create_directories(path.parent_path(), ignored);
  const absl::Status saved = picture.SavePng(path, picture.renderer);
  return saved.ok() || Unusable(std::string(saved.message()));
}

bool LooksLike(const Picture& picture, const std::filesystem::path& path,
               const Tolerance& tolerance, Listener& listener) {
  const std::string name = path.stem();
  const absl::StatusOr<ImageFile> golden = LoadImage(path);
  if (!golden.ok()) {
    return !listener.IsInterested() &&
           Unusable(fmt::format(
               "{}\n  actual: {}\n  If that is right, SCENECAST_UPDATE_GOLDENS=1 writes it.",
               std::string(golden.status().message()), SaveFailure(name + "-actual", picture)));
  }
  const absl::StatusOr<Comparison> comparison = Compare(golden->image, picture, tolerance);
  if (!comparison.ok()) return Unusable(std::string(comparison.status().message()));
  listener << "where " << comparison->summary;
  // GoogleTest asks a second time, with a listener, only to explain a failure.
  if (comparison->alike || !listener.IsInterested()) return comparison->alike;
  listener << "\n  expected: " << SaveFailure(name + "-expected", golden->image)
           << "\n  actual: " << SaveFailure(name + "-actual", picture)
           << "\n  difference: " << SaveFailure(name + "-difference", comparison->difference);
  if (golden->renderer != picture.renderer)
    listener << "\n  The golden is from \"" << golden->renderer << "\", and this from \""
             << picture.renderer << "\".";
  listener << "\n  If the new picture is right, run again with SCENECAST_UPDATE_GOLDENS=1.";
  return false;
}

}  // namespace

Matcher<const Image&> HasPixel(uint32_t x, uint32_t y, const Color& color, int tolerance) {
  const glm::ivec4 wanted(
      glm::round(255.0F * glm::vec4(color.r, color.g, color.b, color.a.value_or(1))));
  return Check<Image>{
      fmt::format("has {} at ({}, {}), within {}", Hex(wanted), x, y, tolerance),
      [=](const Image& image, Listener& listener) {
        if (!Fits(image, {x, y, 1, 1})) return false;
        const glm::ivec4 found = image.At(x, y);
        listener << "which has " << Hex(found);
        return glm::all(glm::lessThanEqual(glm::abs(found - wanted), glm::ivec4(tolerance)));
      }};
}

Matcher<const Picture&> ShowsNode(const std::string& id) {
  return Check<Picture>{"shows \"" + id + "\"", [=](const Picture& picture, Listener& listener) {
                          return HasSurfaces(picture) && ShareOf(picture, id, listener) > 0;
                        }};
}

Matcher<const Picture&> NodeCovers(const std::string& id, const Rectangle& area) {
  const auto covers = [=](const Picture& picture, Listener& listener) {
    if (!HasSurfaces(picture) || !Fits(picture, area)) return false;
    for (uint32_t y = area.y; y < area.y + area.height; ++y) {
      for (uint32_t x = area.x; x < area.x + area.width; ++x) {
        if (picture.still.NodeAt(x, y) == id) continue;
        listener << "which has " << NameAt(picture, x, y) << " at (" << x << ", " << y << ")";
        return false;
      }
    }
    return true;
  };
  return Check<Picture>{fmt::format("has \"{}\" all over {}x{} at ({}, {})", id, area.width,
                                    area.height, area.x, area.y),
                        covers};
}

Matcher<const Picture&> NodeShare(const std::string& id, const Matcher<double>& share) {
  return Check<Picture>{
      "gives \"" + id + "\" a share that " + ::testing::DescribeMatcher<double>(share),
      [=](const Picture& picture, Listener& listener) {
        return HasSurfaces(picture) && share.Matches(ShareOf(picture, id, listener));
      }};
}

Matcher<const Picture&> HasDepth(uint32_t x, uint32_t y, double metres, double tolerance) {
  return Check<Picture>{fmt::format("is {} m deep at ({}, {}), within {}", metres, x, y, tolerance),
                        [=](const Picture& picture, Listener& listener) {
                          if (!HasSurfaces(picture) || !Fits(picture, {x, y, 1, 1})) return false;
                          const double found = picture.still.depth[size_t{y} * picture.width + x];
                          listener << "which has " << NameAt(picture, x, y) << " at " << found
                                   << " m";
                          return std::abs(found - metres) <= tolerance;
                        }};
}

Matcher<const Picture&> MatchesGolden(const std::filesystem::path& path,
                                      const Tolerance& tolerance) {
  const std::filesystem::path whole = std::filesystem::absolute(path);
  return Check<Picture>{"looks like " + whole.string(),
                        [=](const Picture& picture, Listener& listener) {
                          return Setting("SCENECAST_UPDATE_GOLDENS") == "1"
                                     ? UpdateGolden(picture, whole)
                                     : LooksLike(picture, whole, tolerance, listener);
                        }};
}

}  // namespace scenecast::test
