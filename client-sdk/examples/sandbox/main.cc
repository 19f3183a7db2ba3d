// Balls and crates for any number of viewers to drag and throw. The server does the dragging, so
// this only builds the scene "sandbox", answers its buttons and sounds its impacts.
//
//   scenecast-sandbox [PICTURE.png]    with a file, it saves a picture and ends

#include <iostream>
#include <thread>

#include "impacts.h"
#include "world.h"

namespace sandbox {
namespace {

struct Action {
  const char* button;
  const char* key;
  const char* gamepad;
};
constexpr std::array<Action, 7> kActions = {{{"Ball", "1", "a"},
                                             {"Crate", "2", "x"},
                                             {"Reset", "3", "start"},
                                             {"Gravity", "4", "b"},
                                             {"Night", "5", "y"},
                                             {"Effects", "6", "back"},
                                             {"Lift", "7", "rightshoulder"}}};

// Empty for none.
std::string ActionOf(const sc::InputEvent& event) {
  if (event.kind == sc::InputEventKind::kPressed) return event.touch->button;
  const auto* key = event.input ? std::get_if<sc::KeyInput>(&event.input->kind) : nullptr;
  const auto* pad = event.input ? std::get_if<sc::GamepadInput>(&event.input->kind) : nullptr;
  for (const Action& action : kActions) {
    if ((key != nullptr && key->down && key->name == action.key) ||
        (pad != nullptr && pad->value > 0 && pad->control == action.gamepad))
      return action.button;
  }
  return "";
}

class Sandbox {
 public:
  explicit Sandbox(const sc::RemoteScene& scene) : world_(scene) {}

  sc::Edit Do(const std::string& action) {
    sc::Edit edit;
    if (action == "Ball" || action == "Crate") {
      world_.Spawn(action == "Crate", edit);
      return edit;
    }
    if (action == "Reset") world_.Build(edit);
    if (bool* on = SwitchOf(action)) *on = !*on;
    world_.Show(switches_, edit);
    for (size_t i = 0; i < kActions.size(); ++i) {
      const char* name = kActions.at(i).button;
      const bool* on = SwitchOf(name);
      edit.SetNode(name,
                   {.overlay = sc::Overlay{
                        .anchor = {(static_cast<double>(i) + 0.5) / kActions.size(), 1},
                        .pivot = {0.5, 1},
                        .offset = {0, -10},
                        .size = {0, 40},
                        .stretch = {0.93 / kActions.size(), 0},
                        .background = sc::Rgb(on != nullptr && *on ? 0x2060c0 : 0x10141c, 0.9),
                        .corner_radius = 8,
                        .text = sc::Text{.content = name, .size = 14},
                        .button = true}});
    }
    return edit;
  }

 private:
  // Null if it is no switch.
  bool* SwitchOf(const std::string& name) {
    if (name == "Gravity") return &switches_.gravity;
    if (name == "Night") return &switches_.night;
    if (name == "Effects") return &switches_.effects;
    return name == "Lift" ? &switches_.lift : nullptr;
  }

  World world_;
  Switches switches_;
};

void SoundImpacts(const std::stop_token& stop, const sc::RemoteScene& scene) try {
  std::optional<Impacts> impacts(scene);
  sc::ContactWatch contacts = scene.WatchContacts().value();
  while (!stop.stop_requested()) {
    const absl::StatusOr<sc::ContactEvents> batch = contacts.Next(std::chrono::milliseconds(200));
    if (absl::IsDeadlineExceeded(batch.status())) continue;
    sc::Edit edit;
    impacts->Play(batch.value(), edit);
    // The server forgets an upload that no node has used for a while. Any other refusal, as of a
    // node that a viewer has locked, costs only these sounds.
    if (!edit.empty() &&
        sc::ErrorReason(scene.Commit(edit.Volatile()).status()) == "ASSET_NOT_FOUND")
      impacts.emplace(scene);
  }
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << "the impacts are silent from now on: " << error.status().message() << "\n";
}

absl::Status Run(const char* picture) {
  const sc::RemoteScene scene =
      sc::Client::Connect({.author = "sandbox"}).value().OpenScene("sandbox").value();
  Sandbox sandbox(scene);
  if (picture != nullptr)
    return scene
        .Render({.edit = sandbox.Do("Reset").SetScene({.clock = sc::ClockMode::kManual}).Step(1.3)})
        .value()
        .Save(picture);
  sc::InputWatch input = scene.WatchInput({.no_moves = true}).value();
  scene.Commit(sandbox.Do("Reset")).value();
  const std::jthread sounds(SoundImpacts, scene);
  std::cout << "the scene sandbox is ready" << std::endl;
  while (true) {
    const absl::StatusOr<sc::InputEvents> batch = input.Next();
    if (absl::IsDeadlineExceeded(batch.status())) continue;
    for (const sc::InputEvent& event : batch.value().events) {
      const std::string action = ActionOf(event);
      // A viewer may have edited the scene, so that this fails until the next reset.
      const absl::Status done =
          action.empty() ? absl::OkStatus() : scene.Commit(sandbox.Do(action)).status();
      if (!done.ok()) std::cerr << done.message() << "\n";
    }
  }
}

}  // namespace
}  // namespace sandbox

int main(int argc, char** argv) try {
  const absl::Status saved = sandbox::Run(argc > 1 ? argv[1] : nullptr);
  std::cout << (saved.ok() ? "wrote " + std::string(argv[1]) : saved.message()) << "\n";
  return saved.ok() ? 0 : 1;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << "scenecast-sandbox: " << error.status().message() << "\n";
  return 1;
}
