#include <absl/strings/str_replace.h>
#include <scenecast/color.h>
#include <scenecast/scene_file.h>

#include "tests/support/matchers.h"
#include "tests/support/samples.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

Scene Parsed(const std::string& bytes) { return Must(SceneFile::Parse(bytes, "s.json")).scene(); }

template <typename Unit>
std::string Encoded(const std::basic_string<Unit>& text, bool big_endian) {
  std::string bytes;
  for (const Unit unit : text) {
    for (size_t i = 0; i < sizeof(Unit); ++i)
      bytes += static_cast<char>(unit >> 8 * (big_endian ? sizeof(Unit) - 1 - i : i));
  }
  return bytes;
}

TEST(SceneFiles, HelloMeansWhatItSays) {
  const Scene scene = Parsed(ReadSource("client-sdk/examples/scenes/hello.json"));
  EXPECT_EQ(scene.environment, (Environment{Rgb(0x87b5e0), Ambient{Rgb(0xffffff), 0.4}}));
  EXPECT_EQ(scene.materials.at("gold"),
            (Material{.base_color = Rgb(0xd8a030), .metallic = 1, .roughness = 0.3}));
  EXPECT_EQ(scene.nodes.at("ball"),
            (Node{.parent = "crate", .position = {1.6, 0, 0}, .mesh = Mesh{Sphere{0.5}, "gold"}}));
  EXPECT_EQ(scene.nodes.at("sun").light,
            (Light{.type = LightType::kDirectional, .intensity = 3, .cast_shadows = true}));
}

TEST(SceneFiles, EveryWayOfSavingGivesTheSameScene) {
  const std::string plain = ReadSource("client-sdk/examples/scenes/hello.json");
  const std::vector<std::pair<std::string, std::string>> changes = {
      {"\n", "\r\n"},
      {"\n", "\r"},
      {"  ", "\t"},
      {"  ", "\xc2\xa0"},
      {"\n", " // a \"comment\" caf\xe9\n"},
      {": ", " /* } */ : "},
      {"}}", "},}"},
      {"1]", "1,]"},
      {"baseColor", "base_color"},
      {"fovDegrees", "FOV_DEGREES"},
      {"lookAt", "LookAt"},
      {"directional", "Directional"},
      {"directional", "LIGHT_TYPE_DIRECTIONAL"},
      {"\"directional\"", "1"},
      {"\"white\"", "\"#FFF\""},
      {"\"white\"", "\"#ffffffff\""},
      {"\"white\"", "\" White \""},
      {"\"white\"", "[1, 1, 1, 1]"},
      {"\"white\"", "\"rgb(100% 100% 100% / 1)\""},
      {"#e03030", "rgb(224, 48, 48)"},
      {"#e03030", "RGBA(224,48,48,1.0)"},
      {"[0, 2, 6]", R"({"y": 2.0, "z": "6"})"},
      {"0.4", "4E-1"},
      {"\"unlit\"", R"("metallic": null, "\u0075nlit")"},
  };
  for (const auto& [from, to] : changes) {
    const std::string changed = absl::StrReplaceAll(plain, {{from, to}});
    ASSERT_NE(changed, plain);
    EXPECT_EQ(Parsed(changed), Parsed(plain)) << to;
  }
}

TEST(SceneFiles, EveryEncodingGivesTheSameScene) {
  const Scene wanted{.nodes = {{"é箱😀", {}}}};
  EXPECT_EQ(Parsed("\xef\xbb\xbf{\"nodes\": {\"é箱😀\": {}}}"), wanted);
  EXPECT_EQ(Parsed(R"({"nodes": {"\u00e9\u7BB1\ud83d\ude00": {}}})"), wanted);
  const std::u16string utf16 = u"\ufeff{\"nodes\": {\"é箱😀\": {}}}";
  const std::u32string utf32 = U"\ufeff{\"nodes\": {\"é箱😀\": {}}}";
  for (const bool big_endian : {false, true}) {
    for (const size_t skip : {0, 1}) {
      EXPECT_EQ(Parsed(Encoded(utf16.substr(skip), big_endian)), wanted);
      EXPECT_EQ(Parsed(Encoded(utf32.substr(skip), big_endian)), wanted);
    }
  }
  EXPECT_FAILS(SceneFile::Parse(Encoded(utf16, false) + "x", "s.json"), "",
               "s.json: it is not text");
}

TEST(SceneFiles, Utf16WithNoMarkOpensHoweverItStarts) {
  for (const bool big_endian : {false, true}) {
    EXPECT_EQ(Parsed(Encoded(std::u16string(u"{\n}\n"), big_endian)), Scene());
    EXPECT_EQ(Parsed(Encoded(std::u16string(40, u'\t') + u"{}", big_endian)), Scene());
    EXPECT_EQ(Parsed(Encoded(std::u16string(u"//Экспортировано из программы\n{}"), big_endian)),
              Scene());
  }
}

TEST(SceneFiles, AMistakeGetsItsPlaceAndTheNearestName) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "s.json:1:1: expected a value, but found the end of the file"},
      {"[]", "s.json:1:1: the scene is a list of 0; it must be an object"},
      {"{}\r\n{}", "s.json:2:1: expected the end of the file"},
      {"{\"nodes\": {}\n \"clock\": 1}", "s.json:2:2: expected a comma or }"},
      {"{/*", "s.json:1:2: this comment never ends"},
      {"{'a': 1}", "s.json:1:2: expected a name in double quotes"},
      {"{\"a\n", "s.json:1:2: this string never ends"},
      {"{\"caf\xe9\": 1}", "s.json:1:2: this string is not UTF-8"},
      {R"({"a": "c:\models"})", "s.json:1:10: this is not an escape"},
      {std::string(1000, '['), "nested too deeply"},
      {R"({"node": {}})", R"(s.json:1:2: the scene has no field "node"; did you mean "nodes"?)"},
      {R"({"nodes": {"é": {"postion": 1}}})",
       R"(s.json:1:18: nodes.é has no field "postion"; did you mean "position"?)"},
      {R"({"nodes": {"a": {"camera": {"fov": 1}}}})", R"(did you mean "fovDegrees"?)"},
      {R"({"materials": {"a": {"color": "red"}}})", R"(did you mean "baseColor"?)"},
      {R"({"materials": {"a": {"baseColor": "ornage"}}})",
       R"(1:35: materials.a.baseColor: "ornage" is not a colour; did you mean "orange"?)"},
      {R"({"clock": "manul"})",
       R"(1:11: clock is "manul"; it must be one of realtime, manual; did you mean "manual"?)"},
      {R"({"nodes": {"a": {}, "a": {}}})", "1:21: nodes has \"a\" twice"},
      {R"({"nodes": {"a": {"lookAt": [0,0,0], "look_at": [0,0,0]}}})", "has both"},
      {R"({"nodes": {"a": {"mesh": {"box": {}, "sphere": {}}}}})",
       R"(has both "box" and "sphere")"},
      {R"({"nodes": {"a": {"position": [1, 2]}}})",
       "position is a list of 2; it must be [x, y, z]"},
      {R"({"nodes": {"a": {"position": [1, NaN, 2]}}})",
       "1:34: nodes.a.position.y is NaN; it must be finite"},
      {R"({"nodes": {"a": {"position": [1, "Infinity", 2]}}})", "it must be finite"},
      {R"({"nodes": {"a": {"light": {"intensity": 1e99}}}})", "it must be finite"},
      {R"({"nodes": {"a": {"visible": "no"}}})", "it must be true or false"},
      {R"({"nodes": {"a": {"mesh": {"triangles": {"indices": [0, -1, 2]}}}}})",
       "it must be a whole number"},
      {R"({"nodes": {"a": {"model": {"asset": "absent.glb"}}}})",
       "1:37: nodes.a.model.asset: cannot read absent.glb"},
  };
  for (const auto& [text, message] : cases)
    EXPECT_FAILS(SceneFile::Parse(text, "s.json"), "", message);
}

TEST(Colors, FollowCss) {
  EXPECT_EQ(Must(ParseColor("#f80")), Rgb(0xff8800));
  EXPECT_EQ(Must(ParseColor("#f803")), Rgb(0xff8800, 0.2));
  EXPECT_EQ(Must(ParseColor("rgba(255, 136, 0, 20%)")), Rgb(0xff8800, 0.2));
  EXPECT_EQ(Must(ParseColor("green")), Rgb(0x008000));
  EXPECT_EQ(Must(ParseColor("RebeccaPurple")), Rgb(0x663399));
  for (const char* bad : {"", "#", "#12", "#12345", "#ggg", "e03030", "rgb(1, 2)", "rgb(256, 0, 0)",
                          "rgb(nan, 0, 0)", "rgb(1,2,3", "hsl(0, 0%, 0%)"}) {
    EXPECT_FAILS(ParseColor(bad), "", "is not a colour") << bad;
  }
}

TEST(SceneFiles, AssetPathsStartAtTheFile) {
  const Scratch scratch;
  const SampleGltf sample;
  scratch.Write("art/four.png", FourColorPng());
  scratch.Write("art/square.gltf", sample.Gltf());
  scratch.Write("art/the square.bin", sample.binary());
  const Scene scene = Must(SceneFile::Load(scratch.Write("scenes/s.json", R"({
      "materials": {"m": {"baseColorTexture": "..\\art\\four.png"}},
      "nodes": {"n": {"model": {"asset": "../art/square.gltf"}}}})")))
                          .scene();
  EXPECT_EQ(scene.materials.at("m").base_color_texture,
            Texture{Asset{wire::DigestOf(FourColorPng())}});
  EXPECT_EQ(scene.nodes.at("n").model->asset,
            (Asset{wire::DigestOf(sample.Gltf()),
                   {{"the square.bin", wire::DigestOf(sample.binary())}}}));
}

TEST(SceneFiles, AModelCannotNameFilesOutsideTheSceneFilesFolder) {
  const Scratch scratch;
  const std::string secret = scratch.Write("secret", "x");
  for (const std::string& uri :
       {std::string("../../secret"), std::string("%2e%2e/../secret"), secret, "file://" + secret}) {
    scratch.Write("kit/art/m.glb", SampleGltf().With("/images/0/uri", '"' + uri + '"').Glb());
    EXPECT_FAILS(SceneFile::Parse(R"({"nodes": {"n": {"model": {"asset": "art/m.glb"}}}})",
                                  scratch.path() / "kit/s.json"),
                 "INVALID_ASSET", "outside its folder");
  }
}

TEST(SceneFiles, FormattingIsSortedAndLosesNothing) {
  const Asset asset{std::string(64, 'a'), {{"b.bin", std::string(64, 'b')}}};
  const Scene scene{
      .clock = ClockMode::kManual,
      .materials = {{"m",
                     {.base_color = Color{0.1, 0.2, 0.3, 0.4},
                      .emissive = Rgb(0x102030),
                      .alpha_mode = AlphaMode::kMask,
                      .normal_texture = Texture{Asset{asset.sha256}, TextureWrap::kMirror}}}},
      .nodes = {
          {"\"q\\\"",
           {.position = {1e7 + 0.1, -0.0, 1e-300},
            .rotation = glm::dquat(4, 1, 2, 3),
            .visible = false,
            .tags = {"b", "a"},
            .data = {{"k", "line\nline"}},
            .model = Model{asset}}},
          {"t",
           {.mesh = Mesh{Triangles{.positions = {0.1, 0, 0}, .indices = {0, 0, 4000000000}}}}}}};
  EXPECT_EQ(Parsed(FormatScene(scene)), scene);
  EXPECT_EQ(FormatScene({.clock = ClockMode::kManual,
                         .active_camera = "z",
                         .nodes = {{"z", {.scale = {1, 2, 3}, .camera = Camera{}}}}}),
            "{\n  \"activeCamera\": \"z\",\n  \"clock\": \"manual\",\n  \"nodes\": {\"z\": "
            "{\"camera\": {}, \"scale\": [1, 2, 3]}}\n}\n");
}

TEST(SceneFile, ALongListIsReadWholeWithItsCommentsAndItsErrorsPlaces) {
  std::string text = R"({"nodes": {"a": {"instances": {"positions": [)";
  std::vector<float> wanted;
  for (int i = 0; i < 100; ++i) {
    text += "[" + std::to_string(i) + ", 0, 1], /* ] */\n";
    wanted.insert(wanted.end(), {static_cast<float>(i), 0, 1});
  }
  EXPECT_EQ(Must(SceneFile::Parse(text + "]}}}}", "long.json"))
                .scene()
                .nodes.at("a")
                .instances->positions,
            wanted);
  EXPECT_THAT(std::string(SceneFile::Parse(text + "[1, 2]]}}}}", "long.json").status().message()),
              testing::HasSubstr("long.json:101:1"));
}

}  // namespace
}  // namespace scenecast::test
