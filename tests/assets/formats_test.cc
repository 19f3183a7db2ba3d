// The formats that the converter reads.

#include <fmt/format.h>
#include <glm/gtc/packing.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "tests/assets/importing.h"
#include "tests/support/model_files.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Formats : public Import {
 protected:
  static std::string Case(const std::string& name) { return ReadSource("tests/cases/" + name); }
  static std::vector<std::string> TreeOf(const assets::Model& model) {
    std::vector<std::string> paths;
    for (size_t i = 1; i < model.parts.size(); ++i)
      paths.push_back(model.parts[model.parts[i].parent].name + "/" + model.parts[i].name);
    return paths;
  }
  static testing::AssertionResult Spans(const assets::Model& model, const glm::dvec3& low,
                                        const glm::dvec3& high) {
    const assets::Bounds& bounds = model.bounds;
    if (glm::distance(bounds.min, low) + glm::distance(bounds.max, high) < 1e-4)
      return testing::AssertionSuccess();
    return testing::AssertionFailure()
           << fmt::format("it spans ({}, {}, {}) to ({}, {}, {})", bounds.min.x, bounds.min.y,
                          bounds.min.z, bounds.max.x, bounds.max.y, bounds.max.z);
  }
};

TEST_F(Formats, EachGivesTheSameGridHoweverItsTextWasSaved) {
  const auto as_utf16 = [](const std::string& text) {
    std::string wide = "\xff\xfe";
    for (const char c : text) wide += c == '\n' ? std::string("\r\0\n\0", 4) : std::string{c, '\0'};
    return wide;
  };
  for (const std::string format :
       {"stl", "text_stl", "ply", "text_ply", "3mf", "dae", "fbx", "obj", "step", "zip"}) {
    std::vector<std::string> files = {GridFile(format, 1)};
    if (files[0].find('\0') == std::string::npos)
      files = {files[0], "\xef\xbb\xbf" + files[0], as_utf16(files[0])};
    for (const std::string& file : files) {
      const auto model = Load(file);
      ASSERT_OK(model) << format;
      const double rise = 0.02 * std::sin(9) * std::sin(7);
      const bool z_up = format == "3mf" || format == "step";
      EXPECT_TRUE(z_up ? Spans(**model, {0, 0, -1}, {1, rise, 0})
                       : Spans(**model, {0, 0, 0}, {1, 1, rise}))
          << format;
      EXPECT_EQ((*model)->triangles, 2) << format;
      EXPECT_THAT((*model)->warnings, testing::IsEmpty()) << format;
    }
    if (format == "obj") continue;
    EXPECT_FAILS(Load(files[0].substr(0, files[0].size() * 3 / 4)), "INVALID_ASSET", "cut short")
        << format;
  }
}

TEST_F(Formats, AnStlMayShoutBePaddedOrLieFarAway) {
  const std::string stl = GridFile("stl", 2);
  EXPECT_EQ(Must(Load("solid" + stl.substr(5) + "\r\n"))->triangles, 8);
  EXPECT_EQ(Must(Load(std::string(stl).replace(80, 4, 4, '\0')))->triangles, 8);
  const auto model =
      Must(Load("SOLID Kerb\rFACET NORMAL nan nan nan\rOUTER LOOP\rVERTEX 4649776.10 0 0\rVERTEX "
                "4649776.15 0 0\r"
                "VERTEX 4649776.10 0.05 0\rENDLOOP\rENDFACET\rENDSOLID"));
  EXPECT_TRUE(Spans(*model, {4649776.10, 0, 0}, {4649776.15, 0.05, 0}));
  EXPECT_THAT(TreeOf(*model), ElementsAre("/Kerb"));
}

TEST_F(Formats, APlyKeepsItsFacesColoursItsTextureAndItsPlace) {
  const auto model = Must(Load(Case("faces.ply"), {{"skin.png", FourColorPng()}}));
  EXPECT_TRUE(Spans(*model, {512345, 4649776.1, 0}, {512345.2, 4649776.4, 0}));
  const assets::Geometry& geometry = *model->primitives.at(0).geometry;
  ASSERT_EQ(geometry.triangles(), 3);
  EXPECT_EQ(geometry.colors[geometry.indices[5]], glm::vec4(1, 0, 0, 1));
  EXPECT_NEAR(geometry.colors[geometry.indices[6]].g, 0.5, 0.01);
  EXPECT_EQ(geometry.uvs[geometry.indices[0]], glm::vec2(0, 1));
  EXPECT_EQ(model->primitives[0].surface->map_count(), 1);
}

TEST_F(Formats, APlysFacesNameTheirTextures) {
  const auto model = Must(Load(R"(ply
format ascii 1.0
comment TextureFile a.png
comment TextureFile b.png
element vertex 4
property float x
property float y
property float z
element face 2
property list uchar int vertex_indices
property list uchar float texcoord
property int texnumber
end_header
0 0 0  1 0 0  0 1 0  5 5 0
3 0 1 2  6 0 0 1 0 0 1  1
3 1 3 2  6 0 0 1 0 0 1  0)",
                               {{"b.png", FourColorPng()}}));
  ASSERT_EQ(model->primitives.size(), 2);
  EXPECT_EQ(model->primitives[0].surface->map_count(), 0);
  EXPECT_EQ(model->primitives[1].surface->map_count(), 1);
  EXPECT_EQ(model->primitives[1].geometry->bounds.max, glm::dvec3(1, 1, 0));
}

TEST_F(Formats, StrayVerticesCostASurveyNoDetail) {
  std::string file = "v 0 0 0\nv 1 2 0\n";
  for (int i = 0; i < 10000; ++i) file += fmt::format("v {} 5400000.01 0\n", 500000 + i * 0.001);
  const auto model = Must(Load(file));
  const assets::Primitive& cloud = model->primitives.at(0);
  const glm::dvec3 place =
      cloud.part_from_primitive * glm::dvec4(cloud.geometry->positions.at(3), 1);
  EXPECT_LT(glm::distance(place, {500000.001, 5400000.01, 0}), 1e-5);
}

TEST_F(Formats, APointCloudKeepsItsColoursAndDropsItsLostPoints) {
  std::string file =
      "ply\nformat binary_big_endian 1.0\nelement vertex 3\nproperty double x\nproperty double "
      "y\nproperty short z\n"
      "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty uchar "
      "alpha\nend_header\n";
  for (const double x : {4649776.1, std::nan(""), 4649776.101}) {
    const std::string bytes = Bytes<double>({x});
    file.append(bytes.rbegin(), bytes.rend()).append(8, '\0').append("\xff\xfe\0\xff\0\0", 6);
  }
  const auto model = Must(Load(file));
  EXPECT_TRUE(Spans(*model, {4649776.1, 0, -2}, {4649776.101, 0, -2}));
  const assets::Geometry& cloud = *model->primitives.at(0).geometry;
  EXPECT_THAT(cloud.indices, ElementsAre(0, 2));
  EXPECT_EQ(cloud.colors.at(0), glm::vec4(0, 1, 0, 1));
  EXPECT_THAT(model->warnings, ElementsAre(HasSubstr("vertex 1 has a position")));
}

TEST_F(Formats, A3mfKeepsItsUnitComponentsAndColours) {
  const auto model = Must(Load(ThreeMfOf(Case("plate.model"), {{"3D/skin.png", FourColorPng()}})));
  EXPECT_TRUE(Spans(*model, {0, 0, -0.0254}, {0.254, 0.0508, 0}));
  EXPECT_THAT(TreeOf(*model), ElementsAre("/pair", "pair/plate", "pair/plate#2"));
  ASSERT_EQ(model->primitives.size(), 6);
  EXPECT_EQ(model->primitives[0].geometry, model->primitives[3].geometry);
  EXPECT_EQ(model->primitives[0].surface->name, "steel");
  EXPECT_EQ(model->primitives[0].surface->base_color, glm::vec4(0, 0, 1, 1));
  EXPECT_EQ(model->primitives[1].geometry->colors.at(1), glm::vec4(0, 1, 0, 1));
  EXPECT_EQ(model->primitives[2].surface->map_count(), 1);

  const std::string sliced =
      R"(<model><build><item objectid="5" p:path="/3D/Objects/a.model"/></build></model>)";
  EXPECT_TRUE(Spans(*Must(Load(ThreeMfOf(sliced, {{"3D/Objects/a.model", Case("plate.model")}}))),
                    {0, 0, -0.001}, {0.001, 0.002, 0}));
  EXPECT_FAILS(
      Load(ThreeMfOf(
          R"(<model><resources><object id="1"><components><component objectid="1"/></components></object>
      </resources><build><item objectid="1"/></build></model>)")),
      "LIMIT_EXCEEDED", "max_hierarchy_depth");
}

TEST_F(Formats, AStepFileKeepsItsAssemblyAndColours) {
  const auto model = Must(Load(Case("fan.step")));
  EXPECT_THAT(TreeOf(*model),
              ElementsAre("/fan", "fan/plate", "fan/rotor", "rotor/blade", "rotor/blade#4"));
  EXPECT_TRUE(Spans(*model, {0, 0, -0.4}, {0.4, 1, 0}));
  ASSERT_EQ(model->primitives.size(), 3);
  EXPECT_EQ(model->primitives[0].surface->base_color, glm::vec4(0, 0, 1, 1));
  EXPECT_EQ(model->primitives[2].surface->base_color, glm::vec4(1, 0, 0, 1));
  EXPECT_EQ(model->primitives[1].geometry, model->primitives[2].geometry);
}

TEST_F(Formats, ARobotsLinksAreItsParts) {
  const auto model =
      Must(Load(Case("arm.urdf"), {{"package://arm/meshes/boom.stl", GridFile("stl", 1)}}));
  EXPECT_THAT(TreeOf(*model), ElementsAre("/base", "base/boom", "boom/left", "boom/right"));
  EXPECT_TRUE(Spans(*model, {-0.5, -0.1, -0.5}, {3.1, 1.1, 1}));
  EXPECT_EQ(model->primitives.at(1).surface->base_color, glm::vec4(1, 0, 0, 1));
  EXPECT_GT(model->primitives[1].geometry->normals[0].z, 0.9)
      << "a mirrored mesh keeps its outside";
  EXPECT_THAT(Must(Load(Case("arm.urdf")))->warnings,
              ElementsAre(HasSubstr(R"(link "boom": the mesh "boom.stl" is left out)")));
  EXPECT_FAILS(Load(R"(<robot name="a"><link name="a"/><link name="b"/></robot>)"), "INVALID_ASSET",
               "Two root links");
}

TEST_F(Formats, ARobotsObjKeepsToOurRulesAndItsLimitsNeedNoEffort) {
  const auto alpha = [&](const std::string& lines) {
    const auto model =
        Must(Load(R"(<robot name="r"><link name="a"/>
        <link name="b"><visual><geometry><mesh filename="m.obj"/></geometry></visual></link>
        <joint name="j" type="revolute"><parent link="a"/><child link="b"/><limit upper="1"/></joint>
        </robot>)",
                  {{"m.obj", "mtllib m.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
                   {"m.mtl", "newmtl a\nKd 1 0 0\n" + lines}}));
    EXPECT_EQ(model->joints.at(0).upper, 1);
    return model->primitives.at(0).surface->base_color.a;
  };
  EXPECT_THAT((std::vector{alpha("d 1\nTr 0.9"), alpha("Tr 1"), alpha("Tr 0.75")}),
              ElementsAre(1, 1, 0.25));
}

TEST_F(Formats, WhatCannotBeOpenedIsNamed) {
  for (const auto& [file, text] : std::vector<std::pair<std::string, std::string>>{
           {R"(<robot name="a"><xacro:include filename="b"/><link name="a"/></robot>)",
            "xacro robot.urdf.xacro >"},
           {R"(<robot name="a"><link name="${side}_arm"/></robot>)", "xacro"},
           {"ISO-10303-21;\nHEADER;FILE_SCHEMA(('IFC4'));", "an IFC file"},
           {"BLENDER-v304", "a Blender file"},
           {"version https://git-lfs.github.com/spec/v1", "git lfs pull"},
           {ZipOf({{"a.usdc", ""}}), "USDZ"},
           {ZipOf({{"readme.txt", ""}}), "holds no"},
           {ZipOf({{"a.stl", ""}, {"b.stl", ""}}), R"(2 models, such as "a.stl" and "b.stl")"},
           {ZipOf({{"a.3mf", ZipOf({{"a.stl", GridFile("stl", 1)}})}}), "ZIP in a ZIP"}})
    EXPECT_FAILS(Load(file), "INVALID_ASSET", text);
}

TEST_F(Formats, AZipBringsItsModelsFiles) {
  const auto model = Must(Load(
      ZipOf({{"__MACOSX/._m.obj", "x"},
             {"kit\\source\\m.obj", "mtllib M.MTL\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3"},
             {"kit/source/m.mtl", "newmtl a\nmap_Kd C:\\Art\\skin.webp"},
             {"kit/source/m.stl", GridFile("stl", 2)},
             {"kit/textures/skin.webp", Case("images/quarters.webp")}})));
  EXPECT_EQ(model->triangles, 1);
  EXPECT_EQ(model->textures, 1);
  EXPECT_EQ(Must(Load(ZipOf({{"grid.3mf", GridFile("3mf", 2)}})))->triangles, 8);
  EXPECT_EQ(Must(Load(ZipOf({{"arm-main/urdf/arm.urdf", Case("arm.urdf")},
                             {"arm-main/meshes/boom.stl", GridFile("stl", 1)}})))
                ->primitives.size(),
            4);
}

TEST_F(Formats, AZipsFilesMayLieInAnyFolderOrBesideAnInnerZip) {
  const std::string inner =
      ZipOf({{"m.obj", "mtllib m.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl a\nf 1 2 3"},
             {"m.mtl", "newmtl a\nmap_Kd skin.png\nmap_Ke glow.png"},
             {"images/glow.png", FourColorPng()}});
  const auto model =
      Must(Load(ZipOf({{"source/m.zip", inner}, {"textures/skin.png", FourColorPng()}})));
  EXPECT_EQ(model->primitives.at(0).surface->map_count(), 2);
}

TEST_F(Formats, AnotherPackagesMeshIsNeverTheRobotsOwn) {
  std::string urdf = R"(<robot name="r"><link name="a">)";
  for (const std::string mesh : {"arm/base", "arm/base", "hand/base"})
    urdf +=
        R"(<visual><geometry><mesh filename="package://)" + mesh + R"(.stl"/></geometry></visual>)";
  std::map<std::string, std::string> entries = {{"arm-main/r.urdf", urdf + "</link></robot>"},
                                                {"arm-main/base.stl", GridFile("stl", 1)}};
  EXPECT_EQ(Must(Load(ZipOf(entries)))->triangles, 4);
  entries["vendor/robots/hand/base.stl"] = GridFile("stl", 2);
  EXPECT_EQ(Must(Load(ZipOf(entries)))->triangles, 12);
}

TEST_F(Formats, AZipIsRefusedForWhatItDeclaresAndHeldToThat) {
  const std::string stl = GridFile("stl", 2);
  EXPECT_FAILS(Load(ZipOf({{"a.stl", stl}, {"b.txt", "b"}}, 1'000'000'000)), "LIMIT_EXCEEDED",
               "max_asset_bytes");
  EXPECT_FAILS(Load(ZipOf({{"a.stl", stl}}, 100)), "INVALID_ASSET", "damaged");
}

TEST_F(Formats, ImagesDecodeAlike) {
  const std::string jpeg = Case("images/quarters-3x2.jpg");
  std::vector<std::string> files = {jpeg, jpeg.substr(0, jpeg.size() - 2), jpeg + "trailer"};
  for (const char* extension : {"webp", "avif", "bmp", "tga"}) {
    const std::string& file = files.emplace_back(Case(std::string("images/quarters.") + extension));
    EXPECT_FAILS(LoadImage(file.substr(0, file.size() * 3 / 4)), "INVALID_ASSET", "cut short")
        << extension;
  }
  for (size_t i = 0; i < files.size(); ++i) {
    const auto loaded = LoadImage(files[i]);
    ASSERT_OK(loaded) << i;
    const auto at = [&](ptrdiff_t x, ptrdiff_t y) {
      return glm::vec4(glm::make_vec4(&loaded->image->bitmap.rgba.at(4 * (32 * y + x))));
    };
    EXPECT_LT(glm::distance(at(28, 4), glm::vec4(0, 255, 0, 255)) +
                  glm::distance(at(4, 28), glm::vec4(0, 0, 255, 255)),
              12)
        << i;
  }
  limits.max_image_side = 16;
  EXPECT_FAILS(LoadImage(Case("images/quarters.bmp") + " "), "LIMIT_EXCEEDED", "max_image_side");
}

TEST_F(Formats, APaddedJpegMayHaveATrailerButNotBeCutShort) {
  const std::string jpeg = Case("models/jpeg-padded/t.jpg");
  EXPECT_OK(LoadImage(jpeg + std::string(16, '\0')));
  EXPECT_FAILS(LoadImage(jpeg.substr(0, jpeg.size() - 8)), "INVALID_ASSET", "cut short");
}

TEST_F(Formats, AnExrIsAPanoramaBrighterThanAHalfCanHold) {
  const auto converted = Must(cache.ConvertImage(AssetOf(Case("images/bright.exr")))).converted;
  const auto panorama = Must(cache.LoadPanorama(converted->asset)).panorama;
  EXPECT_NEAR(glm::unpackHalf4x16(panorama->levels.back()[0]).b * panorama->scale, 100'000, 1000);
  EXPECT_FAILS(cache.LoadImage(converted->asset), "INVALID_ASSET", "not a texture");
}

TEST_F(Formats, AConversionHasCapsOnItsMemory) {
  limits.max_conversion_memory_bytes = 1 << 20;
  EXPECT_FAILS(Load(GridFile("stl", 100)), "LIMIT_EXCEEDED", "max_conversion_memory_bytes");
}

TEST_F(Formats, AFileIsConvertedOnceWhileASceneHasIt) {
  const Asset asset{Store(GridFile("stl", 2))};
  ASSERT_OK(Commit(Edit().SetNode("a", {.model = Model{asset}})));
  // No converter could run now.
  limits.max_conversion_seconds = 0;
  EXPECT_OK(Commit(Edit().SetNode("b", {.model = Model{asset}})));
  EXPECT_FAILS(Commit(Edit().SetNode("c", {.model = Model{Asset{Store(GridFile("stl", 3))}}})),
               "LIMIT_EXCEEDED", "max_conversion_seconds");
}

}  // namespace
}  // namespace scenecast::test
