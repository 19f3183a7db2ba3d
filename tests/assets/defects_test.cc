// The small defects that exporters leave, and glTF's extensions for compression.

#include <fmt/format.h>

#include "server/assets/geometry/geometry_finisher.h"
#include "tests/assets/importing.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

using Defects = Import;

TEST_F(Defects, EachGivesAWarningWithItsPlaceAndAModel) {
  const auto floats = [](const char* name, const char* type, size_t count, float bad) {
    std::vector<float> values(count, 1);
    values.back() = bad;
    return SampleGltf().WithFloats(std::string("/meshes/0/primitives/0/attributes/") + name, type,
                                   values);
  };
  const std::vector<std::pair<SampleGltf, const char*>> cases = {
      {floats("NORMAL", "VEC3", 12, NAN), "primitives[0]: vertex 3 has a normal"},
      {floats("TANGENT", "VEC4", 16, NAN), "primitives[0]: it has tangents"},
      {floats("TEXCOORD_0", "VEC2", 8, INFINITY),
       "vertex 3 has a number that is not finite in texture"},
      {floats("COLOR_0", "VEC3", 12, NAN), "in a colour"},
      {floats("COLOR_0", "VEC3", 9, 1), "COLOR_0 covers 3 vertices"},
      {SampleGltf().With("/accessors/2/count", "5"), "its last triangle"},
      {SampleGltf().With("/nodes/0/rotation", "[0, 0, 0, 0]"), "nodes[0].rotation is zero"},
      {SampleGltf().With("/bufferViews/3/byteLength", "50"),
       "images[0] is left out: the PNG is damaged"},
      {SampleGltf().With("/images/0", R"({"uri": "https://example.invalid/a.png"})"),
       "(images[0]) is left out: it is missing"},
      {SampleGltf().With("/cameras", R"([{"type": "perspective"}])").With("/nodes/0/camera", "0"),
       "cameras[0].perspective.yfov"},
      {RiggedGltf().WithFloats("/animations/0/samplers/0/input", "SCALAR", {1, 0}),
       "samplers[0].input has times that fall"}};
  for (const auto& [file, warning] : cases) {
    const auto model = Load(file.Glb());
    ASSERT_OK(model) << warning;
    EXPECT_GT((*model)->triangles, 0) << warning;
    EXPECT_THAT((*model)->warnings, ElementsAre(HasSubstr(warning)));
  }
  EXPECT_EQ(Must(Load(cases[0].first.Glb()))->primitives[0].geometry->normals[3],
            glm::vec3(0, 0, 1));
}

TEST_F(Defects, AMissingEmissiveMapGivesNoLight) {
  sample.With("/materials/0", R"({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})")
      .With("/images/0", R"({"uri": "gone.png"})");
  EXPECT_EQ(Must(Load(sample.Glb()))->primitives[0].surface->emissive, glm::vec3(0));
}

TEST_F(Defects, ALaterMinimumVersionIsRefusedUnlessItWasStored) {
  EXPECT_OK(Load(SampleGltf().With("/asset/minVersion", R"("2.0")").Glb()));
  const std::string later = sample.With("/asset/minVersion", R"("2.1")").Glb();
  const auto stored = Must(cache.LoadModel(AssetOf(later)));
  EXPECT_FAILS(Load(later), "INVALID_ASSET", "minVersion");
}

TEST_F(Defects, OnlyAnMtlsTrOfOneWithNoDIsOpaque) {
  const auto alpha = [&](const std::string& lines) {
    return Must(Load("mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3",
                     {{"m.mtl", "newmtl a\n" + lines}}))
        ->primitives[0]
        .surface->base_color.a;
  };
  EXPECT_THAT((std::vector{alpha("Tr 1"), alpha("Tr 0.75"), alpha("d 0\nTr 1"),
                           alpha("d 0.5\nTr 1"), alpha("Tr 0")}),
              ElementsAre(1, 0.25, 0, 0.5, 1));
}

TEST_F(Defects, FacesBackToBackKeepTheirOwnSidesAndNormals) {
  const std::string square = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nvn 0 0 1\n";
  for (const char* faces :
       {"s 1\nf 1 2 3 4\nf 4 3 2 1", "f 1//1 2//1 3//1 4//1\ng back\nf 4//1 3//1 2//1 1//1"}) {
    const auto model = Must(Load(square + faces));
    EXPECT_EQ(model->triangles, 4);
    for (const assets::Primitive& primitive : model->primitives) {
      const assets::Geometry& side = *primitive.geometry;
      EXPECT_TRUE(side.backed) << faces;
      for (size_t i = 0; i < side.indices.size(); i += 3) {
        const auto at = [&](size_t k) { return side.positions[side.indices[i + k]]; };
        EXPECT_EQ(side.normals[side.indices[i]], glm::cross(at(1) - at(0), at(2) - at(0))) << faces;
      }
    }
  }
  // Each corner of the first face touches one that is wound the other way, but none lies behind it.
  const auto uneven = Must(Load(square + "f 1 2 3\nf 1 4 3\nf 2 3 5"));
  EXPECT_FALSE(uneven->primitives.at(0).geometry->backed);
  EXPECT_EQ(uneven->primitives.size(), 1);
}

TEST_F(Defects, TheSidesOfASheetMayBeMeshesOfTheirOwn) {
  const auto load = [&](const std::string& back) {
    return Must(
        Load(SampleGltf()
                 .With("/materials/0", R"({"doubleSided": true})")
                 .With("/meshes",
                       R"([{"primitives": [{"material": 0}]}, {"primitives": [{"material": 0}]}])")
                 .WithFloats("/meshes/0/primitives/0/attributes/POSITION", "VEC3",
                             {0, 0, 0, 1, 0, 0, 0, 1, 0})
                 .WithFloats("/meshes/1/primitives/0/attributes/POSITION", "VEC3",
                             {0, 0, 0, 0, 1, 0, 1, 0, 0})
                 .With("/nodes", R"([{"mesh": 0}, )" + back + "]")
                 .With("/scenes/0/nodes", "[0, 1]")
                 .Glb()));
  };
  const auto sheet = load(R"({"mesh": 1})");
  EXPECT_TRUE(sheet->primitives.at(0).geometry->backed);
  EXPECT_TRUE(sheet->primitives.at(1).geometry->backed);
  EXPECT_FALSE(load(R"({"mesh": 1, "translation": [0, 0, 1]})")->primitives.at(0).geometry->backed);
}

TEST(GeometryFinisher, SplitsNoVertexBeyondItsBudget) {
  assets::Geometry fan{.positions = {{0, 0, 0}}, .uvs = {{0, 0}}};
  for (uint32_t i = 1; i <= 100; ++i) {
    fan.positions.emplace_back(std::cos(i * 0.05), std::sin(i * 0.05), 0);
    // Each face is mirrored in the texture from the one before.
    fan.uvs.emplace_back(i % 2, 1 - i % 2);
    if (i > 1) fan.indices.insert(fan.indices.end(), {0, i - 1, i});
  }
  fan.morph_targets.resize(20, {.positions = fan.positions});
  for (const uint64_t most : {10'000'000, 100'000}) {
    Limits limits;
    limits.max_geometry_bytes = most;
    MemoryBudget memory(limits);
    const assets::ImportServices services{limits, memory, nullptr};
    assets::Model model;
    const assets::GeometryRef finished =
        Must(assets::GeometryFinisher(services, model).Finish(fan, false, true));
    const bool within = most > 100'000;
    EXPECT_EQ(finished->positions.size() > fan.positions.size(), within);
    EXPECT_EQ(finished->morph_targets[0].tangents.empty(), !within);
    EXPECT_EQ(model.warnings.size(), within ? 0 : 1);
  }
}

TEST_F(Defects, AMirroredUvSeamGetsATangentForEachSide) {
  sample.With("/materials/0", R"({"normalTexture": {"index": 0}})")
      .WithFloats("/meshes/0/primitives/0/attributes/POSITION", "VEC3",
                  {0, 0, 0, 0, 1, 0, 1, 0, 0, -1, 0, 0})
      .WithFloats("/meshes/0/primitives/0/attributes/NORMAL", "VEC3",
                  {0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1})
      .WithFloats("/meshes/0/primitives/0/attributes/TEXCOORD_0", "VEC2", {0, 1, 0, 0, 1, 1, 1, 1})
      .WithIntegers("/meshes/0/primitives/0/indices", "SCALAR", {0, 2, 1, 0, 1, 3})
      .WithFloats("/meshes/0/primitives/0/targets/0/POSITION", "VEC3",
                  {0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0});
  const auto model = Must(Load(sample.Glb()));
  const assets::Geometry& geometry = *model->primitives.at(0).geometry;
  EXPECT_EQ(geometry.tangents[geometry.indices[0]], glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(geometry.tangents[geometry.indices[3]], glm::vec4(-1, 0, 0, -1));
  EXPECT_NEAR(geometry.morph_targets.at(0).tangents.at(geometry.indices[0]).y, std::sqrt(0.5),
              1e-5);
}

TEST_F(Defects, ATextureTakesItsExtensionsImageAndFallsBackToItsOwn) {
  const auto width_with = [&](const char* extension, const std::string& image) {
    SampleGltf file;
    file.With("/extensionsRequired", fmt::format(R"(["{}"])", extension))
        .With("/images/1", "{}")
        .WithView("/images/1/bufferView", image);
    file.With(fmt::format("/textures/0/extensions/{}/source", extension), "1");
    return Must(Load(file.Glb()))
        ->primitives[0]
        .surface->maps[assets::kBaseColorMap]
        .image->bitmap.size.width;
  };
  EXPECT_EQ(width_with("EXT_texture_webp", ReadSource("tests/cases/images/quarters.webp")), 32);
  EXPECT_EQ(width_with("EXT_texture_avif", ReadSource("tests/cases/images/quarters.avif")), 32);
  EXPECT_GT(width_with("KHR_texture_basisu", ReadSource("tests/fuzz/assets/ramp-uastc.ktx2")), 2);
  EXPECT_EQ(width_with("KHR_texture_basisu", "no image"), 2);
}

TEST_F(Defects, KhronosMeshoptHasVersionOneAndColours) {
  const auto model = Must(Load(ReadSource("tests/cases/meshopt.glb")));
  EXPECT_THAT(model->warnings, testing::IsEmpty());
  EXPECT_LT(glm::distance(model->bounds.max, glm::dvec3(1, 2, 0)), 1e-3);
  for (const glm::vec4& color : model->primitives.at(0).geometry->colors)
    EXPECT_LT(glm::distance(glm::vec3(color), glm::vec3(1, 0.5, 0)), 0.02);
  EXPECT_FALSE(model->primitives[0].geometry->colors.empty());
}

}  // namespace
}  // namespace scenecast::test
