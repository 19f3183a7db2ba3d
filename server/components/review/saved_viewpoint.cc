#include "server/components/review/saved_viewpoint.h"

#include "scenecast/v1/review.pb.h"
#include "server/components/cameras/section.h"
#include "server/components/materials/model_materials.h"
#include "server/components/parts/part_filter.h"
#include "server/model/values.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {
namespace {

absl::Status CheckNoneShowsACamera(const MaterialPatches& patches, assets::AssetCache& cache) {
  for (const auto& [name, patch] : patches)
    RETURN_IF_ERROR(wire::InField(fmt::format("materials[{}]", wire::Quoted(name)),
                                  CheckShowsNoCamera(patch, cache)));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<SavedViewpoint> CompileSavedViewpoint(const v1::SavedViewpoint& message,
                                                     assets::AssetCache& cache) {
  RETURN_IF_ERROR(AtMostBytes(256, "title", message.title()));
  if (message.has_pose() && !(message.pose().distance() > 0)) return Required("pose.distance");
  RETURN_IF_ERROR(SectionsOf(message).status());
  for (int i = 0; i < message.parts_size(); ++i)
    RETURN_IF_ERROR(wire::InField(fmt::format("parts[{}].where", i),
                                  CheckFilterSize(message.parts(i).where())));
  RETURN_IF_ERROR(CheckNoneShowsACamera(message.materials(), cache));
  for (const auto& [id, change] : message.nodes())
    RETURN_IF_ERROR(wire::InField(fmt::format("nodes[{}]", wire::Quoted(id)),
                                  CheckNoneShowsACamera(change.materials(), cache)));
  SavedViewpoint viewpoint;
  viewpoint.written = std::make_shared<const v1::SavedViewpoint>(message);
  return viewpoint;
}

}  // namespace scenecast::scene
