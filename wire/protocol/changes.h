// Applying a watch's or a store's changes to a plain copy of a scene, and finding what it names.
#pragma once

#include <set>

#include "scenecast/v1/watch.pb.h"

namespace scenecast::wire {

// The range lies within the mesh.
void ApplyRange(const v1::VertexRange& range, v1::Triangles& triangles);

void ApplyChange(const v1::Change& change, v1::Scene& scene);

// Adds those of each Asset in `message`, at any depth.
void CollectDigests(const google::protobuf::Message& message, std::set<std::string>& digests);
// `visit` also hears whether it is that of a shader.
void VisitDigests(const google::protobuf::Message& message,
                  const std::function<void(const std::string&, bool)>& visit);

}  // namespace scenecast::wire
