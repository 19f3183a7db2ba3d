// The instances component.
#pragma once

#include <optional>

#include <glm/glm.hpp>

#include "server/model/record.h"

namespace scenecast::v1 {
class Change;
class InstanceRange;
class Instances;
}  // namespace scenecast::v1

namespace scenecast::scene {

// As it was written.
struct Instance {
  glm::vec3 position{0};
  // A quaternion's x, y, z and w, of any length.
  glm::vec4 rotation{0, 0, 0, 1};
  glm::vec3 scale{1};
  // sRGB.
  glm::vec4 color{1};
  uint16_t frame = 0;
  bool removed = false;

  glm::dmat4 node_from_instance() const;
  bool operator==(const Instance&) const = default;
};

// The instances lie in pages that versions of a set share, so an edit copies only those it touches.
class InstanceSet : public Component {
 public:
  size_t size() const { return size_; }
  const Instance& operator[](size_t number) const {
    return (*pages_[number / kPage])[number % kPage];
  }
  bool has_frames() const { return has_frames_; }
  bool Shows(size_t number) const { return number < shown() && !(*this)[number].removed; }

  // The instances that `earlier` lacks or shows otherwise, in rising order.
  std::vector<uint32_t> ChangedSince(const InstanceSet& earlier) const;

  // Adds the runs that make this of `earlier`. False, adding nothing, if no runs can.
  bool WriteChanges(const InstanceSet& earlier, v1::Change& change) const;
  // Of the pages that it does not share with `other`, which may be null.
  uint64_t BytesApartFrom(const InstanceSet* other) const;

  // These change nothing if they fail. An error names the field.
  absl::Status Write(const v1::InstanceRange& range);
  absl::Status Remove(const google::protobuf::RepeatedField<uint32_t>& numbers, const char* field);

  bool needs_bytes() const override { return false; }
  absl::Status CheckNode(const Record& node) const override;
  void WriteTo(google::protobuf::Message& holder) const override;
  std::shared_ptr<const Component> Shortcut(const google::protobuf::Message& patch) const override;

 private:
  friend absl::StatusOr<InstanceSet> CompileInstances(const v1::Instances& instances);

  static constexpr size_t kPage = 1024;
  using Page = std::vector<Instance>;

  size_t shown() const { return std::min<size_t>(size_, visible_count_.value_or(size_)); }
  template <typename Lists>
  absl::Status WriteLists(const Lists& lists, size_t first, size_t count);
  template <typename Lists>
  void GiveTo(Lists& lists, size_t number) const;
  // A page that no other version has.
  Page& OwnPage(size_t index);

  std::vector<std::shared_ptr<Page>> pages_;
  size_t size_ = 0;
  std::optional<uint32_t> visible_count_;
  // The lists that were ever written, and so are read back.
  bool has_rotations_ = false;
  bool has_scales_ = false;
  bool has_colors_ = false;
  bool has_frames_ = false;
};

absl::StatusOr<InstanceSet> CompileInstances(const v1::Instances& instances);

}  // namespace scenecast::scene
