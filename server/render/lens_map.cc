#include "server/render/lens_map.h"

namespace scenecast::render {
namespace {

// Five sides of a cube have this many times the area of one.
constexpr double kLargestFlatArea = 5;
// Of all the faces, for each pixel of the picture and in all.
constexpr double kMostPixelsForEach = 12;
constexpr double kMostPixels = 48e6;
constexpr double kLongestSide = 12'000;

// Ahead, behind, right, left, up and down.
size_t SideOfCube(const glm::vec3& way) {
  const std::array along = {-way.z, way.z, way.x, -way.x, way.y, -way.y};
  return std::ranges::max_element(along) - along.begin();
}

glm::dquat RotationOfSide(size_t side) {
  constexpr std::array kQuarters = {0, 2, -1, 1, 1, -1};
  return glm::angleAxis(kQuarters.at(side) * glm::half_pi<double>(),
                        side < 4 ? glm::dvec3(0, 1, 0) : glm::dvec3(1, 0, 0));
}

struct Tap {
  size_t index;
  float weight;
};

// Of a bilinear filter.
std::array<Tap, 4> TapsAround(const glm::vec2& place, size_t width) {
  const glm::uvec2 corner(place);
  const glm::vec2 far = place - glm::vec2(corner);
  const size_t first = corner.y * width + corner.x;
  return {{{first, (1 - far.x) * (1 - far.y)},
           {first + 1, far.x * (1 - far.y)},
           {first + width, (1 - far.x) * far.y},
           {first + width + 1, far.x * far.y}}};
}

// On a plane the inverse of the depth is linear, so filtering that is exact. Across an edge it
// would give a point in the air.
float DepthAmong(const std::array<Tap, 4>& taps, size_t nearest,
                 const std::vector<glm::vec2>& samples) {
  constexpr float kLargestStep = 0.1F;
  const glm::vec2& own = samples[nearest];
  float inverse = 0;
  for (const Tap& tap : taps) {
    const glm::vec2& other = samples[tap.index];
    if (other.y != own.y || std::abs(other.x - own.x) > kLargestStep * own.x) return own.x;
    inverse += tap.weight / other.x;
  }
  return 1 / inverse;
}

}  // namespace

LensMap::LensMap(const wire::LensModel& model)
    : model_(model),
      size_{static_cast<uint32_t>(model.size.x), static_cast<uint32_t>(model.size.y)} {
  model.distorts() ? PlanFaces() : PlanCrop();
}

// The face reaches equally far to each side of the principal point, to within a quarter of a pixel.
void LensMap::PlanCrop() {
  const glm::dvec2 halves = glm::round(2.0 * model_.principal_point);
  const glm::dvec2 size = glm::max(halves, 2.0 * model_.size - halves);
  crop_corner_ = (size - halves) / 2.0;
  faces_ = {{{1, 0, 0, 0},
             {static_cast<uint32_t>(size.x), static_cast<uint32_t>(size.y)},
             model_.focal_length,
             model_.principal_point - halves / 2.0}};
}

void LensMap::PlanFaces() {
  samples_.resize(size_.pixels());
  // Of the directions, where they meet a plane at a depth of 1.
  glm::dvec2 reach(0);
  for (size_t i = 0; i < samples_.size(); ++i) {
    const std::optional<glm::dvec3> way =
        model_.Unproject(glm::dvec2(i % size_.width, i / size_.width) + 0.5);
    if (!way) continue;
    samples_[i].direction = *way * glm::dvec3(1, -1, -1);
    reach =
        glm::max(reach, way->z > 0 ? glm::abs(glm::dvec2(*way)) / way->z : glm::dvec2(HUGE_VAL));
  }
  const bool flat =
      reach.x * reach.y <= kLargestFlatArea && std::max(reach.x, reach.y) <= kLargestFlatArea;
  if (!flat) reach = glm::dvec2(1);
  const glm::dvec2 wanted = 2.0 * reach * model_.focal_length;
  const double most_pixels =
      std::clamp(kMostPixelsForEach * static_cast<double>(size_.pixels()), 1e5, kMostPixels);
  oversampling_ = static_cast<float>(
      std::min({2.0, std::sqrt(most_pixels / (wanted.x * wanted.y * (flat ? 1 : 5))),
                kLongestSide / std::max(wanted.x, wanted.y)}));
  // With a border for the filter.
  const glm::uvec2 size(glm::ceil(wanted * double{oversampling_}) + 3.0);

  std::array<uint32_t, 6> numbers{};
  numbers.fill(kNoFace);
  for (Sample& sample : samples_) {
    if (sample.direction == glm::vec3(0)) continue;
    const size_t side = flat ? 0 : SideOfCube(sample.direction);
    if (numbers.at(side) == kNoFace) {
      numbers.at(side) = faces_.size();
      faces_.push_back(
          {RotationOfSide(side), {size.x, size.y}, model_.focal_length * double{oversampling_}});
    }
    sample.face = numbers.at(side);
    const Face& face = faces_[sample.face];
    const glm::dvec3 way = glm::conjugate(face.rotation) * glm::dvec3(sample.direction);
    sample.place =
        (glm::dvec2(size) - 1.0) / 2.0 + face.focal_length * glm::dvec2(-way.x, way.y) / way.z;
  }
  // A picture needs one, though no pixel shows it.
  if (faces_.empty()) faces_.push_back({.size = {1, 1}});
}

scene::Viewpoint LensMap::ViewpointOf(const Face& face, const scene::Viewpoint& camera) {
  scene::Viewpoint viewpoint = camera;
  viewpoint.rotation *= face.rotation;
  scene::Camera& lens = viewpoint.lens;
  lens.intrinsics.reset();
  lens.fov_degrees = glm::degrees(2 * std::atan2(face.size.height / 2.0, face.focal_length.y));
  lens.pixel_aspect = face.focal_length.y / face.focal_length.x;
  lens.shift = face.shift;
  return viewpoint;
}

template <typename Value>
std::vector<Value> LensMap::Cropped(const std::vector<Value>& face, size_t channels) const {
  std::vector<Value> values;
  values.reserve(face.empty() ? 0 : size_.pixels() * channels);
  for (size_t y = 0; !face.empty() && y < size_.height; ++y) {
    const Value* row =
        &face[((crop_corner_.y + y) * faces_[0].size.width + crop_corner_.x) * channels];
    values.insert(values.end(), row, row + size_.width * channels);
  }
  return values;
}

image::Bitmap LensMap::Resample(std::span<const image::Bitmap> faces, bool transparent) const {
  if (samples_.empty()) return {size_, Cropped(faces[0].rgba, 4)};
  image::Bitmap picture{size_, std::vector<uint8_t>(4 * size_.pixels())};
  for (size_t i = 0; i < samples_.size(); ++i) {
    glm::vec4 sum(0, 0, 0, transparent ? 0 : 255);
    if (const Sample& sample = samples_[i]; sample.face != kNoFace) {
      const image::Bitmap& face = faces[sample.face];
      sum.a = 0;
      for (const Tap& tap : TapsAround(sample.place, face.size.width)) {
        const uint8_t* texel = &face.rgba[4 * tap.index];
        sum += glm::vec4(texel[0], texel[1], texel[2], 1) *
               (tap.weight * static_cast<float>(texel[3]));
      }
      if (sum.a > 0) sum = {glm::vec3(sum) / sum.a, sum.a};
    }
    for (int k = 0; k < 4; ++k) picture.rgba[4 * i + k] = static_cast<uint8_t>(sum[k] + 0.499F);
  }
  return picture;
}

SurfaceImage LensMap::Resample(std::span<const SurfaceImage> faces) const {
  if (samples_.empty()) return {Cropped(faces[0].samples, 1), Cropped(faces[0].with_normals, 1)};
  SurfaceImage surfaces{
      std::vector<glm::vec2>(samples_.size()),
      std::vector<glm::vec4>(faces[0].with_normals.empty() ? 0 : samples_.size())};
  std::vector<glm::vec3> axes;
  for (const Face& face : faces_) axes.emplace_back(face.rotation * glm::dvec3(0, 0, -1));
  for (size_t i = 0; i < samples_.size(); ++i) {
    const Sample& sample = samples_[i];
    if (sample.face == kNoFace) continue;
    const SurfaceImage& face = faces[sample.face];
    const std::array<Tap, 4> taps = TapsAround(sample.place, faces_[sample.face].size.width);
    const size_t nearest = std::ranges::max(taps, {}, &Tap::weight).index;
    if (face.samples[nearest].y == 0) continue;
    const float distance =
        DepthAmong(taps, nearest, face.samples) / glm::dot(sample.direction, axes[sample.face]);
    surfaces.samples[i] = {distance * -sample.direction.z, face.samples[nearest].y};
    if (!face.with_normals.empty()) surfaces.with_normals[i] = face.with_normals[nearest];
  }
  return surfaces;
}

std::shared_ptr<const LensMap> LensMaps::For(const wire::LensModel& model, image::Size size) {
  constexpr double kMostPixelsKept = 8e6;
  constexpr size_t kMostKept = 256;
  wire::LensModel resized = model.Resized({size.width, size.height});
  const auto found = std::ranges::find(maps_, resized, &LensMap::model);
  if (found != maps_.end()) {
    maps_.splice(maps_.begin(), maps_, found);
    return maps_.front();
  }
  double pixels = 0;
  size_t count = 0;
  std::erase_if(maps_, [&](const auto& map) {
    return (pixels += map->model().size.x * map->model().size.y) > kMostPixelsKept ||
           ++count >= kMostKept;
  });
  return maps_.emplace_front(std::make_shared<const LensMap>(resized));
}

}  // namespace scenecast::render
