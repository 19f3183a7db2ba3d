// The two example worlds, played through the SDK, and the physics benchmark.

#include <nlohmann/json.hpp>

#include "tests/support/hearing.h"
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

// The amplitude of a noise from `hertz` to a fifth above that.
double BandLevel(const Stereo& heard, double hertz) {
  double power = 0;
  for (int i = 0; i < 20; ++i) power += std::pow(heard.Level(hertz * (1 + i / 100.0)), 2);
  return std::sqrt(power / 20);
}

TEST_F(Worlds, AVoxelPlayerHearsCavesEchoAndDripAndWaterSplashAndMuffle) {
  constexpr glm::dvec3 kInACave(64.5, 13.9, 41.5);
  constexpr glm::dvec3 kInTheSea(57.5, 9, 92.5);
  Start("voxels");
  Must(world->Commit(Edit().SetScene({.clock = ClockMode::kManual})));
  View ann = Must(world->OpenView({{16, 16}, SoundOnRequest()}));
  Must(ann.Next());
  const std::string her = "player " + ann.viewer();
  const auto her_buses = [&] {
    auto nodes = Must(world->Read({.component = "camera"})).scene.nodes;
    return nodes[her + " eye"].camera.value_or(Camera()).buses;
  };
  const auto has_played = [&](const std::string& id) {
    return Must(world->Read({.component = "sound"})).scene.nodes.contains(id);
  };
  ASSERT_TRUE(Eventually([&] { return her_buses().contains("surf"); })) << program->Log();
  // With the other buses muted.
  const auto listen = [&](const std::string& bus, double seconds) {
    AudioSettings audio{.buses = {{"surf", {0}}, {"drips", {0}}, {"effects", {0}}}};
    audio.buses.erase(bus);
    AudioBefore(ann, {.stream = SoundOnRequest(audio)});
    const double start = static_cast<double>(Must(world->Info()).position.tick) / 60;
    Must(world->Commit(Edit().Step(seconds)));
    return Decoded(AudioBefore(ann)).Between(start, start + seconds);
  };
  const auto go_to = [&](const glm::dvec3& place) {
    Must(world->Commit(Edit().UpdateNode(her, {.position = place})));
  };
  // The crunch lasts 0.2 seconds.
  const auto tail_of_digging = [&](const std::string& sound) {
    for (const double pull : {1, 0}) Must(ann.Send({GamepadInput{0, "righttrigger", pull}}));
    EXPECT_TRUE(Eventually([&] { return has_played(sound); })) << program->Log();
    const Stereo heard = listen("effects", 1);
    EXPECT_GT(heard.Between(0, 0.2).Rms(), 0.02);
    return heard.Between(0.4, 0.8).Rms() / heard.Between(0, 0.2).Rms();
  };

  Must(ann.Send({PointerInput{.phase = PointerPhase::kMove, .motion = {0, 250}}}));
  const Stereo hilltop = listen("surf", 1).Between(0.5, 1);
  EXPECT_GT(hilltop.Rms(), 0.01);
  EXPECT_LT(listen("drips", 2).Between(0.1, 2).Rms(), 1e-5);
  EXPECT_LT(tail_of_digging("sound 0"), 1e-3);

  go_to(kInACave);
  ASSERT_TRUE(Eventually([&] { return her_buses()["drips"].volume == 1; }));
  EXPECT_LT(listen("surf", 1).Between(0.5, 1).Rms(), hilltop.Rms() / 2);
  EXPECT_GT(listen("drips", 3).Between(2, 3).Rms(), 0.003);
  EXPECT_LT(listen("none", 3).Between(2.5, 3).Rms(), 1e-4) << "the echo dies away";
  EXPECT_GT(tail_of_digging("sound 1"), 0.05);
  listen("none", 3);

  go_to(kInTheSea);
  ASSERT_TRUE(Eventually([&] { return her_buses().contains("master") && has_played("sound 2"); }));
  EXPECT_GT(listen("effects", 1).Between(0, 0.5).Rms(), 0.015) << "the splash";
  const Stereo under = listen("surf", 1).Between(0.5, 1);
  const auto treble = [](const Stereo& heard) {
    return BandLevel(heard, 2550) / BandLevel(heard, 250);
  };
  // Two octaves above 700 Hz, at 12 dB each, leave a sixteenth. The noise itself varies.
  EXPECT_NEAR(std::log2(treble(under) / treble(hilltop)), -4, 1.5);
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
