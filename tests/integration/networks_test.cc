// Clients behind a network that breaks, lags and slows.

#include <random>

#include <scenecast/player.h>

#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

using Networks = RestartableServerTest;
using Clock = std::chrono::steady_clock;

// An edit, and the same done to a plain Scene.
struct Move {
  Edit edit;
  std::function<void(Scene&)> model;
};

Move RandomMove(std::mt19937& random) {
  const std::string id = std::to_string(random() % 12);
  const std::string key = std::to_string(random() % 3);
  const auto x = static_cast<double>(random() % 1000);
  switch (random() % 6) {
    case 0:
      return {Edit().CreateNode(id, {.tags = {key}}),
              [=](Scene& s) { EXPECT_TRUE(s.nodes.emplace(id, Node{.tags = {key}}).second); }};
    case 1:
      return {Edit().DeleteNode(id), [=](Scene& s) { EXPECT_EQ(s.nodes.erase(id), 1); }};
    case 2:
      return {Edit().UpdateNode(id, {.position = {x, 0, 0}}).Volatile(), [=](Scene& s) {
                s.nodes.at(id).position = {x, 0, 0};
              }};
    case 3:
      return {Edit().SetNode(id, {.data = {{key, std::to_string(x)}}}),
              [=](Scene& s) { s.nodes[id].data[key] = std::to_string(x); }};
    case 4:
      return {Edit().UpdateNode(id, {.tags = {key}}, {"data." + key}), [=](Scene& s) {
                s.nodes.at(id).tags = {key};
                s.nodes.at(id).data.erase(key);
              }};
    default:
      return {Edit().RequireAbsent({.node = id}).SetMaterial(key, {.emissive_intensity = x}),
              [=](Scene& s) {
                EXPECT_FALSE(s.nodes.contains(id));
                s.materials[key].emissive_intensity = x;
              }};
  }
}

TEST_F(Networks, EightClientsTheirMirrorsAndAModelEndEqual) {
  std::vector<RemoteScene> scenes;
  std::vector<Mirror> mirrors;
  const auto filter_of = [](int i) { return NodeFilter{.tag = i % 4 == 3 ? "1" : ""}; };
  for (int i = 0; i < 8; ++i) {
    scenes.push_back(Enter());
    mirrors.push_back(Must(
        scenes[i].OpenMirror({filter_of(i), i % 3 == 2 ? std::optional(50.0) : std::nullopt})));
  }
  std::mutex mutex;
  std::map<uint64_t, Move> applied;
  std::atomic<int> answers = 0;
  const auto run = [&](int client) {
    std::mt19937 random(client);
    Pipeline pipeline = Must(scenes[client].OpenPipeline());
    for (int i = 0; i < 150; ++i) {
      const Move move = RandomMove(random);
      const auto note = [&, move](const absl::StatusOr<CommitResponse>& answer) {
        ++answers;
        const std::lock_guard lock(mutex);
        EXPECT_TRUE(answer.ok() ? applied.emplace(answer->position.revision, move).second
                                : !ErrorReason(answer.status()).empty())
            << answer.status();
      };
      if (client % 2 == 0) note(scenes[client].Commit(move.edit));
      EXPECT_OK(client % 2 == 0
                    ? absl::OkStatus()
                    : pipeline.Send(move.edit, {.despite_failure = true, .on_answer = note}));
      if (i % 10 == 0) pipeline.Flush().IgnoreError();
    }
  };
  network.Delay(std::chrono::milliseconds(1));
  std::vector<std::jthread> clients;
  clients.reserve(8);
  for (int i = 0; i < 8; ++i) clients.emplace_back(run, i);
  for (int next = 50; next < 1150; next += 100) {
    ASSERT_TRUE(Eventually([&] { return answers >= next; }));
    network.Cut();
  }
  clients.clear();

  const Snapshot last = Must(scenes[0].Read());
  EXPECT_GT(applied.size(), 600);
  EXPECT_EQ(last.position.revision, applied.size());
  Scene model;
  for (const auto& entry : applied) entry.second.model(model);
  EXPECT_EQ(last.scene, model);
  for (int i = 0; i < 8; ++i) {
    ASSERT_OK(mirrors[i].WaitFor(last.position));
    EXPECT_EQ(mirrors[i].Read().scene, Must(scenes[i].Read(filter_of(i))).scene) << i;
  }
}

TEST_F(Networks, APipelineThatFailedStaysCancelledOnItsNextConnection) {
  const RemoteScene scene = Enter();
  Pipeline pipeline = Must(scene.OpenPipeline());
  ASSERT_OK(pipeline.Send(Edit().UpdateNode("missing", {})));
  EXPECT_FAILS(pipeline.Flush(), "NODE_NOT_FOUND", "");
  network.Cut();
  ASSERT_OK(pipeline.Send(Edit().SetNode("a", {})));
  EXPECT_FAILS(pipeline.Flush(), "PIPELINE_CANCELLED", "commit 1");
}

TEST_F(Networks, AnUploadGoesOnWhereItBroke) {
  const RemoteScene scene = Enter();
  std::string bytes(12 << 20, '\0');
  std::ranges::generate(
      bytes, [random = std::mt19937(1)]() mutable { return static_cast<char>(random()); });
  // No one connection can carry it all.
  network.CutAfter(5 << 20);
  const Asset asset = Must(scene.UploadFile(folder.Write("large.bin", bytes)));
  EXPECT_EQ(folder.Read("data/blobs/" + asset.sha256), bytes);
}

TEST_F(Networks, AViewComesBackAsItWasLastSet) {
  const RemoteScene direct = EnterDirectly();
  ASSERT_OK(direct.Commit(Edit().SetNode("eye", {.camera = Camera{}})));
  Player player(Must(Enter().OpenView({.shot = {32, 32}, .stream = {.sharpen = false}})));
  const uint64_t resized = Must(player.view().Update({.shot = Shot{48, 40, "eye"}}));
  Packet last = Must(player.Next()).packet();
  while (last.input_sequence < resized) last = Must(player.Next()).packet();
  ASSERT_OK(player.view().Update({.shot = Shot{0, 0}}));
  EXPECT_FAILS(player.Next(), "OUT_OF_RANGE", "width");
  network.SetDown(true);
  EXPECT_TRUE(Eventually([&] { return player.view().reconnecting(); }));
  const Position missed = Must(direct.Commit(Edit().DeleteNode("eye"))).position;
  network.SetDown(false);
  const Packet next = Must(player.WaitFor(missed)).packet();
  EXPECT_EQ(std::tuple(next.info.width, next.number, next.input_sequence, next.keyframe),
            std::tuple(48U, last.number + 1, resized, true));
  EXPECT_FALSE(player.view().reconnecting());
  for (int i = 0; i < 5; ++i)
    EXPECT_OK(player.WaitFor(Must(direct.Commit(Edit().SetNode("a", {}))).position));
}

TEST_F(Networks, AClientGivesUpAfterItsTimeAndSaysWhatItDoesNotKnow) {
  const Client client = Must(Client::Connect(
      {.address = network.address(), .reconnect_for = std::chrono::milliseconds(100)}));
  const RemoteScene scene = Must(client.OpenScene("test"));
  const Mirror mirror = Must(scene.OpenMirror());
  ASSERT_OK(scene.Commit(Edit()));
  network.SetDown(true);
  EXPECT_FAILS(scene.Commit(Edit().SetNode("a", {})), "", "may or may not have been applied");
  EXPECT_FAILS(mirror.WaitFor({0, 1}), "", "cannot reach a server");
}

TEST_F(Networks, ACommitThatRunsOutOfTimeIsInDoubt) {
  const RemoteScene scene =
      Must(Must(Client::Connect({.address = server.address(), .timeout = std::chrono::seconds(2)}))
               .OpenScene("test"));
  ASSERT_OK(scene.Commit(Edit()));
  server.Freeze();
  EXPECT_FAILS(scene.Commit(Edit().SetNode("a", {})), "", "may or may not have been applied");
  server.Thaw();
}

TEST_F(Networks, AnIdlePipelineTakesUpItsTokenAgainAfterABreak) {
  Pipeline pipeline = Must(Enter().OpenPipeline());
  ASSERT_OK(pipeline.Send(Edit().SetNode("a", {})));
  const CommitResponse last = Must(pipeline.Flush());
  network.Cut();
  const Client direct = Must(Client::Connect({server.address()}));
  EXPECT_TRUE(Eventually([&] { return Must(direct.Stats()).at("commits") == 2; }));
  EXPECT_EQ(Must(pipeline.Flush()), last);
}

TEST_F(Networks, PresenceShowsWhoIsHereAndTakesTheNodesOfWhoeverIsLost) {
  const RemoteScene host = EnterDirectly();
  Presence here = Must(host.Join());
  const RemoteScene guest = Enter("guest");
  Presence visiting = Must(guest.Join());
  visiting.SetCamera({.position = {1, 2, 3}});
  const Member expected{visiting.client(), "guest", "guest", true,
                        FreeCamera{.position = {1, 2, 3}}};
  while (std::ranges::count(Must(here.Next()).members, expected) == 0) {
  }
  const Position owned =
      Must(guest.Commit(Edit().SetNode("avatar", {}).OwnNode("avatar"))).position;
  Watch watch = Must(host.OpenWatch());
  EXPECT_EQ(Must(watch.Next()).changes.back().claim->owner, visiting.client());
  network.SetDown(true);
  const WatchEvent event = Must(watch.Next());
  EXPECT_EQ(event.position.revision, owned.revision + 1);
  EXPECT_EQ(event.changes, (std::vector<Change>{{.node_id = "avatar", .deleted = true}}));
  EXPECT_EQ(Must(host.GetRoster()).members.size(), 1);
  network.SetDown(false);
  while (std::ranges::count(Must(here.Next()).members, expected) == 0) {
  }
}

TEST_F(Networks, FramesStayFreshAsTheLinkDropsToAMegabitAndReturns) {
  const RemoteScene direct = EnterDirectly();
  Instances cells;
  for (int row = -12; row < 12; ++row) {
    for (int column = -16; column < 16; ++column)
      cells.positions.insert(cells.positions.end(),
                             {static_cast<float>(column), static_cast<float>(row), 0});
  }
  ASSERT_OK(direct.Commit(Edit()
                              .SetMaterial("m", {.unlit = true})
                              .SetNode("cells", {.mesh = Mesh{Box{}, "m"}, .instances = cells})
                              .SetNode("eye", {.position = {0, 0, 25}, .camera = Camera{}})));
  const std::jthread feed([&](const std::stop_token& stop) {
    for (std::mt19937 random(1); !stop.stop_requested();
         std::this_thread::sleep_for(std::chrono::milliseconds(30))) {
      InstanceRange colors{.colors = std::vector<float>(cells.positions.size() / 3 * 4, 1)};
      for (size_t i = 0; i < colors.colors.size(); ++i)
        colors.colors[i] = i % 4 == 3 ? 1 : static_cast<float>(random() % 256) / 255;
      EXPECT_OK(direct.Commit(Edit().WriteInstances("cells", colors).Volatile()));
    }
  });
  View view = Must(Enter().OpenView({.shot = {320, 240}, .stream = {.max_fps = 30}}));
  // The medians of 15 frames: their bytes, and how many revisions behind they are as they arrive.
  const auto measure = [&] {
    std::array<std::vector<uint64_t>, 2> samples;
    for (int i = 0; i < 15; ++i) {
      const Packet packet = Must(view.Next());
      samples[0].push_back(packet.data.size());
      samples[1].push_back(Must(direct.Info()).position.revision - packet.info.position.revision);
    }
    for (auto& values : samples) std::ranges::sort(values);
    return std::pair(samples[0][7], samples[1][7]);
  };
  const uint64_t full = measure().first;
  ASSERT_GT(full * 8 * 30, 5'000'000) << "the picture must need far more than the link will have";
  network.Throttle(1e6);
  EXPECT_TRUE(Eventually([&] { return measure().first < full / 3; }));
  // Three whole frames in the queue would be twenty revisions or more.
  EXPECT_TRUE(Eventually([&] { return measure().second < 8; }));
  network.Throttle(0);
  EXPECT_TRUE(Eventually([&] { return measure().first > full * 3 / 4; }));
}

}  // namespace

}  // namespace scenecast::test
