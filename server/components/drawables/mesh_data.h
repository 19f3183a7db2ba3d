// Meshes of raw data, of merged shapes and of solids, and rewriting their vertices.
#pragma once

#include "scenecast/v1/mesh.pb.h"
#include "server/components/drawables/drawable.h"

namespace scenecast::scene {

using Skeleton = google::protobuf::RepeatedPtrField<v1::Joint>;
using CompiledModel = absl::StatusOr<std::shared_ptr<const assets::Model>>;

// Equal input gives one model. An error's field starts with "triangles", "merged" or "skeleton".
CompiledModel CompileTriangles(const v1::Triangles& triangles, assets::AssetCache& cache,
                               const Skeleton& skeleton = {});
CompiledModel CompileMerged(const v1::Merged& merged, assets::AssetCache& cache,
                            const Skeleton& skeleton);
// Of its `result`. An empty solid gives a model with no primitives.
CompiledModel CompileSolid(const v1::Solid& solid, assets::AssetCache& cache);

// It knows how it came about, so that watches and the store need only the range.
struct RewrittenMesh : Drawable {
  std::weak_ptr<const Source> base;
  v1::VertexRange range;
};

// The next record of a node that has a mesh.
absl::StatusOr<RecordRef> Rewritten(const Record& node, const v1::VertexRange& range,
                                    uint64_t revision, assets::AssetCache& cache);

}  // namespace scenecast::scene
