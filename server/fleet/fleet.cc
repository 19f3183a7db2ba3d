#include "server/fleet/fleet.h"

#include "scenecast/v1/fleet.grpc.pb.h"
#include "server/fleet/redirect_status.h"
#include "server/model/field_rules.h"
#include "server/persistence/scene_decoding.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

// After its last view.
constexpr std::chrono::seconds kFollowerLingers(2);

}  // namespace

Fleet::Fleet(const scene::Services& services, store::SharedStore& store,
             CredentialSource credentials)
    : services_(services),
      store_(store),
      peers_(std::move(credentials), store.database->secret()) {}

absl::StatusOr<v1::CreateSceneResponse> Fleet::Create(const v1::CreateSceneRequest& request,
                                                      const absl::Status& may_create,
                                                      const scene::RoutingContext& routing) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  const absl::StatusOr<SceneRef> found = ownership_.Find(request.scene(), routing);
  if (found.ok()) return scene::Existing(request, **found);
  if (!absl::IsNotFound(found.status())) return found.status();
  RETURN_IF_ERROR(may_create);
  ASSIGN_OR_RETURN(const SceneRef scene, scene::NewScene(request, services_, [&] {
                     return ContentToCopy(request, routing.scope);
                   }));
  RETURN_IF_ERROR(ownership_.Add(scene, request.ephemeral()));
  v1::CreateSceneResponse response;
  response.set_created(true);
  *response.mutable_info() = scene->Info();
  return response;
}

absl::StatusOr<scene::Checkpoint> Fleet::ContentToCopy(const v1::CreateSceneRequest& request,
                                                       const scene::Scope& scope) {
  const absl::StatusOr<SceneRef> source = ownership_.Find(request.copy_of(), {scope});
  if (source.ok()) return scene::ContentToCopy(**source, request);
  const std::optional<store::Member> owner = OwnerIn(source.status());
  if (!owner) return source.status();

  ASSIGN_OR_RETURN(const auto call, peers_.Begin(*owner));
  v1::CopySceneRequest wanted;
  wanted.set_scene(request.copy_of());
  wanted.set_checkpoint(request.checkpoint());
  if (request.has_moment()) *wanted.mutable_moment() = request.moment();
  wanted.set_live(request.live());
  const auto reader = v1::Fleet::NewStub(call->channel)->CopyScene(call->context.get(), wanted);
  store::Pieces pieces;
  for (v1::CopySceneResponse response; reader->Read(&response);)
    pieces.push_back(std::move(*response.mutable_piece()));
  const absl::Status status = call->StatusOf(reader->Finish());
  RETURN_IF_ERROR(absl::IsUnavailable(status) ? Moved(request.copy_of(), "is changing hands")
                                              : status);
  ASSIGN_OR_RETURN(scene::Checkpoint content, scene::DecodeCheckpoint(pieces, services_));
  // During an upgrade, an owner that knows no history sends its present state, with no position.
  if ((request.has_moment() || request.live()) && !content.info.has_position())
    return wire::Error(v1::REASON_NOT_STORED, "the server that has the scene is too old for this");
  return content;
}

absl::StatusOr<SceneRef> Fleet::Find(const std::string& name,
                                     const scene::RoutingContext& routing) {
  absl::StatusOr<SceneRef> found = ownership_.Find(name, routing);
  const std::optional<store::Member> owner =
      routing.may_follow ? OwnerIn(found.status()) : std::nullopt;
  if (!owner) return found;
  found = Follow(name, *owner);
  return absl::IsUnavailable(found.status()) && !IsMoved(found.status())
             ? Moved(name, "is changing hands")
             : found;
}

absl::StatusOr<SceneRef> Fleet::Follow(const std::string& name, const store::Member& owner) {
  auto turn = following_.Lock(name);
  std::unique_lock lock(followers_mutex_);
  const auto found = followers_.find(name);
  const std::shared_ptr<Follower> known = found == followers_.end() ? nullptr : found->second;
  lock.unlock();
  if (known != nullptr && known->owner() == owner.id && known->scene()->status().ok()) {
    turn = nullptr;
    known->scene()->Touch();
    // A view's first frame shows all that was committed before it opened, here as at the owner.
    if (known->CatchUp()) return known->scene();
    return Moved(name, "has an owner that does not answer");
  }
  ASSIGN_OR_RETURN(const auto call, peers_.Begin(owner));
  ASSIGN_OR_RETURN(const auto follower, Follower::Start(name, call, services_, lease()));
  follower->scene()->Touch();
  lock.lock();
  followers_[name] = follower;
  lock.unlock();
  return follower->scene();
}

absl::Status Fleet::Delete(const v1::DeleteSceneRequest& request,
                           const scene::RoutingContext& routing) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  return ownership_.Delete(request, routing);
}

absl::StatusOr<v1::ListScenesResponse> Fleet::List(const v1::ListScenesRequest& request,
                                                   const scene::Scope& scope) {
  constexpr int64_t kRows = 1024;
  v1::ListScenesResponse page;
  for (std::string after = request.page_token();;) {
    ASSIGN_OR_RETURN(const std::vector<store::Leases::Listed> rows,
                     store_.leases.List(after, kRows));
    for (const store::Leases::Listed& listed : rows) {
      if (scope && !scope(listed.name)) continue;
      v1::SceneInfo* info = scene::AddToPage(request, page);
      if (info == nullptr) return page;
      *info = InfoOf(listed);
    }
    if (rows.size() < kRows) return page;
    after = rows.back().name;
  }
}

v1::SceneInfo Fleet::InfoOf(const store::Leases::Listed& listed) const {
  v1::SceneInfo info;
  if (const SceneRef scene = ownership_.Peek(listed.name)) {
    info = scene->Info();
  } else if (!info.ParseFromString(listed.summary)) {
    info.Clear();
  }
  info.set_name(listed.name);
  info.set_server(listed.owner_address);
  if (listed.owner_address.empty()) info.clear_open_views();
  return info;
}

void Fleet::DropFollowers(bool all) {
  // Each waits for its threads, so they go after the lock.
  std::vector<std::shared_ptr<Follower>> dropped;
  const std::lock_guard lock(followers_mutex_);
  std::erase_if(followers_, [&](const auto& entry) {
    const scene::Scene& scene = *entry.second->scene();
    const bool drop = all || !scene.status().ok() ||
                      (!scene.published().viewed() &&
                       services_.now() > scene.published().last_used() + kFollowerLingers);
    if (drop) dropped.push_back(entry.second);
    return drop;
  });
}

void Fleet::Sweep() {
  ownership_.Sweep();
  const std::unique_lock collecting(collecting_mutex_, std::try_to_lock);
  if (!collecting) return;
  DropFollowers(/*all=*/false);
  const Instant now = services_.now();
  if (!membership_.established()) {
    // The others must first have said which blobs they still hold.
    next_collection_ = std::max(next_collection_, After(now, 3 * lease().count()));
    return;
  }
  // Each is tried again in time.
  store_.leases.DeleteExpired(membership_.in_touch_for()).IgnoreError();
  if (now < next_collection_) return;
  const Seconds retention(services_.limits.asset_retention_seconds);
  next_collection_ = After(now, retention.count() / 4);
  store_.blobs.Collect(std::max(retention, 3 * lease())).IgnoreError();
}

absl::Status Fleet::CloseAll() {
  absl::Status saved = ownership_.CloseAll();
  DropFollowers(/*all=*/true);
  return saved;
}

std::vector<telemetry::Reading> Fleet::Readings() const {
  constexpr bool kCounter = true;
  const std::lock_guard lock(followers_mutex_);
  return {
      {"fleet_servers", membership_.servers()},
      {"has_lease", membership_.Term().ok() ? 1U : 0U},
      {"leases_lost", membership_.terms_lost(), kCounter},
      {"followed_scenes", followers_.size()},
      {"scenes_loaded", ownership_.loads(), kCounter},
      {"scenes_handed_over", ownership_.handovers(), kCounter},
      {"calls_forwarded", forwarded_, kCounter},
  };
}

}  // namespace scenecast::fleet
