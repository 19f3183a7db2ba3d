// Makes every loop of a client's shader end.
#pragma once

#include "server/assets/shaders/shader_code.h"

namespace scenecast::assets {

// Turns of all loops, for one vertex or one pixel. Mesa 22 silently ends them at 65,535.
inline constexpr int kLoopBudget = 60'000;

// If `code` has loops, they now stop at the budget, and write its ID into the one word of the
// shader storage buffer at binding 0. While that is not 0, no loop runs. Its lines keep their
// numbers.
absl::Status BoundLoops(ShaderCode& code);

}  // namespace scenecast::assets
