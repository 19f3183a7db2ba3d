#include <cstring>

#include "image/png.h"
#include "scenecast/v1/material.pb.h"
#include "server/assets/lighting/radiance.h"
#include "server/batch/items/deformation.h"
#include "server/components/animation/playback.h"
#include "server/components/materials/material.h"
#include "server/components/parts/part_components.h"
#include "tests/fuzz/exercise.h"
#include "wire/files/formats.h"
#include "wire/files/named_files.h"

namespace scenecast::fuzz {
namespace {

// Nearly any change to a GLB's JSON would otherwise fail on the lengths in its headers.
std::string WithLengthsMended(std::string file) {
  const size_t binary = file.find({"BIN\0", 4});
  if (!file.starts_with("glTF") || binary == std::string::npos || binary < 24) return file;
  for (const auto& [place, length] : {std::pair<size_t, uint32_t>(8, file.size()),
                                      {12, binary - 24},
                                      {binary - 4, file.size() - binary - 4}})
    std::memcpy(&file[place], &length, sizeof(length));
  return file;
}

std::string ProblemWith(const std::shared_ptr<const assets::Model>& model) {
  for (const assets::Primitive& primitive : model->primitives) {
    const assets::Geometry& geometry = *primitive.geometry;
    if (std::ranges::max(geometry.indices) >= geometry.positions.size())
      return "an index is out of range";
    if (geometry.normals.size() != geometry.positions.size()) return "normals are missing";
    if (primitive.skin &&
        geometry.joint_bounds.size() > model->skins.at(*primitive.skin).joints.size())
      return "a joint is out of range";
  }
  for (const assets::ModelPart& part : model->parts) scene::ReadComponents(part).IgnoreError();
  auto placement = std::make_shared<scene::Placement>();
  placement->traits = std::make_shared<const scene::Traits>();
  auto drawable = std::make_shared<scene::Drawable>();
  drawable->model = model;
  const scene::Playback all{.layers = {{.clip = "*", .head = {.seconds = 2}}}};
  auto node = std::make_shared<const scene::Record>(
      scene::Record{.components = {placement, drawable},
                    .history = scene::EditHistory(),
                    .playback = std::make_shared<const scene::Playback>(all)});
  batch::EnvelopeOf({[&](const scene::Key&) { return node; }, "node"});
  return "";
}

}  // namespace

Outcome ExerciseAsset(std::string_view bytes) {
  // Low enough that each input is quick.
  const Limits limits{.max_triangles = 100'000,
                      .max_model_parts = 1000,
                      .max_image_side = 256,
                      .max_asset_memory_bytes = 16 << 20};
  MemoryBudget memory(limits);
  store::BlobStore blobs(limits, memory, SteadyNow);
  assets::AssetCache cache(limits, memory, blobs);
  const auto store = [&](std::string_view file) {
    const auto upload = blobs.Begin(wire::DigestOf(file), file.size()).value();
    upload->Write(0, file).IgnoreError();
    blobs.Finish(*upload).IgnoreError();
    return wire::DigestOf(file);
  };
  static const std::string kImage = *image::EncodePng({{2, 1}, {255, 0, 0, 128, 0, 255, 0, 255}});
  wire::VisitNamedFiles(bytes, [&](const wire::NamedFile& file) {
    wire::SearchPathsOf(file);
    return wire::ExtensionOfName(file.key) == ".mtl" ? std::optional(bytes) : std::nullopt;
  }).IgnoreError();
  v1::Asset asset;
  asset.set_sha256(store(WithLengthsMended(std::string(bytes))));
  if (cache.LoadImage(asset).ok() || cache.LoadSound(asset).ok()) return {.accepted = 1};
  if (cache.LoadLightProfile(asset).ok()) return {.accepted = 1};
  if (const auto size = assets::RadianceSize(bytes); size.ok() && size->width <= 1024)
    assets::DecodeRadiance(bytes, [](uint32_t, std::span<const glm::vec3>) {}).IgnoreError();
  (*asset.mutable_files())["self.mtl"] = asset.sha256();
  (*asset.mutable_files())["image.png"] = store(kImage);
  (*asset.mutable_files())["grey.png"] = store("P5 3 2 255 abcdef");
  v1::Material material;
  *material.mutable_graph()->mutable_asset() = asset;
  if (scene::CompileMaterial(material, cache).ok()) return {.accepted = 1};
  const absl::StatusOr<assets::LoadedAsset> loaded = cache.LoadModel(asset);
  return loaded.ok() ? Outcome{ProblemWith(loaded->model), 1} : Outcome{};
}

}  // namespace scenecast::fuzz
