#include "server/assets/babylon/lowering.h"

#include <algorithm>

#include "server/assets/babylon/block_context.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::assets::babylon {
namespace {

BlockTable::mapped_type FindLowering(std::string_view type) {
  for (const BlockTable* table : {&MathBlocks(), &SourceBlocks(), &SurfaceBlocks()}) {
    if (const auto found = table->find(type); found != table->end()) return found->second;
  }
  return nullptr;
}

// These change the surface, so a failure counts whether anything reads them or not.
bool IsOutputBlock(const Block& block) {
  return block.type.ends_with("OutputBlock") || block.type == "DiscardBlock";
}

template <typename Entry, typename Takes>
absl::Status CheckBound(const File& file, const char* field,
                        const std::map<std::string, Entry>& entries, const Takes& takes) {
  for (const auto& entry : entries) {
    const std::string& name = entry.first;
    if (std::ranges::any_of(file.blocks, [&](const Block& block) {
          return (block.name == name || "#" + std::to_string(block.id) == name) && takes(block);
        }))
      continue;
    wire::NearestName nearest(name);
    for (const Block& block : file.blocks) {
      if (takes(block)) nearest.Consider(block.name);
    }
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, fmt::format("{}[{}]", field, wire::Quoted(name)),
        fmt::format("is not among the {} that the file uses{}", field, nearest.Hint()));
  }
  return absl::OkStatus();
}

absl::Status CheckBindings(const File& file, const graph::Bindings& bindings) {
  RETURN_IF_ERROR(CheckBound(file, "inputs", bindings.inputs, [](const Block& block) {
    return block.type == "InputBlock" && HoldsValue(block);
  }));
  RETURN_IF_ERROR(CheckBound(file, "textures", bindings.textures, [](const Block& block) {
    return block.type == "ImageSourceBlock" ||
           ((block.type == "TextureBlock" || block.type == "TriPlanarBlock") &&
            !block.inputs.contains("source"));
  }));
  return CheckBound(file, "gradients", bindings.gradients,
                    [](const Block& block) { return block.type == "GradientBlock"; });
}

BlockResult LowerBlock(FileContext& shared, const Block& block) {
  BlockContext context(shared, block);
  try {
    FindLowering(block.type)(context);
    if (!shared.graph.TakeStatus().ok()) context.Fail("its inputs have types that it cannot take");
  } catch (const gltf::Failure& failure) {
    shared.graph.TakeStatus().IgnoreError();
    return failure.status;
  }
  return std::move(context.outputs);
}

absl::StatusOr<Settings> LowerFile(FileContext& shared) {
  const gltf::Item root(shared.file.json.get(), "");
  RETURN_IF_ERROR(CheckBindings(shared.file, shared.bindings));
  for (const Block& block : shared.file.blocks) {
    shared.results.push_back(LowerBlock(shared, block));
    if (IsOutputBlock(block)) RETURN_IF_ERROR(shared.results.back().status());
  }
  if (std::ranges::count(shared.file.blocks, "FragmentOutputBlock", &Block::type) != 1)
    root.Fail("it must have one FragmentOutputBlock among its outputNodes");
  shared.settings.double_sided = root["backFaceCulling"] && !root["backFaceCulling"].Flag();
  if (!shared.graph.output(graph::kAlpha)) return shared.settings;
  switch (const uint64_t mode = root["alphaMode"].Count(2)) {
    case 1:
      shared.settings.blend_mode = BlendMode::kAdditive;
      break;
    case 2:
      break;
    case 4:
      shared.settings.blend_mode = BlendMode::kMultiply;
      break;
    default:
      root.Fail(fmt::format(
          "alphaMode is {}; only 1 (add), 2 (combine) and 4 (multiply) are supported", mode));
  }
  return shared.settings;
}

}  // namespace

bool IsSupportedBlock(std::string_view type) { return FindLowering(type) != nullptr; }

absl::StatusOr<Settings> BuildBlocks(const File& file, const graph::Bindings& bindings,
                                     graph::Builder& graph) {
  FileContext shared{file, bindings, graph};
  absl::StatusOr<Settings> settings;
  try {
    settings = LowerFile(shared);
  } catch (const gltf::Failure& failure) {
    settings = failure.status;
  }
  if (settings.ok() || !wire::ToError(settings.status()).field().empty()) return settings;
  return wire::InField(
      "asset", wire::Error(v1::REASON_INVALID_ASSET, std::string(settings.status().message())));
}

}  // namespace scenecast::assets::babylon
