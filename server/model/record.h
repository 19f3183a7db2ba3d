// A node, a material or a scene's settings, as the server keeps it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include <absl/container/inlined_vector.h>

#include "server/assets/asset_cache.h"
#include "server/model/amounts.h"
#include "server/model/edit_history.h"
#include "server/model/ids.h"

namespace scenecast::sim {
class Glide;
struct Pose;
}  // namespace scenecast::sim

namespace scenecast::scene {

struct Playback;
struct Record;

// A field's claim that something else in the scene exists.
struct Reference {
  Key target;
  const google::protobuf::FieldDescriptor* field = nullptr;
  // The field's path from the component's own message.
  std::string path;
  // The part of the node that it names, if it names one.
  std::optional<std::string> part{};
};

// What the fields of a message name outside it.
struct Dependencies {
  std::vector<Reference> references;
  std::vector<assets::LoadedAsset> assets;
  // Those that lack their conversion in the message, each with it.
  std::vector<std::shared_ptr<const assets::ConvertedAsset>> converted;
};

// What a component was compiled from.
struct Source : Dependencies {
  // The record's message with only the component's fields, serialised.
  std::string bytes;
};

// What the scene's indexes must know of a component.
struct Footprint {
  // These two count once for each of the node's instances.
  uint64_t parts = 0;
  uint64_t triangles = 0;
  // These count as parts too, but once.
  uint64_t deformers = 0;
  uint64_t textures = 0;
  bool camera = false;
  // It is a light, a probe, a fog volume, a panel or a seat, which every frame looks at.
  bool fixture = false;
  // Each counts once, however many materials have it.
  std::span<const assets::ShaderCodeRef> shaders{};
  // Its geometry and its materials count once, however many parts name it.
  const assets::Model* model = nullptr;
};

// One component of a node, or all the fields of a record that are no component: its core. Each kind
// derives from this and adds its checked values, with defaults filled in, for the renderer.
struct Component {
  virtual ~Component() = default;
  virtual Footprint footprint() const { return {}; }
  // Adds what it counts against limits of its own kind.
  virtual void AddAmounts(const Record& /*record*/, Amounts& /*amounts*/) const {}
  // Checks what it needs of its node's other components. An error's field starts with "node".
  virtual absl::Status CheckNode(const Record& /*node*/) const { return absl::OkStatus(); }

  // A component that can write its fields back by itself overrides both, and has no bytes in its
  // source.
  virtual bool needs_bytes() const { return true; }
  // Merges its fields into a message of the record's type.
  virtual void WriteTo(google::protobuf::Message& holder) const {
    holder.MergeFromString(source->bytes);
  }
  // What a patch to this component makes of it, if that is known without compiling it all again.
  virtual std::shared_ptr<const Component> Shortcut(const google::protobuf::Message&) const {
    return nullptr;
  }

  // From the record's own message.
  std::string PathOf(const Reference& reference) const {
    return (field == nullptr ? "" : field->name() + ".") + reference.path;
  }

  // The component's field. Null for a core.
  const google::protobuf::FieldDescriptor* field = nullptr;
  // Never null in a record.
  std::shared_ptr<const Source> source;
};

// As in watch.proto.
struct Claim {
  uint64_t owner = 0;
  uint64_t locked_by = 0;
  Instant locked_until{};
};

// Immutable once shared. An edit makes a new record that shares the components it leaves alone, so
// moving a node copies nothing of its mesh, and a component's address tells whether it changed.
struct Record {
  // The core, then the components.
  absl::InlinedVector<std::shared_ptr<const Component>, 2> components;
  EditHistory history;
  // For a node that was last moved by timed poses. It ends at the core's pose.
  std::shared_ptr<const sim::Glide> glide{};
  // Null for nobody's.
  std::shared_ptr<const Claim> claim{};
  // Once its commit has been applied, a node has one if it has anything that runs on the clock.
  std::shared_ptr<const Playback> playback{};
  // Where a dynamic body is in the world. Only the copies that show a scene have it.
  std::shared_ptr<const sim::Pose> simulated{};

  // As in Component::field. Null if it has no such component.
  const Component* ComponentOf(const google::protobuf::FieldDescriptor* descriptor) const {
    for (const auto& component : components) {
      if (component->field == descriptor) return component.get();
    }
    return nullptr;
  }

  template <typename Core>
  const Core& core() const {
    return static_cast<const Core&>(*components.front());
  }

  // Null if it has no such component.
  template <typename Wanted>
  const Wanted* Find() const {
    for (size_t i = 1; i < components.size(); ++i) {
      if (const auto* found = dynamic_cast<const Wanted*>(components[i].get())) return found;
    }
    return nullptr;
  }

  bool HasComponent(const std::string& name) const {
    return std::any_of(components.begin(), components.end(), [&](const auto& component) {
      return component->field != nullptr && component->field->name() == name;
    });
  }

  // Merges what was authored into a message of the record's type.
  void WriteTo(google::protobuf::Message& message) const {
    for (const auto& component : components) component->WriteTo(message);
  }
};

using RecordRef = std::shared_ptr<const Record>;
// Null if there is none.
using Finder = std::function<RecordRef(const Key&)>;
using RecordTable = absl::flat_hash_map<Key, RecordRef>;
using Records = std::vector<std::pair<Key, RecordRef>>;

}  // namespace scenecast::scene
