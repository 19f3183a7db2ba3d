// A fixture for tests that look at a glTF file.
#pragma once

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {

class ModelTest : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  }

  Edit Put(const SampleGltf& file) const {
    return Edit().SetNode("m", {.model = Model{Must(scene.Upload(file.Glb()))}});
  }
  static SampleGltf Made(const std::string& material) {
    return SampleGltf().With("/materials/0", material);
  }

  // Evenly white surroundings.
  void Surround(const std::string& png = Png(1, {0xffffffff}), const Panorama& rest = {}) const {
    Panorama panorama = rest;
    panorama.asset = Must(scene.Upload(png));
    Commit(Edit().SetScene({.environment = Environment{.panorama = panorama}}));
  }
  glm::dvec3 Middle(const SampleGltf& file) const {
    const glm::ivec4 pixel = OnEvent(Put(file)).image.At(50, 50);
    return Linear(pixel.r << 16 | pixel.g << 8 | pixel.b);
  }
};

}  // namespace scenecast::test
