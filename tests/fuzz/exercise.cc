#include "tests/fuzz/exercise.h"

#include <google/protobuf/util/message_differencer.h>
#include <scenecast/edit.h>
#include <scenecast/scene_file.h>

#include "server/scene/durable/scene_state.h"
#include "server/scene/scene.h"
#include "server/scene/sharing/changes.h"
#include "tests/fuzz/random_message.h"
#include "wire/changes.h"

namespace scenecast::fuzz {
namespace {

using google::protobuf::util::MessageDifferencer;

v1::Scene ContentOf(const scene::Records& records) {
  v1::Scene content;
  for (const auto& [key, record] : records) {
    if (key.kind == scene::Kind::kSettings) record->WriteTo(content);
    if (key.kind == scene::Kind::kMaterial) record->WriteTo((*content.mutable_materials())[key.id]);
    if (key.kind == scene::Kind::kNode) record->WriteTo((*content.mutable_nodes())[key.id]);
  }
  return content;
}

class Subject {
 public:
  void Commit(const v1::CommitRequest& request, size_t client = 0, bool try_undo = false) {
    const v1::Scene before = content_;
    const bool accepted = Send(request, client);
    outcome.accepted += accepted ? 1 : 0;
    if (!accepted) Expect(before, "a refused commit changed the scene");
    if (!accepted || !try_undo || request.is_volatile() ||
        MessageDifferencer::Equals(before, content_))
      return;
    const v1::Scene after = content_;
    const bool undoes = request.operations(0).has_undo();
    if (!Send((undoes ? Edit().Redo() : Edit().Undo()).request(), client))
      outcome.problem = "an undo was refused";
    Expect(before, "an undo did not reverse its commit");
    if (!Send((undoes ? Edit().Undo() : Edit().Redo()).request(), client))
      outcome.problem = "a redo was refused";
    Expect(after, "a redo did not repeat its commit");
  }

  void Checkpoint(const std::string& name) { scene_->CreateCheckpoint(name).IgnoreError(); }

  void CheckStoredForm() {
    scene::SceneState state{.records = scene_->Snapshot().changes};
    const auto loaded = scene::Decode({.snapshot = scene::Encode(state, {})}, cache_, {});
    if (!loaded.ok()) outcome.problem = loaded.status().ToString();
    if (loaded.ok()) Expect(ContentOf(loaded->records), "the stored form differs");
  }

  Outcome outcome;

 private:
  bool Send(v1::CommitRequest request, size_t client) {
    request.set_token(tokens_.at(client));
    request.set_sequence(++sequence_);
    const uint64_t revision = scene_->position().revision;
    const bool accepted = scene_->Commit(request).ok();
    content_ = ContentOf(scene_->Snapshot().changes);
    const auto revisions = scene_->RevisionsAfter(revision, 1, {}).value();
    for (size_t i = 0; !revisions.empty() && i < revisions[0]->changes.size(); ++i) {
      const scene::Altered& altered = revisions[0]->changes[i];
      v1::Change change;
      scene::WriteChange(altered.key, altered.before.get(), altered.after.get(), {}, change);
      wire::ApplyChange(change, mirror_);
    }
    Expect(mirror_, "the mirror differs");
    return accepted;
  }

  void Expect(const v1::Scene& wanted, const char* problem) {
    if (!outcome.problem.empty() || MessageDifferencer::Equals(wanted, content_)) return;
    outcome.problem =
        problem + (":\n" + wanted.DebugString()) + "is not\n" + content_.DebugString();
  }

  // Low enough that each input is quick.
  const Limits limits_{
      .max_particles = 20'000, .max_particle_work = 5'000'000, .max_step_seconds = 20};
  MemoryBudget memory_{limits_};
  store::BlobStore blobs_{limits_, memory_, SteadyNow};
  assets::AssetCache cache_{limits_, memory_, blobs_};
  const std::shared_ptr<scene::Scene> scene_ = std::make_shared<scene::Scene>(
      "fuzz", 0, scene::Services{limits_, cache_, [] { return Instant(); }});
  const std::array<std::string, 2> tokens_ = {scene_->connections().Open("one").value(),
                                              scene_->connections().Open("two").value()};
  uint64_t sequence_ = 0;
  v1::Scene content_;
  v1::Scene mirror_;
};

}  // namespace

Outcome ExerciseCommits(std::string_view bytes) {
  Subject subject;
  const Instances two{.positions = {0, 0, 0, 1, 0, 0}};
  subject.Commit(Edit()
                     .SetScene({.clock = ClockMode::kManual})
                     .SetMaterial("a", {})
                     .SetNode("a", {.mesh = Mesh{Box{}, "a"}, .instances = two})
                     .SetNode("b", {.parent = "a", .emitter = Emitter{.rate = 20}})
                     .SetNode("c", {.mesh = Mesh{Triangles{.positions = {0, 0, 0, 1, 0, 0, 0, 1, 0},
                                                           .joints = {0, 0, 1}},
                                                 {},
                                                 {},
                                                 {{"a"}, {"b", "a"}}}})
                     .request());
  for (int i = 0; i < 200 && !bytes.empty() && subject.outcome.problem.empty(); ++i) {
    const uint8_t kind = TakeByte(bytes);
    if (kind >= 248) subject.Checkpoint(std::string(1, "abcd"[kind % 4]));
    v1::CommitRequest request;
    request.set_is_volatile(kind % 16 == 15);
    if (kind % 16 == 14) FillRandomly(bytes, *request.add_preconditions());
    for (int count = kind % 8 == 5 ? 3 : 1; count > 0; --count)
      FillRandomly(bytes, *request.add_operations());
    subject.Commit(request, kind / 16 % 2, kind / 32 % 2 == 1);
  }
  subject.CheckStoredForm();
  return subject.outcome;
}

Outcome ExerciseSceneFile(std::string_view text) {
  const absl::StatusOr<SceneFile> file = SceneFile::Parse(text, "no-such-folder/fuzz.json");
  if (!file.ok()) return {};
  Subject subject;
  subject.Commit(Edit().SetScene(file->scene()).request());
  if (subject.outcome.accepted == 0) return subject.outcome;
  const absl::StatusOr<SceneFile> again =
      SceneFile::Parse(FormatScene(file->scene()), "again.json");
  if (!again.ok() || again->scene() != file->scene())
    return {"it does not read back as it was printed"};
  subject.Commit(Edit().Step(0.1).request());
  subject.CheckStoredForm();
  return subject.outcome;
}

}  // namespace scenecast::fuzz
