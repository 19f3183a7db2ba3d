// An island of blocks to walk on, mine and build, in the scene "voxels". Each viewer gets a player.
//
//   scenecast-voxels [PICTURE.png]    with a file, it saves a picture and ends

#include <functional>
#include <iostream>

#include "player.h"
#include "sounds.h"

namespace voxels {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double kSecondsInADay = 600;
constexpr double kMorning = 0.13;

class Game {
 public:
  explicit Game(sc::RemoteScene scene) : scene_(std::move(scene)) { Build(); }

  // Sends the whole world as it now is, with every player back at the spawn.
  void Build() {
    sc::Edit edit;
    BuildScenery(scene_, terrain_, edit);
    sounds_.emplace(scene_).Build(edit);
    terrain_.ChangeAll();
    SendChunks(terrain_, edit);
    SetWeather(day_, raining_, edit);
    const std::map<std::string, Player> earlier = std::exchange(players_, {});
    for (const auto& [viewer, player] : earlier) Spawn(player.joined(), edit);
    scene_.Commit(edit).value();
  }

  void Take(const sc::InputEvent& event) {
    if (event.kind == sc::InputEventKind::kJoined) {
      sc::Edit edit;
      Spawn(event, edit);
      scene_.Commit(edit).value();
    }
    const auto found = players_.find(event.viewer);
    if (found == players_.end()) return;
    Player& player = found->second;
    if (event.kind == sc::InputEventKind::kLeft) {
      const std::string id = player.id();
      players_.erase(found);
      scene_.Commit(sc::Edit().DeleteNode(id + " cursor").DeleteSubtree(id)).value();
      return;
    }
    const Player::Wish wish = player.Take(event);
    if (wish == Player::Wish::kMine || wish == Player::Wish::kPlace)
      Dig(player, wish == Player::Wish::kPlace);
    if (wish == Player::Wish::kRain) raining_ = !raining_;
    if (wish == Player::Wish::kTime) day_ += 0.125;
    if (wish == Player::Wish::kRain || wish == Player::Wish::kTime) weather_age_ = HUGE_VAL;
  }

  void Update(double seconds) {
    sc::Edit edit;
    day_ = glm::fract(day_ + seconds / kSecondsInADay);
    if ((weather_age_ += seconds) > 1) {
      weather_age_ = 0;
      SetWeather(day_, raining_, edit);
    }
    const std::string news = std::to_string(static_cast<int>(6 + 24 * day_) % 24) + ":00, " +
                             std::to_string(players_.size()) + " playing";
    for (auto& [viewer, player] : players_) {
      const bool swam = player.swims();
      const sc::NodePose pose = scene_.GetPoses({player.id()}).value().poses.at(0);
      player.Update(terrain_, pose, Target(player, false), seconds, news, raining_, edit);
      if (player.swims() && !swam) sounds_->Splash(*pose.position, edit);
    }
    if (!edit.empty()) scene_.Commit(edit.Volatile()).value();
  }

 private:
  void Spawn(const sc::InputEvent& joined, sc::Edit& edit) {
    // Side by side, so that they do not stand on one another.
    const glm::dvec3 place =
        terrain_.spawn() + glm::dvec3(static_cast<double>(joined_++ % 3) - 1, 1, 0);
    players_.try_emplace(joined.viewer, joined, place, edit);
  }

  // The block that the player looks at, or with `before` the air in front of it.
  std::optional<glm::ivec3> Target(const Player& player, bool before) const {
    const sc::Hit hit = scene_.CastRay(player.Gaze(), sc::RayTarget::kColliders).value();
    if (hit.node.empty()) return std::nullopt;
    return glm::floor(*hit.point + *hit.normal * (before ? 0.5 : -0.5));
  }

  void Dig(const Player& player, bool places) {
    const std::optional<glm::ivec3> block = Target(player, places);
    const auto in_the_way = [&](const auto& entry) { return entry.second.IsIn(*block); };
    if (!block || (places && std::ranges::any_of(players_, in_the_way)) ||
        !terrain_.Set(*block, places ? player.holding() : Block::kAir))
      return;
    sc::Edit edit;
    SendChunks(terrain_, edit);
    sounds_->Dig(glm::dvec3(*block) + 0.5, places, edit);
    if (!places) edit.SpawnEffect({.effect = "debris", .position = glm::dvec3(*block) + 0.5});
    scene_.Commit(edit).value();
  }

  const sc::RemoteScene scene_;
  Terrain terrain_;
  // Each build uploads them again, since the server may have lost them.
  std::optional<Sounds> sounds_;
  std::map<std::string, Player> players_;
  size_t joined_ = 1;
  double day_ = kMorning;
  double weather_age_ = 0;
  bool raining_ = false;
};

// A viewer may have deleted or changed a node that the game needs.
void Mending(Game& game, const std::function<void()>& step) try {
  step();
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << "building the world again: " << error.status().message() << "\n";
  game.Build();
}

absl::Status Run(const char* picture) {
  const sc::RemoteScene scene = sc::Client::Connect({.author = "voxels"})
                                    .value()
                                    .OpenScene("voxels", {.ephemeral = true})
                                    .value();
  Game game(scene);
  if (picture != nullptr)
    return scene.Render({.shot = {.width = 1280, .height = 720, .quality = sc::Quality::kBalanced}})
        .value()
        .Save(picture);
  sc::InputWatch input = scene.WatchInput().value();
  std::cout << "the scene voxels is ready" << std::endl;
  for (Clock::time_point last = Clock::now();;) {
    // Input is answered as it comes, and the rest about 30 times a second.
    const absl::StatusOr<sc::InputEvents> batch = input.Next(std::chrono::milliseconds(33));
    for (size_t i = 0; !absl::IsDeadlineExceeded(batch.status()) && i < batch.value().events.size();
         ++i)
      Mending(game, [&] { game.Take(batch->events[i]); });
    const Clock::time_point now = Clock::now();
    const std::chrono::duration<double> passed = now - std::exchange(last, now);
    Mending(game, [&] { game.Update(passed.count()); });
  }
}

}  // namespace
}  // namespace voxels

int main(int argc, char** argv) try {
  const absl::Status saved = voxels::Run(argc > 1 ? argv[1] : nullptr);
  std::cout << (saved.ok() ? "wrote " + std::string(argv[1]) : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << "scenecast-voxels: " << error.status().message() << "\n";
  return 1;
}
