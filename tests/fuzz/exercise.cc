#include "tests/fuzz/exercise.h"

#include <google/protobuf/util/message_differencer.h>
#include <scenecast/edit.h>
#include <scenecast/scene_file.h>

#include "server/components/node/placement.h"
#include "server/history/replay.h"
#include "server/history/revision_log.h"
#include "server/history/seek.h"
#include "server/ipc/structs.h"
#include "server/persistence/scene_decoding.h"
#include "server/scene/scene.h"
#include "server/transaction/record_difference.h"
#include "tests/fuzz/follower_copy.h"
#include "tests/fuzz/random_message.h"
#include "tests/fuzz/worker_copy.h"
#include "tests/support/busy_scene.h"
#include "wire/protocol/changes.h"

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

void Replay(const scene::Revision& revision, v1::Scene& content) {
  for (const scene::RecordChange& altered : revision.changes) {
    v1::Change change;
    scene::WriteChange(altered.key, altered.before.get(), altered.after.get(), {}, change);
    wire::ApplyChange(change, content);
  }
}

bool SamePlace(const scene::Record& a, const scene::Record& b, uint64_t tick) {
  const auto place = [&](const scene::Record& node) {
    return ipc::Pack(node.simulated != nullptr ? *node.simulated : scene::PoseAt(node, tick));
  };
  return place(a) == place(b);
}

class Subject {
 public:
  Subject() { scene_->persistence().Create().IgnoreError(); }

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

  void Checkpoint(const std::string& name) { scene_->checkpoints().Create(name).IgnoreError(); }

  std::string LiveState() { return scene_->SnapshotWithLiveState().second.SerializeAsString(); }

  void CheckStoredForm() {
    scene::SceneState state{.records = scene_->published().Snapshot().changes};
    const auto loaded =
        scene::Decode({.snapshot = scene::Encode(state, {}).pieces}, scene_->services());
    if (!loaded.ok()) outcome.problem = loaded.status().ToString();
    if (loaded.ok()) Expect(ContentOf(loaded->records), "the stored form differs");
    CheckFollower();
    CheckWorker();
    CheckLog();
  }

  void Draw() {
    CheckWorker();
    if (outcome.problem.empty()) outcome.problem = worker_.Draw();
  }

  Outcome outcome;

 private:
  bool Send(v1::CommitRequest request, size_t client) {
    request.set_token(tokens_.at(client));
    request.set_sequence(++sequence_);
    const uint64_t revision = scene_->position().revision;
    const bool accepted = scene_->Commit(request).ok();
    content_ = ContentOf(scene_->published().Snapshot().changes);
    const auto revisions = scene_->history().RevisionsAfter(revision, 1, {}).value();
    if (!revisions.empty()) Replay(*revisions[0], mirror_);
    past_[scene_->position().revision] = content_;
    Expect(mirror_, "the mirror differs");
    // One client's commits pile up, and are then merged on their way.
    if (client == 0) CheckFollower();
    if (client == 0) CheckWorker();
    return accepted;
  }

  void CheckFollower() {
    if (const absl::Status status = follower_.CatchUp(); !status.ok())
      outcome.problem = "the follower failed: " + status.ToString();
    Expect(ContentOf(follower_.scene().published().Snapshot().changes), "the follower differs");
    if (outcome.problem.empty() && follower_.scene().position() != scene_->position())
      outcome.problem = "the follower is elsewhere";
    if (outcome.problem.empty() &&
        test::ParticleBytes(follower_.scene()) != test::ParticleBytes(*scene_))
      outcome.problem = "the follower has other particles";
  }

  void CheckWorker() {
    if (const absl::Status status = worker_.CatchUp(); !status.ok())
      outcome.problem = "the worker failed: " + status.ToString();
    const scene::Delta copy = worker_.Read();
    Expect(ContentOf(copy.changes), "the worker's copy differs");
    const scene::Delta shown = scene_->Follow()();
    const scene::RecordTable records(copy.changes.begin(), copy.changes.end());
    for (const auto& [key, record] : shown.changes) {
      const uint64_t later = shown.position.tick + 7;
      if (outcome.problem.empty() && key.kind == scene::Kind::kNode &&
          !SamePlace(*record, *records.at(key), later))
        outcome.problem = "the worker has " + key.id + " elsewhere";
    }
  }

  // History has each revision as it was. The next owner has the scene, and revisions that lead back
  // from it to what a watch once had.
  void CheckLog() {
    const auto segments =
        scene::SegmentList::Open(scene_->persistence(), scene_->published(), scene_->services());
    const v1::RevisionList list = scene::ListRevisions(**segments, {}).value();
    const v1::Scene present = content_;
    for (const v1::RevisionInfo& revision : list.revisions()) {
      v1::Moment moment;
      moment.set_revision(revision.position().revision());
      const auto found = scene::Seek(**segments, moment, scene_->services());
      if (!found.ok()) outcome.problem = "a revision does not load: " + found.status().ToString();
      if (found.ok()) content_ = ContentOf(found->state.records);
      Expect(past_.at(moment.revision()), "a past revision differs");
    }
    content_ = present;
    const auto replay = [&](const scene::RevisionRef& revision, scene::UndoStep) {
      content_ = past_.at(revision->number() - 1);
      Replay(*revision, content_);
      Expect(past_.at(revision->number()), "the log's revisions differ");
    };
    scene::ReplayRevisions(**segments, 0, UINT64_MAX, scene_->services(), replay).IgnoreError();
    content_ = present;
    scene_->Close(absl::CancelledError()).IgnoreError();
    const auto state = scene::Decode(store_.Load({}).value(), scene_->services());
    if (!state.ok()) outcome.problem = "the log does not load: " + state.status().ToString();
    if (state.ok()) Expect(ContentOf(state->records), "the log differs");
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
  SingleStore store_;
  const std::shared_ptr<scene::Scene> scene_ = std::make_shared<scene::Scene>(
      "fuzz", 0, scene::Services{limits_, cache_, [] { return Instant(); }, &store_});
  FollowerCopy follower_{*scene_};
  WorkerCopy worker_{scene_};
  const std::array<std::string, 2> tokens_ = {scene_->connections().Open("one").value(),
                                              scene_->connections().Open("two").value()};
  uint64_t sequence_ = 0;
  v1::Scene content_;
  v1::Scene mirror_;
  std::map<uint64_t, v1::Scene> past_ = {{0, {}}};
};

}  // namespace

Outcome ExerciseCommits(std::string_view bytes, bool draw) {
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
  if (draw) subject.Draw();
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
  subject.Draw();
  subject.CheckStoredForm();
  return subject.outcome;
}

Outcome ExerciseLiveState(std::string_view bytes, bool draw) {
  Subject subject;
  subject.Commit(test::BusyScene().request());
  subject.Commit(test::BusyStart().request());
  std::string state = subject.LiveState();
  while (!bytes.empty()) {
    const size_t high = TakeByte(bytes);
    const size_t place = (high << 8 | TakeByte(bytes)) % state.size();
    state[place] = static_cast<char>(TakeByte(bytes));
  }
  subject.outcome.accepted = 0;
  v1::CommitRequest request;
  request.add_operations()->mutable_restore_live_state()->set_data(state);
  subject.Commit(request);
  if (subject.outcome.accepted == 0) return subject.outcome;
  subject.Commit(Edit().Step(0.3).request());
  if (draw) subject.Draw();
  subject.CheckStoredForm();
  return subject.outcome;
}

}  // namespace scenecast::fuzz
