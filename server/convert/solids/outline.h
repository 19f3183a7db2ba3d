// The outline and the holes of an extrusion or a revolution, as a client gives them.
#pragma once

#include <string>

#include "scenecast/v1/outline.pb.h"
#include "server/convert/solids/triangulation.h"

namespace scenecast::convert {

// The outline, and then the holes. They neither cross nor touch, and turn at each of their points.
// `field` is the path of the message that has them.
std::vector<Ring> ReadRings(const v1::Contour& outline,
                            const google::protobuf::RepeatedPtrField<v1::Contour>& holes,
                            uint32_t segments, const std::string& field);

// The path of one of those.
std::string FieldOfRing(const std::string& field, size_t ring);

}  // namespace scenecast::convert
