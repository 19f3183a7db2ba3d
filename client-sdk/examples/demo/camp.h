// A fire under a roof, in mist and rain.
#pragma once

#include <scenecast/scenecast.h>

namespace demo {

void AddCamp(scenecast::Edit& edit);

}  // namespace demo
