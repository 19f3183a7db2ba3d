#include <glm/geometric.hpp>

#include "client-sdk/src/local_asset.h"
#include "tests/assets/importing.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Obj = Import;

constexpr char kCorners[] = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

// Toward +Z. A face that is wound the other way fails the test.
double AreaOf(const assets::Geometry& geometry) {
  double area = 0;
  for (size_t i = 0; i < geometry.indices.size(); i += 3) {
    const auto at = [&](size_t k) { return geometry.positions[geometry.indices[i + k]]; };
    const double twice = glm::cross(at(1) - at(0), at(2) - at(0)).z;
    EXPECT_GE(twice, 0);
    area += twice / 2;
  }
  return area;
}

TEST_F(Obj, ConcavePolygonsKeepTheirOutline) {
  // A comb of 100 teeth, which is more corners than a byte counts.
  std::string text = "v 200 0 0\n";
  for (int tooth = 100; tooth > 0; --tooth) {
    for (const auto& [x, y] :
         {std::pair(2 * tooth, 5), {2 * tooth - 1, 5}, {2 * tooth - 1, 1}, {2 * tooth - 2, 1}})
      text += "v " + std::to_string(x) + " " + std::to_string(y) + " 0\n";
  }
  text += "v 0 0 0\nf";
  for (int i = 402; i > 0; --i) text += " -" + std::to_string(i);
  const auto model = Must(Load(text));
  EXPECT_EQ(AreaOf(*model->primitives.at(0).geometry), 200 + 100 * 4);
  EXPECT_TRUE(model->primitives[0].surface->double_sided);
}

TEST_F(Obj, AnyEncodingAndLineEndWillDo) {
  const std::u16string wide =
      u"o caf\u00e9\r\nv 0 0 0\r\nv 1 0 0\rv 1 1 0\r\n\tv  0 1 0 # note\r\nf 1 2 \\\r\n 3 4";
  std::string little;
  std::string big;
  std::string latin;
  for (const char16_t unit : wide) {
    little += {static_cast<char>(unit), 0};
    big += {0, static_cast<char>(unit)};
    latin += static_cast<char>(unit);
  }
  const std::string utf8 = std::string(latin).replace(5, 1, "\u00e9");
  for (const std::string& file :
       {"\xff\xfe" + little, "\xfe\xff" + big, little, latin, "\xef\xbb\xbf" + utf8}) {
    const auto model = Must(Load(file));
    EXPECT_EQ(AreaOf(*model->primitives.at(0).geometry), 1);
    EXPECT_EQ(model->parts.at(1).name, "caf\u00e9");
  }
}

TEST_F(Obj, SmoothingGroupsShareNormalsAcrossSeams) {
  const std::string roof = std::string(kCorners) + "v 0 0 1\nvt 0 0\nvt 1 1\n";
  const auto normal = [&](const char* group) {
    return Must(Load(roof + group + "\nf 1/1 +2/1 4/1\nusemtl other\nf 1/2 4/2 5/2\n"))
        ->primitives.at(0)
        .geometry->normals[0];
  };
  EXPECT_EQ(normal("s off"), glm::vec3(0, 0, 1));
  EXPECT_LT(glm::distance(normal("s 1"), glm::normalize(glm::vec3(1, 0, 1))), 1e-6);
}

TEST_F(Obj, VerticesHaveColoursAndAloneArePoints) {
  const auto cloud = Must(Load("v 0 0 0 255 0 0\nv 1 0 0\n"))->primitives.at(0).geometry;
  EXPECT_EQ(cloud->topology, assets::Topology::kPoints);
  EXPECT_THAT(cloud->colors, ElementsAre(glm::vec4(1, 0, 0, 1), glm::vec4(1)));
  EXPECT_THAT(Must(Load(std::string(kCorners) + "l 1 2 3"))->primitives.at(0).geometry->indices,
              ElementsAre(0, 1, 1, 2));
}

TEST_F(Obj, MaterialsHaveTheirColoursAndMaps) {
  const auto model = Must(
      Load(std::string(kCorners) + "mtllib my things.mtl\nusemtl a\nf 1 2 3\nusemtl b c\nf 1 3 4\n",
           {{"my things.mtl",
             "newmtl a\nKd 1 0.5 0\nd 0.25\nKs 1 1 1\nNs 30\nmap_Bump -bm 2 heights.png\n"
             "newmtl b c\nKd 0 0 0\nmap_Kd -s 2 3 1 -clamp on maps\\four 1.png\nmap_d "
             "heights.png\nnorm maps/four 1.png\n"},
            {"heights.png", Png(4, {0x000000ff, 0x808080ff, 0xffffffff, 0x808080ff})},
            {"maps/four 1.png", FourColorPng()}}));
  EXPECT_THAT(model->warnings, testing::IsEmpty());
  const assets::Surface& a = *model->primitives.at(0).surface;
  EXPECT_EQ(std::tuple(a.base_color, a.roughness, a.normal_scale),
            std::tuple(glm::vec4(1, 0.5, 0, 0.25), 0.5F, 2.0F));
  const std::vector<uint8_t>& normals = a.maps[assets::kNormalMap].image->bitmap.rgba;
  EXPECT_LT(normals[4], 126) << "the ground rises to the right, so the normal leans left";
  EXPECT_GT(normals[12], 129);
  const assets::Surface& b = *model->primitives.at(1).surface;
  EXPECT_EQ(b.base_color, glm::vec4(1));
  EXPECT_TRUE(b.maps[assets::kBaseColorMap].image->translucent);
  EXPECT_EQ(b.maps[assets::kBaseColorMap].wrap_u, assets::Wrap::kClamp);
  EXPECT_EQ(b.more.mappings[assets::kBaseColorMap].image_from_uv * glm::vec3(1, 1, 1),
            glm::vec2(2, 1));
  EXPECT_EQ(b.maps[assets::kNormalMap].image, Must(LoadImage(FourColorPng())).image);
}

TEST_F(Obj, MaterialsShareWhatIsMadeOfTheirMaps) {
  const auto model = Must(Load(
      std::string(kCorners) +
          "mtllib a.mtl\nusemtl Mat #1 # first\nf 1 2 3\nusemtl Mat #2\nf 1 3 4\n",
      {{"a.mtl", "newmtl Mat #1\nbump h.pgm # heights\nnewmtl Mat #2\nbump h.pgm\ndisp ../x.png"},
       {"h.pgm", "P5 2 1 255 az"}}));
  const auto normals = [&](size_t i) {
    return model->primitives.at(i).surface->maps[assets::kNormalMap].image;
  };
  EXPECT_NE(normals(0), nullptr);
  EXPECT_EQ(normals(0), normals(1));
  EXPECT_THAT(model->warnings, ElementsAre(HasSubstr("\"disp\" are left out")));
  EXPECT_THAT(
      Must(Load(std::string(kCorners) + "mtllib a.mtl", {{"a.mtl", "newmtl a\nKd 0 nan 0"}}))
          ->warnings,
      ElementsAre(HasSubstr("\"a.mtl\" line 2: \"nan\" is not a finite")));
}

TEST_F(Obj, WhatIsMissingGivesWarnings) {
  const std::string file = std::string(kCorners) + "mtllib a.mtl\nusemtl a\nf 1 2 3\n";
  EXPECT_THAT(Must(Load(file))->warnings, ElementsAre(HasSubstr("\"a.mtl\" is missing")));
  EXPECT_THAT(Must(Load(file, {{"a.mtl", "newmtl b"}}))->warnings,
              ElementsAre(HasSubstr("no library has the material \"a\"")));
  EXPECT_THAT(
      Must(Load(file, {{"a.mtl", "newmtl a\nmap_Kd x.png\nbump y.tga"}, {"y.tga", "?"}}))->warnings,
      ElementsAre(HasSubstr("\"x.png\" is left out: it is missing"),
                  HasSubstr("\"y.tga\" is left out: it is not a PNG")));
}

TEST_F(Obj, BadLinesAreRefusedByNumber) {
  for (const auto& [line, text] :
       {std::pair("f 1 2 5", "line 5: the index in \"5\" is out of range"),
        {"f 1 2 -5", "out of range"},
        {"f 0 1 2", "out of range"},
        {"f 1 2 x", "line 5"},
        {"v 0 x 0", "\"x\" is not a number"},
        {"vn 1 2", "vn has 2 numbers"}})
    EXPECT_FAILS(Load(std::string(kCorners) + line), "INVALID_ASSET", text);
}

TEST_F(Obj, AnIndexOutOfRangeCostsOnlyWhatUsesIt) {
  const auto model = Must(Load(std::string(kCorners) + "f 1/1/1 2/1/1 3/1/1\nf 1 2 9\nf 1 2 8"));
  EXPECT_EQ(model->triangles, 1);
  EXPECT_EQ(model->primitives.at(0).geometry->normals[0], glm::vec3(0, 0, 1));
  EXPECT_THAT(model->warnings, ElementsAre(HasSubstr("0 texture coordinates"),
                                           HasSubstr("0 normals"), HasSubstr("line 6")));
}

TEST_F(Obj, ANumberThatIsNotFiniteCostsOnlyWhatUsesIt) {
  const auto model = Must(Load(std::string(kCorners) +
                               "v 1e99 0 0\nvn -nan(ind) 1.#QNAN 0\nf 1//1 2//1 3//1\nf 1 2 5"));
  EXPECT_EQ(model->triangles, 1);
  EXPECT_EQ(model->primitives.at(0).geometry->normals[0], glm::vec3(0, 0, 1));
  EXPECT_THAT(model->warnings, ElementsAre(HasSubstr("line 5"), HasSubstr("line 6")));
  EXPECT_FAILS(Load("v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3"), "INVALID_ASSET",
               "line 3: \"nan\" is not a finite");
}

TEST(ObjFiles, AreFoundInAnyCaseAndOnlyInTheFolder) {
  const Scratch folder;
  folder.Write("secret.png", "secret");
  folder.Write("m/Sub/Wood Grain.PNG", "wood");
  folder.Write("m/images/stone.png", "stone");
  folder.Write(
      "m/Sub/A.mtl",
      "map_Kd wood grain.png\nbump -bm 1 C:\\Users\\me\\images\\stone.png\nnorm gone.png\n");
  LocalFiles files;
  const Asset asset =
      Must(ScanAsset(folder.Write("m/a.obj", "mtllib sub\\a.mtl\nv 0 0 0"), {}, files));
  EXPECT_THAT(asset.files,
              ElementsAre(testing::Key("sub/a.mtl"), testing::Key("sub/stone.png"),
                          testing::Pair("sub/wood grain.png", wire::DigestOf("wood"))));
  folder.Write("m/Sub/A.mtl", "map_Kd ../../secret.png");
  EXPECT_FAILS(ScanAsset(folder.path() / "m/a.obj", {}, files), "INVALID_ASSET",
               "sub/a.mtl: line 1: it names");
  folder.Write("m/Sub/A.mtl", "map_Kd link.png");
  std::filesystem::create_symlink("../../secret.png", folder.path() / "m/Sub/link.png");
  EXPECT_FAILS(ScanAsset(folder.path() / "m/a.obj", {}, files), "INVALID_ASSET",
               "leads outside its folder");
}

}  // namespace
}  // namespace scenecast::test
