// The blocks whose outputs follow from their inputs alone.

#include <numbers>

#include "server/assets/babylon/block_context.h"
#include "wire/status/errors.h"

namespace scenecast::assets::babylon {
namespace {

template <v1::GraphOp Op>
void OfLeftAndRight(BlockContext& b) {
  b.Out("output", b.Apply(Op, {b.In("left"), b.In("right")}));
}

// Blocks call their one input by either name.
template <v1::GraphOp Op>
void OfOneInput(BlockContext& b) {
  b.Out("output", b.Apply(Op, {b.In(b.Has("value") ? "value" : "input")}));
}

Value Lerp(const BlockContext& b) {
  return b.Apply(v1::GRAPH_OP_MIX, {b.In("left"), b.In("right"), b.In("gradient")});
}

// In the order of Babylon's TrigonometryBlockOperations.
Value Trigonometry(const BlockContext& b) {
  constexpr std::array kOps = {
      v1::GRAPH_OP_COS,   v1::GRAPH_OP_SIN,   v1::GRAPH_OP_ABS,   v1::GRAPH_OP_EXP,
      v1::GRAPH_OP_POWER, v1::GRAPH_OP_ROUND, v1::GRAPH_OP_FLOOR, v1::GRAPH_OP_CEIL,
      v1::GRAPH_OP_SQRT,  v1::GRAPH_OP_LOG,   v1::GRAPH_OP_TAN,   v1::GRAPH_OP_ATAN2,
      v1::GRAPH_OP_ACOS,  v1::GRAPH_OP_ASIN,  v1::GRAPH_OP_FRACT, v1::GRAPH_OP_SIGN};
  constexpr std::array kFactors = {std::numbers::pi / 180, 180 / std::numbers::pi, 1.0};
  const Value x = b.In("input");
  const uint64_t operation = b.json["operation"].Count(0);
  if (operation >= kOps.size() + kFactors.size())
    b.Fail(fmt::format("its operation {} is not supported", operation));
  if (operation >= kOps.size()) return x * kFactors.at(operation - kOps.size());
  const v1::GraphOp op = kOps.at(operation);
  if (op == v1::GRAPH_OP_POWER) return b.Apply(op, {2.0, x});
  return op == v1::GRAPH_OP_ATAN2 ? b.Apply(op, {x, 1.0}) : b.Apply(op, {x});
}

// Above 0 where it holds. In the order of Babylon's ConditionalBlockConditions.
Value Condition(const BlockContext& b) {
  const Value x = b.In("a");
  const Value y = b.In("b");
  const auto at_least = [&](Value a, Value edge) { return b.Apply(v1::GRAPH_OP_STEP, {edge, a}); };
  switch (const uint64_t condition = b.json["condition"].Count(2)) {
    case 0:
      return at_least(x, y) * at_least(y, x);
    case 1:
      return b.Apply(v1::GRAPH_OP_ABS, {x - y});
    case 2:
      return y - x;
    case 3:
      return x - y;
    case 4:
      return at_least(y, x);
    case 5:
      return at_least(x, y);
    case 6:
      return b.Apply(v1::GRAPH_OP_MODULO, {x + y, 2.0});
    case 7:
      return x + y;
    case 8:
      return x * y;
    default:
      b.Fail(fmt::format("its condition {} is not supported", condition));
  }
}

Value Wave(const BlockContext& b) {
  const Value x = b.In("input");
  const Value saw = x - b.Apply(v1::GRAPH_OP_ROUND, {x});
  switch (const uint64_t kind = b.json["kind"].Count(0)) {
    case 0:
      return saw;
    case 1:
      return b.Apply(v1::GRAPH_OP_STEP, {0.0, saw}) * 2.0 - 1.0;
    case 2:
      return b.Apply(v1::GRAPH_OP_ABS, {saw}) * 4.0 - 1.0;
    default:
      b.Fail(fmt::format("its kind {} is not supported", kind));
  }
}

Value Remap(const BlockContext& b) {
  const glm::dvec2 from = b.json["sourceRange"].VectorOr(glm::dvec2(-1, 1));
  const glm::dvec2 to = b.json["targetRange"].VectorOr(glm::dvec2(0, 1));
  return b.Apply(v1::GRAPH_OP_REMAP,
                 {b.In("input"), b.In("sourceMin", from.x), b.In("sourceMax", from.y),
                  b.In("targetMin", to.x), b.In("targetMax", to.y)});
}

// `letters` is "xyzw" or "rgba". The widest input that is connected wins, and a missing number is
// 0.
Value Merged(const BlockContext& b, const std::string& letters) {
  std::vector<graph::Operand> parts;
  for (size_t first = 0, count = 0; first < 4; first += count) {
    for (count = 4 - first; count > 1 && !b.Has(letters.substr(first, count));) --count;
    parts.emplace_back(b.In(letters.substr(first, count), 0.0).Resized(static_cast<int>(count)));
  }
  std::string swizzle;
  for (const char letter : letters) {
    const gltf::Item chosen = b.json[letter + std::string("Swizzle")];
    swizzle += chosen ? chosen.Text() : std::string_view(&letter, 1);
  }
  return b.Apply(v1::GRAPH_OP_COMBINE, parts)[swizzle].Resized(4);
}

// From the first of these inputs that is connected.
Value ToSplit(const BlockContext& b, std::initializer_list<const char*> inputs) {
  for (const char* input : inputs) {
    if (b.Has(input)) return b.In(input).Resized(4);
  }
  b.Fail("none of its inputs is connected");
}

Value OverChannels(const BlockContext& b, v1::GraphOp op, Value color) {
  return b.Apply(op, {b.Apply(op, {color["r"], color["g"]}), color["b"]});
}

Value LightnessOf(const BlockContext& b, Value color) {
  const Value least = OverChannels(b, v1::GRAPH_OP_MIN, color);
  return (least + OverChannels(b, v1::GRAPH_OP_MAX, color)) * 0.5;
}

Value Desaturated(const BlockContext& b) {
  const Value color = b.In("color").Resized(3);
  return b.Apply(v1::GRAPH_OP_MIX, {color, LightnessOf(b, color), b.In("level")});
}

// The most that the channels of a colour of that lightness can differ by.
Value WidestChroma(const BlockContext& b, Value lightness) {
  return b.Apply(v1::GRAPH_OP_ONE_MINUS, {b.Apply(v1::GRAPH_OP_ABS, {lightness * 2.0 - 1.0})});
}

Value HslFromRgb(const BlockContext& b, Value rgb) {
  const Value lightness = LightnessOf(b, rgb);
  const Value most = OverChannels(b, v1::GRAPH_OP_MAX, rgb);
  const Value chroma = (most - lightness) * 2.0;
  // In sixths of a turn, were each channel the greatest.
  const Value hues =
      (rgb["gbr"] - rgb["brg"]) / chroma + b.graph.Constant(std::array{0.F, 2.F, 4.F});
  const Value below = most - rgb;
  const Value other = b.Apply(v1::GRAPH_OP_SELECT, {below["g"], hues["b"], hues["g"]});
  const Value hue = b.Apply(v1::GRAPH_OP_SELECT, {below["r"], other, hues["r"]});
  return b.Apply(v1::GRAPH_OP_COMBINE, {b.Apply(v1::GRAPH_OP_FRACT, {hue / 6.0}),
                                        chroma / WidestChroma(b, lightness), lightness});
}

Value RgbFromHsl(const BlockContext& b, Value hsl) {
  const Value turns =
      b.Apply(v1::GRAPH_OP_FRACT, {hsl["x"] - b.graph.Constant(std::array{0.F, 1.F / 3, 2.F / 3})});
  const Value pure =
      b.Apply(v1::GRAPH_OP_SATURATE, {b.Apply(v1::GRAPH_OP_ABS, {turns * 6.0 - 3.0}) - 1.0});
  return (pure - 0.5) * (hsl["y"] * WidestChroma(b, hsl["z"])) + hsl["z"];
}

void ConvertColor(BlockContext& b) {
  const bool rgb = b.Has("rgb");
  const Value given = b.In(rgb ? "rgb" : "hsl", 0.0).Resized(3);
  b.Out("rgb", rgb ? given : RgbFromHsl(b, given));
  b.Out("hsl", rgb ? HslFromRgb(b, given) : given);
}

// Red and green by the overlay blend.
Value BlendedNormals(const BlockContext& b) {
  const Value base = b.In("normalMap0").Resized(3);
  const Value over = b.In("normalMap1").Resized(3);
  const auto rest = [&](Value value) { return b.Apply(v1::GRAPH_OP_ONE_MINUS, {value}); };
  const Value product = base * over;
  const Value overlay =
      b.Apply(v1::GRAPH_OP_MIX, {product * 2.0, rest(rest(base) * rest(over) * 2.0),
                                 b.Apply(v1::GRAPH_OP_STEP, {0.5, base})});
  return b.Apply(v1::GRAPH_OP_COMBINE, {overlay["rg"], product["b"]});
}

void Twirl(BlockContext& b) {
  const Value center = b.In("center");
  const Value way = b.In("input") - center;
  const Value turned =
      b.Apply(v1::GRAPH_OP_ROTATE, {way, b.In("strength") * b.Apply(v1::GRAPH_OP_LENGTH, {way})});
  const Value result = turned + center + b.In("offset");
  b.Out("output", result);
  b.OutParts(result, {"x", "y"});
}

Value Cloud(const BlockContext& b) {
  const Value seed = b.In("seed").Resized(3);
  Value point = seed + b.Apply(v1::GRAPH_OP_COMBINE,
                               {b.In("offsetX", 0.0), b.In("offsetY", 0.0), b.In("offsetZ", 0.0)}) *
                           0.1;
  if (b.Has("chaos")) point = point + b.In("chaos").Resized(3) * 75.0;
  Value sum = b.graph.Of(0.0);
  // Further octaves are too faint to show.
  const int octaves = static_cast<int>(b.json["octaves"].Clamped(6, 0, 10));
  for (int i = 0; i < octaves; ++i) {
    const double scale = 1 << i;
    sum = sum + b.Apply(v1::GRAPH_OP_NOISE, {point * scale}) * (0.5 / scale);
  }
  return sum;
}

void Worley(BlockContext& b) {
  if (b.json["manhattanDistance"].Flag()) b.Fail("manhattanDistance is not supported");
  const Value found = b.Apply(v1::GRAPH_OP_VORONOI, {b.In("seed").Resized(3), b.In("jitter")});
  b.Out("output", found["xy"]);
  b.OutParts(found, {"x", "y"});
}

void Voronoi(BlockContext& b) {
  const Value found = b.Apply(v1::GRAPH_OP_VORONOI, {b.In("seed").Resized(2) * b.In("density"), 1.0,
                                                     b.In("offset") / (2 * std::numbers::pi)});
  b.Out("output", found["x"] * found["x"]);
  b.Out("cells", found["z"]);
}

template <Value (*Compute)(const BlockContext&)>
void WithOneOutput(BlockContext& b) {
  b.Out("output", Compute(b));
}

void PassOn(BlockContext& b) { b.outputs["output"] = b.SignalAt("input"); }

}  // namespace

const BlockTable& MathBlocks() {
  using B = BlockContext;
  static const BlockTable kBlocks = {
      {"AddBlock", OfLeftAndRight<v1::GRAPH_OP_ADD>},
      {"SubtractBlock", OfLeftAndRight<v1::GRAPH_OP_SUBTRACT>},
      {"MultiplyBlock", OfLeftAndRight<v1::GRAPH_OP_MULTIPLY>},
      {"DivideBlock", OfLeftAndRight<v1::GRAPH_OP_DIVIDE>},
      {"ModBlock", OfLeftAndRight<v1::GRAPH_OP_MODULO>},
      {"MinBlock", OfLeftAndRight<v1::GRAPH_OP_MIN>},
      {"MaxBlock", OfLeftAndRight<v1::GRAPH_OP_MAX>},
      {"DotBlock", OfLeftAndRight<v1::GRAPH_OP_DOT>},
      {"CrossBlock", OfLeftAndRight<v1::GRAPH_OP_CROSS>},
      {"DistanceBlock", OfLeftAndRight<v1::GRAPH_OP_DISTANCE>},
      {"NegateBlock", OfOneInput<v1::GRAPH_OP_NEGATE>},
      {"OneMinusBlock", OfOneInput<v1::GRAPH_OP_ONE_MINUS>},
      {"OppositeBlock", OfOneInput<v1::GRAPH_OP_ONE_MINUS>},
      {"LengthBlock", OfOneInput<v1::GRAPH_OP_LENGTH>},
      {"NormalizeBlock", OfOneInput<v1::GRAPH_OP_NORMALIZE>},
      {"LerpBlock", WithOneOutput<Lerp>},
      {"TrigonometryBlock", WithOneOutput<Trigonometry>},
      {"WaveBlock", WithOneOutput<Wave>},
      {"RemapBlock", WithOneOutput<Remap>},
      {"DesaturateBlock", WithOneOutput<Desaturated>},
      {"NormalBlendBlock", WithOneOutput<BlendedNormals>},
      {"CloudBlock", WithOneOutput<Cloud>},
      {"ColorConverterBlock", ConvertColor},
      {"TwirlBlock", Twirl},
      {"WorleyNoise3DBlock", Worley},
      {"VoronoiNoiseBlock", Voronoi},
      {"ElbowBlock", PassOn},
      {"NodeMaterialTeleportInBlock", PassOn},
      {"NodeMaterialTeleportOutBlock", PassOn},
      {"NLerpBlock", [](B& b) { b.Out("output", b.Apply(v1::GRAPH_OP_NORMALIZE, {Lerp(b)})); }},
      {"ScaleBlock", [](B& b) { b.Out("output", b.In("input") * b.In("factor")); }},
      {"PannerBlock", [](B& b) { b.Out("output", b.In("uv") + b.In("speed") * b.In("time")); }},
      {"ReciprocalBlock", [](B& b) { b.Out("output", b.graph.Of(1.0) / b.In("input")); }},
      {"PowBlock",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_POWER, {b.In("value"), b.In("power")}));
       }},
      {"StepBlock",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_STEP, {b.In("edge"), b.In("value")}));
       }},
      {"SmoothStepBlock",
       [](B& b) {
         b.Out("output",
               b.Apply(v1::GRAPH_OP_SMOOTHSTEP, {b.In("edge0"), b.In("edge1"), b.In("value")}));
       }},
      {"ClampBlock",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_CLAMP, {b.In("value"), b.json["minimum"].Number(0),
                                                      b.json["maximum"].Number(1)}));
       }},
      // Its x is the first argument of atan, which most call y.
      {"ArcTan2Block",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_ATAN2, {b.In("x"), b.In("y")}));
       }},
      {"ConditionalBlock",
       [](B& b) {
         b.Out("output",
               b.Apply(v1::GRAPH_OP_SELECT, {Condition(b), b.In("true", 1.0), b.In("false", 0.0)}));
       }},
      {"ReflectBlock",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_REFLECT, {b.In("incident"), b.In("normal")}));
       }},
      {"RefractBlock",
       [](B& b) {
         b.Out("output",
               b.Apply(v1::GRAPH_OP_REFRACT, {b.In("incident"), b.In("normal"), b.In("ior")}));
       }},
      {"Rotate2dBlock",
       [](B& b) {
         b.Out("output", b.Apply(v1::GRAPH_OP_ROTATE, {b.In("input"), b.In("angle")}));
       }},
      {"PosterizeBlock",
       [](B& b) {
         const Value steps = b.In("steps");
         b.Out("output", b.Apply(v1::GRAPH_OP_FLOOR, {b.In("value") * steps}) / steps);
       }},
      {"ReplaceColorBlock",
       [](B& b) {
         const Value apart = b.Apply(v1::GRAPH_OP_DISTANCE, {b.In("value"), b.In("reference")});
         b.Out("output", b.Apply(v1::GRAPH_OP_SELECT,
                                 {b.In("distance") - apart, b.In("replacement"), b.In("value")}));
       }},
      {"VectorMergerBlock",
       [](B& b) {
         b.OutParts(Merged(b, "xyzw"), {"xyzw", "xyz", "xy", "zw"});
       }},
      {"ColorMergerBlock",
       [](B& b) {
         b.OutParts(Merged(b, "rgba"), {"rgba", "rgb"});
       }},
      {"VectorSplitterBlock",
       [](B& b) {
         b.OutParts(ToSplit(b, {"xyzw", "xyz", "xy"}), {"xyz", "xy", "zw", "x", "y", "z", "w"});
       }},
      {"ColorSplitterBlock",
       [](B& b) {
         b.OutParts(ToSplit(b, {"rgba", "rgb"}), {"rgb", "r", "g", "b", "a"});
       }},
      {"DerivativeBlock",
       [](B& b) {
         b.Out("dx", b.Apply(v1::GRAPH_OP_DDX, {b.In("input")}));
         b.Out("dy", b.Apply(v1::GRAPH_OP_DDY, {b.In("input")}));
       }},
      {"RandomNumberBlock",
       [](B& b) { b.Out("output", b.Apply(v1::GRAPH_OP_RANDOM, {b.In("seed").Resized(2)})); }},
      // A simplex is smaller than a cell of the lattice.
      {"SimplexPerlin3DBlock",
       [](B& b) { b.Out("output", b.Apply(v1::GRAPH_OP_PERLIN, {b.In("seed") * 1.4})); }},
      {"ViewDirectionBlock",
       [](B& b) {
         const Value camera = b.In("cameraPosition").Resized(3);
         b.Out("output", b.Apply(v1::GRAPH_OP_NORMALIZE, {camera - b.In("worldPosition")}));
       }},
      {"FresnelBlock",
       [](B& b) {
         const Value cosine = b.Apply(
             v1::GRAPH_OP_DOT, {b.In("viewDirection").Resized(3), b.In("worldNormal").Resized(3)});
         const Value base = b.Apply(v1::GRAPH_OP_ABS, {cosine}) + b.In("bias");
         b.Out("fresnel", b.Apply(v1::GRAPH_OP_SATURATE,
                                  {b.Apply(v1::GRAPH_OP_POWER, {base, b.In("power")})}));
       }},
  };
  return kBlocks;
}

}  // namespace scenecast::assets::babylon
