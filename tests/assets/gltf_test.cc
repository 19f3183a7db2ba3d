// The parts of glTF beyond plain meshes.

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <meshoptimizer.h>

#include "tests/assets/importing.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using Gltf = Import;

TEST_F(Gltf, EveryModeBecomesAList) {
  const auto indices = [&](int mode) {
    sample.With("/meshes/0/primitives/0", R"({"attributes": {"POSITION": 0, "NORMAL": 0}})");
    return Must(Load(sample.With("/meshes/0/primitives/0/mode", std::to_string(mode)).Glb()))
        ->primitives[0]
        .geometry->indices;
  };
  EXPECT_THAT(indices(0), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(indices(1), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(indices(2), ElementsAre(0, 1, 1, 2, 2, 3, 3, 0));
  EXPECT_THAT(indices(3), ElementsAre(0, 1, 1, 2, 2, 3));
  EXPECT_THAT(indices(6), ElementsAre(0, 1, 2, 0, 2, 3));
}

TEST_F(Gltf, InterleavedAndQuantisedAttributesAreRead) {
  sample.With("/extensionsRequired", R"(["KHR_mesh_quantization"])")
      .With("/accessors/0", R"({"componentType": 5122, "type": "VEC3", "count": 4})")
      .WithView("/accessors/0/bufferView",
                Bytes<int16_t>({-3, 3,  0, 0, 0,  0,  -3, -3, 0, 0, 0,  -1,
                                3,  -3, 0, 0, -1, -1, 3,  3,  0, 0, -1, 0}))
      .With("/bufferViews/4/byteStride", "12")
      .With(
          "/accessors/1",
          R"({"componentType": 5123, "normalized": true, "type": "VEC2", "count": 4, "bufferView": 4, "byteOffset": 8})");
  const auto geometry = Must(Load(sample.Glb()))->primitives[0].geometry;
  EXPECT_EQ(geometry->positions[2], glm::vec3(3, -3, 0));
  EXPECT_EQ(geometry->uvs[1], glm::vec2(0, 1));
}

TEST_F(Gltf, MeshoptViewsAreDecoded) {
  const std::vector<float> positions = {-4, 1, 0, -4, -1, 0, 5, -1, 0, 5, 1, 0};
  std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(4, 12));
  meshopt_encodeVertexVersion(0);
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), positions.data(), 4, 12));
  const std::string extension = "/bufferViews/0/extensions/EXT_meshopt_compression";
  sample.WithView("/extras", Bytes(packed))
      .With("/buffers/1",
            R"({"byteLength": 48, "extensions": {"EXT_meshopt_compression": {"fallback": true}}})")
      .With("/bufferViews/0/buffer", "1")
      .With(extension, R"({"buffer": 0, "byteStride": 12, "count": 4, "mode": "ATTRIBUTES"})")
      .With(extension + "/byteOffset", std::to_string(sample.binary().size() - packed.size()))
      .With(extension + "/byteLength", std::to_string(packed.size()));
  EXPECT_EQ(Must(Load(sample.Glb()))->bounds.max, glm::dvec3(5, 1, 0));
  EXPECT_FAILS(Load(SampleGltf(sample).With(extension + "/count", "4000000000").Glb()),
               "INVALID_ASSET", "cannot hold");
  EXPECT_FAILS(Load(SampleGltf(sample).With(extension + "/byteStride", "7").Glb()), "INVALID_ASSET",
               "do not agree");
  EXPECT_FAILS(Load(sample.With(extension + "/byteLength", "20").Glb()), "INVALID_ASSET",
               "bufferViews[0].extensions.EXT_meshopt_compression: its data is damaged");
}

TEST_F(Gltf, DracoPrimitivesAreDecoded) {
  draco::TriangleSoupMeshBuilder builder;
  builder.Start(2);
  const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
  const std::array<glm::vec3, 4> at = {{{-4, 1, 0}, {-4, -1, 0}, {5, -1, 0}, {5, 1, 0}}};
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(0), at.data(), &at[1], &at[2]);
  builder.SetAttributeValuesForFace(id, draco::FaceIndex(1), at.data(), &at[2], &at[3]);
  const auto mesh = builder.Finalize();
  for (const int method : {draco::MESH_SEQUENTIAL_ENCODING, draco::MESH_EDGEBREAKER_ENCODING}) {
    draco::Encoder encoder;
    encoder.SetEncodingMethod(method);
    draco::EncoderBuffer packed;
    ASSERT_TRUE(encoder.EncodeMeshToBuffer(*mesh, &packed).ok());
    const std::string extension = "/meshes/0/primitives/0/extensions/KHR_draco_mesh_compression";
    SampleGltf file;
    file.With("/accessors/0/bufferView", "null")
        .With("/accessors/2/bufferView", "null")
        .With("/meshes/0/primitives/0/attributes/TEXCOORD_0", "null")
        .With(extension + "/attributes/POSITION", "0")
        .WithView(extension + "/bufferView", {packed.data(), packed.size()});
    const auto model = Must(Load(file.Glb()));
    EXPECT_EQ(std::pair(model->triangles, model->bounds.max),
              std::pair(uint64_t{2}, glm::dvec3(5, 1, 0)));
    EXPECT_FAILS(Load(SampleGltf(file).With("/accessors/2/count", "3").Glb()), "INVALID_ASSET",
                 "of the size that the accessors declare");
    EXPECT_FAILS(Load(SampleGltf(file).With(extension + "/attributes/POSITION", "4").Glb()),
                 "INVALID_ASSET", "POSITION names no attribute");
    EXPECT_FAILS(Load(file.With("/bufferViews/4/byteLength", "24").Glb()), "INVALID_ASSET",
                 "damaged");
  }
}

TEST_F(Gltf, GpuInstancesShareTheirGeometry) {
  const std::string attributes = "/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/";
  sample.WithFloats(attributes + "TRANSLATION", "VEC3", {0, 0, 0, 10, 0, 0})
      .WithFloats(attributes + "SCALE", "VEC3", {1, 1, 1, 2, 3, 1});
  const auto model = Must(Load(sample.Glb()));
  EXPECT_EQ(model->primitives.at(1).geometry, model->primitives[0].geometry);
  EXPECT_EQ(model->bounds.max, glm::dvec3(12, 3, 0));
  EXPECT_FAILS(Load(sample.WithFloats(attributes + "SCALE", "VEC3", {1, 1, 1}).Glb()),
               "INVALID_ASSET", "SCALE covers 1 instances");
}

TEST_F(Gltf, PartsGetNamesThatAddressThem) {
  const auto model = Must(Load(
      sample
          .With("/nodes",
                R"([{"name": "a/b", "children": [2, 1, 3]}, {}, {"name": "x"}, {"name": "x"}])")
          .Glb()));
  std::vector<std::string> names;
  for (const assets::ModelPart& part : model->parts) names.push_back(part.name);
  EXPECT_THAT(names, ElementsAre("", "a_b", "x", "#1", "x#3"));
}

TEST_F(Gltf, ASmallFileCannotAskForMuch) {
  const std::string hollow = R"({"componentType": 5126, "type": "VEC3", "count": 90000})";
  EXPECT_FAILS(Load(SampleGltf().With("/accessors/0", hollow).Glb()), "INVALID_ASSET",
               "accessors[0]: it declares 90000 elements, and has no data");
  EXPECT_FAILS(Load(SampleGltf()
                        .With("/accessors/3", hollow)
                        .With("/nodes/0/extensions/EXT_mesh_gpu_instancing/attributes/SCALE", "3")
                        .Glb()),
               "INVALID_ASSET", "has no data");
  sample.With("/meshes/0/primitives/0/targets", R"([{"POSITION": 0}])");
  EXPECT_OK(Load(sample.With("/meshes/0/extras/targetNames", "7").Glb()))
      << "extras may be anything";
  sample.With("/meshes/0/extras/targetNames", "[\"" + std::string(9000, 'x') + "\"]");
  EXPECT_LT(Must(Load(sample.Glb()))->primitives[0].geometry->morph_targets.at(0).name.size(), 250);
  limits.max_geometry_bytes = 500;
  EXPECT_FAILS(
      Load(sample.With("/meshes/0/primitives/1", R"({"attributes": {"POSITION": 0}, "mode": 0})")
               .Glb()),
      "LIMIT_EXCEEDED", "max_geometry_bytes");
}

TEST_F(Gltf, SamplersAreKept) {
  sample.With("/samplers/0",
              R"({"magFilter": 9729, "minFilter": 9984, "wrapS": 33071, "wrapT": 33648})");
  const assets::TextureMap map =
      Must(Load(sample.Glb()))->primitives[0].surface->maps[assets::kBaseColorMap];
  EXPECT_EQ(map, (assets::TextureMap{map.image, assets::Wrap::kClamp, assets::Wrap::kMirror, true,
                                     false, assets::Mipmaps::kNearest}));
}

TEST_F(Gltf, SkinWeightsAreNormalised) {
  const auto geometry = Must(Load(RiggedGltf().Glb()))->primitives[0].geometry;
  for (size_t vertex = 0; vertex < geometry->positions.size(); ++vertex)
    EXPECT_EQ(geometry->influences.at(4 * vertex).weight, 1);
}

TEST_F(Gltf, BrokenSkinsAndAnimationsAreNamed) {
  const auto refused = [&](const SampleGltf& file, const char* text) {
    EXPECT_FAILS(Load(file.Glb()), "INVALID_ASSET", text);
  };
  const auto warned = [&](const SampleGltf& file, const char* text) {
    EXPECT_THAT(Must(Load(file.Glb()))->warnings, testing::Contains(testing::HasSubstr(text)));
  };
  const std::string attributes = "/meshes/0/primitives/0/attributes/";
  refused(RiggedGltf().With("/skins/0/joints", "[1]"),
          "nodes[0]: its mesh names joint 1, which is out of range");
  refused(RiggedGltf().With("/skins/0/joints/1", "9"),
          "skins[0].joints[1]: nodes[9] is out of range");
  refused(RiggedGltf().With("/skins/0/joints/2", "0"), "has 2 matrices, for 3 joints");
  refused(RiggedGltf().With(attributes + "WEIGHTS_0", "null"), "WEIGHTS_0 is missing");
  warned(RiggedGltf().WithFloats(attributes + "WEIGHTS_0", "VEC4", std::vector<float>(16, NAN)),
         "a joint's weight");
  refused(
      RiggedGltf().WithFloats(attributes + "POSITION", "VEC3", std::vector<float>(12, INFINITY)),
      "has a position that is not finite");
  refused(RiggedGltf().WithFloats("/meshes/0/primitives/0/targets/0/POSITION", "VEC3", {0, 0, 0}),
          "targets[0].POSITION covers 1 vertices");
  warned(RiggedGltf().WithFloats("/animations/1/samplers/0/input", "SCALAR", {1, 0}),
         "animations[1].samplers[0].input has times that fall");
  warned(RiggedGltf().WithFloats("/animations/0/samplers/0/input", "SCALAR", {0, NAN}),
         "it must be finite");
  warned(RiggedGltf().With("/animations/0/samplers/0/interpolation", R"("CUBICSPLINE")"),
         "its 2 times need 18");
}

}  // namespace
}  // namespace scenecast::test
