#include "server/assets/graph/nodes.h"

#include <algorithm>
#include <map>

#include "server/assets/graph/dependency_order.h"
#include "server/assets/srgb.h"
#include "wire/protocol/names.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::assets::graph {
namespace {

absl::Status InvalidField(const std::string& field, const std::string& problem) {
  return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
}

std::string FieldOfNode(const std::string& name) {
  return fmt::format("nodes[{}]", wire::Quoted(name));
}

// Its first argument names a texture or a gradient.
bool LooksUp(const v1::GraphNode& node) {
  return node.op() == v1::GRAPH_OP_TEXTURE || node.op() == v1::GRAPH_OP_GRADIENT;
}

absl::Status CheckArgumentCount(const v1::GraphNode& node) {
  if (!v1::GraphOp_IsValid(node.op()) || node.op() == v1::GRAPH_OP_UNSPECIFIED)
    return InvalidField("op", "is missing; it is required");
  size_t least = node.op() == v1::GRAPH_OP_GRADIENT ? 2 : 1;
  size_t most = LooksUp(node) ? 2 : 4;
  if (const Operation* operation = FindOperation(node.op())) {
    least = operation->least();
    most = operation->most();
  }
  const auto count = static_cast<size_t>(node.args_size());
  if (count >= least && count <= most) return absl::OkStatus();
  return InvalidField(
      "args", fmt::format("has {}; {} takes {}{}", count,
                          wire::ShortName(v1::GraphOp_descriptor()->FindValueByNumber(node.op())),
                          least, least == most ? "" : fmt::format(" to {}", most)));
}

template <typename Entry>
absl::StatusOr<const Entry*> FindBinding(const std::map<std::string, Entry>& entries,
                                         const v1::GraphValue& given, const char* kind) {
  if (!given.has_name() || given.has_color() || !given.numbers().empty())
    return InvalidField("args[0]", fmt::format("must be the name of one of the {}", kind));
  if (const auto found = entries.find(given.name()); found != entries.end()) return &found->second;
  wire::NearestName nearest(given.name());
  for (const auto& entry : entries) nearest.Consider(entry.first);
  return InvalidField("args[0]", fmt::format("is {}, which is not among the {}{}",
                                             wire::Quoted(given.name()), kind, nearest.Hint()));
}

class NodeLowering {
 public:
  NodeLowering(const v1::MaterialGraph& message, const Bindings& bindings, Builder& graph)
      : message_(message), bindings_(bindings), graph_(graph) {
    for (const auto& entry : message.nodes()) names_.push_back(entry.first);
    std::ranges::sort(names_);
  }

  absl::Status Run() {
    const auto& reflection = *v1::GraphOutputs::GetReflection();
    std::vector<const google::protobuf::FieldDescriptor*> fields;
    reflection.ListFields(message_.outputs(), &fields);
    if (fields.empty())
      return InvalidField("outputs", "is missing; give at least one, or an asset");
    const auto output = [&](const auto* field) -> const v1::GraphValue& {
      return static_cast<const v1::GraphValue&>(reflection.GetMessage(message_.outputs(), field));
    };
    // The outputs come first, so that neither names nor idle nodes change the shader.
    std::vector<size_t> roots;
    for (const auto* field : fields) AddLink(output(field), roots);
    RETURN_IF_ERROR(LowerFrom(roots));
    for (const auto* field : fields)
      RETURN_IF_ERROR(SetOutput(static_cast<Output>(field->number() - 1), output(field),
                                "outputs." + field->name()));
    roots.clear();
    for (size_t i = 0; i < names_.size(); ++i) roots.push_back(i);
    return LowerFrom(roots);
  }

 private:
  // Without the letters that pick some of its numbers.
  std::string StemOf(const std::string& name) const {
    const bool whole = message_.nodes().contains(name) || bindings_.inputs.contains(name);
    return whole ? name : name.substr(0, name.rfind('.'));
  }

  void AddLink(const v1::GraphValue& given, std::vector<size_t>& links) const {
    const std::string stem = StemOf(given.name());
    if (given.has_name() && message_.nodes().contains(stem))
      links.push_back(std::ranges::lower_bound(names_, stem) - names_.begin());
  }

  absl::Status LowerFrom(std::span<const size_t> roots) {
    std::vector<std::vector<size_t>> reads;
    for (const std::string& name : names_) {
      const v1::GraphNode& node = message_.nodes().at(name);
      RETURN_IF_ERROR(wire::InField(FieldOfNode(name), CheckArgumentCount(node)));
      if (bindings_.inputs.contains(name))
        return InvalidField(FieldOfNode(name), "has the name of an input; choose another");
      reads.emplace_back();
      for (int i = LooksUp(node) ? 1 : 0; i < node.args_size(); ++i)
        AddLink(node.args(i), reads.back());
    }
    const DependencyOrder order = OrderByDependency(reads, roots);
    if (!order.cycle.empty()) {
      return InvalidField(FieldOfNode(names_[order.cycle[0]]),
                          "is in a cycle: " + order.DescribeCycle([&](size_t node) {
                            return wire::Quoted(names_[node]);
                          }));
    }
    for (const size_t node : order.nodes) {
      const std::string& name = names_[node];
      if (values_.contains(name)) continue;
      const absl::StatusOr<Value> value = Lower(message_.nodes().at(name));
      RETURN_IF_ERROR(
          wire::InField(FieldOfNode(name), value.ok() ? graph_.TakeStatus() : value.status()));
      values_.emplace(name, *value);
    }
    return absl::OkStatus();
  }

  absl::StatusOr<Value> Lower(const v1::GraphNode& node) {
    std::vector<Operand> operands;
    for (int i = LooksUp(node) ? 1 : 0; i < node.args_size(); ++i) {
      ASSIGN_OR_RETURN(const Value value, Resolve(node.args(i), fmt::format("args[{}]", i)));
      operands.emplace_back(value);
    }
    if (!LooksUp(node)) return graph_.Apply(node.op(), operands);
    if (node.op() == v1::GRAPH_OP_TEXTURE) return LowerTexture(node, operands);
    ASSIGN_OR_RETURN(const auto* given,
                     FindBinding(bindings_.gradients, node.args(0), "gradients"));
    std::vector<glm::vec4> stops = *given;
    for (glm::vec4& stop : stops) stop = LinearFromSrgb(stop);
    return graph_.Gradient(stops, graph_.Fitted(graph_.Of(operands[0]), 1, "args[1]"));
  }

  absl::StatusOr<Value> LowerTexture(const v1::GraphNode& node, const std::vector<Operand>& place) {
    ASSIGN_OR_RETURN(const auto* texture,
                     FindBinding(bindings_.textures, node.args(0), "textures"));
    const auto [entry, is_new] = textures_.try_emplace(texture);
    if (is_new) {
      TextureMap map = texture->map;
      map.srgb = map.srgb.value_or(true);
      entry->second = graph_.AddTexture(map);
    }
    const Value uv = place.empty()
                         ? graph_.Apply(v1::GRAPH_OP_SELECT,
                                        {graph_.Parameter({texture->mapping.set, 0, 0, 0}, 1),
                                         graph_.Read("uv2"), graph_.Read("uv")})
                         : graph_.Fitted(graph_.Of(place[0]), 2, "args[1]");
    return graph_.Sample(entry->second, graph_.Mapped(uv, texture->mapping.image_from_uv));
  }

  absl::Status SetOutput(Output output, const v1::GraphValue& given, const std::string& field) {
    ASSIGN_OR_RETURN(const Value value, Resolve(given, field));
    if (output != kFinalColor && (value.uses() & kLit) != 0)
      return InvalidField(field, "depends on \"lit\", which only the final colour can");
    graph_.SetOutput(output, value, field);
    return graph_.TakeStatus();
  }

  absl::StatusOr<Value> Resolve(const v1::GraphValue& given, const std::string& field) {
    if (std::ranges::count(
            std::array{given.has_name(), given.has_color(), !given.numbers().empty()}, true) != 1 ||
        given.numbers_size() > 4)
      return InvalidField(field, "must be one of a name, 1 to 4 numbers, and a colour");
    if (given.has_color()) {
      const v1::Color& c = given.color();
      const glm::vec4 linear =
          LinearFromSrgb(glm::vec4(c.r(), c.g(), c.b(), c.has_a() ? c.a() : 1));
      return graph_.Constant(std::array{linear.r, linear.g, linear.b, linear.a});
    }
    if (!given.has_name())
      return graph_.Constant({given.numbers().data(), static_cast<size_t>(given.numbers_size())});
    const std::string stem = StemOf(given.name());
    ASSIGN_OR_RETURN(const Value whole, Find(stem, field));
    if (stem == given.name()) return whole;
    const Value part = whole[given.name().substr(stem.size() + 1)];
    RETURN_IF_ERROR(wire::InField(field, graph_.TakeStatus()));
    return part;
  }

  // The graph's own names come first, so that a new built-in value changes no stored graph.
  absl::StatusOr<Value> Find(const std::string& name, const std::string& field) {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    if (const auto found = bindings_.inputs.find(name); found != bindings_.inputs.end()) {
      const auto& [numbers, size, color] = found->second;
      return values_[name] = graph_.Parameter(color ? LinearFromSrgb(numbers) : numbers, size);
    }
    const auto built_in = std::ranges::find(BuiltIns(), name, &BuiltIn::name);
    if (built_in != BuiltIns().end() && !built_in->hidden) return graph_.Read(name);
    wire::NearestName nearest(name);
    for (const std::string& node : names_) nearest.Consider(node);
    for (const auto& entry : bindings_.inputs) nearest.Consider(entry.first);
    for (const BuiltIn& other : BuiltIns()) {
      if (!other.hidden) nearest.Consider(other.name);
    }
    return InvalidField(field, fmt::format("is {}, which is no node, input or built-in value{}",
                                           wire::Quoted(name), nearest.Hint()));
  }

  const v1::MaterialGraph& message_;
  const Bindings& bindings_;
  Builder& graph_;
  // Of the nodes, sorted.
  std::vector<std::string> names_;
  // Of the nodes and the inputs that have been lowered.
  std::map<std::string, Value> values_;
  std::map<const Bindings::Texture*, size_t> textures_;
};

}  // namespace

absl::Status BuildNodes(const v1::MaterialGraph& message, const Bindings& bindings,
                        Builder& graph) {
  return NodeLowering(message, bindings, graph).Run();
}

}  // namespace scenecast::assets::graph
