#include "server/assets/babylon/file.h"

#include <algorithm>
#include <tuple>

#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "server/assets/babylon/lowering.h"
#include "server/assets/graph/dependency_order.h"
#include "wire/files/babylon_images.h"
#include "wire/files/gltf_container.h"
#include "wire/status/errors.h"

namespace scenecast::assets::babylon {
namespace {

using gltf::Item;

std::string PortName(const Item& name) { return std::string(absl::StripSuffix(name.Name(), " ")); }

// Such as " at line 3". Empty if its syntax is not at fault.
std::string PlaceOfSyntaxError(std::string_view text) {
  try {
    std::ignore = nlohmann::json::parse(text, [](int, auto, const auto&) { return false; });
  } catch (const nlohmann::json::parse_error& error) {
    return fmt::format(" at line {}", 1 + std::ranges::count(text.substr(0, error.byte - 1), '\n'));
  } catch (const nlohmann::json::out_of_range&) {
    return ": a number is too large";
  }
  return "";
}

class FileReader {
 public:
  FileReader(const ModelSource& source, const ImportServices& services, const Item& root)
      : source_(source), services_(services), root_(root) {}

  std::vector<Block> Read() && {
    if (!root_["blocks"] || !root_["outputNodes"])
      root_.Fail(
          "it has no blocks or no outputNodes, so it is not a material that the editor saved");
    if (const Item mode = root_["mode"]; mode.Count(0) != 0)
      mode.Fail(fmt::format(" is {}; only 0, a material for a mesh, is supported", mode.Count()));
    root_.Check(CheckLimit(services_.limits, &Limits::max_graph_nodes, root_["blocks"].size(),
                           "blocks in the file"));
    for (const Item& item : root_["blocks"].All()) AddBlock(item);
    for (Block& block : blocks_) AddLinks(block);
    std::vector<Block> needed = InOrder();
    CheckSupported(needed);
    for (Block& block : needed) {
      if (const std::string_view uri = wire::ImageUriOfBlock(block.json.json()); !uri.empty())
        block.image = Decode(uri);
      if (!block.image.ok() && !IsFaultOfImage(block.image.status()))
        block.json.Check(block.image.status());
    }
    return needed;
  }

 private:
  void AddBlock(const Item& item) {
    Block block{std::string(absl::StripPrefix(item["customType"].Name(), "BABYLON.")),
                item["name"].Name(), item["id"].Count()};
    if (!indices_.emplace(block.id, blocks_.size()).second)
      item["id"].Fail(fmt::format(" is {}, as that of an earlier block is", block.id));
    const std::string type = wire::Quoted(block.type);
    block.json = {&item.json(), fmt::format("{} {} (#{})", type.substr(1, type.size() - 2),
                                            wire::Quoted(block.name), block.id)};
    blocks_.push_back(std::move(block));
  }

  size_t IndexOf(const Item& id) const {
    const auto found = indices_.find(id.Count());
    if (found == indices_.end()) id.Fail(fmt::format(" is {}, which no block has", id.Count()));
    return found->second;
  }

  void AddLinks(Block& block) const {
    const Item inputs = block.json["inputs"];
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Item input = inputs.At(i);
      if (!input["targetBlockId"]) continue;
      block.inputs.emplace(
          PortName(input["inputName"]),
          Link{IndexOf(input["targetBlockId"]), PortName(input["targetConnectionName"])});
    }
    if (const Item entry = block.json["entryPoint"]; entry && entry.json().is_number())
      block.inputs.emplace("input", Link{IndexOf(entry), "output"});
  }

  std::vector<Block> InOrder() {
    std::vector<std::vector<size_t>> reads;
    for (const Block& block : blocks_) {
      reads.emplace_back();
      for (const auto& [port, link] : block.inputs) reads.back().push_back(link.block);
    }
    std::vector<size_t> roots;
    const Item outputs = root_["outputNodes"];
    for (size_t i = 0; i < outputs.size(); ++i) {
      const size_t index = IndexOf(outputs.At(i));
      // Such a block only shows a value in the editor.
      if (blocks_[index].type != "NodeMaterialDebugBlock") roots.push_back(index);
    }
    const graph::DependencyOrder order = graph::OrderByDependency(reads, roots);
    if (!order.cycle.empty()) {
      root_.Fail("its blocks have a cycle: " +
                 order.DescribeCycle([&](size_t block) { return blocks_[block].json.path(); }));
    }
    std::vector<Block> ordered;
    std::vector<size_t> places(blocks_.size());
    for (const size_t index : order.nodes) {
      places[index] = ordered.size();
      ordered.push_back(std::move(blocks_[index]));
      for (auto& [port, link] : ordered.back().inputs) link.block = places[link.block];
    }
    return ordered;
  }

  void CheckSupported(const std::vector<Block>& blocks) const {
    constexpr size_t kMostNamed = 12;
    std::vector<std::string> names;
    for (const Block& block : blocks) {
      if (!IsSupportedBlock(block.type)) names.push_back(block.json.path());
    }
    if (names.empty()) return;
    const size_t count = names.size();
    names.resize(std::min(count, kMostNamed));
    root_.Fail(
        fmt::format("it has blocks that are not supported: {}{}", fmt::join(names, ", "),
                    count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : ""));
  }

  absl::StatusOr<ImageRef> Decode(std::string_view uri) const {
    if (wire::IsDataUri(uri)) {
      const absl::StatusOr<std::string> bytes = wire::DecodeDataUri(uri);
      return bytes.ok() ? services_.decode_image(*bytes) : bytes.status();
    }
    const auto found = source_.files.find(wire::DecodeUri(uri));
    if (found != source_.files.end()) return services_.decode_image(found->second);
    return absl::InvalidArgumentError(
        fmt::format("it names {}, which is not among its files", wire::Quoted(uri)));
  }

  const ModelSource& source_;
  const ImportServices& services_;
  const Item& root_;
  std::vector<Block> blocks_;
  std::map<uint64_t, size_t> indices_;
};

}  // namespace

absl::StatusOr<File> ReadFile(const ModelSource& source, const ImportServices& services) {
  RETURN_IF_ERROR(CheckLimit(services.limits, &Limits::max_graph_file_bytes, source.bytes.size(),
                             "bytes in the graph's file"));
  File file;
  // Parsed JSON takes many times the room of its text.
  ASSIGN_OR_RETURN(file.lease, services.memory.Reserve(source.bytes.size() * 8));
  absl::StatusOr<nlohmann::json> parsed = wire::ParseGltfJson(source.bytes);
  if (!parsed.ok()) {
    return absl::InvalidArgumentError(
        "it is not a JSON file from Babylon's Node Material Editor, or it is damaged or cut short" +
        PlaceOfSyntaxError(source.bytes));
  }
  file.json = std::make_shared<const nlohmann::json>(*std::move(parsed));
  try {
    const Item root(file.json.get(), "");
    file.blocks = FileReader(source, services, root).Read();
  } catch (const gltf::Failure& failure) {
    return failure.status;
  }
  return file;
}

}  // namespace scenecast::assets::babylon
