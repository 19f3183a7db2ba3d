// Applying only what has changed in a scene file, and --watch.

#include <fstream>
#include <random>

#include <absl/strings/str_join.h>
#include <fmt/core.h>

#include "tests/support/command_line.h"
#include "tests/support/eventually.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class LiveLink : public LiveServerTest {
 protected:
  // Applies what differs from the version before.
  absl::StatusOr<CommitResponse> Save(const std::string& json) {
    const SceneFile file = Must(SceneFile::Load(folder.Write("scene.json", json)));
    absl::StatusOr<CommitResponse> answer = scene.Apply(file, {.since = applied_});
    if (answer.ok()) applied_ = file;
    return answer;
  }
  std::map<std::string, Node> Nodes() const { return Must(scene.Read()).scene.nodes; }
  uint64_t Revision() const { return Must(scene.Read()).position.revision; }

  Command Watching(const std::string& command, const std::string& file) const {
    return {{Program("scenecast"), command, "test", file, "--watch"},
            {"SCENECAST_SERVER=" + server.address()},
            folder.path()};
  }
  static bool Reports(Process& watch, uint64_t revision) {
    return watch.ReadLine().value_or("").starts_with(
        fmt::format("test is at revision {}", revision));
  }
  static bool Complains(const Process& watch, const std::string& text) {
    return Eventually([&] { return watch.Log().find(text) != std::string::npos; });
  }

  const Scratch folder{};

 private:
  std::optional<SceneFile> applied_;
};

TEST_F(LiveLink, AnyRunOfSavesEndsAsTheLastFileAloneWould) {
  folder.Write("level.glb", SampleGltf()
                                .With("/nodes/0/name", R"("a.b")")
                                .With("/nodes/0/extras", R"({"scenecast.opacity": 0.5})")
                                .Glb());
  std::mt19937 random(7);
  using Choices = std::vector<std::vector<std::string>>;
  // From each group, one or none.
  const auto pick = [&](const Choices& groups) {
    std::vector<std::string> members;
    for (const auto& group : groups) {
      if (const size_t choice = random() % (group.size() + 1); choice < group.size())
        members.push_back(group[choice]);
    }
    return "{" + absl::StrJoin(members, ",") + "}";
  };
  const Choices fields = {
      {R"("position": [1, 2, 3])", R"("position": [0, 0, 4])"},
      {R"("lookAt": [5, 0, 0])", R"("lookAt": [5, 0, 0], "up": [0, 1, 1])",
       R"("rotation": [0, 1, 0, 0])"},
      {R"("tags": ["a", "b"])", R"("tags": ["b"])"},
      {R"("data": {"a.b": "1", "c": "2"})", R"("data": {"a.b": "3"})"},
      {R"("mesh": {"box": {}})", R"("mesh": {"plane": {}, "upright": "y"})",
       R"("mesh": {"plane": {"size": [2, 2]}, "upright": "y"})", R"("mesh": {"plane": {}})",
       R"("mesh": {"box": {"size": [1, 2, 3]}})"},
      {R"("light": {})", R"("light": {"shadow": {}})",
       R"("light": {"shadow": {"bias": 1}, "range": 4})"},
      {R"("model": {"asset": "level.glb"})", R"("model": {"asset": "level.glb", "fog": false})",
       R"("model": {"asset": "level.glb"}, "parts": {"a.b": {"visible": false}})",
       R"("model": {"asset": "level.glb"}, "parts": {"a.b": {"opacity": 0.5}})"}};
  const RemoteScene fresh = Must(client.CreateScene("fresh"));
  Must(scene.Commit(Edit().ClearScene()));
  for (int round = 0; round < 150; ++round) {
    const std::string parent = R"("x": )" + pick(fields);
    const std::string file =
        pick({{R"("up": "z")", R"("up": "y")", R"("up": "y")", R"("up": "y")"},
              {R"("environment": {"background": "red"})", R"("environment": {"ambient": {}})"},
              {R"("materials": {"m": {}})", R"("materials": {"m": {"metallic": 1}, "n": {}})"},
              {R"("nodes": {)" + parent + "}", R"("nodes": {"y": {"parent": "x"}, )" + parent + "}",
               R"("nodes": {"a": {"parent": "y"}, "y": {}, )" + parent + "}"}});
    ASSERT_OK(Save(file)) << file;
    Must(fresh.Apply(Must(SceneFile::Load(folder.path() / "scene.json")), {.replace = true}));
    ASSERT_EQ(FormatScene(Must(scene.Read()).scene), FormatScene(Must(fresh.Read()).scene))
        << round << file;
  }
}

TEST_F(LiveLink, WhatTheFileHasNotChangedIsNotWritten) {
  const auto file = [](const char* tint) {
    return fmt::format(
        R"({{"nodes": {{"sign": {{"opacity": 1}}, "ball": {{"position": [0, 9, 0], "tint": "{}",
        "collider": {{"sphere": {{}}}}, "body": {{}}}}}}}})",
        tint);
  };
  Must(Save(file("red")));
  const Position edited = Commit(
      Edit().SetScene({.clock = ClockMode::kManual}).UpdateNode("sign", {.opacity = 0.5}).Step(1));
  EXPECT_EQ(Must(Save("// Only a comment\n" + file("#f00"))).position.revision, edited.revision);
  Must(Save(file("blue")));
  EXPECT_EQ(Nodes().at("ball").tint->b, 1);
  EXPECT_EQ(Nodes().at("sign").opacity, 0.5);
  EXPECT_LT(Must(scene.GetPoses({"ball"})).poses.at(0).position->y, 5);
}

TEST_F(LiveLink, OtherClientsNodesAreSparedAndTheirDeletionsDoNotStopIt) {
  Must(Save(R"({"nodes": {"a": {"tags": ["kept"]}, "b": {}, "c": {}}})"));
  Commit(Edit().DeleteNode("a").DeleteNode("b").SetNode("theirs", {.parent = "c"}));
  Must(Save(R"({"nodes": {"a": {"tags": ["kept"], "opacity": 0}, "c": {}}})"));
  EXPECT_THAT(Nodes().at("a").tags, testing::ElementsAre("kept"));
  EXPECT_FAILS(Save("{}"), "HAS_CHILDREN", R"("theirs")");
  EXPECT_FAILS(Save("{\"nodes\": {\"c\": {},\n\"a\": {\"opacity\": 7}}}"), "OUT_OF_RANGE",
               "scene.json:2:18: nodes.a.opacity is 7");
}

TEST_F(LiveLink, APartsNodeGoesBackToItsExtrasWhenTheFileStopsPatchingIt) {
  folder.Write("level.glb", SampleGltf()
                                .With("/nodes/0/name", R"("door")")
                                .With("/nodes/0/extras", R"({"scenecast.opacity": 0.5})")
                                .Glb());
  Must(Save(
      R"({"nodes": {"level": {"model": {"asset": "level.glb"}}, "level.door": {"opacity": 1}}})"));
  EXPECT_EQ(Nodes().at("level.door").opacity, 1);
  Must(Save(R"({"nodes": {"level": {"model": {"asset": "level.glb"}}}})"));
  EXPECT_EQ(Nodes().at("level.door").opacity, 0.5);
}

TEST_F(LiveLink, TheFilesPatchOfAPartsNodeOutlastsEachVersionOfTheModel) {
  const auto door_with = [&](const char* extras) {
    folder.Write(
        "level.glb",
        SampleGltf().With("/nodes/0/name", R"("door")").With("/nodes/0/extras", extras).Glb());
    Must(Save(
        R"({"nodes": {"level": {"model": {"asset": "level.glb"}}, "level.door": {"opacity": 1}}})"));
    return Nodes().at("level.door");
  };
  door_with(R"({"scenecast.opacity": 0.5})");
  EXPECT_EQ(door_with(R"({"scenecast.opacity": 0.25})").opacity, 1);
  // As when an export leaves out the custom properties.
  EXPECT_EQ(door_with("{}").parent, std::nullopt);
  const Node door = door_with(R"({"scenecast.opacity": 0.5})");
  EXPECT_EQ(door.parent, "level/door");
  EXPECT_EQ(door.opacity, 1);
}

TEST_F(LiveLink, ApplyFollowsRenamesAndAssetsAndOutlivesMistakes) {
  folder.Write("room.json", R"({"nodes": {"a": {}}})");
  Process watch(Watching("apply", "room.json"));
  ASSERT_TRUE(Reports(watch, 1)) << watch.Log();

  folder.Write("room.json", R"({"nodes": {"b": {}, )");
  ASSERT_TRUE(Complains(watch, "room.json:1:"));
  std::filesystem::rename(
      folder.Write("room.json~", R"({"materials": {"m": {"baseColorTexture": "new/a.png"}}})"),
      folder.path() / "room.json");
  ASSERT_TRUE(Complains(watch, "new/a.png"));
  EXPECT_EQ(Revision(), 1);

  for (const uint32_t revision : {2, 3}) {
    const std::string png = Png(1, {revision});
    folder.Write("new/a.png", png);
    ASSERT_TRUE(Reports(watch, revision)) << watch.Log();
    EXPECT_EQ(Must(scene.Read()).scene.materials.at("m").base_color_texture->asset->sha256,
              Must(scene.Upload(png)).sha256);
  }
  EXPECT_TRUE(Nodes().empty());
}

TEST_F(LiveLink, ImportWaitsForAFileThatIsStillBeingWrittenAndFollowsThoseItNames) {
  const std::string first_half =
      "mtllib hut.mtl\nusemtl wall\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
  folder.Write("hut.obj", first_half);
  // A scene that is not new gets no look.
  Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  Process watch(Watching("import", "hut.obj"));
  ASSERT_TRUE(Reports(watch, 2)) << watch.Log();
  {
    // What it has so far is a model too.
    std::ofstream slow(folder.path() / "hut.obj");
    slow << first_half << "f 3 2 1\n" << std::flush;
    ASSERT_TRUE(Complains(watch, "waiting for a program to finish writing hut.obj"));
    EXPECT_EQ(Revision(), 2);
    slow << "v 0 0 1\nf 1 2 4\n";
  }
  ASSERT_TRUE(Reports(watch, 3)) << watch.Log();
  folder.Write("hut.mtl", "newmtl wall\nKd 1 0 0\n");
  ASSERT_TRUE(Reports(watch, 4)) << watch.Log();
  EXPECT_EQ(Must(scene.DescribeModel("hut")).material_colors.at("wall").g, 0);
  folder.Write("hut.mtl", "newmtl wall\nKd 1 0 0\n");
  EXPECT_TRUE(Reports(watch, 4));
  EXPECT_EQ(Nodes().size(), 1);
}

TEST_F(LiveLink, OnlyAFileCanBeFollowed) {
  const Outcome outcome = TryCli(server.address(), {"apply", "test", "-", "--watch"});
  EXPECT_EQ(outcome.exit_code, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("--watch cannot follow it"));
}

}  // namespace
}  // namespace scenecast::test
