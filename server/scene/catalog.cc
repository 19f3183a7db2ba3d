#include "server/scene/catalog.h"

#include "server/base/telemetry/log.h"
#include "server/components/animation/playback.h"
#include "server/persistence/scene_decoding.h"
#include "server/scene/past_scene.h"
#include "server/transaction/live_state.h"
#include "server/transaction/revert.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

absl::StatusOr<std::shared_ptr<Scene>> Open(const std::string& name,
                                            const store::WriteLease& write_lease,
                                            const Services& services) {
  ASSIGN_OR_RETURN(const store::StoredScene stored, services.store->Load(write_lease));
  ASSIGN_OR_RETURN(const std::string lineage, services.store->Lineage());
  ASSIGN_OR_RETURN(SceneState state, Decode(stored, services));
  // A database that has failed over may have lost commits, as a crash loses volatile ones.
  state.head.set_loose(state.head.loose() || state.head.lineage() != lineage);
  state.head.set_lineage(lineage);
  const v1::StoredHead head = state.head;
  auto scene = std::make_shared<Scene>(name, head.expire_after_seconds(), services);
  RETURN_IF_ERROR(scene->Load(std::move(state)));
  RETURN_IF_ERROR(scene->persistence().Resume(write_lease, stored, head));
  return scene;
}

// For a copy, whose records are all written at its one revision.
void StartFrom(v1::StoredLiveState live, SceneState& state) {
  Rebase(PositionOf(state.head.position()), live);
  state.head.mutable_position()->set_tick(live.tick());
  state.head.set_clock_remainder(live.clock_remainder());
  RecordTable records(state.records.begin(), state.records.end());
  for (const v1::StoredChange& motion : live.motions()) {
    RecordRef& node = records.at({Kind::kNode, motion.change().node_id()});
    node = WithMotion(*node, motion);
  }
  state.records.assign(records.begin(), records.end());
  state.extras.simulation.Swap(live.mutable_simulation());
}

}  // namespace

bool ForgetOldestReplacedAsset(const Catalog& catalog) {
  std::shared_ptr<Scene> holder;
  ReplacedAsset oldest{.replaced = Instant::max()};
  for (const std::shared_ptr<Scene>& scene : catalog.Loaded()) {
    if (auto asset = scene->history().OldestReplacedAsset();
        asset && asset->replaced < oldest.replaced) {
      oldest = *std::move(asset);
      holder = scene;
    }
  }
  if (holder != nullptr) holder->history().ForgetAsset(oldest.digest);
  return holder != nullptr;
}

absl::Status ShuttingDown() {
  return wire::Error(v1::REASON_SHUTTING_DOWN, "the server is shutting down");
}

absl::Status NoSuchScene(const std::string& name, const std::vector<std::string>& known,
                         const Scope& scope) {
  wire::NearestName nearest(name);
  for (const std::string& other : known) {
    if (!scope || scope(other)) nearest.Consider(other);
  }
  return wire::Error(v1::REASON_SCENE_NOT_FOUND,
                     fmt::format("there is no scene {}{}", wire::Quoted(name), nearest.Hint()));
}

absl::Status Gone(const std::string& name, const char* fate) {
  return wire::Error(v1::REASON_SCENE_NOT_FOUND,
                     fmt::format("scene {} {}", wire::Quoted(name), fate));
}

absl::StatusOr<v1::CreateSceneResponse> Existing(const v1::CreateSceneRequest& request,
                                                 const Scene& scene) {
  if (!request.allow_existing()) {
    return wire::Error(v1::REASON_ALREADY_EXISTS,
                       fmt::format("scene {} exists already", wire::Quoted(request.scene())));
  }
  v1::CreateSceneResponse response;
  *response.mutable_info() = scene.Info();
  return response;
}

std::optional<Position> ConditionOf(const v1::DeleteSceneRequest& request) {
  if (!request.has_unchanged_since()) return std::nullopt;
  return PositionOf(request.unchanged_since());
}

v1::SceneInfo* AddToPage(const v1::ListScenesRequest& request, v1::ListScenesResponse& page) {
  const int size =
      request.page_size() == 0 ? 100 : static_cast<int>(std::min(request.page_size(), 1000U));
  if (page.scenes_size() < size) return page.add_scenes();
  page.set_next_page_token(page.scenes(size - 1).name());
  return nullptr;
}

absl::StatusOr<std::shared_ptr<Scene>> OpenStored(const std::string& name,
                                                  const store::WriteLease& write_lease,
                                                  const Services& services) {
  absl::StatusOr<std::shared_ptr<Scene>> scene = Open(name, write_lease, services);
  if (scene.ok() || absl::IsUnavailable(scene.status()) || absl::IsCancelled(scene.status()))
    return scene;
  const std::string cause(scene.status().message());
  telemetry::Log(telemetry::Level::kError, "a stored scene does not open",
                 {{"scene", name}, {"error", cause}});
  return wire::Error(
      absl::IsResourceExhausted(scene.status()) ? v1::REASON_LIMIT_EXCEEDED
                                                : v1::REASON_DATA_DAMAGED,
      fmt::format("the stored scene {} does not open: {}", wire::Quoted(name), cause));
}

absl::StatusOr<Checkpoint> ContentToCopy(Scene& source, const v1::CreateSceneRequest& request) {
  if (request.has_moment()) return ContentAt(source, request.moment(), request.live());
  if (request.checkpoint().empty()) return ContentOf(source, request.live());
  ASSIGN_OR_RETURN(const auto found, source.checkpoints().Find("checkpoint", request.checkpoint()));
  return *found;
}

absl::StatusOr<std::shared_ptr<Scene>> NewScene(
    const v1::CreateSceneRequest& request, const Services& services,
    const std::function<absl::StatusOr<Checkpoint>()>& source) {
  auto scene = std::make_shared<Scene>(request.scene(), request.expire_after_seconds(), services);
  const bool chooses = request.has_moment() || request.live();
  if (request.copy_of().empty() && request.checkpoint().empty() && !chooses) return scene;
  if (chooses && !request.checkpoint().empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "checkpoint",
                            "is set with moment or live; give only one");
  absl::StatusOr<Checkpoint> content = source();
  if (!content.ok()) return wire::InContext("copy_of", content.status());
  SceneState state{.records = std::move(content->records)};
  RETURN_IF_ERROR(MemoryBudget::Account(services.scene_memory)
                      .Resize(TotalsOf(state.records).EstimatedBytes()));
  state.head.mutable_position()->set_revision(1);
  for (auto& entry : state.records)
    entry.second = WithPlayback(nullptr, Reinstated(*entry.second, nullptr, 1), {.revision = 1});
  if (content->live_state != nullptr) StartFrom(*content->live_state, state);
  RETURN_IF_ERROR(scene->Load(std::move(state)));
  return scene;
}

}  // namespace scenecast::scene
