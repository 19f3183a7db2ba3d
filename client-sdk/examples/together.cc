// Two people in one scene: presence, a mirror, a lock, undo, a node that leaves with its owner, and
// a checkpoint. They are two clients, which would usually be two programs.

#include <iostream>

#include <scenecast/scenecast.h>

namespace sc = scenecast;

namespace {

sc::RemoteScene Enter(const std::string& name) {
  return sc::Client::Connect({.author = name}).value().OpenScene("together").value();
}

void Tell(const std::string& attempt, const absl::StatusOr<sc::CommitResponse>& answer) {
  std::cout << attempt << ": " << (answer.ok() ? "done" : sc::ErrorReason(answer.status())) << "\n";
}

}  // namespace

int main() try {
  const sc::RemoteScene ada = Enter("ada");
  const sc::Presence present = ada.Join().value();
  const sc::Mirror mirror = ada.OpenMirror().value();
  ada.Commit(sc::Edit().ClearScene().SetNode("crate", {.mesh = sc::Mesh{sc::Box{}}})).value();
  if (ada.ListCheckpoints().value().empty()) ada.CreateCheckpoint("start").value();
  {
    const sc::RemoteScene bo = Enter("bo");
    const sc::Presence visiting = bo.Join(sc::FreeCamera{.position = {0, 2, 5}}).value();
    const sc::Edit point = sc::Edit().SetNode("pointer", {}).OwnNode("pointer");
    if (!mirror.WaitFor(bo.Commit(point).value().position).ok()) return 1;
    std::cout << visiting.roster().members.size() << " are here, and ada sees "
              << mirror.Read().scene.nodes.size() << " nodes\n";

    const sc::Edit lift = sc::Edit().UpdateNode("crate", {.position = {0, 1, 0}});
    Tell("ada locks and lifts", ada.Commit(sc::Edit(lift).LockNode("crate", 5)));
    Tell("bo lifts", bo.Commit(lift));
    Tell("ada unlocks", ada.Commit(sc::Edit().UnlockNode("crate")));
    Tell("bo paints", bo.Commit(sc::Edit().UpdateNode("crate", {.tint = sc::Rgb(0xff0000)})));
    Tell("ada undoes her lift", ada.Commit(sc::Edit().Undo()));
    Tell("ada undoes making the crate", ada.Commit(sc::Edit().Undo()));
  }
  if (!mirror.WaitFor(ada.Info().value().position).ok()) return 1;
  std::cout << "bo has left, and the pointer " << (mirror.FindNode("pointer") ? "stays" : "too")
            << "\n";
  Tell("ada restores", ada.Commit(sc::Edit().RestoreCheckpoint("start")));
  return 0;
} catch (const absl::BadStatusOrAccess& error) {
  std::cerr << error.status().message() << "\n";
  return 1;
}
