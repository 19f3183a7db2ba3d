#include "server/scene/compile.h"

#include "scenecast/v1/scene.pb.h"
#include "server/scene/billboard.h"
#include "server/scene/decal.h"
#include "server/scene/drawable.h"
#include "server/scene/ground_shadow.h"
#include "server/scene/instance_set.h"
#include "server/scene/lamp.h"
#include "server/scene/lens.h"
#include "server/scene/look.h"
#include "server/scene/motion.h"
#include "server/scene/panel.h"
#include "server/scene/particles/emitter_design.h"
#include "server/scene/physics/collider.h"
#include "server/scene/placement.h"
#include "server/scene/probe.h"
#include "server/scene/seat.h"
#include "server/scene/settings.h"
#include "server/scene/trail.h"

namespace scenecast::scene {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::Message;
using Compiler = std::function<CompiledPart(const Message&, assets::AssetCache&)>;

template <typename Authored, typename Compiled, typename... Cache>
std::pair<const Descriptor*, Compiler> Entry(absl::StatusOr<Compiled> (*compile)(const Authored&,
                                                                                 Cache...)) {
  return {Authored::descriptor(),
          [compile](const Message& message,
                    [[maybe_unused]] assets::AssetCache& cache) -> CompiledPart {
            auto part =
                compile(static_cast<const Authored&>(message), static_cast<Cache>(cache)...);
            if (!part.ok()) return part.status();
            return std::make_shared<Compiled>(*std::move(part));
          }};
}

}  // namespace

CompiledPart Compile(const Message& message, assets::AssetCache& cache) {
  static const absl::flat_hash_map<const Descriptor*, Compiler> kCompilers = {
      Entry(CompileSettings), Entry(CompileLook),       Entry(CompilePlacement),
      Entry(CompileMesh),     Entry(CompileModel),      Entry(CompileLamp),
      Entry(CompileLens),     Entry(CompileBillboard),  Entry(CompileDecal),
      Entry(CompileTrail),    Entry(CompileInstances),  Entry(CompileGroundShadow),
      Entry(CompileEmitter),  Entry(CompilePlayEffect), Entry(CompileAnimation),
      Entry(CompileMotion),   Entry(CompileSpin),       Entry(CompileProbe),
      Entry(CompileLabel),    Entry(CompileOverlay),    Entry(CompileCollider),
      Entry(CompileBody),     Entry(CompileSeat),
  };
  return kCompilers.at(message.GetDescriptor())(message, cache);
}

}  // namespace scenecast::scene
