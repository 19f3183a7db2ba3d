#include "server/batch/items/palette.h"

namespace scenecast::batch {

Slot Palette::Find(const std::string& id, const SurfaceRef& surface) {
  const auto [found, is_new] = slots_.try_emplace(Name(id, id.empty() ? surface.get() : nullptr));
  if (!is_new) return found->second;
  const Slot slot = found->second = table_.Add();
  entries_[slot].name = found->first;
  Write(slot, surface);
  maybe_unused_.push_back(slot);
  return slot;
}

void Palette::Hold(Slot slot) {
  if (slot != kNoSlot) ++entries_.at(slot).holders;
}

void Palette::Release(Slot slot) {
  if (slot != kNoSlot && --entries_.at(slot).holders == 0) maybe_unused_.push_back(slot);
}

void Palette::DropUnused() {
  for (const Slot slot : std::exchange(maybe_unused_, {})) {
    const auto found = entries_.find(slot);
    if (found == entries_.end() || found->second.holders > 0) continue;
    slots_.erase(found->second.name);
    table_.Remove(found->second.mappings);
    entries_.erase(found);
    reaches_.erase(slot);
    with_feeds_.erase(slot);
    table_.Remove(slot);
  }
}

bool Palette::Update(const std::string& id, const SurfaceRef& surface) {
  const auto found = slots_.find(Name(id, nullptr));
  if (found == slots_.end()) return true;
  const bool recoloured = (*this)[found->second].CoversAs(*surface);
  Write(found->second, surface);
  return recoloured;
}

void Palette::Write(Slot slot, const SurfaceRef& surface) {
  Entry& entry = entries_.at(slot);
  entry.surface = surface;
  table_.Remove(entry.mappings);
  entry.mappings = table_.AddSpan(MappingTexels(*surface));
  table_.Write(slot, *surface, entry.mappings.first);
  reaches_.erase(slot);
  with_feeds_.erase(slot);
  if (surface->shader.code != nullptr) reaches_[slot] = surface->shader.reach;
  for (const assets::TextureMap& map : surface->maps) {
    if (map.image != nullptr && map.image->feed) with_feeds_.insert(slot);
  }
}

float Palette::reach() const {
  float farthest = 0;
  for (const auto& [slot, reach] : reaches_) farthest = std::max(farthest, reach);
  return farthest;
}

}  // namespace scenecast::batch
