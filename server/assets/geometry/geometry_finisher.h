// Finishes the geometries of one model, and holds their tangents to a budget.
#pragma once

#include "server/assets/importing.h"

namespace scenecast::assets {

// The model keeps a lease for what they gain.
class GeometryFinisher {
 public:
  GeometryFinisher(const ImportServices& services, Model& model)
      : services_(services), model_(model) {}

  // `flat` is as in FinishOptions.
  absl::StatusOr<GeometryRef> Finish(Geometry geometry, bool flat, bool normal_mapped);

 private:
  absl::StatusOr<bool> AllowMikktspace(const GeometrySize& added, uint64_t corners);

  const ImportServices& services_;
  Model& model_;
  uint64_t added_bytes_ = 0;
  uint64_t morphed_corners_ = 0;
};

}  // namespace scenecast::assets
