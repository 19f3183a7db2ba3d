#include "server/transaction/revert.h"

#include <map>
#include <set>

#include <google/protobuf/util/message_differencer.h>

#include "server/components/record_builder.h"
#include "server/transaction/record_difference.h"
#include "wire/protocol/patches.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Where `to` differs from `from`, it gives `target` what `to` has. It spoils `to`.
class Merger {
 public:
  void Merge(const Message& from, Message& to, Message& target, const std::string& prefix) {
    const auto& reflection = *from.GetReflection();
    for (int i = 0; i < from.GetDescriptor()->field_count() && conflict.empty(); ++i) {
      const FieldDescriptor* field = from.GetDescriptor()->field(i);
      if (SameField(from, to, field)) continue;
      if (field->is_map()) {
        MergeMap(from, to, target, field, prefix + field->name());
      } else if (!wire::IsOneValue(field) && reflection.HasField(from, field) &&
                 reflection.HasField(to, field) && reflection.HasField(target, field)) {
        Merge(reflection.GetMessage(from, field), *reflection.MutableMessage(&to, field),
              *reflection.MutableMessage(&target, field), prefix + field->name() + ".");
      } else {
        Take(from, to, target, field, prefix);
      }
    }
  }

  std::vector<std::string> written;
  // The first of those at which `target` was no longer as `from` is.
  std::string conflict;

 private:
  void Take(const Message& from, Message& to, Message& target, const FieldDescriptor* field,
            const std::string& prefix) {
    // The cases of a oneof go together.
    const auto* oneof = field->real_containing_oneof();
    for (int i = 0; i < (oneof == nullptr ? 1 : oneof->field_count()); ++i) {
      const FieldDescriptor* one = oneof == nullptr ? field : oneof->field(i);
      if (!SameField(from, target, one)) conflict = prefix + one->name();
      if (!SameField(from, to, one)) written.push_back(prefix + one->name());
    }
    from.GetReflection()->SwapFields(&to, &target, {field});
  }

  void MergeMap(const Message& from, const Message& to, Message& target,
                const FieldDescriptor* field, const std::string& path) {
    const auto& reflection = *from.GetReflection();
    const std::array<const Message*, 3> versions = {&from, &to, &target};
    std::map<std::string, std::array<const Message*, 3>> entries;
    for (size_t v = 0; v < versions.size(); ++v) {
      for (int i = 0; i < reflection.FieldSize(*versions.at(v), field); ++i)
        entries[MapKeyAt(*versions.at(v), field, i)].at(v) =
            &reflection.GetRepeatedMessage(*versions.at(v), field, i);
    }
    const auto same = [](const Message* a, const Message* b) {
      return a == nullptr || b == nullptr
                 ? a == b
                 : google::protobuf::util::MessageDifferencer::Equals(*a, *b);
    };
    const std::unique_ptr<Message> merged(target.New());
    for (const auto& [key, entry] : entries) {
      const bool changed = !same(entry[0], entry[1]);
      if (changed) written.push_back(PathOfKey(path, key));
      if (changed && !same(entry[0], entry[2])) conflict = written.back();
      if (const Message* kept = changed ? entry[1] : entry[2])
        reflection.AddMessage(merged.get(), field)->CopyFrom(*kept);
    }
    reflection.SwapFields(merged.get(), &target, {field});
  }
};

absl::Status Conflict(const Key& key, const std::string& path, const char* what) {
  return wire::Error(
      v1::REASON_UNDO_CONFLICT,
      fmt::format("{}{} has been {} since; skip gets past this commit",
                  path.empty() ? "" : wire::Quoted(path) + " of ", Describe(key), what));
}

// The record's message, with only the components that the change replaced.
std::unique_ptr<Message> Touched(const RecordChange& change, const Record& record) {
  std::unique_ptr<Message> message = NewMessage(change.key.kind);
  for (const auto& component : record.components) {
    if (change.before->ComponentOf(component->field) != change.after->ComponentOf(component->field))
      component->WriteTo(*message);
  }
  return message;
}

absl::StatusOr<RecordRef> RevertedFields(const RecordChange& change, const RecordRef& current,
                                         const Reversal& reversal) {
  const std::unique_ptr<Message> merged = Touched(change, *current);
  Merger merger;
  merger.Merge(*Touched(change, *change.after), *Touched(change, *change.before), *merged, "");
  if (!merger.conflict.empty()) return Conflict(change.key, merger.conflict, "changed");
  if (merger.written.empty()) return current;
  RecordEdit edit{.patch = *merged, .revision = reversal.revision};
  EditHistory history = current->history;
  for (const std::string& path : merger.written) {
    if (!reversal.may_overwrite(current->history.LastWrite(path)))
      return Conflict(change.key, path, "written");
    ASSIGN_OR_RETURN(edit.clear.emplace_back(),
                     FieldPath::Parse(merged->GetDescriptor(), path.substr(0, path.find('.'))));
    history.NoteWrite(path, reversal.revision);
  }
  const absl::StatusOr<RecordRef> built = BuildRecord(current.get(), edit, reversal.cache);
  if (!built.ok()) return Conflict(change.key, "", "made incompatible");
  auto record = std::make_shared<Record>(**built);
  record->history = std::move(history);
  return record;
}

}  // namespace

absl::StatusOr<RecordRef> Reverted(const RecordChange& change, const RecordRef& current,
                                   const Reversal& reversal) {
  if (change.after == nullptr) {
    if (current != nullptr) return Conflict(change.key, "", "created");
    return Reinstated(*change.before, nullptr, reversal.revision);
  }
  if (change.before != nullptr && change.before->components == change.after->components)
    return current;
  if (current == nullptr) return Conflict(change.key, "", "deleted");
  if (change.before != nullptr) return RevertedFields(change, current, reversal);
  if (!reversal.may_overwrite(current->history.LastWrite("")) ||
      !SameContent(change.key.kind, *change.after, *current))
    return Conflict(change.key, "", "changed");
  return RecordRef();
}

RecordRef Reinstated(const Record& old, const Record* current, uint64_t revision) {
  Record record{old.components, current == nullptr ? EditHistory(revision) : current->history};
  record.history.NoteWrite("", revision);
  if (current != nullptr) {
    record.claim = current->claim;
  } else if (old.claim != nullptr && old.claim->owner != 0) {
    record.claim = std::make_shared<const Claim>(Claim{.owner = old.claim->owner});
  }
  return std::make_shared<const Record>(std::move(record));
}

}  // namespace scenecast::scene
