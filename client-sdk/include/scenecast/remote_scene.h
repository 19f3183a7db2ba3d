// One scene on a server.
#pragma once

#include <scenecast/edit.h>
#include <scenecast/event_watch.h>
#include <scenecast/frame.h>
#include <scenecast/particles.h>
#include <scenecast/pipeline.h>
#include <scenecast/presence.h>
#include <scenecast/scene_file.h>
#include <scenecast/view.h>
#include <scenecast/watch.h>

namespace scenecast {

class Connection;

// Called now and then on the calling thread, and last with `done` equal to `total`.
using Progress = std::function<void(uint64_t done, uint64_t total)>;

struct RenderOptions {
  Shot shot{.width = 1280, .height = 720};
  // PNG, JPEG or raw.
  Codec codec = Codec::kPng;
  // Wait for the scene to get this far. A commit that has returned is included anyway.
  Position min_position{};
  // Commit this first, in the same call: to step the clock and render, say.
  std::optional<Edit> edit{};
  bool depth = false;
  bool ids = false;
  Timeout timeout{};
  // With `ids`: tell the parts of models apart, as in "fox/head".
  bool part_ids = false;
  // Leave out the background and the sky. It needs PNG or raw.
  bool transparent = false;
  // In place of `depth` and `ids`: these with IDs that stay the same, normals and flow.
  Channels channels{};
  // Render the scene as it was then, as in `{{.revision = 12}}`.
  std::optional<Moment> moment{};
};

// As RenderOptions, for several shots of one state.
struct RenderManyOptions {
  std::vector<Shot> shots{};
  Codec codec = Codec::kPng;
  Position min_position{};
  std::optional<Edit> edit{};
  Channels channels{};
  bool transparent = false;
  std::optional<Moment> moment{};
};

struct SceneStills;

struct ApplyOptions {
  // Also remove what the file leaves out.
  bool replace = false;
  // Of the uploads, in bytes.
  Progress progress{};
  // For Apply: the version of the file that was applied last. Only what differs from it is
  // committed, and what it had and the file lacks is removed. It cannot be given with `replace`.
  std::optional<SceneFile> since{};
};

// For a checkpoint.
struct SaveOptions {
  // Also keep the scene's live state: the tick, the bodies' poses and velocities, particles,
  // spawned effects, trails, glides and the progress of animations.
  bool live = false;
};

struct ExportOptions {
  // As in SaveOptions.
  bool live = false;
  // Export the scene as it was then.
  std::optional<Moment> moment{};
};

// Which revisions to list. By default it is all that the scene retains.
struct HistoryQuery {
  uint64_t first = 0;
  std::optional<uint64_t> last{};
  // Only the newest of those.
  uint64_t most = UINT64_MAX;
  // Only those that changed this node.
  std::string node{};
};

struct Exported {
  // The export is not live, and the scene had live state.
  bool left_out_live_state = false;
};

// Which of a model's parts to list. By default it is all of them.
struct PartQuery {
  std::optional<PartFilter> where{};
  // Only this part's children or, if it is empty, the root parts.
  std::optional<std::string> parent{};
  uint32_t first_part = 0;
  uint32_t max_parts = UINT32_MAX;
  std::optional<Moment> moment{};
};

struct BoundsOptions {
  // Only these parts of the node's model.
  std::optional<PartFilter> where{};
  // As this shot shows it, with its hidden parts and its exploded view.
  std::optional<Shot> shot{};
  std::optional<Moment> moment{};
};

struct SharedLink {
  Link link;
  // For a browser. It holds the secret.
  std::string url;
  // The secret alone, which any client can use as its access token.
  std::string token;
};

// Thread-safe and cheap to copy. Every call fails with DEADLINE_EXCEEDED after the client's
// timeout.
class RemoteScene {
 public:
  explicit RemoteScene(std::shared_ptr<Connection> connection)
      : connection_(std::move(connection)) {}

  const std::string& name() const;
  absl::StatusOr<SceneInfo> Info() const;
  // What was authored, with the nodes that `filter` selects, now or at a moment.
  absl::StatusOr<Snapshot> Read(const NodeFilter& filter = {},
                                const std::optional<Moment>& moment = {}) const;
  // The parts of a node's model or mesh as they now show, with its clips, variants and scenes.
  absl::StatusOr<ModelInfo> DescribeModel(const std::string& node,
                                          const PartQuery& query = {}) const;

  // Applies the edit at most once. A broken connection is retried, safely.
  absl::StatusOr<CommitResponse> Commit(const Edit& edit) const;
  absl::StatusOr<Pipeline> OpenPipeline() const;
  // Uploads the file's assets, and merges it in as one commit. An error says where in the file.
  absl::StatusOr<CommitResponse> Apply(const SceneFile& file,
                                       const ApplyOptions& options = {}) const;

  // Each sends only what the server lacks, on a connection of its own, goes on where a break left
  // it, and allows one more second for each 100 kB.
  absl::StatusOr<Asset> Upload(std::string_view bytes) const;
  // For a texture. The rows run from the top, and each pixel has 1 to 4 bytes: grey, grey and
  // alpha, RGB or RGBA.
  absl::StatusOr<Asset> UploadPixels(uint32_t width, uint32_t height,
                                     std::span<const uint8_t> pixels) const;
  // A model goes with the images and meshes that it names. They may lie in its folder, in a folder
  // of textures beside that, in a URDF file's package, or in `root`.
  absl::StatusOr<Asset> UploadFile(const std::filesystem::path& path, const Progress& progress = {},
                                   const std::filesystem::path& root = {},
                                   const FileObserver& observer = {}) const;

  // The scene and its assets as one file, which Import takes as Apply takes a scene file.
  absl::Status Export(const std::filesystem::path& path) const;
  absl::StatusOr<Exported> Export(const std::filesystem::path& path,
                                  const ExportOptions& options) const;
  absl::StatusOr<CommitResponse> Import(const std::filesystem::path& path,
                                        const ApplyOptions& options = {}) const;

  // Each returns once it has its first event.
  absl::StatusOr<Watch> OpenWatch(const WatchOptions& options = {}) const;
  absl::StatusOr<Mirror> OpenMirror(const WatchOptions& options = {}) const;

  absl::StatusOr<Presence> Join(const std::optional<FreeCamera>& camera = {}) const;
  absl::StatusOr<Roster> GetRoster() const;

  // Who changed what and when, the newest first. Its `next_last` is set if `most` left any out.
  absl::StatusOr<RevisionList> ListRevisions(const HistoryQuery& query = {}) const;
  // Deletes the scene's history, and returns the revision at which it now starts.
  absl::StatusOr<uint64_t> PurgeHistory() const;

  // Edit::RestoreCheckpoint and SceneOptions::checkpoint use these.
  absl::StatusOr<Checkpoint> CreateCheckpoint(const std::string& checkpoint,
                                              const SaveOptions& options = {}) const;
  absl::StatusOr<std::vector<Checkpoint>> ListCheckpoints() const;
  absl::Status DeleteCheckpoint(const std::string& checkpoint) const;

  // A link that gives pictures, picks and input for this scene, and nothing else. By default it
  // lasts 7 days. FAILED_PRECONDITION if the server has no web address.
  absl::StatusOr<SharedLink> Share(std::optional<double> expire_after_seconds = {}) const;
  absl::StatusOr<std::vector<Link>> ListLinks() const;
  absl::Status RevokeLink(const std::string& id) const;

  absl::StatusOr<Still> Render(const RenderOptions& options = {}) const;
  // A still for each shot, in order.
  absl::StatusOr<std::vector<Still>> RenderMany(const RenderManyOptions& options,
                                                Timeout timeout = {}) const;
  // The same for several scenes of one client. Each edit is a transaction of its own.
  static absl::StatusOr<std::vector<std::vector<Still>>> RenderMany(
      std::span<const SceneStills> scenes, Timeout timeout = {});
  absl::StatusOr<View> OpenView(const ViewOptions& options) const;

  absl::StatusOr<ParticleCounts> CountParticles() const;
  absl::StatusOr<ParticleWatch> WatchParticles(const ParticleFilter& filter = {}) const;
  absl::StatusOr<ContactWatch> WatchContacts(const ContactFilter& filter = {}) const;
  // What viewers do. It starts with those that are there.
  absl::StatusOr<InputWatch> WatchInput(const InputFilter& filter = {}) const;

  // The nearest that each ray meets.
  absl::StatusOr<Hit> CastRay(const RayCast& ray, RayTarget target = RayTarget::kSurfaces) const;
  absl::StatusOr<Hits> CastRays(std::span<const RayCast> rays,
                                RayTarget target = RayTarget::kSurfaces) const;
  // For a lidar, and other rays by the thousand.
  absl::StatusOr<RayHits> TraceRays(const TraceOptions& options) const;
  absl::StatusOr<Overlaps> FindOverlaps(const Volume& volume) const;
  // Of a node or a part such as "car/door", and all below it. With none, of the whole scene.
  absl::StatusOr<WorldBounds> GetBounds(const std::string& node = "",
                                        const BoundsOptions& options = {}) const;
  // Where nodes now show, or with none every dynamic body.
  absl::StatusOr<NodePoses> GetPoses(const std::vector<std::string>& ids = {},
                                     const std::optional<Moment>& moment = {}) const;

 private:
  std::shared_ptr<Connection> connection_;
};

struct SceneStills {
  RemoteScene scene;
  RenderManyOptions options;
};

}  // namespace scenecast
