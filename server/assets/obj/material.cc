#include "server/assets/obj/material.h"

#include "server/assets/image_edits.h"
#include "server/assets/obj/numbers.h"
#include "wire/status/errors.h"

namespace scenecast::assets::obj {
namespace {

// One number stands for three.
std::optional<glm::vec3> ValueOf(std::span<const std::string_view> words,
                                 const std::optional<glm::vec3>& fallback = {}) {
  const std::optional<float> first = words.empty() ? std::nullopt : NumberOf(words[0]);
  if (!first) return fallback;
  glm::vec3 value = fallback.value_or(glm::vec3(*first));
  for (size_t i = 0; i < std::min<size_t>(3, words.size()); ++i)
    value[static_cast<int>(i)] = NumberOf(words[i]).value_or(0);
  return glm::clamp(value, -1e6F, 1e6F);
}

// The options act on coordinates that run up the image, and ours run down it.
UvMapping MappingOf(const glm::vec2& offset, const glm::vec2& scale) {
  return UvMapping::Of({offset.x, 1 - scale.y - offset.y}, 0, scale, 0);
}

}  // namespace

absl::Status Materials::AddLibrary(std::string_view name) {
  const std::string key = wire::KeyOfObjFile("", name);
  if (!libraries_.insert(key).second) return absl::OkStatus();
  const auto file = source_.files.find(key);
  if (file == source_.files.end()) {
    all_found_ = false;
    Warn(model_, fmt::format("the material library {} is missing", wire::Quoted(key)));
    return absl::OkStatus();
  }
  wire::StatementReader reader(file->second);
  Written* material = nullptr;
  while (const wire::Statement* statement = reader.Next()) {
    if (statement->keyword == "newmtl") {
      ASSIGN_OR_RETURN(model_.leases.emplace_back(),
                       services_.memory.Reserve(sizeof(Surface) + 8 * key.size()));
      material = &(written_[wire::Shortened(statement->rest, kLongestName)] = {});
    } else if (material != nullptr) {
      Read(key, *statement, *material);
    }
  }
  return absl::OkStatus();
}

void Materials::Read(const std::string& key, const wire::Statement& statement, Written& material) {
  static const std::set<std::string> kValues = {"d",  "kd",  "ke", "ks", "ns",
                                                "pc", "pcr", "pm", "pr", "tr"};
  if (kValues.contains(statement.keyword)) {
    // It may name a spectrum in place of a number.
    for (const std::string_view word : statement.words) {
      if (!std::isnan(CoordinateOf(word).value_or(0))) continue;
      Warn(model_, fmt::format("{} line {}: {} is not a finite number, so the line is left out",
                               wire::Quoted(key), statement.line, wire::Quoted(word)));
      return;
    }
    if (const auto value = ValueOf(statement.words)) material.values[statement.keyword] = *value;
  }
  const wire::MapStatement named = wire::MapIn(statement);
  if (named.file.empty()) return;
  if (!named.shown) {
    Warn(model_,
         fmt::format("textures of the kind {} are left out", wire::Quoted(statement.keyword)));
    return;
  }
  Map& map = material.maps[statement.keyword == "map_bump" ? "bump" : statement.keyword];
  map.key = wire::KeyOfObjFile(key, named.file);
  std::map<std::string_view, std::span<const std::string_view>> options;
  for (const auto& option : named.options) options[option[0]] = std::span(option).subspan(1);
  map.mapping =
      MappingOf(*ValueOf(options["-o"], glm::vec3(0)), *ValueOf(options["-s"], glm::vec3(1)));
  map.bump = ValueOf(options["-bm"], glm::vec3(1))->x;
  map.clamp = !options["-clamp"].empty() && options["-clamp"][0] == "on";
}

absl::Status Materials::Derive(const ImageRef& first, const ImageRef& second, MapSlot slot,
                               Surface& surface,
                               const std::function<absl::StatusOr<ImageRef>()>& make) {
  ImageRef& derived = derived_[{slot, first, second}];
  if (derived == nullptr) {
    ASSIGN_OR_RETURN(derived, make());
  }
  surface.maps.at(slot).image = derived;
  return absl::OkStatus();
}

absl::StatusOr<SurfaceRef> Materials::Get(const std::string& name) {
  SurfaceRef& shared = surfaces_[name];
  if (shared != nullptr) return shared;
  if (!name.empty() && !written_.contains(name) && all_found_)
    Warn(model_, fmt::format("no library has the material {}", wire::Quoted(name)));
  auto& values = written_[name].values;
  if (values.contains("tr") && values["tr"].x >= 1 && !values.contains("d")) {
    Warn(model_, fmt::format("the material {} has Tr 1 and no d, which some exporters write for "
                             "opaque, so it is taken as that",
                             wire::Quoted(name)));
    values.erase("tr");
  }
  ASSIGN_OR_RETURN(Surface surface, Convert(written_[name]));
  surface.name = name;
  return shared = std::make_shared<const Surface>(std::move(surface));
}

absl::StatusOr<Surface> Materials::Convert(const Written& written) {
  const auto value = [&](const char* keyword, float fallback, float most = 1) {
    const auto found = written.values.find(keyword);
    return found == written.values.end() ? glm::vec3(fallback)
                                         : glm::clamp(found->second, 0.0F, most);
  };
  Surface surface{.double_sided = true};
  RETURN_IF_ERROR(ConvertMaps(written, surface));
  // Some exporters leave the colour black beside a texture.
  const auto beside = [&](MapSlot slot, const glm::vec3& color) {
    return surface.maps.at(slot).image != nullptr && color == glm::vec3(0) ? glm::vec3(1) : color;
  };
  surface.base_color = {beside(kBaseColorMap, value("kd", 1)), value("d", 1 - value("tr", 0).x).x};
  surface.emissive = beside(kEmissiveMap, value("ke", 0, 1e6));
  if (written.maps.contains("map_ke") && surface.maps[kEmissiveMap].image == nullptr)
    surface.emissive = glm::vec3(0);
  // A Phong exponent's lobe is as wide as this roughness's.
  const float shine = std::pow(2 / (value("ns", 0, 1e6).x + 2), 0.25F);
  const bool matte = value("ks", 0) == glm::vec3(0);
  surface.roughness = written.maps.contains("map_pr") ? 1 : value("pr", matte ? 1 : shine).x;
  surface.metallic =
      written.maps.contains("map_pm") && surface.maps[kMetallicRoughnessMap].image != nullptr
          ? 1
          : value("pm", 0).x;
  surface.more.clearcoat = value("pc", 0).x;
  if (surface.more.clearcoat > 0) surface.more.clearcoat_roughness = value("pcr", 0).x;
  return surface;
}

absl::Status Materials::ConvertMaps(const Written& written, Surface& surface) {
  MemoryBudget& memory = services_.memory;
  ASSIGN_OR_RETURN(const ImageRef mask, Load(written, "map_d", kBaseColorMap, surface));
  ASSIGN_OR_RETURN(const ImageRef color, Load(written, "map_kd", kBaseColorMap, surface));
  if (mask != nullptr && mask != color)
    RETURN_IF_ERROR(Derive(color, mask, kBaseColorMap, surface,
                           [&] { return WithAlphaOf(color, *mask, memory); }));
  ASSIGN_OR_RETURN(const ImageRef metalness,
                   Load(written, "map_pm", kMetallicRoughnessMap, surface));
  ASSIGN_OR_RETURN(const ImageRef roughness,
                   Load(written, "map_pr", kMetallicRoughnessMap, surface));
  if (metalness != nullptr || roughness != nullptr)
    RETURN_IF_ERROR(Derive(roughness, metalness, kMetallicRoughnessMap, surface,
                           [&] { return AsMetallicRoughness(roughness, metalness, memory); }));
  // Exporters write both heights and normals as a bump map.
  const std::string keyword = written.maps.contains("norm") ? "norm" : "bump";
  ASSIGN_OR_RETURN(const ImageRef bumps, Load(written, keyword, kNormalMap, surface));
  if (bumps != nullptr) {
    surface.normal_scale = written.maps.at(keyword).bump;
    RETURN_IF_ERROR(Derive(bumps, nullptr, kNormalMap, surface, [&] {
      return IsGrey(*bumps) ? NormalsOfHeights(*bumps, memory) : bumps;
    }));
  }
  return Load(written, "map_ke", kEmissiveMap, surface).status();
}

absl::StatusOr<ImageRef> Materials::Load(const Written& written, const std::string& keyword,
                                         MapSlot slot, Surface& surface) {
  const auto found = written.maps.find(keyword);
  if (found == written.maps.end()) return nullptr;
  const Map& map = found->second;
  const auto [entry, is_new] = images_.try_emplace(map.key);
  if (is_new) {
    const auto file = source_.files.find(map.key);
    const absl::StatusOr<ImageRef> image = file == source_.files.end()
                                               ? absl::InvalidArgumentError("it is missing")
                                               : services_.decode_image(file->second);
    if (!image.ok() && !IsFaultOfImage(image.status()))
      return wire::InContext(wire::Quoted(map.key), image.status());
    if (!image.ok())
      Warn(model_, fmt::format("the texture {} is left out: {}", wire::Quoted(map.key),
                               std::string(image.status().message())));
    entry->second = image.value_or(nullptr);
  }
  if (entry->second == nullptr) return nullptr;
  const Wrap wrap = map.clamp ? Wrap::kClamp : Wrap::kRepeat;
  surface.maps.at(slot) = {entry->second, wrap, wrap};
  surface.more.mappings.at(slot) = map.mapping;
  return entry->second;
}

}  // namespace scenecast::assets::obj
