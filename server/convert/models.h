// Chooses the reader for a model.
#pragma once

#include "server/convert/job.h"

namespace scenecast::convert {

// A GLB, or for a ZIP the model in it, which may need converting in turn.
Output ConvertModel(const Input& input);

}  // namespace scenecast::convert
