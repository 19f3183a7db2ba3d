#include "server/render/passes/cpu_compositor.h"

#include <libyuv/scale_argb.h>

#include "server/overlay/compositor.h"
#include "server/render/fxaa.h"

namespace scenecast::render {
namespace {

image::Bitmap Enlarged(const image::Bitmap& small, image::Size size) {
  image::Bitmap large{size, std::vector<uint8_t>(4 * size.pixels())};
  const glm::ivec2 from(small.size.width, small.size.height);
  const glm::ivec2 to(size.width, size.height);
  libyuv::ARGBScale(small.rgba.data(), 4 * from.x, from.x, from.y, large.rgba.data(), 4 * to.x,
                    to.x, to.y, libyuv::kFilterBilinear);
  return large;
}

// Each takes the nearest.
template <typename Pixel>
void Enlarge(std::vector<Pixel>& pixels, image::Size from, image::Size to) {
  if (pixels.empty()) return;
  std::vector<size_t> columns(to.width);
  for (size_t x = 0; x < to.width; ++x) columns[x] = (2 * x + 1) * from.width / to.width / 2;
  std::vector<Pixel> large(to.pixels());
  for (size_t y = 0; y < to.height; ++y) {
    const Pixel* row = &pixels[(2 * y + 1) * from.height / to.height / 2 * from.width];
    for (size_t x = 0; x < to.width; ++x) large[y * to.width + x] = row[columns[x]];
  }
  pixels = std::move(large);
}

image::Bitmap FinishFace(const ViewImage& image, Readback& pixels, bool transparent,
                         overlay::Typesetter& typesetter, const FaceMarks& marks) {
  image::Bitmap color{image.targets.color->size, std::move(pixels.rgba)};
  if (transparent) {
    overlay::Straighten(color);
  } else if (image.stray_alpha) {
    for (size_t i = 3; i < color.rgba.size(); i += 4) color.rgba[i] = 255;
  }
  if (image.needs_fxaa) ApplyFxaa(color);
  if (const image::Size drawn = color.size; drawn != image.pane.size) {
    color = Enlarged(color, image.pane.size);
    Enlarge(pixels.depth, drawn, color.size);
    Enlarge(pixels.identities, drawn, color.size);
  }
  if (marks.under_labels) marks.under_labels(pixels, color);
  overlay::DrawPanels(image.labels, pixels.depth, typesetter, color);
  overlay::Cover(image.fade, color);
  if (marks.on_top) marks.on_top(image, color);
  return color;
}

}  // namespace

std::vector<ReadbackRing::Read> ReadsOf(const CameraImage& image, std::vector<Readback>& pixels,
                                        bool color) {
  std::vector<ReadbackRing::Read> reads;
  const auto read = [&](bool wanted, const TargetRef& target, auto& into) {
    if (wanted && target != nullptr) reads.push_back(ReadbackRing::Into(*target, into));
  };
  pixels.resize(image.faces.size());
  for (size_t i = 0; i < pixels.size(); ++i) {
    const ViewTargets& targets = image.faces[i].targets;
    read(color, targets.color, pixels[i].rgba);
    read(color, targets.depth, pixels[i].depth);
    read(color, targets.identities, pixels[i].identities);
    read(true, targets.surfaces, pixels[i].surfaces.samples);
    read(targets.surfaces != nullptr && targets.surfaces->color->getFormat() == Format::RGBA32F,
         targets.surfaces, pixels[i].surfaces.with_normals);
  }
  return reads;
}

image::Bitmap FinishPane(const CameraImage& image, std::vector<Readback>& pixels, bool transparent,
                         overlay::Typesetter& typesetter, const FaceMarks& marks) {
  std::vector<image::Bitmap> faces;
  for (size_t i = 0; i < pixels.size(); ++i)
    faces.push_back(FinishFace(image.faces[i], pixels[i], transparent, typesetter, marks));
  return image.lens != nullptr ? image.lens->Resample(faces, transparent) : std::move(faces[0]);
}

SurfaceImage SurfacesOf(const CameraImage& image, std::vector<Readback>& pixels) {
  std::vector<SurfaceImage> faces;
  faces.reserve(pixels.size());
  for (Readback& face : pixels) faces.push_back(std::move(face.surfaces));
  return image.lens != nullptr ? image.lens->Resample(faces) : std::move(faces[0]);
}

}  // namespace scenecast::render
