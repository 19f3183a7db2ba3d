#include "server/components/drawables/instance_set.h"

#include <fmt/core.h>
#include <glm/gtc/type_ptr.hpp>

#include "scenecast/v1/watch.pb.h"
#include "server/components/drawables/drawable.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"
#include "server/sim/pose.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using Floats = google::protobuf::RepeatedField<float>;

template <typename Lists>
std::array<PackedList, 5> ListsOf(const Lists& lists) {
  return {{{"positions", lists.positions_size(), 3},
           {"rotations", lists.rotations_size(), 4},
           {"scales", lists.scales_size(), 3},
           {"colors", lists.colors_size(), 4},
           {"frames", lists.frames_size(), 1}}};
}

// An empty list leaves the vector alone.
template <typename Vector>
void Take(const Floats& numbers, size_t index, Vector& vector) {
  if (numbers.empty()) return;
  std::copy_n(numbers.data() + index * Vector::length(), Vector::length(), glm::value_ptr(vector));
}

template <typename Vector>
void Give(const Vector& vector, Floats& numbers) {
  for (int i = 0; i < Vector::length(); ++i) numbers.Add(vector[i]);
}

}  // namespace

glm::dmat4 Instance::node_from_instance() const {
  return sim::Pose{position, Normalized(glm::dquat(rotation.w, rotation.x, rotation.y, rotation.z)),
                   scale}
      .matrix();
}

std::vector<uint32_t> InstanceSet::ChangedSince(const InstanceSet& earlier) const {
  std::vector<uint32_t> changed;
  for (size_t page = 0; page < pages_.size(); ++page) {
    const size_t first = page * kPage;
    const size_t end = first + pages_[page]->size();
    if (page < earlier.pages_.size() && pages_[page] == earlier.pages_[page] &&
        std::clamp(shown(), first, end) == std::clamp(earlier.shown(), first, end)) {
      continue;
    }
    for (size_t i = first; i < end; ++i) {
      if (i >= earlier.size_ || Shows(i) != earlier.Shows(i) || (*this)[i] != earlier[i]) {
        changed.push_back(i);
      }
    }
  }
  return changed;
}

InstanceSet::Page& InstanceSet::OwnPage(size_t index) {
  if (index == pages_.size()) pages_.push_back(std::make_shared<Page>());
  // The version that this was copied from outlives the edit, so a shared page cannot seem our own.
  if (pages_[index].use_count() > 1) pages_[index] = std::make_shared<Page>(*pages_[index]);
  return *pages_[index];
}

template <typename Lists>
absl::Status InstanceSet::WriteLists(const Lists& lists, size_t first, size_t count) {
  RETURN_IF_ERROR(CheckCoverage(ListsOf(lists), count, "instances"));
  RETURN_IF_ERROR(CheckRotations(lists.rotations()));
  size_ = std::max(size_, first + count);
  for (size_t i = 0; i < count; ++i) {
    const size_t number = first + i;
    Page& page = OwnPage(number / kPage);
    if (number % kPage == page.size()) page.resize(std::min(kPage, size_ - number + page.size()));
    Instance& instance = page[number % kPage];
    Take(lists.positions(), i, instance.position);
    Take(lists.rotations(), i, instance.rotation);
    Take(lists.scales(), i, instance.scale);
    Take(lists.colors(), i, instance.color);
    if (!lists.frames().empty()) instance.frame = lists.frames(static_cast<int>(i));
    if (!lists.positions().empty()) instance.removed = false;
  }
  has_rotations_ |= !lists.rotations().empty();
  has_scales_ |= !lists.scales().empty();
  has_colors_ |= !lists.colors().empty();
  has_frames_ |= !lists.frames().empty();
  return absl::OkStatus();
}

absl::Status InstanceSet::Write(const v1::InstanceRange& range) {
  size_t count = 0;
  for (const PackedList& list : ListsOf(range)) {
    if (count == 0) count = list.numbers / list.stride;
  }
  if (range.first() > size_) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "first",
        fmt::format("is {}; it must be at most the number of instances, {}", range.first(), size_));
  }
  if (range.first() + count > size_ && range.positions().empty()) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, "positions",
        fmt::format("is empty; it is required to add instances to the {} that there are", size_));
  }
  return WriteLists(range, range.first(), count);
}

absl::Status InstanceSet::Remove(const google::protobuf::RepeatedField<uint32_t>& numbers,
                                 const char* field) {
  for (int i = 0; i < numbers.size(); ++i) {
    if (numbers[i] < size_) continue;
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, fmt::format("{}[{}]", field, i),
        fmt::format("is {}; it must be below the number of instances, {}", numbers[i], size_));
  }
  for (const uint32_t number : numbers) OwnPage(number / kPage)[number % kPage].removed = true;
  return absl::OkStatus();
}

template <typename Lists>
void InstanceSet::GiveTo(Lists& lists, size_t number) const {
  const Instance& instance = (*this)[number];
  Give(instance.position, *lists.mutable_positions());
  if (has_rotations_) Give(instance.rotation, *lists.mutable_rotations());
  if (has_scales_) Give(instance.scale, *lists.mutable_scales());
  if (has_colors_) Give(instance.color, *lists.mutable_colors());
  if (has_frames_) lists.add_frames(instance.frame);
}

void InstanceSet::WriteTo(google::protobuf::Message& holder) const {
  v1::Instances& out = *static_cast<v1::Node&>(holder).mutable_instances();
  if (visible_count_) out.set_visible_count(*visible_count_);
  for (size_t i = 0; i < size_; ++i) {
    GiveTo(out, i);
    if ((*this)[i].removed) out.add_removed(i);
  }
}

bool InstanceSet::WriteChanges(const InstanceSet& earlier, v1::Change& change) const {
  const auto lists = [](const InstanceSet& set) {
    return std::tie(set.has_rotations_, set.has_scales_, set.has_colors_, set.has_frames_);
  };
  if (size_ < earlier.size_ || lists(*this) != lists(earlier) ||
      (earlier.visible_count_ && !visible_count_))
    return false;
  if (visible_count_ != earlier.visible_count_) change.set_visible_instances(*visible_count_);
  v1::InstanceRange* run = nullptr;
  for (size_t page = 0; page < pages_.size(); ++page) {
    if (page < earlier.pages_.size() && pages_[page] == earlier.pages_[page]) continue;
    for (size_t i = page * kPage; i < page * kPage + pages_[page]->size(); ++i) {
      if (i < earlier.size_ && (*this)[i] == earlier[i]) continue;
      if (run == nullptr || run->first() + run->positions_size() / 3 != i) {
        run = change.add_written_instances();
        run->set_first(i);
      }
      GiveTo(*run, i);
      if ((*this)[i].removed) change.add_removed_instances(i);
    }
  }
  return true;
}

uint64_t InstanceSet::BytesApartFrom(const InstanceSet* other) const {
  uint64_t bytes = pages_.size() * sizeof(pages_[0]);
  for (size_t page = 0; page < pages_.size(); ++page) {
    if (other == nullptr || page >= other->pages_.size() || pages_[page] != other->pages_[page])
      bytes += pages_[page]->size() * sizeof(Instance);
  }
  return bytes;
}

std::shared_ptr<const Component> InstanceSet::Shortcut(
    const google::protobuf::Message& patch) const {
  const auto& instances = static_cast<const v1::Instances&>(patch);
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  v1::Instances::GetReflection()->ListFields(patch, &fields);
  if (fields.size() != 1 || !instances.has_visible_count()) return nullptr;
  auto patched = std::make_shared<InstanceSet>(*this);
  patched->visible_count_ = instances.visible_count();
  return patched;
}

absl::Status InstanceSet::CheckNode(const Record& node) const {
  if (node.Find<Drawable>() != nullptr) return absl::OkStatus();
  return wire::FieldError(v1::REASON_MISSING_COMPONENT, "node.instances",
                          "is set, but the node has no mesh, model, billboard or decal to repeat");
}

absl::StatusOr<InstanceSet> CompileInstances(const v1::Instances& instances) {
  InstanceSet set;
  RETURN_IF_ERROR(set.WriteLists(instances, 0, instances.positions_size() / 3));
  RETURN_IF_ERROR(set.Remove(instances.removed(), "removed"));
  if (instances.has_visible_count()) set.visible_count_ = instances.visible_count();
  return set;
}

}  // namespace scenecast::scene
