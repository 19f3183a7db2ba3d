// The steps by which a moving view trades detail for time.
#pragma once

#include <array>

namespace scenecast::render {

// As batch::CullView has them.
struct Detail {
  float error = 0;
  float scale = 1;
};

// From exact to the coarsest. Meshes give way before pixels do, since that shows less.
inline constexpr std::array<Detail, 14> kDetailLevels = {{{0, 1},
                                                          {0.125F, 1},
                                                          {0.25F, 1},
                                                          {0.35F, 1},
                                                          {0.5F, 1},
                                                          {0.7F, 1},
                                                          {1, 1},
                                                          {0.8F, 0.8F},
                                                          {0.8F, 0.65F},
                                                          {0.8F, 0.5F},
                                                          {0.8F, 0.4F},
                                                          {0.85F, 0.35F},
                                                          {1.3F, 0.35F},
                                                          {2, 0.33F}}};
inline constexpr int kCoarsestLevel = kDetailLevels.size() - 1;

}  // namespace scenecast::render
