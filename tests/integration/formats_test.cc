// Files of many formats, from a user's disk to a picture.

#include <csignal>
#include <future>

#include "tests/support/child_processes.h"
#include "tests/support/eventually.h"
#include "tests/support/model_files.h"
#include "tests/support/optics.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string CaseFile(const std::string& name) { return ReadSource("tests/cases/" + name); }

class Files : public SightTest {
 protected:
  Outcome Import(const std::string& file, std::vector<std::string> words = {}) const {
    words.insert(words.begin(), {Program("scenecast"), "--server", server.address(), "import",
                                 "test", folder.path() / file, "--node", "m"});
    return test::Run({words});
  }
  Edit Put(const std::string& file) const {
    return Edit()
        .SetScene({.clock = ClockMode::kManual})
        .SetNode("m", {.model = Model{Must(scene.Upload(file))}});
  }
  glm::dvec3 PlaceOf(const std::string& part) const {
    const std::vector<PartInfo> parts = Must(scene.DescribeModel("m")).parts;
    const std::vector<double>& matrix =
        parts.at(std::ranges::find(parts, part, &PartInfo::name) - parts.begin()).world_from_part;
    return {matrix[12], matrix[13], matrix[14]};
  }
  // The keys of the files that go with it.
  absl::StatusOr<std::vector<std::string>> Named(const std::string& file,
                                                 const std::filesystem::path& root = {}) const {
    ASSIGN_OR_RETURN(const Asset asset, scene.UploadFile(folder.path() / file, {}, root));
    std::vector<std::string> keys;
    for (const auto& entry : asset.files) keys.push_back(entry.first);
    return keys;
  }

  const Scratch folder{};
};

TEST_F(Files, ThoseThatExportersWriteShowTheirColours) {
  const std::map<std::string, uint32_t> cases = {
      {"mtl-tr-one", 0xff0000},    {"survey-coordinates", 0xffffff}, {"two-sided-faces", 0xffffff},
      {"tga-texture", 0x28a03c},   {"webp-texture", 0x28a03c},       {"jpeg-padded", 0x28a03c},
      {"jpeg-cmyk", 0x28a03c},     {"sibling-folder", 0x28a03c},     {"missing-texture", 0xffffff},
      {"nan-normal", 0xffffff},    {"cutoff-above-one", 0},          {"blend-nested", 0x8900bc},
      {"coloured-glass", 0x3e79ef}};
  for (const auto& [name, color] : cases) {
    const auto answer =
        scene.Apply(Must(SceneFile::Load(SourcePath("tests/cases/models/" + name + "/scene.json"))),
                    {.replace = true});
    ASSERT_OK(answer) << name;
    EXPECT_PIXEL(Render(), 32, 32, color) << name;
    EXPECT_EQ(answer->warnings.size(),
              name == "mtl-tr-one" || name == "missing-texture" || name == "nan-normal" ? 1 : 0)
        << name;
  }
}

TEST_F(Files, UpAndUnitApplyWhereAFileDeclaresNone) {
  folder.Write("grid.STL", GridFile("stl", 1));
  folder.Write("grid.3mf", GridFile("3mf", 1));
  const Shot above{
      100, 100,
      FreeCamera{
          .position = {0, 5, 0}, .look_at = {0, 0, 0}, .lens = Camera{.orthographic_height = 4}}};
  EXPECT_EQ(Import("grid.STL", {"--up", "Z", "--unit", "ft"}).err, "");
  const Sight small = OnEvent(Edit(), above);
  EXPECT_EQ(small.NodeAt({0.25, 0, -0.25}) + "," + small.NodeAt({0.36, 0, -0.25}), "m,");
  EXPECT_THAT(Import("grid.3mf", {"--up", "y", "--unit", "mm"}).err,
              testing::AllOf(HasSubstr("its own up axis"), HasSubstr("its own unit")));
  EXPECT_EQ(OnEvent(Edit(), above).NodeAt({0.9, 0, -0.9}), "m");
  EXPECT_EQ(Import("grid.STL", {"--unit", "ell"}).exit_code, 2);
}

TEST_F(Files, TheirPropertiesBecomeThoseOfParts) {
  const auto properties_of = [&](const std::string& file) {
    Commit(Put(file));
    std::map<std::string, std::string> all;
    for (PartInfo& part : Must(scene.DescribeModel("m")).parts) all.merge(part.properties);
    return all;
  };
  std::string fbx = GridFile("fbx", 1);
  fbx.insert(fbx.find("Version: 232"),
             "Properties70: {\nP: \"Mass\", \"Number\", \"\", \"A+U\",2.3\n}\n");
  EXPECT_THAT(properties_of(fbx), ElementsAre(testing::Pair("Mass", "2.3")));
  EXPECT_THAT(properties_of(ThreeMfOf(R"(<model><resources><object id="1" partnumber="A-7">
    <metadatagroup><metadata name="Finish">matte</metadata></metadatagroup><mesh><vertices>
    <vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/><vertex x="0" y="1" z="0"/></vertices>
    <triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh></object></resources>
    <build><item objectid="1"/></build></model>)")),
              ElementsAre(testing::Pair("Finish", "matte"), testing::Pair("partnumber", "A-7")));
}

TEST_F(Files, ColladaAndFbxKeepTheirSkinsAndClips) {
  for (const char* name : {"rig.dae", "rig.fbx"}) {
    Commit(Edit().ClearScene());
    SetStage();
    const Sight still = OnEvent(Put(CaseFile(name)));
    EXPECT_EQ(
        still.NodeAt({-0.8, 0.8, 0}) + still.NodeAt({1.3, 0.8, 0}) + still.NodeAt({0, -1.3, 0}),
        "m")
        << name;
    EXPECT_GT(still.LightAt({0, 0, 0}).g, 4 * still.LightAt({0, 0, 0}).r) << name;
    const Sight moved = OnEvent(Edit().Play("m", "*").Step(1));
    EXPECT_AT(PlaceOf("knee"), 2, 1, 0) << name;
    EXPECT_EQ(moved.NodeAt({2.6, 0.8, 0}) + "," + moved.NodeAt({-0.8, 0.8, 0}), "m,") << name;
    EXPECT_EQ(moved.NodeAt({0, -2.8, 0}) == "m", std::string(name) == "rig.fbx")
        << "only that has a morph target";
  }
}

TEST_F(Files, ARobotIsPosedByItsJoints) {
  folder.Write("arm/meshes/boom.stl", GridFile("stl", 1));
  folder.Write("arm/urdf/arm.urdf", CaseFile("arm.urdf"));
  EXPECT_EQ(Import("arm/urdf/arm.urdf").err, "");
  EXPECT_AT(PlaceOf("left"), 3, 1, -0.25);
  const auto pose = [&](const std::map<std::string, double>& positions) {
    return scene.Commit(Edit().UpdateNode("m", {.joint_positions = positions}));
  };
  ASSERT_OK(pose({{"shoulder", std::numbers::pi / 2}}));
  EXPECT_THAT(Must(pose({{"grip", 7}})).warnings,
              ElementsAre(HasSubstr(R"("grip" is held within its limits)")));
  EXPECT_AT(PlaceOf("left"), -1, 1, -3);
  EXPECT_AT(PlaceOf("right"), 1.9, 1, -3);
  EXPECT_EQ(OnEvent().NodeAt({1.9, 1, -3}), "m");
  const JointInfo follower = Must(scene.DescribeModel("m")).joints.at(2);
  EXPECT_EQ(follower.mimics, "grip");
  EXPECT_DOUBLE_EQ(follower.position, -1.9);
  EXPECT_FAILS(pose({{"sholder", 0}}), "PART_NOT_FOUND", R"(did you mean "shoulder")");
  EXPECT_FAILS(pose({{"grip", NAN}}), "NOT_FINITE", "joint_positions");
  folder.Write("arm.xacro", R"(<robot name="a"><xacro:property name="a" value="1"/></robot>)");
  EXPECT_THAT(Import("arm.xacro").err, HasSubstr("arm.xacro: it is a xacro file; expand it"));
}

TEST_F(Files, AModelReadsOnlyImagesAndMeshesUnderItsRoot) {
  const std::string png = FourColorPng();
  for (const char* name :
       {"kit/model/own.png", "kit/model/unnamed", "kit/Textures/skin.png", "kit/photos/me.png"})
    folder.Write(name, png);
  folder.Write("kit/model/secrets.env", "KEY=1");
  std::filesystem::create_symlink("../photos/me.png", folder.path() / "kit/model/link.png");
  std::filesystem::create_symlink("secrets.env", folder.path() / "kit/model/env.png");
  std::filesystem::create_directory_symlink("photos", folder.path() / "kit/tex");
  const auto naming = [&](const std::string& uri, const std::filesystem::path& root = {}) {
    folder.Write("kit/model/m.glb",
                 SampleGltf().With("/images/0", R"({"uri": ")" + uri + "\"}").Glb());
    return Named("kit/model/m.glb", root);
  };
  for (const char* uri : {"own.png", "unnamed", "../Textures/skin.png", "C:/Art/SKIN.png"})
    EXPECT_THAT(Must(naming(uri)), ElementsAre(uri));
  for (const char* uri : {"secrets.env", "env.png", "gone.png", "http://example.invalid/own.png"})
    EXPECT_THAT(Must(naming(uri)), ElementsAre()) << uri;
  const std::string photo = folder.path() / "kit/photos/me.png";
  for (const std::string uri : {"../photos/me.png", "link.png", "../tex/me.png", photo.c_str()}) {
    EXPECT_FAILS(naming(uri), "INVALID_ASSET", "--root") << uri;
    EXPECT_THAT(Must(naming(uri, folder.path() / "kit")), ElementsAre(uri));
  }
  EXPECT_EQ(Import("kit/model/m.glb", {"--root", folder.path()}).err, "");
  folder.Write("kit/model/m.gltf",
               SampleGltf().With("/buffers/1", R"({"uri": "secrets.env", "byteLength": 1})").Glb());
  EXPECT_FAILS(Named("kit/model/m.gltf"), "INVALID_ASSET", "is not a .bin file");

  // A package is not a folder that happens to have its name.
  folder.Write(
      "kit/model/r.urdf",
      R"(<robot><material name="a"><texture filename="package://kit/photos/me.png"/></material></robot>)");
  EXPECT_FAILS(Named("kit/model/r.urdf"), "INVALID_ASSET", "--root");
  folder.Write("kit/package.xml", "<package/>");
  EXPECT_THAT(Must(Named("kit/model/r.urdf")), ElementsAre("package://kit/photos/me.png"));
}

TEST_F(Files, ARobotFindsOtherPackagesOnlyInItsWorkspace) {
  const auto upload = [&](const std::string& mesh, const std::filesystem::path& root = {}) {
    return scene.UploadFile(
        folder.Write("ws/src/arm/urdf/r.urdf",
                     R"(<robot><link name="a"><visual><geometry><mesh filename=")" + mesh +
                         R"("/></geometry></visual></link></robot>)"),
        {}, root);
  };
  for (const auto& [path, name] : std::map<std::string, std::string>{
           {"arm", "arm"}, {"hand", "hand"}, {"vendor/cam-main", "cam"}}) {
    folder.Write("ws/src/" + path + "/package.xml", "<package><name>" + name + "</name></package>");
    folder.Write("ws/src/" + path + "/meshes/base.stl", name);
  }
  EXPECT_FAILS(upload("package://hand/meshes/base.stl"), "INVALID_ASSET", "--root");
  EXPECT_THAT(Must(upload("package://cam/meshes/base.stl")).files, ElementsAre());
  for (const std::string name : {"arm", "hand", "cam"}) {
    const std::string key = "package://" + name + "/meshes/base.stl";
    EXPECT_EQ(Must(upload(key, folder.path() / "ws")).files[key], wire::DigestOf(name));
  }
  folder.Write("Meshroom/me.png", FourColorPng());
  folder.Write(
      "Downloads/r.urdf",
      R"(<robot><material name="a"><texture filename="../Meshroom/me.png"/></material></robot>)");
  EXPECT_FAILS(Named("Downloads/r.urdf"), "INVALID_ASSET", "--root");
}

TEST_F(Files, AShotsOwnTextureIsConvertedToo) {
  Commit(Edit().SetNode("card", Card("red")));
  const Material patch{.base_color = Rgb(0xffffff),
                       .base_color_texture = TextureOf(CaseFile("images/quarters.tga"))};
  const Shot shot{.width = 100, .height = 100, .materials = {{"red", patch}}};
  EXPECT_TRUE(OnEvent(Edit(), shot).ShowsAt({0.5, 0.5, 0}, 0x00ff00));
  EXPECT_PIXEL(Must(Play({.shot = shot, .stream = {.codecs = {Codec::kPng}}}).Next()).ToImage(), 45,
               55, 0x0000ff);
}

TEST(Conversions, ACrashFailsThatCallWithTheFilesName) {
  const Scratch folder;
  const TestServer server = Must(StartProcess());
  const std::string file = folder.Write("slow.step", GridFile("step", 40));
  auto import = std::async(std::launch::async, [&] {
    return test::Run({{Program("scenecast"), "--server", server.address(), "import", "a", file}});
  });
  std::vector<int> converters;
  ASSERT_TRUE(Eventually(
      [&] { return !(converters = ChildrenOf(server.pid(), "scenecast-convert")).empty(); }));
  const std::string process = "/proc/" + std::to_string(converters[0]);
  EXPECT_TRUE(Eventually([&] {
    std::string status;
    std::getline(std::ifstream(process + "/status"), status, '\0');
    return status.find("Seccomp:\t2") != std::string::npos;
  }));
  EXPECT_EQ(std::ifstream(process + "/environ").get(), EOF);
  kill(converters[0], SIGABRT);
  EXPECT_THAT(import.get().err, HasSubstr("slow.step: the converter crashed on it"));
  const RemoteScene scene =
      Must(Must(Client::Connect({.address = server.address()})).OpenScene("b"));
  EXPECT_OK(
      scene.Commit(Edit().SetNode("m", {.model = Model{Must(scene.Upload(GridFile("step", 1)))}})));
}

// With a process of its own, since the image leaves out the converter of STEP files.
TEST(Conversions, AStepFilesPartsHaveTheirProducts) {
  const TestServer server = Must(StartProcess());
  const RemoteScene scene =
      Must(Must(Client::Connect({.address = server.address()})).OpenScene("a"));
  ASSERT_OK(
      scene.Commit(Edit().SetNode("m", {.model = Model{Must(scene.Upload(GridFile("step", 1)))}})));
  std::map<std::string, std::string> all;
  for (PartInfo& part : Must(scene.DescribeModel("m")).parts) all.merge(part.properties);
  EXPECT_THAT(all, ElementsAre(testing::Pair("product", "grid")));
}

TEST(Conversions, AStoredSceneAndItsExportOpenWithNoConverter) {
  const Scratch folder;
  const auto picture = [](const RemoteScene& scene) {
    return Must(DecodeStill(Must(scene.Render({.shot = {48, 48}})))).rgba;
  };
  const auto open = [](const TestServer& server, const char* name) {
    return Must(Must(Client::Connect({.address = server.address()})).OpenScene(name));
  };
  TestServer first = Must(StartProcess({"--data-dir", folder.path() / "data"}));
  const RemoteScene scene = open(first, "a");
  const Texture texture{.asset = Must(scene.Upload(CaseFile("images/quarters.avif")))};
  const std::string zip =
      ZipOf({{"faces.ply", CaseFile("faces.ply")}, {"skin.png", CaseFile("images/quarters.bmp")}});
  ASSERT_OK(
      scene.Commit(Edit()
                       .SetMaterial("skin", {.base_color_texture = texture})
                       .SetNode("m", {.position = {-512345, -4649776, 0},
                                      .model = Model{Must(scene.Upload(zip))}})
                       .SetNode("box", {.mesh = Mesh{Box{.size = {0.1, 0.1, 0.1}}, "skin"}})));
  const auto before = picture(scene);
  ASSERT_OK(scene.Export(folder.path() / "a.scenecast"));
  first.Stop(SIGKILL);

  // No converter can run in that.
  const TestServer second = Must(
      StartProcess({"--data-dir", folder.path() / "data", "--max-conversion-memory-bytes", "1"}));
  EXPECT_EQ(picture(open(second, "a")), before);
  const TestServer third = Must(StartProcess({"--max-conversion-memory-bytes", "1"}));
  const RemoteScene copy = open(third, "b");
  ASSERT_OK(copy.Import(folder.path() / "a.scenecast"));
  EXPECT_EQ(picture(copy), before);
  EXPECT_FALSE(
      copy.Commit(Edit().SetNode("n", {.model = Model{Must(copy.Upload(GridFile("stl", 200)))}}))
          .ok());
}

}  // namespace
}  // namespace scenecast::test
