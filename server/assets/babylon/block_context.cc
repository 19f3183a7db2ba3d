#include "server/assets/babylon/block_context.h"

#include "wire/status/errors.h"

namespace scenecast::assets::babylon {

const Signal& BlockContext::SignalAt(std::string_view input) const {
  const auto link = block.inputs.find(input);
  if (link == block.inputs.end()) Fail(fmt::format("its input {} is not connected", input));
  const BlockResult& result = shared.results[link->second.block];
  if (!result.ok()) throw gltf::Failure(result.status());
  const auto found = result->find(link->second.output);
  if (found == result->end()) {
    shared.file.blocks[link->second.block].json.Fail(
        fmt::format(": its output {} is not supported", wire::Quoted(link->second.output)));
  }
  return found->second;
}

Value BlockContext::In(std::string_view input,
                       const std::optional<graph::Operand>& fallback) const {
  if (fallback && !Has(input)) return graph.Of(*fallback);
  const Signal& signal = SignalAt(input);
  if (!signal.value) {
    Fail(fmt::format("its input {} is {}, which is not supported there", input,
                     signal.matrix  ? "a matrix"
                     : signal.world ? "a projected position"
                                    : "an image"));
  }
  return *signal.value;
}

bool BlockContext::IsRead(std::string_view output) const {
  for (const Block& other : shared.file.blocks) {
    for (const auto& [port, link] : other.inputs) {
      if (&shared.file.blocks[link.block] == &block && link.output == output) return true;
    }
  }
  return false;
}

void BlockContext::OutParts(Value value, std::initializer_list<const char*> names) {
  for (const char* name : names) Out(name, value[name]);
}

Value BlockContext::WithGamma(Value color, double exponent) const {
  const Value rgb = Apply(v1::GRAPH_OP_POWER, {color.Resized(3), exponent});
  return color.size() == 4 ? Apply(v1::GRAPH_OP_COMBINE, {rgb, color["a"]}) : rgb;
}

}  // namespace scenecast::assets::babylon
