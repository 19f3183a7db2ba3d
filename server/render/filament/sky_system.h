// The sky of a scene as one camera sees it: its picture, its light and its air.
#pragma once

#include <filament/MaterialInstance.h>
#include <filament/Texture.h>

#include "server/render/filament/shaders/material_parameters.h"
#include "server/render/filament/upload_budget.h"
#include "server/render/light_table.h"

namespace scenecast::render {

class SkySystem {
 public:
  explicit SkySystem(Engine& engine) : engine_(engine) {}

  // An atmosphere dims the sun among `lights`. The picture is whole if the budget allowed all that
  // it was asked. `sky` may be null.
  // With `mirrored` it is for a probe, which shows a hidden sky as other reflections do.
  void Update(const scene::Settings& settings, const scene::Viewpoint& viewpoint,
              std::vector<batch::PlacedLight>& lights, bool mirrored, UploadBudget& budget);

  bool visible() const { return visible_; }
  bool fogged() const { return sky_->fog; }
  // It has no panorama if the sky lights nothing.
  scene::EnvironmentLight environment_light() const;
  const std::optional<FogParameters>& air() const { return air_; }
  // Of sky.mat.in.
  void SetParameters(MaterialParameters& parameters) const;

 private:
  // All that a gradient's or an atmosphere's picture depends on. It has its sun toward -Z.
  struct Parameters {
    std::array<glm::vec3, 3> gradient{};
    std::shared_ptr<const assets::Atmosphere> atmosphere;
    double altitude = 0;
    double sun_rise = 0;
    glm::vec3 sun_color{0};

    bool operator==(const Parameters&) const = default;
  };

  void Paint(const Parameters& recipe);
  void Upload(const std::shared_ptr<const assets::Backdrop>& backdrop, UploadBudget& budget);
  void PassThroughAir(double altitude, batch::PlacedLight& sun);

  Engine& engine_;
  std::shared_ptr<const scene::Sky> sky_;
  bool visible_ = false;
  std::optional<Parameters> recipe_;
  std::shared_ptr<const assets::Backdrop> painted_;
  std::shared_ptr<const assets::Panorama> painted_light_;
  std::array<glm::vec3, 9> horizon_{};

  std::shared_ptr<const assets::Backdrop> uploaded_;
  Engine::Owned<filament::Texture> texture_;
  uint32_t uploaded_rows_ = 0;

  // Of the last update.
  float intensity_ = 1;
  float radians_ = 0;
  float far_ = 1;
  float horizon_rise_ = 0;
  glm::vec3 toward_sun_{0, 1, 0};
  // Of its disc, and the share of that in its halo.
  glm::vec4 sun_light_{0};
  std::optional<FogParameters> air_;
};

}  // namespace scenecast::render
