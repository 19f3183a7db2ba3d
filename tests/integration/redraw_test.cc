// A view redraws only what changed, and a still never does. So each frame must equal a still.

#include <random>

#include <fmt/core.h>

#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Redraw : public LiveServerTest {
 protected:
  explicit Redraw(const char* flag = "--partial-redraw") : LiveServerTest({flag}) {}

  void Load(const std::string& example) {
    Must(scene.Apply(
        Must(SceneFile::Load(SourcePath("client-sdk/examples/scenes/" + example + ".json")))));
    Commit(Edit().SetScene({.clock = ClockMode::kManual}));
  }
  Player Watch(const Shot& seen) const {
    return Play({.shot = seen, .stream = {.codecs = {Codec::kRaw}, .max_fps = 1000}});
  }
  testing::AssertionResult Follows(Player& player, const Shot& seen,
                                   const Position& position) const {
    const Image frame = Must(player.WaitFor(position)).ToImage();
    const Image still = Render(seen);
    const auto wrong = std::ranges::mismatch(frame.rgba, still.rgba);
    if (wrong.in1 == frame.rgba.end()) return testing::AssertionSuccess();
    const size_t pixel = (wrong.in1 - frame.rgba.begin()) / 4;
    return testing::AssertionFailure() << fmt::format("({}, {}) has {} for {}", pixel % frame.width,
                                                      pixel / frame.width, *wrong.in1, *wrong.in2);
  }
  // Makes the edits in turn, and returns how many frames were drawn in part.
  uint64_t Check(int edits, const std::function<Edit(int)>& edit_of) {
    Player player = Watch(shot);
    Must(player.Next());
    const uint64_t before = Stat("frames_drawn_in_part");
    for (int i = 0; i < edits; ++i)
      EXPECT_TRUE(Follows(player, shot, Commit(edit_of(i)))) << "edit " << i;
    return Stat("frames_drawn_in_part") - before;
  }

  double Between(double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  }
  // Of boxes.json. The corners stay, so that shadow maps mostly do.
  Edit AnyChange(int count) {
    Edit edit;
    for (int i = 0; i <= count % 3; ++i) {
      const std::string id = fmt::format("box{}", 11 + random() % 78);
      const glm::dvec3 place(Between(-5, 4), Between(0.5, 2), Between(-5, 4));
      const Node changes[] = {{.position = place},
                              {.position = place, .look_at = {0, 0, 0}},
                              {.scale = glm::dvec3(Between(0.2, 1.4))},
                              {.visible = random() % 2 == 0},
                              // Few, since faded boxes that meet are drawn in full.
                              {.opacity = std::min(Between(0.2, 1.8), 1.0)}};
      edit.UpdateNode(id, changes[random() % std::size(changes)]);
    }
    return edit;
  }

  Shot shot{241, 135};
  std::mt19937 random{7};
};

struct Look {
  const char* name;
  // Merged into the boxes.
  const char* patch;
};

void PrintTo(const Look& look, std::ostream* out) { *out << look.name; }

class RedrawLook : public Redraw, public testing::WithParamInterface<Look> {};

TEST_P(RedrawLook, EqualsAFullOneFromAnyCamera) {
  Load("boxes");
  Apply(R"({"nodes": {"box0": {"position": [-6, 3, -6]}}})");
  Apply(GetParam().patch);
  uint64_t partial = 0;
  // From outside, from among the boxes, and from far above.
  for (const glm::dvec3 eye : {glm::dvec3(0, 5, 12), {0.6, 1, 3}, {20, 30, 9}}) {
    Commit(Edit().UpdateNode("camera", {.position = eye, .look_at = {0, 0, 0}}));
    partial += Check(8, [&](int i) { return AnyChange(i); });
  }
  EXPECT_GE(partial, 8);
}

INSTANTIATE_TEST_SUITE_P(
    Every, RedrawLook,
    testing::Values(
        Look{"Plain", "{}"},
        Look{"Orthographic", R"({"nodes": {"camera": {"camera": {"orthographicHeight": 14}}}})"},
        Look{"SkyAndFog",
             R"({"environment": {"sky": {"atmosphere": {}}, "fog": {"near": 5, "far": 60}}})"},
        Look{"SunShadow", R"({"nodes": {"sun": {"light": {"castShadows": true}}}})"},
        Look{
            "LowSun",
            R"({"nodes": {"sun": {"position": [9, 3, -2], "lookAt": [0, 0, 0], "light": {"castShadows": true}}}})"},
        Look{"Cascades",
             R"({"nodes": {"sun": {"light": {"shadow": {"cascades": 2, "mapSize": 128}}}}})"},
        Look{"SoftShadow",
             R"({"nodes": {"sun": {"light": {"shadow": {"filter": "soft", "mapSize": 512}}}}})"},
        Look{
            "PointShadow",
            R"({"nodes": {"lamp": {"position": [1, 6, 0], "light": {"intensity": 60, "shadow": {"mapSize": 128}}}}})"},
        Look{
            "GroundShadowsAndDecal",
            R"({"environment": {"groundShadow": {}}, "nodes": {"mark": {"decal": {"size": [5, 3, 5], "material": "box"}}}})"},
        Look{
            "HiddenLabel",
            R"({"nodes": {"sign": {"position": [0, 0.5, -2], "label": {"text": "behind the boxes", "depthTest": true}}}})"}),
    testing::PrintToStringParamName());

TEST_F(Redraw, TheExamplesPlayAsTheirStillsDo) {
  uint64_t partial = 0;
  for (const char* example :
       {"effects", "meshes", "sparks", "physics", "ground-shadow", "lights"}) {
    SCOPED_TRACE(example);
    Commit(Edit().ClearScene());
    Load(example);
    // The note has a frame drawn even if the step moves nothing.
    partial += Check(5, [](int i) {
      return Edit().SetNode("note", {.position = {i, 0, 0}}).Step(0.1);
    });
  }
  EXPECT_GE(partial, 10);
}

TEST_F(Redraw, WhatReachesEverywhereIsSeen) {
  Load("boxes");
  Apply(
      R"({"nodes": {"line": {"position": [0, 2, 0], "mesh": {"triangles": {"positions": [0, 0, 0, 2, 0, 0], "topology": "lines", "width": 20}}}}})");
  const char* const changes[] = {
      R"({"nodes": {"line": {"position": [0, 3, 1]}}})",
      R"({"materials": {"box": {"baseColor": "blue"}}})",
      R"({"environment": {"background": "white"}})",
      R"({"nodes": {"sun": {"light": {"intensity": 1}}}})",
      R"({"nodes": {"lamp": {"position": [0, 2, 0], "light": {"intensity": 9}}}})",
      R"({"nodes": {"lamp": {"visible": false}}})",
      R"({"nodes": {"camera": {"camera": {"fovDegrees": 40}}}})",
      R"({"nodes": {"camera": {"camera": {"fog": {"near": 1, "far": 30}}}}})",
      R"({"nodes": {"sun": {"light": {"castShadows": true}}}})",
      // The floor now has something to shade.
      R"({"nodes": {"box7": {"position": [3, -2, 19]}}})",
      R"({"nodes": {"camera": {"camera": {"post": {"bloom": {}}}}}})",
      R"({"nodes": {"box8": {"position": [0, 2, 2]}}})"};
  Check(std::size(changes), [&](int i) {
    return Edit().SetScene(Must(SceneFile::Parse(changes[i], "change.json")).scene());
  });
}

TEST_F(Redraw, WindPicksUndoAndClearingAreSeen) {
  Load("boxes");
  Apply(R"({"environment": {"wind": {"sway": [1, 0, 0]}}, "nodes": {"flag": {"mesh": {"triangles": {
    "positions": [0, 1, 6, 2, 1, 6, 0, 3, 6], "channels": [0, 1, 1, 0, 1, 1, 1, 1, 1]}}}}})");
  Player player = Watch(shot);
  const uint64_t first = Must(player.Next()).packet().number;
  for (const Edit& edit :
       {AnyChange(0).Step(0.3), AnyChange(2), Edit().Undo(), AnyChange(1).Step(0.3),
        Edit().DeleteNode("box55"), Edit().ClearScene()}) {
    // It takes the renderer's copy back in time, and forward again.
    player.view().Pick(first, {120, 70}).IgnoreError();
    EXPECT_TRUE(Follows(player, shot, Commit(edit)));
  }
  EXPECT_GE(Stat("frames_drawn_in_part"), 2);
}

TEST_F(Redraw, ASoftShadowIsWiderFarFromItsCaster) {
  Apply(R"({"nodes": {
    "camera": {"position": [0, 2, 2], "lookAt": [0, 0, 0], "camera": {"orthographicHeight": 2}},
    "sun": {"position": [0, 9, 0.01], "lookAt": [0, 0, 0], "light": {"type": "directional", "shadow": {"filter": "soft"}}},
    "floor": {"mesh": {"plane": {"size": [20, 20]}}},
    "a": {"position": [-2, 40, -2], "mesh": {"box": {"size": [0.2, 0.2, 0.2]}}},
    "b": {"position": [0, 40, 0], "mesh": {"box": {"size": [0.2, 0.2, 0.2]}}},
    "c": {"position": [2, 40, 2], "mesh": {"box": {"size": [0.2, 0.2, 0.2]}}}}})");
  EXPECT_GE(Check(4,
                  [](int i) {
                    return Edit().UpdateNode("b", {.position = {0.1 * i - 0.2, 40, 0}});
                  }),
            2);
}

TEST_F(Redraw, AVeryLongThingHasRoundedBounds) {
  Apply(
      R"({"nodes": {"camera": {"position": [0, 0, 1], "camera": {}}, "dot": {"mesh": {"box": {"size": [0.1, 0.1, 0.1]}}},
                      "rail": {"mesh": {"box": {"size": [300000, 0.02, 0.02]}}}}})");
  Check(6, [](int i) {
    return Edit().UpdateNode(i % 2 == 0 ? "rail" : "dot", {.position = {0, 0.047 * i, 0}});
  });
}

TEST_F(Redraw, ViewsOfOneCameraKeepTheirOwnOverrides) {
  Load("boxes");
  std::vector<Shot> shots(3, shot);
  shots[1].nodes = {{"box55", {.visible = false}}};
  shots[2].nodes = {{"box44", {.highlight = Rgb(0xffff00)}}};
  std::vector<Player> players;
  players.reserve(shots.size());
  for (const Shot& seen : shots) players.push_back(Watch(seen));
  for (int i = 0; i < 6; ++i) {
    const Position position = Commit(AnyChange(i).UpdateNode("box44", {.position = {i, 1, 3}}));
    for (size_t view = 0; view < shots.size(); ++view)
      EXPECT_TRUE(Follows(players[view], shots[view], position)) << i << " " << view;
  }
  EXPECT_GE(Stat("frames_drawn_in_part"), 9);
}

class FullRedraw : public Redraw {
 protected:
  FullRedraw() : Redraw("--full-redraw") {}
};

TEST_F(FullRedraw, CanBeAskedFor) {
  Load("boxes");
  EXPECT_EQ(Check(3, [&](int i) { return AnyChange(i); }), 0);
}

}  // namespace
}  // namespace scenecast::test
