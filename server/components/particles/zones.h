// Checks an emitter's zones and forces, and turns them into its rules.
#pragma once

#include "scenecast/v1/force.pb.h"
#include "scenecast/v1/zone.pb.h"
#include "server/assets/asset_cache.h"
#include "server/model/up_axis.h"
#include "server/sim/emitter_rules.h"

namespace scenecast::scene {

// An error names the field inside the message. Only a mesh needs the cache.
absl::Status CompileEmitZone(const v1::EmitZone& message, assets::AssetCache* cache,
                             sim::Launch& launch);
absl::Status CompileDeathZone(const v1::DeathZone& message, sim::Physics& physics);
absl::Status AddForce(const v1::Force& force, UpAxis up, sim::Physics& physics);

}  // namespace scenecast::scene
