#include "viewer/review/part_tree.h"

#include <imgui.h>

namespace scenecast::viewer {

const PartInfo* PartTree::RowOf(const RemoteScene& scene, const Key& key, uint32_t row) {
  const auto [page, is_new] = lists_[key].pages.try_emplace(row / kPage);
  if (!is_new) return row % kPage < page->second.size() ? &page->second[row % kPage] : nullptr;
  const auto& [node, version, parent, search] = key;
  PartQuery query{.first_part = row / kPage * kPage, .max_parts = kPage};
  if (search.empty()) query.parent = parent;
  if (!search.empty()) query.where = {.search = search};
  worker_.Post("parts " + std::to_string(reinterpret_cast<uintptr_t>(&*page)),
               [this, scene, key, query]() -> Worker::Sequel {
                 return
                     [this, key, query,
                      info = scene.DescribeModel(std::get<0>(key), query).value_or(ModelInfo())] {
                       lists_[key].count = info.part_count;
                       lists_[key].pages[query.first_part / kPage] = info.parts;
                     };
               });
  return nullptr;
}

void PartTree::DrawRow(const RemoteScene& scene, const Key& key, uint32_t row,
                       std::string& selected) {
  const PartInfo* part = RowOf(scene, key, row);
  if (part == nullptr) return ImGui::TextDisabled("...");
  const auto& [node, version, parent, search] = key;
  const std::string name = node + "/" + part->name;
  const bool leaf = part->child_count == 0 || !search.empty();
  std::set<uint32_t>& open = lists_[key].open;
  ImGui::SetNextItemOpen(open.contains(row));
  ImGui::PushID(static_cast<int>(row));
  const bool unfolded = ImGui::TreeNodeEx(
      "part",
      ImGuiTreeNodeFlags_OpenOnArrow | ImGuiTreeNodeFlags_SpanAvailWidth |
          ImGuiTreeNodeFlags_NoTreePushOnOpen | (leaf ? ImGuiTreeNodeFlags_Leaf : 0) |
          (name == selected ? ImGuiTreeNodeFlags_Selected : 0),
      "%s", part->name.c_str());
  if (ImGui::IsItemClicked() && !ImGui::IsItemToggledOpen()) revealed_ = selected = name;
  const bool was_open = open.erase(row) > 0;
  if (unfolded && !leaf) open.insert(row);
  if (was_open && unfolded) {
    ImGui::Indent();
    DrawList(scene, {node, version, part->name, ""}, selected);
    ImGui::Unindent();
  }
  ImGui::PopID();
}

void PartTree::DrawList(const RemoteScene& scene, const Key& key, std::string& selected) {
  RowOf(scene, key, 0);
  const List& list = lists_[key];
  // Folded rows have one height, so those between the others are clipped.
  std::set<uint32_t> stops = list.open;
  if (scroll_to_ && scroll_to_->first == key) stops.insert(scroll_to_->second);
  stops.erase(stops.lower_bound(list.count), stops.end());
  stops.insert(list.count);
  uint32_t first = 0;
  for (const uint32_t stop : stops) {
    ImGuiListClipper clipper;
    clipper.Begin(static_cast<int>(stop - first), ImGui::GetTextLineHeightWithSpacing());
    while (clipper.Step()) {
      for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i)
        DrawRow(scene, key, first + i, selected);
    }
    if (stop == list.count) return;
    if (scroll_to_ == std::pair(key, stop)) {
      ImGui::SetScrollHereY();
      scroll_to_.reset();
    }
    DrawRow(scene, key, stop, selected);
    first = stop + 1;
  }
}

void PartTree::Reveal(const RemoteScene& scene, const Key& root, const std::string& part) {
  worker_.Post("reveal", [this, scene, root, part]() -> Worker::Sequel {
    std::vector<PartInfo> path;
    for (std::string name = part; !name.empty(); name = path.back().parent) {
      const auto info = scene.DescribeModel(std::get<0>(root), {.where = PartFilter{{name}}});
      if (!info.ok()) return nullptr;
      path.push_back(info->parts.at(0));
    }
    return [this, root, path] {
      const auto key_of = [&](const PartInfo& child) {
        return Key(std::get<0>(root), std::get<1>(root), child.parent, "");
      };
      scroll_to_ = {key_of(path[0]), path[0].sibling_index};
      for (const PartInfo& above : std::span(path).subspan(1))
        lists_[key_of(above)].open.insert(above.sibling_index);
    };
  });
}

void PartTree::Draw(const RemoteScene& scene, const std::string& node, uint64_t version,
                    const std::string& search, std::string& selected) {
  // Each search and each new model leaves a list behind.
  if (lists_.size() > 4096) Clear();
  const Key root(node, version, "", search);
  if (search.empty() && selected.starts_with(node + "/") &&
      std::exchange(revealed_, selected) != selected)
    Reveal(scene, root, selected.substr(node.size() + 1));
  ImGui::PushID(node.c_str());
  DrawList(scene, root, selected);
  ImGui::PopID();
}

}  // namespace scenecast::viewer
