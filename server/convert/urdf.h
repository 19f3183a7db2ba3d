// URDF files, through urdfdom. Each link becomes a node that draws its visuals.
#pragma once

#include "server/convert/job.h"

namespace scenecast::convert {

Output ConvertUrdf(const Input& input);

}  // namespace scenecast::convert
