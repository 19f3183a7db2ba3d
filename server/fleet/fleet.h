// The scenes of a server that is one of several on a database. docs/operations/fleet.md tells how
// that works.
#pragma once

#include "server/base/telemetry/metrics_server.h"
#include "server/fleet/follower.h"
#include "server/fleet/scene_ownership.h"
#include "server/store/postgres/shared_store.h"

namespace scenecast::fleet {

// For a scene that another server owns, the error names that one, as in Elsewhere.
class Fleet final : public scene::Catalog {
 public:
  // `credentials` are for calls to the other servers.
  Fleet(const scene::Services& services, store::SharedStore& store, CredentialSource credentials);

  Membership& membership() { return membership_; }
  Peers& peers() { return peers_; }
  Seconds lease() const { return store_.leases.length(); }
  const std::string& self() const { return store_.leases.self(); }
  bool UnloadIdlest() { return ownership_.UnloadIdlest(); }
  void CountForwarded() { ++forwarded_; }
  std::vector<telemetry::Reading> Readings() const;

  absl::StatusOr<v1::CreateSceneResponse> Create(const v1::CreateSceneRequest& request,
                                                 const absl::Status& may_create,
                                                 const scene::RoutingContext& routing) override;
  absl::StatusOr<SceneRef> Find(const std::string& name,
                                const scene::RoutingContext& routing) override;
  absl::Status Delete(const v1::DeleteSceneRequest& request,
                      const scene::RoutingContext& routing) override;
  absl::StatusOr<v1::ListScenesResponse> List(const v1::ListScenesRequest& request,
                                              const scene::Scope& scope) override;
  size_t size() const override { return ownership_.size(); }
  // The database knows which blobs its scenes need.
  bool holds_its_blobs() const override { return true; }
  std::vector<SceneRef> Loaded() const override { return ownership_.Loaded(); }
  void Sweep() override;
  absl::Status CloseAll() override;

 private:
  absl::StatusOr<scene::Checkpoint> ContentToCopy(const v1::CreateSceneRequest& request,
                                                  const scene::Scope& scope);
  absl::StatusOr<SceneRef> Follow(const std::string& name, const store::Member& owner);
  v1::SceneInfo InfoOf(const store::Leases::Listed& listed) const;
  // With `all`, even those that have views.
  void DropFollowers(bool all);

  const scene::Services services_;
  store::SharedStore& store_;
  Peers peers_;
  Membership membership_{store_.leases, peers_};
  SceneOwnership ownership_{services_, store_.leases, membership_};
  std::atomic<uint64_t> forwarded_ = 0;
  std::mutex collecting_mutex_;
  // For Sweep.
  Instant next_collection_;

  NameLocks following_;
  mutable std::mutex followers_mutex_;
  std::map<std::string, std::shared_ptr<Follower>> followers_;
};

}  // namespace scenecast::fleet
