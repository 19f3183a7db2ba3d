#include "server/components/component_list.h"

#include "scenecast/v1/scene.pb.h"
#include "server/components/animation/motion.h"
#include "server/components/cameras/camera.h"
#include "server/components/cameras/seat.h"
#include "server/components/drawables/billboard.h"
#include "server/components/drawables/decal.h"
#include "server/components/drawables/drawable.h"
#include "server/components/drawables/ground_shadow.h"
#include "server/components/drawables/instance_set.h"
#include "server/components/drawables/panel.h"
#include "server/components/drawables/trail.h"
#include "server/components/lighting/fog_volume.h"
#include "server/components/lighting/light.h"
#include "server/components/lighting/probe.h"
#include "server/components/markers/arrows.h"
#include "server/components/markers/lines.h"
#include "server/components/markers/point_cloud.h"
#include "server/components/materials/material.h"
#include "server/components/node/placement.h"
#include "server/components/particles/emitter_design.h"
#include "server/components/physics/cloth.h"
#include "server/components/physics/collider.h"
#include "server/components/physics/joint.h"
#include "server/components/review/note.h"
#include "server/components/review/saved_viewpoint.h"
#include "server/components/settings/settings.h"
#include "server/components/sound/sound.h"

namespace scenecast::scene {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::Message;
using Compiler = std::function<CompiledComponent(const Message&, assets::AssetCache&)>;

template <typename Authored, typename Compiled, typename... Cache>
std::pair<const Descriptor*, Compiler> Entry(absl::StatusOr<Compiled> (*compile)(const Authored&,
                                                                                 Cache...)) {
  return {Authored::descriptor(),
          [compile](const Message& message,
                    [[maybe_unused]] assets::AssetCache& cache) -> CompiledComponent {
            auto component =
                compile(static_cast<const Authored&>(message), static_cast<Cache>(cache)...);
            if (!component.ok()) return component.status();
            return std::make_shared<Compiled>(*std::move(component));
          }};
}

}  // namespace

CompiledComponent Compile(const Message& message, assets::AssetCache& cache) {
  static const absl::flat_hash_map<const Descriptor*, Compiler> kCompilers = {
      // clang-format off
      Entry(CompileAnimation),
      Entry(CompileArrows),
      Entry(CompileAxes),
      Entry(CompileBillboard),
      Entry(CompileBody),
      Entry(CompileCamera),
      Entry(CompileCloth),
      Entry(CompileCollider),
      Entry(CompileDecal),
      Entry(CompileEmitter),
      Entry(CompileFogVolume),
      Entry(CompileFrustum),
      Entry(CompileGrid),
      Entry(CompileGroundShadow),
      Entry(CompileInstances),
      Entry(CompileJoint),
      Entry(CompileLabel),
      Entry(CompileLight),
      Entry(CompileMaterial),
      Entry(CompileMesh),
      Entry(CompileModel),
      Entry(CompileMotion),
      Entry(CompileNote),
      Entry(CompileOverlay),
      Entry(CompilePlacement),
      Entry(CompilePlayEffect),
      Entry(CompilePointCloud),
      Entry(CompilePolyline),
      Entry(CompileProbe),
      Entry(CompileReverbZone),
      Entry(CompileSavedViewpoint),
      Entry(CompileSeat),
      Entry(CompileSettings),
      Entry(CompileSound),
      Entry(CompileSpin),
      Entry(CompileTrail),
      // clang-format on
  };
  return kCompilers.at(message.GetDescriptor())(message, cache);
}

}  // namespace scenecast::scene
