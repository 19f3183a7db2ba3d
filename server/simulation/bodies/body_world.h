// All the colliders, bodies and joints of one scene.
#pragma once

#include <set>

#include "server/base/limits/limits.h"
#include "server/components/node/ancestor_chain.h"
#include "server/components/physics/physics_settings.h"
#include "server/simulation/bodies/body_plan.h"
#include "server/simulation/bodies/body_view.h"
#include "server/simulation/bodies/contact_reporter.h"
#include "server/simulation/bodies/grip.h"

namespace scenecast::scene {

inline constexpr double kFarthestBody = 1e13;

// Not thread-safe. What it holds follows from its commits, its ticks and its grips alone. Each
// `find` gives the scene's records as they were written.
class BodyWorld {
 public:
  explicit BodyWorld(const Limits& limits);

  // `tick` is before the commit's steps, and `since` is the revision before it. It leaves out the
  // plan's pushes.
  void Apply(const BodyPlan& plan, const Finder& find, uint64_t tick, uint64_t since);
  void Push(const v1::Push& push);
  // Puts a body as it was at the revision `since`, and then does what was written to it later.
  void Restore(const std::string& id, const BodyState& state, const Finder& find, uint64_t tick,
               uint64_t since);
  // It wakes the joint's bodies, so it comes before those are restored.
  void RestoreJoint(const std::string& id, const physics::Frame& on_other);
  // Simulates the tick that ends at `tick`.
  void Step(const Finder& find, uint64_t tick);
  // What it takes to undo a plan and the steps after it.
  struct Backup {
    BodyPlan inverse;
    std::shared_ptr<const BodyView> view;
    std::set<std::string> clocked;
    ContactReporter::Backup contacts;
    bool active = false;
    JointSet::Entries joints;
  };
  Backup BackUp(const BodyPlan& plan);
  // The rest are as they were then. Like a restart, it keeps each body's state, and not what the
  // solver remembers of its contacts.
  void Revert(Backup backup, const Finder& find, uint64_t tick, uint64_t revision);
  // For a world with no colliders, which shows the bodies of another as they are there.
  void ShowLeader(std::shared_ptr<const BodyView> view) { view_ = std::move(view); }
  // Whether a step would do anything.
  bool active() const { return active_; }

  // As System::Shown.
  RecordRef Shown(const Key& key, const RecordRef& record) const;
  // The same one until something changes.
  const std::shared_ptr<const BodyView>& View();

  bool empty() const { return entries_.empty(); }
  bool Has(const std::string& id) const { return entries_.contains(id); }
  // Those that hang on a node, however far below it.
  const std::set<std::string>& Below(const std::string& id) const;
  // The body that the node's collider is a part of, unless that is its own. Empty for none.
  std::string CompoundOf(const std::string& id) const;
  const JointSet& joints() const { return joints_; }

  // With the frame of its shape, in order of the ID of its body. Only the movers change in a step.
  using ColliderVisitor =
      std::function<void(const std::string& id, const physics::Settings&, const physics::Frame&)>;
  void ForEachCollider(bool only_movers, const ColliderVisitor& visit) const;
  // As in physics::World, but in order of ID.
  std::vector<physics::MovingCollider> FindNear(const glm::dvec3& low, const glm::dvec3& high,
                                                uint32_t mask) const;
  // It rises whenever something other than a step may have changed a collider.
  uint64_t edits() const { return edits_; }

  // `anchor` is in the node's frame. Nothing if it is held, or cannot be.
  std::optional<Grip> Grab(const std::string& id, const std::string& viewer,
                           const glm::dvec3& anchor);
  // These do nothing once an edit has ended the grip. With no `velocity` the body keeps its own.
  void Drag(const Grip& grip, const glm::dvec3& target);
  void Release(const Grip& grip, const std::optional<glm::dvec3>& velocity);

  // Null if there has never been a collider.
  const physics::World* world() const { return world_.get(); }
  const std::string& IdOf(uint64_t number) const { return *ids_.at(number); }
  ContactReporter& contacts() { return contacts_; }

 private:
  struct Hold {
    uint64_t serial = 0;
    std::string viewer;
    glm::dvec3 anchor{0};
  };
  struct Entry {
    uint64_t number = 0;
    // The revision that made its node.
    uint64_t created = 0;
    BodyDesign design;
    bool grabbable = false;
    // Of its node: where a dynamic one was last put, and where any other is.
    physics::Frame placed;
    std::optional<Hold> hold;
    // As in its claim, and in BodyState.
    Instant locked_until{};
    uint64_t last_write = 0;

    // False for a new one, and for a part of another.
    bool in_world = false;

    bool dynamic() const { return design.settings.dynamics.has_value(); }
  };

  void Add(const std::string& id, const Finder& find);
  void Put(const std::string& id, const BodyDesign& design, const Finder& find, uint64_t tick,
           uint64_t since);
  void Remove(const std::string& id);
  void Link(const std::string& id, const Entry& entry, bool add);
  void TakeWrites(const std::string& id, Entry& entry, const Finder& find, uint64_t tick,
                  uint64_t since);
  // Where its node's written pose is, below its ancestors as they show.
  physics::Frame WrittenFrame(const std::string& id, const Finder& find, uint64_t tick) const;
  // With `jumps` it gets there at once, and so crosses nothing on the way.
  void Follow(const std::string& id, const Finder& find, uint64_t tick, bool jumps = false);
  BodyState StateOf(const Entry& entry) const;
  void StopTheFallen();
  void LetGo(Entry& entry);
  Entry* Holding(const Grip& grip);
  void NoteChange();

  const Limits& limits_;
  PhysicsSettings physics_settings_;
  std::unique_ptr<physics::World> world_;
  std::map<std::string, Entry> entries_;
  // They point at the keys of `entries_`.
  absl::flat_hash_map<uint64_t, const std::string*> ids_;
  std::map<std::string, const Entry*> dynamic_;
  absl::flat_hash_map<std::string, std::set<std::string>> below_;
  // Those that the clock may still move, and those that hang on a dynamic body.
  std::set<std::string> clocked_;
  std::set<std::string> carried_;
  // Those two, with all that have ever been among them, and the dynamic ones.
  std::set<std::string> movers_;
  uint64_t edits_ = 0;
  uint64_t last_number_ = 0;
  uint64_t last_grip_ = 0;
  uint64_t last_write_ = 0;
  // The same, before the plan that is being applied.
  uint64_t write_before_plan_ = 0;
  bool active_ = false;
  ContactReporter contacts_;
  JointSet joints_;

  std::shared_ptr<const BodyView> view_ = std::make_shared<const BodyView>();
  bool stale_ = false;
  bool ids_stale_ = false;
};

}  // namespace scenecast::scene
