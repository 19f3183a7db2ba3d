#include "server/history/selection.h"

#include "server/components/node/placement.h"
#include "server/model/field_path.h"
#include "server/model/field_rules.h"
#include "server/transaction/edit_scope.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

absl::Status CheckComponentName(const std::string& name) {
  if (name.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(const FieldPath path, FieldPath::Parse(v1::Node::descriptor(), name));
  if (RuleOf(path.outermost()).component() && path.outermost()->name() == name)
    return absl::OkStatus();
  return wire::Error(v1::REASON_INVALID_VALUE, wire::Quoted(name) + " is not a component");
}

bool HasTag(const Record& record, const std::string& tag) {
  v1::Node core;
  core.ParseFromString(record.components.front()->source->bytes);
  return std::count(core.tags().begin(), core.tags().end(), tag) > 0;
}

}  // namespace

absl::Status CheckFilter(const v1::NodeFilter& filter) {
  RETURN_IF_ERROR(wire::InField("filter", CheckFields(filter)));
  return wire::InField("filter.component", CheckComponentName(filter.component()));
}

void Selection::Note(const Key& key, const RecordRef& record) {
  if (!by_subtree() || key.kind != Kind::kNode) return;
  if (record == nullptr) {
    nodes_.erase(key);
  } else {
    nodes_[key] = record;
  }
}

bool Selection::Includes(const Key& key, const Record& record) const {
  if (key.kind != Kind::kNode) return readable_.empty() || IsMaterialOf(readable_, key);
  return (ids_.empty() || ids_.contains(key.id)) &&
         (filter_.component().empty() || record.HasComponent(filter_.component())) &&
         InSubtree(filter_.subtree(), key) && InSubtree(readable_, key) &&
         (filter_.tag().empty() || HasTag(record, filter_.tag()));
}

bool Selection::InSubtree(const std::string& root, const Key& key) const {
  if (root.empty()) return true;
  for (Key above = key; !above.id.empty();
       above.id = nodes_.at(above)->core<Placement>().parent()) {
    if (above.id == root) return true;
  }
  return false;
}

}  // namespace scenecast::scene
