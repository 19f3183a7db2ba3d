// The two example worlds, played through the SDK, and the physics benchmark.

#include <nlohmann/json.hpp>

#include "tests/support/live_server.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

class Worlds : public LiveServerTest {
 protected:
  void Start(const std::string& name) {
    program.emplace(
        Command{{Program("scenecast-" + name)}, {"SCENECAST_SERVER=" + server.address()}});
    ASSERT_EQ(program->ReadLine(), "the scene " + name + " is ready") << program->Log();
    world = Must(client.GetScene(name));
  }
  // It takes a first frame, and later ones only when it asks.
  View Enter() const {
    View view = Must(Must(Must(Client::Connect({server.address()})).GetScene(world->name()))
                         .OpenView({.shot = {140, 100}, .stream = {.on_request = true}}));
    Must(view.Next());
    return view;
  }
  static void Tap(View& view, const std::string& key) {
    for (const bool down : {true, false}) Must(view.Send({KeyInput{key, down}}));
  }
  static void Click(View& view, const glm::dvec2& pixel, uint32_t button = 0) {
    for (const PointerPhase phase : {PointerPhase::kDown, PointerPhase::kUp})
      Must(view.Send({PointerInput{.phase = phase, .button = button, .pixel = pixel}}));
  }

  std::optional<Process> program;
  std::optional<RemoteScene> world;
};

TEST_F(Worlds, TheSandboxAnswersButtonsAndKeysAndCapsWhatItSpawns) {
  Start("sandbox");
  const auto bodies = [&] { return Must(world->GetPoses()).poses.size(); };
  const size_t at_first = bodies();
  View ann = Enter();
  View bob = Enter();
  EXPECT_TRUE(Eventually([&] {
    return !Must(world->Read({.component = "sound"})).scene.nodes.empty();
  })) << "the balls land";
  Click(ann, {10, 80});
  EXPECT_TRUE(Eventually([&] { return bodies() == at_first + 1; }));
  for (int i = 0; i < 45; ++i) Tap(bob, "2");
  Click(bob, {70, 80});
  EXPECT_TRUE(Eventually(
      [&] { return Must(world->Read({.ids = {"sun"}})).scene.physics->gravity->y == 0; }));
  EXPECT_EQ(bodies(), at_first + 40);
  Must(ann.Send({GamepadInput{0, "start", 1}}));
  EXPECT_TRUE(Eventually([&] { return bodies() == at_first; })) << program->Log();
}

TEST_F(Worlds, VoxelPlayersWalkMineAndPlaceAndOnlyChangedChunksAreSent) {
  Start("voxels");
  View ann = Enter();
  std::optional<View> bob = Enter();
  const auto players = [&] { return Must(world->GetPoses()).poses; };
  const auto her = [&] { return Must(world->GetPoses({"player " + ann.viewer()})).poses.at(0); };
  ASSERT_TRUE(Eventually([&] { return players().size() == 2 && her().grounded; }))
      << program->Log();
  Must(ann.Update({}));
  EXPECT_EQ(Must(ann.Next()).info.seat->viewer, ann.viewer());
  bob.reset();
  EXPECT_TRUE(Eventually([&] { return players().size() == 1; }));

  Watch chunks = Must(world->OpenWatch({.filter = {.component = "collider"}}));
  Must(chunks.Next());
  const auto chunks_sent = [&] {
    while (true) {
      const WatchEvent event = Must(chunks.Next());
      const auto sent = std::ranges::count_if(event.changes, [](const Change& change) {
        return change.node_id.value_or("").starts_with("chunk");
      });
      if (sent > 0) return sent;
    }
  };
  const glm::dvec3 start = *her().position;
  const auto look_down = [&](double pixels) {
    Must(ann.Send({PointerInput{.phase = PointerPhase::kMove, .motion = {0, pixels}}}));
  };
  look_down(170);
  Click(ann, {70, 30}, 1);
  EXPECT_LE(chunks_sent(), 4);
  EXPECT_NEAR(
      Must(world->CastRay({start + glm::dvec3(0, 5, -2), {0, -1, 0}}, RayTarget::kColliders))
          .point->y,
      start.y + 0.13, 0.05);
  EXPECT_TRUE(Must(world->Read({.component = "sound"})).scene.nodes.contains("sound 0"));
  EXPECT_FALSE(Must(world->Read({.component = "reverb_zone"})).scene.nodes.empty());
  look_down(300);
  Click(ann, {70, 30});
  EXPECT_LE(chunks_sent(), 4);
  EXPECT_TRUE(Eventually([&] { return her().grounded && her().position->y < start.y - 0.9; }));
  // Out of the hole, and up to the block that she placed.
  Must(ann.Send({KeyInput{"w", true}}));
  Tap(ann, "space");
  EXPECT_TRUE(Eventually(
      [&] { return glm::distance(*her().position, start - glm::dvec3(0, 0, 1.2)) < 0.05; }));
  Tap(ann, "r");
  EXPECT_TRUE(Eventually([&] { return Must(world->CountParticles()).alive > 100; }))
      << program->Log();
  Must(world->Commit(Edit().DeleteSubtree("player " + ann.viewer())));
  EXPECT_TRUE(Eventually([&] { return players().size() == 1; })) << program->Log();
}

TEST_F(Worlds, ThePhysicsExampleSettlesAndTheCommandLineSaysWhere) {
  Load(SourcePath("client-sdk/examples/scenes/physics.json"));
  Commit(Edit().Step(30));
  const nlohmann::json found = nlohmann::json::parse(
      test::Run({{Program("scenecast"), "-s", server.address(), "poses", "test", "--json"}}).out);
  EXPECT_EQ(found.at("poses").size(), 5);
  EXPECT_GT(found.at("poses").at("ball").at("position").at(0), -1) << "it rolled down the ramp";
  EXPECT_NEAR(found.at("poses").at("ball").at("position").at(1), 0.5, 0.01);
}

TEST(PhysicsBenchmark, ReportsItsRatio) {
  const Outcome outcome = test::Run(
      {{Program("scenecast-bench"), "physics", "--json", "--bodies", "20", "--ticks", "5"}});
  EXPECT_GT(nlohmann::json::parse(outcome.out).at("step_over_bare_bullet"), 0);
}

}  // namespace

}  // namespace scenecast::test
