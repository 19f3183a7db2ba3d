// A camera's post effects.
#pragma once

#include "server/assets/asset_cache.h"

namespace scenecast::v1 {
class Post;
}

namespace scenecast::scene {

// As in shot.proto.
enum class Quality { kAsAsked, kDraft, kBalanced, kHigh };

// As in post.proto.
struct Post {
  struct Occlusion {
    float radius = 0.5;
    float strength = 1;
  };
  struct Focus {
    float distance = 10;
    float f_stop = 1.4F;
  };
  struct Bloom {
    float strength = 0.3F;
    uint8_t levels = 6;
  };
  struct Grading {
    enum class ToneMapper { kNone, kAces, kFilmic, kReinhard, kNeutral };

    float contrast = 1;
    float saturation = 1;
    ToneMapper tone_mapper = ToneMapper::kNone;

    bool operator==(const Grading&) const = default;
  };
  struct Vignette {
    float size = 0.5;
    float softness = 0.5;
    glm::vec3 color{0};
  };
  struct Glow {
    float strength = 1;
    float radius = 0.02F;
  };

  bool fxaa = false;
  uint8_t msaa = 1;
  bool taa = false;
  uint8_t supersampling = 1;
  std::optional<Occlusion> occlusion;
  std::optional<Focus> focus;
  std::optional<Bloom> bloom;
  float exposure = 0;
  Grading grading;
  std::optional<Vignette> vignette;
  std::optional<Glow> glow;
  float chromatic_aberration = 0;
  float sharpen = 0;
  // What each of 256 levels becomes. These two may be null.
  assets::ImageRef curves;
  assets::ImageRef lut;
  float grain = 0;
  std::vector<assets::ShaderUse> effects;
};

absl::StatusOr<Post> CompilePost(const v1::Post& message, assets::AssetCache& cache);

// Whether any is on, but for exposure and the tone mapper.
bool HasEffects(const Post& post);

// `post` may be null.
Post AtQuality(const Post* post, Quality quality);

}  // namespace scenecast::scene
