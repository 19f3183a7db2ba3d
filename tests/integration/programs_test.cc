// The command line and the examples, run as a user would.

#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <nlohmann/json.hpp>

#include "image/bitmap.h"
#include "tests/support/busy_scene.h"
#include "tests/support/command_line.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using testing::HasSubstr;
using Words = std::vector<std::string>;

class Programs : public LiveServerTest {
 protected:
  Outcome Execute(const Words& words) const {
    return test::Run({words, {"SCENECAST_SERVER=" + server.address()}, scratch.path()});
  }

  Outcome Try(const Words& words) const { return TryCli(server.address(), words, scratch.path()); }
  std::string Cli(const Words& words) const {
    return RunCli(server.address(), words, scratch.path());
  }

  Image Load(const std::string& name) const {
    image::Bitmap bitmap = Must(image::Decode(scratch.Read(name)));
    return {bitmap.size.width, bitmap.size.height, std::move(bitmap.rgba)};
  }

  nlohmann::json Probe(const std::string& name) const {
    return nlohmann::json::parse(Execute({"ffprobe", "-v", "error", "-count_frames",
                                          "-show_streams", "-of", "json", name})
                                     .out)
        .at("streams")
        .at(0);
  }

  const std::string hello = SourcePath("client-sdk/examples/scenes/hello.json");
  const Scratch scratch;
};

TEST_F(Programs, ApplyGetAndApplyAgainGiveTheSameScene) {
  scratch.Write("four.png", FourColorPng());
  scratch.Write("square.gltf", SampleGltf().Gltf());
  scratch.Write("the square.bin", SampleGltf().binary());
  scratch.Write("more.json", R"({"materials": {"sign": {"baseColorTexture": "four.png"}}})");
  Cli({"apply", "a", hello});
  Cli({"apply", "a", "more.json"});
  EXPECT_EQ(Cli({"import", "a", "square.gltf"}),
            "a is at revision 3, with the model as node \"square\"\n");
  const std::string text = Cli({"get", "a"});
  EXPECT_EQ(nlohmann::json::parse(text).at("materials").at("sign").size(), 3);
  Cli({"apply", "b", scratch.Write("got.json", text)});
  EXPECT_EQ(Cli({"get", "b"}), text);

  Cli({"apply", "b", "--replace", scratch.Write("one.json", R"({"nodes": {"only": {}}})")});
  EXPECT_EQ(Cli({"get", "b"}), "{\n  \"nodes\": {\"only\": {}}\n}\n");
  Cli({"delete", "a"});
  EXPECT_EQ(nlohmann::json::parse(Cli({"list", "--json"})).at(0).at("name"), "b");
  EXPECT_EQ(nlohmann::json::parse(Cli({"stats", "--json"})).at("scenes"), 2);
  EXPECT_THAT(Cli({"info"}), HasSubstr(client.info().device));
}

TEST_F(Programs, ImportReplacesAnotherModelOnlyWhenTold) {
  scratch.Write("a/scene.glb", SampleGltf().Glb());
  scratch.Write("b/scene.glb", SampleGltf().With("/nodes/0/scale", "[2, 2, 2]").Glb());
  for (const char* file : {"a/scene.glb", "b/scene.glb", "a/scene.glb"})
    Cli({"import", "test", file});
  auto nodes = Must(scene.Read()).scene.nodes;
  ASSERT_THAT(nodes, testing::ElementsAre(testing::Key("camera"), testing::Key("scene"),
                                          testing::Key("scene-2")));
  EXPECT_NE(nodes.at("scene"), nodes.at("scene-2"));
  Cli({"import", "test", "b/scene.glb", "--node", "scene"});
  EXPECT_EQ(Must(scene.Read()).scene.nodes.at("scene"), nodes.at("scene-2"));
}

TEST_F(Programs, RenderWritesColourDepthAndIds) {
  SetStage();
  Commit(Edit()
             .SetNode("high", Card("red", {0, 3, 0}))
             .SetNode("other", {.position = {0, 3, 2}, .camera = Camera{}}));
  Cli({"render", "test", "-o", "c.png", "--size", "21x10", "--depth", "d.pfm", "--ids", "i.png"});
  EXPECT_PIXEL(Load("c.png"), 10, 1, 0xff0000);
  const std::string table = scratch.Read("i.png.json");
  EXPECT_EQ(nlohmann::json::parse(table).begin().value(), "high");
  EXPECT_PIXEL(Load("i.png"), 10, 1, std::stoul(table.substr(table.find('#') + 1), nullptr, 16), 0);

  const std::string pfm = scratch.Read("d.pfm");
  const std::string header = "Pf\n21 10\n-1.0\n";
  ASSERT_EQ(pfm.size(), header.size() + sizeof(float) * 210);
  EXPECT_TRUE(pfm.starts_with(header));
  float depth = 0;
  std::memcpy(&depth, &pfm[header.size() + sizeof(float) * (8 * 21 + 10)], sizeof(float));
  EXPECT_NEAR(depth, 5, 1e-4) << "rows run from the bottom";

  Cli({"render", "test", "-o", "c.JPG", "--size", "16x16", "--camera", "other"});
  EXPECT_TRUE(scratch.Read("c.JPG").starts_with("\xff\xd8"));
  EXPECT_PIXEL(Load("c.JPG"), 8, 12, 0xff0000, 4);
}

TEST_F(Programs, RecordSaysHowManyFramesItDropped) {
  Cli({"apply", "test", hello});
  // No machine draws and encodes these at this rate.
  const Outcome outcome = Try({"record", "test", "-o", "a.mp4", "--size", "4096x4096", "--seconds",
                               "0.25", "--fps", "240"});
  const int kept = std::stoi(Probe("a.mp4").at("nb_read_frames").get<std::string>());
  EXPECT_THAT(outcome.err, HasSubstr(std::to_string(60 - kept) + " of 60 frames were dropped"));
}

TEST_F(Programs, RenderWritesNormals) {
  SetStage();
  Commit(Edit().SetNode("card", Card("red", {0, -5, 0}, 10)));
  Cli({"render", "test", "-o", "a.png", "--size", "2x2", "--normals", "n.pfm"});
  const std::array<float, 12> rows = {0, 0, 1, 0, 0, 1};
  EXPECT_EQ(
      scratch.Read("n.pfm"),
      "PF\n2 2\n-1.0\n" + std::string(reinterpret_cast<const char*>(rows.data()), sizeof(rows)));
}

TEST_F(Programs, RecordIsAlwaysAsLongAsAsked) {
  Cli({"apply", "test", hello});
  Cli({"record", "test", "-o", "real.mp4", "--size", "160x90", "--seconds", "0.75"});
  EXPECT_EQ(Probe("real.mp4").at("duration"), "0.750000");

  Apply(R"({"clock": "manual"})");
  const uint64_t tick = Must(scene.Info()).position.tick;
  Cli({"step", "test", "0.5"});
  Cli({"record", "test", "-o", "a:b.mp4", "--size", "160x90", "--seconds", "1.5", "--fps", "20"});
  EXPECT_EQ(Must(scene.Info()).position.tick, tick + 120);
  const nlohmann::json video = Probe("./a:b.mp4");
  for (const auto& [key, value] :
       std::map<std::string, nlohmann::json>{{"duration", "1.500000"},
                                             {"nb_read_frames", "30"},
                                             {"width", 160},
                                             {"has_b_frames", 0},
                                             {"color_range", "tv"},
                                             {"color_space", "bt709"},
                                             {"color_primaries", "bt709"},
                                             {"color_transfer", "iec61966-2-1"}}) {
    EXPECT_EQ(video.at(key), value) << key;
  }
  // Another decoder and another colour conversion must agree with ours.
  Execute({"ffmpeg", "-i", "real.mp4", "-frames:v", "1", "-sws_flags",
           "accurate_rnd+full_chroma_int", "first.png"});
  EXPECT_PIXEL(Load("first.png"), 5, 5, 0x87b5e0, 4);
}

TEST_F(Programs, MistakesAreNamedAndChangeNothing) {
  const std::string glb = SampleGltf().Glb();
  scratch.Write("short.glb", glb.substr(0, glb.size() - 9));
  scratch.Write("short.png", FourColorPng().substr(0, 45));
  scratch.Write("lonely.gltf", SampleGltf().Gltf());
  auto file = [&, count = 0](const std::string& text) mutable {
    std::string name = std::to_string(count++) + ".json";
    scratch.Write(name, text);
    return name;
  };
  const std::vector<std::pair<Words, std::string>> cases = {
      {{"apply", "new", "absent.json"}, "cannot read absent.json"},
      {{"apply", "new",
        file("{\"materials\": {\"red\": {}},\n \"nodes\": {\"a\": {\"mesh\": {\"box\": {}, "
             "\"material\": \"rde\"}}}}")},
       R"(0.json:2:50: nodes.a.mesh.material is "rde", but there is no such material; did you mean "red"?)"},
      {{"apply", "new", file(R"({"environment": {"ambient": {"intensity": -1}}})")},
       "1.json:1:43: environment.ambient.intensity is -1"},
      {{"apply", "new", file(R"({"materials": {"m": {"normalTexture": "short.png"}}})")},
       "2.json:1:39: materials.m.normalTexture.asset: the PNG is damaged"},
      {{"apply", "new", file(R"({"nodes": {"a/b": {}}})")}, "3.json:1:12: "},
      {{"import", "new", "short.glb"}, "short.glb: the GLB is cut short"},
      {{"import", "new", "lonely.gltf"}, "the square.bin"},
      {{"import", "new", "short.png"}, "is not a glTF, GLB, OBJ"},
      {{"render", "tset", "-o", "x.png"}, "did you mean \"test\""},
      {{"render", "test", "-o", "x.png", "--size", "0x9"}, "width is 0"},
      {{"render", "test", "-o", "no/x.png"}, "cannot write no/x.png"},
      {{"record", "test", "-o", "x.mp4", "--size", "9000x9"}, "max_video_side"},
      {{"record", "test", "-o", "x.mp4", "--seconds", "0"}, "seconds is 0"},
      {{"record", "test", "-o", "x.gif"}, "must end in .mp4"},
      {{"render", "test", "-o", "x.png", "--depth", "d.png"}, "must end in .pfm"},
      {{"render", "test", "-o", "x.png", "--ids", "./x.png"}, "the same file"},
      {{"step", "test", "1"}, "set its clock to manual"},
      {{"--server", "localhost", "list"}, "HOST:PORT"}};
  for (const auto& [words, message] : cases) {
    const Outcome outcome = Try(words);
    EXPECT_EQ(outcome.exit_code, 1) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_EQ(Must(client.ListScenes()).size(), 1);
  EXPECT_FALSE(exists(scratch.path() / "x.mp4") || exists(scratch.path() / "x.mp4.partial") ||
               exists(scratch.path() / "x.png"));
}

TEST_F(Programs, UsageErrorsExitWithTwo) {
  for (const Words& words : {Words{},
                             {"frob"},
                             {"render", "test"},
                             {"render", "test", "-o", "x.png", "--size", "big"},
                             {"step", "test", "soon"}}) {
    EXPECT_EQ(Try(words).exit_code, 2) << testing::PrintToString(words);
  }
  EXPECT_THAT(Cli({"record", "--help"}), HasSubstr("--seconds"));
}

TEST_F(Programs, SayWhenNoServerIsAtTheAddress) {
  const std::string stopped = Must(StartProcess()).address();
  for (const char* program : {"scenecast", "scenecast-viewer"}) {
    const Outcome outcome = Execute({Program(program), "--server", stopped, "list"});
    EXPECT_EQ(outcome.exit_code, 1);
    EXPECT_THAT(outcome.err, HasSubstr("cannot reach a server at " + stopped));
  }
}

TEST_F(Programs, ShowProgressOnATerminal) {
  scratch.Write("square.glb", SampleGltf().Glb());
  const auto on_terminal = [&](const std::string& arguments) {
    return Execute({"script", "--quiet", "--command", "'" + Program("scenecast") + "' " + arguments,
                    "/dev/null"})
        .out;
  };
  EXPECT_THAT(on_terminal("import test square.glb"),
              HasSubstr("uploading [##############################] 100%"));
  EXPECT_THAT(on_terminal("record test -o x.mp4 --size 16x16 --seconds 0.2"),
              HasSubstr("100%  6 of 6 frames"));
}

TEST_F(Programs, TheReadmesFirstProgramRuns) {
  EXPECT_THAT(ReadSource("README.md"), HasSubstr(ReadSource("client-sdk/examples/hello.cc")));
  EXPECT_EQ(Execute({Program("scenecast-hello")}).exit_code, 0);
  const glm::ivec4 middle = Load("hello.png").At(640, 360);
  EXPECT_GT(middle.r, 2 * middle.g);
  const std::string libraries = Execute({"ldd", Program("scenecast-hello")}).out;
  EXPECT_THAT(libraries, HasSubstr("libgrpc"));
  EXPECT_THAT(libraries, testing::Not(testing::ContainsRegex("filament|libE?GL|libavcodec")));
}

TEST_F(Programs, TheSdkPagesSnippetsRun) {
  const auto dense = [](const std::string& text) {
    return absl::StrReplaceAll(text, {{" ", ""}, {"\n", ""}});
  };
  const std::vector<std::string> pieces =
      absl::StrSplit(ReadSource("docs/guides/sdk.md"), "```cpp");
  ASSERT_GT(pieces.size(), 1);
  for (size_t i = 1; i < pieces.size(); ++i) {
    EXPECT_THAT(dense(ReadSource("client-sdk/examples/tour.cc")),
                HasSubstr(dense(pieces[i].substr(0, pieces[i].find("```")))));
  }
  EXPECT_EQ(Execute({Program("scenecast-tour")}).out,
            "50 were born\nin the middle: ball\nplayed 1280x720\n");
}

TEST_F(Programs, ThePythonExampleNeedsOnlyGeneratedStubs) {
  const Outcome outcome =
      Execute({"bash", "-c",
               R"(protoc -I "$0/proto" --python_out=. --grpc_out=. "$0"/proto/scenecast/v1/*.proto \
                    --plugin=protoc-gen-grpc=/usr/bin/grpc_python_plugin &&
                  PYTHONPATH=. /usr/bin/python3 "$0/client-sdk/examples/python/hello.py" ball.png)",
               SourcePath("")});
  ASSERT_EQ(outcome.out, "wrote ball.png at revision 1\n") << outcome.err;
  EXPECT_EQ(Load("ball.png"),
            Must(DecodeStill(Must(Must(client.GetScene("python")).Render({.shot = {640, 360}})))));
  EXPECT_GT(Load("ball.png").At(320, 180).g, 2 * Load("ball.png").At(320, 180).r);
}

TEST_F(Programs, CompareAndHealthAnswerWithTheirExitCodes) {
  EXPECT_EQ(Cli({"health"}), "");
  const TestServer hung = Must(StartProcess());
  hung.Freeze();
  EXPECT_EQ(Try({"--server", hung.address(), "--timeout", "0.2", "health"}).exit_code, 1);
  scratch.Write("a.png", Png(2, {0x808080ff, 0xff0000ff}));
  scratch.Write("b.png", Png(2, {0x818080ff, 0xff0000ff}));
  scratch.Write("c.png", Png(2, {0x808080ff, 0x0000ffff}));
  EXPECT_THAT(Cli({"compare", "a.png", "b.png"}), HasSubstr("alike: 0 of 2 pixels"));
  EXPECT_EQ(Try({"compare", "a.png", "b.png", "--color", "0"}).exit_code, 1);
  EXPECT_THAT(Try({"compare", "a.png", "c.png", "-o", "d.png"}).err,
              HasSubstr("not alike: 1 of 2"));
  EXPECT_PIXEL(Load("d.png"), 1, 0, 0xff0000);
  EXPECT_THAT(Try({"compare", "a.png", scratch.Write("e.png", "text")}).err, HasSubstr("e.png"));
  EXPECT_THAT(Try({"compare", "a.png", "c.png", "-o", "./a.png"}).err, HasSubstr("overwrite"));
}

TEST_F(Programs, TheTwoClientExamplePrintsWhatItsPageSays) {
  const Outcome outcome = Execute({Program("scenecast-together")});
  EXPECT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(ReadSource("docs/guides/sharing.md"),
              HasSubstr("$ scenecast-together\n" + outcome.out + "```"));
}

TEST_F(Programs, WatchPrintsALineOfJsonForEachCommit) {
  Commit(Edit().SetNode("a", {.tags = {"x"}}));
  Commit(Edit().SetNode("a", {.position = {1, 2, 3}}).SetNode("untagged", {}));
  const std::vector<std::string> lines =
      absl::StrSplit(Cli({"watch", "test", "--from", "1", "--count", "2", "--tag", "x"}), '\n');
  ASSERT_EQ(lines.size(), 3);
  EXPECT_EQ(nlohmann::json::parse(lines[1]).at("changes").dump(),
            R"([{"fields":["position"],"node":"a","value":{"position":[1,2,3]}}])");
  EXPECT_THAT(Cli({"who", "test"}), HasSubstr("\"tester\""));
}

TEST_F(Programs, CheckpointsRestoreAndCopy) {
  Commit(Edit().SetNode("a", {}));
  const std::string marked = Cli({"get", "test"});
  Cli({"checkpoint", "test", "mark"});
  Commit(Edit().DeleteNode("a"));
  Cli({"create", "copy", "--copy-of", "test", "--checkpoint", "mark"});
  Cli({"restore", "test", "mark"});
  EXPECT_EQ(Cli({"get", "copy"}), marked);
  EXPECT_EQ(Cli({"get", "test"}), marked);
  EXPECT_THAT(Cli({"checkpoint", "test"}), HasSubstr("mark  revision 1, nodes 1"));
  Cli({"checkpoint", "test", "mark", "--delete"});
  EXPECT_EQ(Cli({"checkpoint", "test"}), "");
}

TEST_F(Programs, AnExportedSceneOpensWholeOnAnotherServerOrNotAtAll) {
  const SampleGltf sample;
  scratch.Write("the square.bin", sample.binary());
  Cli({"import", "test", scratch.Write("square.gltf", sample.Gltf())});
  Cli({"apply", "test", SourcePath("client-sdk/examples/scenes/effects.json")});
  Cli({"export", "test", "-o", "out.scenecast"});
  const TestServer other = Must(StartProcess());
  const std::string whole = scratch.Read("out.scenecast");
  std::string altered = whole;
  altered[whole.size() / 2] ^= 1;
  for (const std::string& damaged : {altered, whole.substr(0, whole.size() - 1)})
    EXPECT_THAT(
        Try({"-s", other.address(), "import", "test", scratch.Write("bad.scenecast", damaged)}).err,
        HasSubstr("damaged or cut short"));
  EXPECT_EQ(Cli({"-s", other.address(), "list"}), "");
  Cli({"-s", other.address(), "import", "test", "out.scenecast"});
  EXPECT_EQ(Cli({"-s", other.address(), "get", "test"}), Cli({"get", "test"}));
}

TEST_F(Programs, OnlyWithLiveDoCheckpointsAndExportsKeepTheSimulationAndOtherwiseTheySaySo) {
  EXPECT_EQ(Try({"export", "test", "-o", "empty.scenecast"}).err, "");
  Commit(BusyScene());
  Commit(BusyStart());
  EXPECT_THAT(Try({"export", "test", "-o", "written.scenecast"}).err, HasSubstr("--live"));
  EXPECT_THAT(Try({"checkpoint", "test", "written"}).err, HasSubstr("--live"));
  EXPECT_EQ(Try({"export", "test", "-o", "live.scenecast", "--live"}).err, "");
  EXPECT_EQ(Try({"checkpoint", "test", "live", "--live"}).err, "");
  Cli({"import", "imported", "live.scenecast"});
  Cli({"import", "plain", "written.scenecast"});
  Cli({"create", "copy", "--copy-of", "test", "--checkpoint", "live"});
  const auto picture = [&](const std::string& name) {
    Cli({"render", name, "--size", "200x200", "-o", "now.png"});
    return scratch.Read("now.png");
  };
  const std::string then = picture("test");
  EXPECT_TRUE(picture("imported") == then);
  EXPECT_TRUE(picture("copy") == then);
  EXPECT_FALSE(picture("plain") == then);
  EXPECT_THAT(Cli({"step", "imported", "1"}), HasSubstr("tick 90"));
  Cli({"step", "test", "1"});
  EXPECT_TRUE(picture("imported") == picture("test"));
  Cli({"restore", "test", "live"});
  EXPECT_TRUE(picture("test") == then);
}

TEST_F(Programs, TheDemoAnimatesItsScene) {
  const RemoteScene demo = Must(client.CreateScene("demo"));
  const Process process({{Program("scenecast-demo")}, {"SCENECAST_SERVER=" + server.address()}});
  const Still first = Must(demo.Render({.shot = {160, 90}, .min_position = {0, 2}, .ids = true}));
  EXPECT_THAT(first.nodes, testing::IsSupersetOf({"core", "plinth", "ring0"}));
  EXPECT_NE(
      Must(demo.Render({.shot = {160, 90}, .min_position = {0, first.info.position.revision + 5}}))
          .data,
      first.data);
}

TEST_F(Programs, ParticlesAreCountedAndBenchmarked) {
  Cli({"apply", "test", SourcePath("client-sdk/examples/scenes/sparks.json")});
  Cli({"step", "test", "0.5"});
  EXPECT_EQ(Execute({Program("scenecast"), "particles", "test"}).out,
            "201 alive at tick 30\n        1  flare, not emitting\n      200  fountain\n");
  const nlohmann::json figures =
      nlohmann::json::parse(Execute({Program("scenecast-bench"), "particles", "--json",
                                     "--particles", "5000", "--ticks", "3"})
                                .out);
  for (const char* key : {"gravity_drag_ramp", "with_curl_noise"})
    EXPECT_GT(figures.at(key).at("speedup"), 0);
  EXPECT_GT(figures.at("state_bytes_each"), 0);
  for (const char* key : {"colliding_over_free", "stored_over_unstored"})
    EXPECT_GT(figures.at("scene").at(key), 0);
}

TEST_F(Programs, TheForestHasItsTreesInAFewDraws) {
  EXPECT_EQ(Execute({Program("scenecast-forest")}).exit_code, 0);
  const RemoteScene forest = Must(client.OpenScene("forest"));
  EXPECT_EQ(Must(forest.Read()).scene.nodes.at("trees").instances->positions.size(), 3 * 50'000);
  EXPECT_THAT(Must(forest.Render({.shot = {160, 90}, .ids = true})).nodes,
              testing::ElementsAre("ground", "trees"));
  EXPECT_GT(Stat("last_frame_pieces"), 30'000);
  EXPECT_LT(Stat("last_frame_draws"), 10);
}

TEST_F(Programs, TheEffectsSceneSurvivesGetAndApply) {
  Cli({"apply", "test", SourcePath("client-sdk/examples/scenes/effects.json")});
  const Image first = Render({160, 90});
  Apply(R"({"nodes": {"target": {"decal": {"order": -3}}}})");
  const std::string text = FormatScene(Must(scene.Read()).scene);
  EXPECT_THAT(text, testing::HasSubstr(R"("order": -3)"));
  Commit(Edit().ClearScene());
  EXPECT_NE(Render({160, 90}), first);
  Apply(text);
  EXPECT_EQ(Render({160, 90}), first);
}

TEST_F(Programs, ImportPublicModels) {
  const std::filesystem::path corpus = SourcePath("../shared/corpus/gltf");
  if (!exists(corpus)) GTEST_SKIP() << "the Khronos sample models are not at " << corpus;
  for (const char* model :
       {"Fox/glTF-Binary/Fox.glb", "Fox/glTF/Fox.gltf", "Suzanne/glTF/Suzanne.gltf"}) {
    Cli({"import", "test", corpus / model, "--node", "model"});
    const Still still = Must(scene.Render({.shot = {320, 180}, .ids = true}));
    EXPECT_GT(std::ranges::count(still.ids, 1), 2000) << model;
    // The fox's coat and the monkey's eyes come from their textures.
    const Image image = Must(DecodeStill(still));
    int warm = 0;
    for (size_t i = 0; i < image.rgba.size(); i += 4)
      warm += image.rgba[i] > image.rgba[i + 2] + 50 ? 1 : 0;
    EXPECT_GT(warm, 30) << model;
  }
}

}  // namespace
}  // namespace scenecast::test
