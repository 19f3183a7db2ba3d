#include <random>

#include <absl/strings/escaping.h>

#include "image/jpeg.h"
#include "server/assets/geometry/shapes.h"
#include "tests/assets/importing.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(Shapes, AreOneMetreAcrossAndFaceOutward) {
  for (const auto& model : {assets::UnitBox(), assets::UnitSphere(), assets::UnitPlane()}) {
    const assets::Geometry& shape = *model->primitives.at(0).geometry;
    EXPECT_NEAR(shape.bounds.half_size().x, 0.5, 1e-6);
    for (size_t i = 0; i < shape.indices.size(); i += 3) {
      const auto corner = [&](size_t k) { return shape.positions[shape.indices[i + k]]; };
      const glm::vec3 face =
          glm::normalize(glm::cross(corner(1) - corner(0), corner(2) - corner(0)));
      ASSERT_GT(glm::dot(face, shape.normals[shape.indices[i]]), 0.99);
    }
  }
  EXPECT_EQ(assets::UnitPlane()->primitives[0].geometry->normals[0], glm::vec3(0, 1, 0));
}

TEST(Geometry, MissingNormalsAreWeightedByArea) {
  // A face of area 2 toward +Z, and one of area 1 toward +X.
  const auto geometry = Must(assets::Finish(
      {.positions = {{0, 0, 0}, {2, 0, 0}, {0, 2, 0}, {0, 0, 1}}, .indices = {0, 1, 2, 0, 2, 3}}));
  EXPECT_LT(glm::distance(geometry->normals[0], glm::normalize(glm::vec3(1, 0, 2))), 1e-6);
}

TEST(Geometry, DegenerateFacesStillGetUnitFrames) {
  const auto geometry = Must(assets::Finish(
      {.positions = std::vector(3, glm::vec3(1)), .uvs = std::vector(3, glm::vec2(0))}));
  EXPECT_FLOAT_EQ(glm::length(geometry->normals[0]), 1);
  EXPECT_FLOAT_EQ(glm::length(glm::vec3(geometry->tangents[0])), 1);
}

TEST_F(Import, ReadsBinaryExternalAndEmbeddedBuffers) {
  const std::string embedded =
      SampleGltf()
          .With("/buffers/0/uri", "\"data:;base64," + absl::Base64Escape(sample.binary()) + "\"")
          .Glb();
  for (const auto& model :
       {Must(Load(sample.Glb())), Must(Load(embedded)),
        Must(Load("\xef\xbb\xbf" + sample.Gltf(), {{"the square.bin", sample.binary()}}))}) {
    ASSERT_EQ(model->primitives.size(), 1);
    EXPECT_EQ(model->triangles, 2);
    EXPECT_EQ(model->bounds.max, glm::dvec3(1, 1, 0));
    EXPECT_EQ(model->primitives[0].geometry->normals[0], glm::vec3(0, 0, 1));
    EXPECT_EQ(model->primitives[0].geometry->tangents[0], glm::vec4(1, 0, 0, 1));
    EXPECT_THAT(model->warnings, testing::IsEmpty());
  }
}

TEST_F(Import, SharesEqualContent) {
  const auto model = Must(Load(sample.Glb()));
  EXPECT_EQ(Must(Load(sample.Glb())), model);
  EXPECT_EQ(Must(LoadImage(FourColorPng())).image,
            model->primitives[0].surface->maps[assets::kBaseColorMap].image);
}

TEST_F(Import, FlattensTheHierarchy) {
  sample.With("/nodes",
              R"([{"translation": [10, 0, 0], "rotation": [0, 0, 1, 1], "children": [1, 2]},
                            {"mesh": 0, "scale": [3, 1, 1]},
                            {"mesh": 0, "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]}])");
  const auto model = Must(Load(sample.Glb()));
  ASSERT_EQ(model->primitives.size(), 2);
  EXPECT_EQ(model->primitives[0].geometry, model->primitives[1].geometry);
  EXPECT_LT(glm::distance(model->bounds.max, glm::dvec3(11, 3, 5)), 1e-9);
}

TEST_F(Import, ReadsSparseAccessorsAndStrips) {
  // Vertex 2 takes the position of vertex 3.
  sample.With("/accessors/0/sparse",
              R"({"count": 1, "indices": {"bufferView": 2, "byteOffset": 4, "componentType": 5123},
                                         "values": {"bufferView": 0, "byteOffset": 36}})");
  EXPECT_EQ(Must(Load(sample.Glb()))->primitives[0].geometry->positions[2], glm::vec3(1, 1, 0));
  const auto strip =
      Must(Load(SampleGltf()
                    .With("/meshes/0/primitives/0",
                          R"({"attributes": {"POSITION": 0, "NORMAL": 0}, "mode": 5})")
                    .Glb()));
  EXPECT_THAT(strip->primitives[0].geometry->indices, ElementsAre(0, 1, 2, 1, 3, 2));
}

TEST_F(Import, TakesASkinWithNoBindMatrices) {
  EXPECT_OK(Load(sample.With("/skins", R"([{"joints": [0]}])").Glb()));
}

TEST_F(Import, WarnsOfWhatWillNotShow) {
  sample.With("/extensionsUsed", R"(["EXT_sparkle"])")
      .With("/meshes/0/primitives/1", R"({"attributes": {}})");
  const v1::CommitResponse response =
      Must(Commit(Edit().SetNode("a", {.model = Model{Asset{Store(sample.Glb())}}})));
  EXPECT_THAT(response.warnings(),
              ElementsAre(HasSubstr("EXT_sparkle"), HasSubstr("no positions")));
}

TEST_F(Import, RefusesBrokenFilesByName) {
  const std::vector<std::array<const char*, 3>> cases = {
      {"/asset/version", "\"1.0\"", "only glTF 2"},
      {"/asset", "7", "only glTF 2"},
      {"/extensionsRequired", R"(["EXT_sparkle"])", "EXT_sparkle"},
      {"/scenes/0/nodes/0", "5", "nodes[5] is out of range"},
      {"/nodes/0/children", "[0]", "nodes[0] is in a cycle"},
      {"/nodes/0/mesh", "1", "meshes[1] is out of range"},

      {"/nodes/0/scale", "[1e300, 1, 1]", "too large"},
      {"/nodes/0/translation", "[1]", "wrong number"},
      {"/meshes/0/primitives/0/material", "3", "materials[3] is out of range"},
      {"/meshes/0/primitives/0/attributes/NORMAL", "9", "accessors[9] is out of range"},
      {"/meshes/0/primitives/0/attributes/NORMAL", "1", "it has 2 components"},

      {"/accessors/0/byteOffset", "4", "accessors[0]: its 4 elements run past"},
      {"/accessors/2/bufferView", "0", "indices[1] is 49024"},
      {"/accessors/2/componentType", "5122", "unsigned integers"},
      {"/bufferViews/0/byteOffset", "100000", "bufferViews[0] runs past"},

      {"/buffers/0/byteLength", "100000", "buffers[0]: it is cut short"},
      {"/buffers/0/uri", "7", "buffers[0].uri must be a string"},

      {"/nodes", R"([{"children": [1]}, {"children": [2]}, {"children": [1]}])",
       "nodes[1] is in a cycle or has two parents"},
      {"/nodes/0/camera", "0", "cameras[0] is out of range"},
      {"/meshes/0/primitives/0/mode", "7", "mode is 7"},
      {"/textures/0/source", "2", "images[2] is out of range"},
  };
  for (const auto& [pointer, json, text] : cases) {
    EXPECT_FAILS(Load(SampleGltf().With(pointer, json).Glb()), "INVALID_ASSET", text) << pointer;
  }
  EXPECT_FAILS(Load(std::string(100'000, '[')), "INVALID_ASSET", "not a glTF");
}

TEST_F(Import, OpensNoPathThatAFileNames) {
  const Scratch scratch;
  const std::string path = scratch.Write("square.bin", sample.binary());
  EXPECT_FAILS(Load(sample.With("/buffers/0/uri", '"' + path + '"').Glb()), "ASSET_NOT_FOUND",
               "not among its files");
  EXPECT_FAILS(Load(sample.Gltf()), "ASSET_NOT_FOUND", "not among its files");
}

TEST_F(Import, ChecksDeclaredSizesBeforeAllocating) {
  const auto huge = [](const char* count) {
    return SampleGltf().With(
        "/accessors/0",
        std::string(R"({"componentType": 5126, "type": "VEC3", "count": )") + count + "}");
  };
  EXPECT_FAILS(Load(huge("3000000000").With("/meshes/0/primitives/0/indices", "null").Glb()),
               "LIMIT_EXCEEDED", "max_triangles");
  limits.max_asset_memory_bytes = 1 << 20;
  EXPECT_FAILS(Load(huge("3000000000").Glb()), "LIMIT_EXCEEDED", "max_asset_memory_bytes");
  limits.max_image_side = 1;
  EXPECT_FAILS(LoadImage(FourColorPng()), "LIMIT_EXCEEDED", "max_image_side");
}

TEST_F(Import, RefusesEveryTruncation) {
  const std::string glb = sample.Glb();
  for (size_t size = 0; size < glb.size(); ++size)
    EXPECT_FAILS(Load(glb.substr(0, size)), "INVALID_ASSET", "cut short") << size;
  // All but a PNG's last chunks hold pixels.
  const std::string png = FourColorPng();
  const std::string jpeg = Must(image::EncodeJpeg(Must(image::Decode(png)), 90));
  ASSERT_OK(LoadImage(jpeg));
  for (size_t size = 0; size + 20 < png.size(); ++size)
    EXPECT_FAILS(LoadImage(png.substr(0, size)), "INVALID_ASSET", "PNG") << size;
  for (size_t size = 0; size + 4 < jpeg.size(); ++size)
    EXPECT_FAILS(LoadImage(jpeg.substr(0, size)), "INVALID_ASSET", "JPEG") << size;
}

TEST_F(Import, RandomDamageGivesAValidModelOrAnError) {
  std::mt19937 random(3);
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string glb = sample.Glb();
    // Digits, so that the JSON mostly still parses.
    for (int changes = 0; changes < 2;) {
      char& byte = glb[random() % glb.size()];
      if (byte < '0' || byte > '9') continue;
      byte = static_cast<char>('0' + random() % 10);
      ++changes;
    }
    const auto model = Load(glb);
    refused += model.ok() ? 0 : 1;
    if (!model.ok()) continue;
    for (const assets::Primitive& part : (*model)->primitives) {
      ASSERT_LT(std::ranges::max(part.geometry->indices), part.geometry->positions.size());
    }
  }
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(500), testing::Lt(1500)));
}

}  // namespace
}  // namespace scenecast::test
