// A fixture for tests of parts, sections and notes.
#pragma once

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {

// The stage, with the node "m". Its model has three white, unlit cubes of side 2 whose fronts are
// at z = 0: "left" and its child "middle" on storey 1, and "right" on storey 2.
class PartsTest : public SightTest {
 protected:
  static constexpr glm::dvec3 kLeft{-3, 0, 0};
  static constexpr glm::dvec3 kMiddle{0, 0, 0};
  static constexpr glm::dvec3 kRight{3, 0, 0};

  void SetUp() override {
    SetStage();
    Commit(Put(Cubes()));
  }

  static SampleGltf Cubes() {
    return SampleGltf()
        .With("/meshes/0/primitives/0/attributes", "{}")
        .WithFloats(
            "/meshes/0/primitives/0/attributes/POSITION", "VEC3",
            {-1, -1, -1, 1, -1, -1, -1, 1, -1, 1, 1, -1, -1, -1, 1, 1, -1, 1, -1, 1, 1, 1, 1, 1})
        .WithIntegers("/meshes/0/primitives/0/indices", "SCALAR",
                      {4, 5, 7, 4, 7, 6, 1, 0, 2, 1, 2, 3, 5, 1, 3, 5, 3, 7,
                       0, 4, 6, 0, 6, 2, 6, 7, 3, 6, 3, 2, 0, 1, 5, 0, 5, 4})
        .With("/materials/0", R"({"name": "paint", "extensions": {"KHR_materials_unlit": {}}})")
        .With("/scenes/0/nodes", "[0, 2]")
        .With("/nodes", R"([
          {"name": "left", "mesh": 0, "translation": [-3, 0, -1], "children": [1], "extras": {"storey": 1}},
          {"name": "middle", "mesh": 0, "translation": [3, 0, 0], "extras": {"storey": 1}},
          {"name": "right", "mesh": 0, "translation": [3, 0, -1],
           "extras": {"storey": 2, "maker": {"city": "Zürich"}}}])");
  }
  Edit Put(const SampleGltf& file) const {
    return Edit().SetNode("m", {.model = Model{Must(scene.Upload(file.Glb()))}});
  }
  static Shot Sized(Shot shot) {
    shot.width = shot.height = 100;
    return shot;
  }
  Sight See(const Shot& shot = {}) const { return OnEvent(Edit(), Sized(shot)); }
  absl::Status Refusal(const Shot& shot) const { return scene.Render({Sized(shot)}).status(); }
  View Open(const Shot& shot = {}) const {
    return Must(scene.OpenView({.shot = Sized(shot), .stream = {.codecs = {Codec::kRaw}}}));
  }
};

}  // namespace scenecast::test
