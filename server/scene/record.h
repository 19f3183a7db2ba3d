// A node, a material or a scene's settings, as the server keeps it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "server/assets/asset_cache.h"
#include "server/scene/edit_history.h"
#include "server/scene/ids.h"

namespace scenecast::scene {

// A field's claim that something else in the scene exists.
struct Reference {
  Key target;
  const google::protobuf::FieldDescriptor* field = nullptr;
};

// What a part counts against its scene's limits.
struct Footprint {
  uint64_t engine_objects = 0;
  uint64_t triangles = 0;
  uint64_t directional_lights = 0;
  uint64_t local_lights = 0;
  // Its shared objects count once, however many parts name it.
  const assets::Model* model = nullptr;
};

// One component of a node, or all the fields of a record that are no component: its core. Each kind
// derives from this and adds its checked values, with defaults filled in, for the renderer.
struct Part {
  virtual ~Part() = default;
  virtual Footprint footprint() const { return {}; }

  // The component's field. Null for a core.
  const google::protobuf::FieldDescriptor* component = nullptr;
  // The record's message with only this part's fields, serialised.
  std::string authored;
  std::vector<Reference> references;
  std::vector<assets::LoadedAsset> assets;
};

// Immutable once shared. An edit makes a new record that shares the parts it leaves alone, so
// moving a node copies nothing of its mesh, and a part's address tells whether it changed.
struct Record {
  // The core, then the components.
  std::vector<std::shared_ptr<const Part>> parts;
  EditHistory history;

  template <typename Core>
  const Core& core() const {
    return static_cast<const Core&>(*parts.front());
  }

  // Null if it has no such component.
  template <typename Component>
  const Component* Find() const {
    for (const auto& part : parts) {
      if (const auto* found = dynamic_cast<const Component*>(part.get())) return found;
    }
    return nullptr;
  }

  bool HasComponent(const std::string& name) const {
    return std::any_of(parts.begin(), parts.end(), [&](const auto& part) {
      return part->component != nullptr && part->component->name() == name;
    });
  }

  // Merges what was authored into a message of the record's type.
  void WriteTo(google::protobuf::Message& message) const {
    for (const auto& part : parts) message.MergeFromString(part->authored);
  }
};

using RecordRef = std::shared_ptr<const Record>;
using RecordTable = absl::flat_hash_map<Key, RecordRef>;

}  // namespace scenecast::scene
