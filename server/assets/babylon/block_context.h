// What the function that lowers one block reads and writes. As with gltf::Item, a failure is
// thrown.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "server/assets/babylon/lowering.h"

namespace scenecast::assets::babylon {

using graph::Value;

// A graph has no matrices, so those of the system are kept by name. These are Babylon's numbers.
enum class Matrix {
  kWorld = 1,
  kView,
  kProjection,
  kViewProjection,
  kWorldView,
  kWorldViewProjection
};

// A texture of the graph, and the file's settings for it.
struct Sampler {
  size_t texture = 0;
  gltf::Item json{nullptr, ""};
  // The material's own, which follows the file's.
  glm::mat3x2 image_from_uv{1};
};

// What a link carries.
struct Signal {
  std::optional<Value> value{};
  std::optional<Matrix> matrix{};
  std::optional<Sampler> sampler{};
  // For the result of a transform: the same point in world space.
  std::optional<Value> world{};
};

// A block's outputs. A failure counts only when something reads one, since the renderer has its own
// answer to many inputs, such as the bones of a skin.
using BlockResult = absl::StatusOr<std::map<std::string, Signal, std::less<>>>;

// What the blocks of a file share.
struct FileContext {
  const File& file;
  const graph::Bindings& bindings;
  graph::Builder& graph;
  std::vector<BlockResult> results{};
  Settings settings{};
  // The one that lights the surface. Null until there is one.
  const Block* lighting = nullptr;
  std::map<TextureMap, size_t> textures{};
};

class BlockContext {
 public:
  BlockContext(FileContext& file_context, const Block& own)
      : shared(file_context), graph(file_context.graph), block(own), json(own.json) {}

  bool Has(std::string_view input) const { return block.inputs.contains(input); }
  const Signal& SignalAt(std::string_view input) const;
  // With no fallback, it must be connected.
  Value In(std::string_view input, const std::optional<graph::Operand>& fallback = {}) const;
  // Whether a block that the file needs reads that output.
  bool IsRead(std::string_view output) const;

  void Out(const std::string& output, Value value) { outputs[output].value = value; }
  // Each of `names` is a swizzle of it.
  void OutParts(Value value, std::initializer_list<const char*> names);

  Value Apply(v1::GraphOp op, const std::vector<graph::Operand>& operands) const {
    return graph.Apply(op, operands);
  }
  // Babylon converts between linear and gamma space by a plain power, and leaves alpha alone.
  Value WithGamma(Value color, double exponent) const;

  // The material's entry for this block, by its number or else by its name. Null for none.
  template <typename Entry>
  const std::pair<const std::string, Entry>* Bound(
      const std::map<std::string, Entry>& entries) const {
    auto found = entries.find("#" + std::to_string(block.id));
    if (found == entries.end()) found = entries.find(block.name);
    return found == entries.end() ? nullptr : &*found;
  }

  [[noreturn]] void Fail(const std::string& problem) const { json.Fail(": " + problem); }

  FileContext& shared;
  graph::Builder& graph;
  const Block& block;
  const gltf::Item& json;
  std::map<std::string, Signal, std::less<>> outputs;
};

inline constexpr double kGamma = 2.2;

// By the type of block.
using BlockTable = std::map<std::string_view, void (*)(BlockContext&)>;
const BlockTable& MathBlocks();
const BlockTable& SourceBlocks();
const BlockTable& SurfaceBlocks();

// Whether an InputBlock holds a plain value, which a material can replace.
bool HoldsValue(const Block& input);

}  // namespace scenecast::assets::babylon
