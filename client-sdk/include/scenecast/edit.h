// A transaction in the making.
#pragma once

#include <memory>
#include <span>

#include <scenecast/types.h>

namespace scenecast {

namespace v1 {
class CommitRequest;
}

// Paths of fields to reset, such as "light", "mesh.material" or "data.owner".
using Paths = std::vector<std::string>;

// What a condition is about: a node, a material or, with neither, the scene's settings.
struct Subject {
  std::optional<std::string> node{};
  std::optional<std::string> material{};
  // A path as in Paths. Empty means all of it.
  std::string field{};
};

// Operations that apply in order, all or none. Nothing is sent or checked until it is committed. A
// patch leaves alone the members that it leaves empty, after resetting those in `clear`.
class Edit {
 public:
  Edit();
  Edit(const Edit& other);
  Edit& operator=(const Edit& other);
  ~Edit();

  // Creates or updates.
  Edit& SetNode(const std::string& id, const Node& patch, const Paths& clear = {});
  // Fails if it exists.
  Edit& CreateNode(const std::string& id, const Node& node);
  // Fails if it is missing.
  Edit& UpdateNode(const std::string& id, const Node& patch, const Paths& clear = {});
  // Fails if it has children.
  Edit& DeleteNode(const std::string& id);
  // Deletes the node and all below it.
  Edit& DeleteSubtree(const std::string& id);
  // Moves many nodes, at once or gliding. Fails if any is missing.
  Edit& MoveNodes(const Poses& poses);
  // Changes or adds a run of a node's instances.
  Edit& WriteInstances(const std::string& id, const InstanceRange& range);
  // The other instances keep their numbers.
  Edit& RemoveInstances(const std::string& id, std::span<const uint32_t> numbers);
  // Rewrites a run of the vertices of a node's triangles.
  Edit& WriteVertices(const std::string& id, const VertexRange& range);
  // Patches one part of a node's model, or one joint of its mesh. The second takes that back.
  Edit& SetPart(const std::string& id, const std::string& part, const PartEdit& patch);
  Edit& ResetPart(const std::string& id, const std::string& part);
  // Plays a clip of a node's model from its start, fading from what it played before.
  Edit& Play(const std::string& id, const std::string& clip, double fade_seconds = 0);

  Edit& SetMaterial(const std::string& id, const Material& patch, const Paths& clear = {});
  Edit& CreateMaterial(const std::string& id, const Material& material);
  Edit& UpdateMaterial(const std::string& id, const Material& patch, const Paths& clear = {});
  // Fails if it is still in use when the commit ends.
  Edit& DeleteMaterial(const std::string& id);

  // Patches the settings, and sets each of the patch's materials and nodes.
  Edit& SetScene(const Scene& patch, const Paths& clear = {});
  // Deletes every node, material and particle, and resets the settings.
  Edit& ClearScene();

  // Registers an effect, or replaces it.
  Edit& SetEffect(const std::string& name, const Effect& effect);
  Edit& DeleteEffect(const std::string& name);
  // Plays an effect once.
  Edit& SpawnEffect(const Spawn& spawn);
  // `id` is that of a node with an emitter or an effect, or of a spawned effect. `emitter` picks
  // one by name. particles.proto says what each does.
  using EmitterName = std::optional<std::string>;
  Edit& StartParticles(const std::string& id, const EmitterName& emitter = {});
  Edit& StopParticles(const std::string& id, const EmitterName& emitter = {});
  Edit& BurstParticles(const std::string& id, uint32_t count, const EmitterName& emitter = {});
  Edit& ClearParticles(const std::string& id, const EmitterName& emitter = {});
  Edit& MoveParticles(const std::string& id, const glm::dvec3& position);
  Edit& JumpParticles(const std::string& id, const glm::dvec3& position);
  // For a spawned effect.
  Edit& KillEffect(const std::string& id);

  // Strikes a dynamic body.
  Edit& PushBody(const Push& push);

  // Advances a manual clock.
  Edit& Step(double seconds);

  // The node is deleted when this client ends, unless it is released first.
  Edit& OwnNode(const std::string& id);
  Edit& ReleaseNode(const std::string& id);
  // Other clients cannot change the node for this long.
  Edit& LockNode(const std::string& id, double seconds);
  Edit& UnlockNode(const std::string& id);

  // Each must be an edit's only operation. With `skip`, it forgets the commit and changes nothing.
  Edit& Undo(bool skip = false);
  Edit& Redo(bool skip = false);
  Edit& RestoreCheckpoint(const std::string& name);
  // Returns the scene to a moment of its history, and with `live` to its live state too.
  Edit& RestoreRevision(const Moment& moment, bool live = false);

  // For live feeds: it does not wait for the disk, may be lost in a crash, and cannot be undone.
  Edit& Volatile();
  // One undo then takes back this edit together with the client's previous one, as for a drag.
  Edit& MergeUndo();
  // A time of your own, such as when the data was measured. Frames repeat it.
  Edit& Timestamp(std::chrono::system_clock::time_point time);

  // Conditions, checked before the first operation. A mismatch is ABORTED.
  Edit& RequireExists(const Subject& subject);
  Edit& RequireAbsent(const Subject& subject);
  Edit& RequireUnchanged(const Subject& subject, const Position& since);

  // It has no operations and no conditions.
  bool empty() const;

  // For the SDK itself.
  const v1::CommitRequest& request() const { return *request_; }

 private:
  std::unique_ptr<v1::CommitRequest> request_;
};

}  // namespace scenecast
