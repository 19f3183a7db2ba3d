#include "server/fleet/migration.h"

#include "server/persistence/scene_decoding.h"
#include "server/scene/scene.h"
#include "server/store/data_directory.h"
#include "server/store/postgres/shared_store.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

// False if it was there already.
absl::StatusOr<bool> CopyScene(const std::string& name, store::WriteLease write_lease,
                               const store::DataDirectory& from, store::SharedStore& to,
                               const Limits& limits) {
  MemoryBudget memory(limits);
  store::BlobStore blobs(limits, memory, SteadyNow, from.blobs.get());
  assets::AssetCache assets(limits, memory, blobs);
  const scene::Services services{limits, assets};
  ASSIGN_OR_RETURN(const store::StoredScene stored, from.scenes->Load(write_lease));
  ASSIGN_OR_RETURN(scene::SceneState state, scene::Decode(stored, services));
  ASSIGN_OR_RETURN(const scene::NeededAssets needed, scene::AssetsNeededBy(stored));
  store::PostgresStore::ImportedScene imported{
      .name = name,
      .expire_after_seconds = state.head.expire_after_seconds(),
      .log_start = stored.log_start,
      .log = {stored.log}};
  const scene::Position position = scene::PositionOf(state.head.position());
  imported.origin = fmt::format("{} {} {}", position.epoch, position.revision, position.tick);
  for (const scene::Checkpoint& checkpoint : state.checkpoints)
    imported.origin += " " + wire::DigestOf(checkpoint.info.SerializeAsString()).substr(0, 8);
  std::set<std::string> digests = needed.uploads;
  std::erase_if(digests, [&](const std::string& digest) { return !blobs.Has(digest); });
  for (const auto& [run, own] : needed.by_run) {
    imported.runs[run] = {run.empty() ? stored.snapshot : stored.checkpoints.at(run), own};
    digests.insert(own.begin(), own.end());
  }
  ASSIGN_OR_RETURN(const auto index, scene::IndexIn(stored.snapshot));
  for (int i = 0; index && i < index->segments_size(); ++i) {
    const std::string& digest = index->segments(i).digest();
    ASSIGN_OR_RETURN(auto bytes, from.scenes->ReadSegment(write_lease.scene, digest));
    if (bytes) imported.segments[digest] = *std::move(bytes);
  }
  ASSIGN_OR_RETURN(const auto missing, to.blobs.Keep({digests.begin(), digests.end()}));
  for (const std::string& digest : missing) {
    ASSIGN_OR_RETURN(const store::BlobRef blob, blobs.Find(digest));
    if (blob == nullptr) return store::MissingAsset("an asset", digest);
    RETURN_IF_ERROR(to.blobs.Write(digest, blob->bytes));
  }

  const auto scene = std::make_shared<scene::Scene>(name, imported.expire_after_seconds, services);
  RETURN_IF_ERROR(scene->Load(std::move(state)));
  v1::SceneInfo info = scene->Info();
  info.set_durable(true);
  imported.summary = info.SerializeAsString();
  return to.scenes.Import(imported);
}

}  // namespace

absl::Status CopyDataDirectory(const std::string& data_dir, const std::string& url,
                               const Limits& limits,
                               const std::function<void(const std::string&)>& report) {
  if (std::error_code error;
      !std::filesystem::exists(std::filesystem::path(data_dir) / "format", error))
    return absl::NotFoundError(data_dir + " is not a data directory");
  ASSIGN_OR_RETURN(const store::DataDirectory from, store::OpenDataDirectory(data_dir));
  ASSIGN_OR_RETURN(const auto to, store::SharedStore::Open(url, "", limits));
  ASSIGN_OR_RETURN(const auto scenes, from.scenes->List());
  size_t failed = 0;
  for (const auto& [name, write_lease] : scenes) {
    const absl::StatusOr<bool> copied = CopyScene(name, write_lease, from, *to, limits);
    if (absl::IsUnavailable(copied.status())) return copied.status();
    failed += copied.ok() ? 0 : 1;
    report(name + (!copied.ok() ? ": not copied: " + std::string(copied.status().message())
                   : *copied    ? ": copied"
                                : ": copied before"));
  }
  if (failed == 0) return absl::OkStatus();
  return absl::FailedPreconditionError(
      fmt::format("{} of {} scenes were not copied", failed, scenes.size()));
}

}  // namespace scenecast::fleet
