// Keeps the images of a scene's ground shadows up to date, in its slot table.
#pragma once

#include "server/batch/shadows/shadow_images.h"

namespace scenecast::batch {

// It looks at a shadow only when that was shown again, or a surface changed in its box. It draws
// the images again only if something that they follow from has moved relative to the shadow.
class ShadowImageCache {
 public:
  // For a store that has settled, and a camera that sees these layers.
  void Update(ItemStore& store, uint32_t layer_mask);
  // How many shadows have had their images drawn.
  uint64_t TakeDrawCount() { return std::exchange(drawn_, 0); }

 private:
  // What is worked out once for a geometry that receives shadows.
  struct Shape {
    // It keeps the address from being used again.
    assets::GeometryRef geometry;
    assets::BoxTree runs;
    // Of its triangles' unit normals.
    assets::Bounds normals;
  };
  struct Kept {
    size_t signature = 0;
    SlotTable::Span span;
    // Those whose addresses are in the signature.
    std::vector<assets::GeometryRef> geometries;
  };

  std::vector<Slot> StaleShadows(ItemStore& store, uint32_t layer_mask);
  // `near` has the opaque surfaces whose bounds reach into its own.
  void Refresh(Slot shadow, std::span<const Slot> near, ItemStore& store);
  // Adds them only if the shadow could meet two in a row, or is a silhouette.
  void AddReceivers(Slot shadow, std::span<const Slot> near, const glm::dmat4& shadow_from_origin,
                    const glm::dvec3& origin, const ItemStore& store, ShadowScene& scene);
  const Shape& ShapeOf(const assets::GeometryRef& geometry);

  absl::flat_hash_map<Slot, Kept> kept_;
  absl::node_hash_map<const assets::Geometry*, Shape> shapes_;
  // The end of the ChangeLog at the last update, and its camera's layers.
  uint64_t seen_ = 0;
  uint32_t layer_mask_ = UINT32_MAX;
  // Of all the surfaces that have been near a draped shadow.
  uint32_t layers_near_ = 0;
  bool any_draped_ = false;
  uint64_t drawn_ = 0;
};

}  // namespace scenecast::batch
