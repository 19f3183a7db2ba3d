// The blocks that place, light and colour a surface. A file's colours are in gamma space, except
// those that go into its PBR block.

#include "server/assets/babylon/block_context.h"
#include "wire/status/errors.h"

namespace scenecast::assets::babylon {
namespace {

Value InWorld(const BlockContext& b, Value vector, Value w) {
  // For these two, the renderer's own answer has the skin and the morphs in it.
  if (vector == b.graph.Read("meshNormal")) return b.graph.Read("normal");
  if (vector == b.graph.Read("meshPosition") && w == b.graph.Of(1.0))
    return b.graph.Read("position");
  const Value turned = b.Apply(v1::GRAPH_OP_TO_WORLD, {vector});
  return w == b.graph.Of(0.0) ? turned : turned + b.graph.Read("skinOrigin") * w;
}

// The input as three numbers. It is a built-in value itself if a transform made it from that.
Value WorldVectorAt(const BlockContext& b, const char* input) {
  const Signal& signal = b.SignalAt(input);
  return signal.world ? *signal.world : b.In(input).Resized(3);
}

void LowerTransform(BlockContext& b) {
  const std::optional<Matrix> matrix = b.SignalAt("transform").matrix;
  if (!matrix) b.Fail("only the matrices of the world, the view and the projection are supported");
  if (matrix == Matrix::kProjection && !b.SignalAt("vector").world)
    b.Fail("a projection is supported only straight after the view's transform");
  if (matrix == Matrix::kProjection || matrix == Matrix::kViewProjection) {
    b.outputs["output"].world = WorldVectorAt(b, "vector");
    return;
  }
  Value vector = b.In("vector");
  if (vector.size() == 2)
    vector = b.Apply(v1::GRAPH_OP_COMBINE, {vector, b.json["complementZ"].Number(0)});
  const double complement =
      vector == b.graph.Read("meshNormal") ? 0 : b.json["complementW"].Number(1);
  const Value w = vector.size() == 4 && complement != 0 ? vector["w"] : b.graph.Of(complement);
  const Value world =
      matrix == Matrix::kView ? WorldVectorAt(b, "vector") : InWorld(b, vector.Resized(3), w);
  b.outputs["output"].world = b.outputs["xyz"].world = world;
  if (matrix == Matrix::kWorldViewProjection) return;
  Value result = world;
  if (matrix != Matrix::kWorld) {
    // Babylon's camera looks along +Z.
    const Value seen = b.Apply(v1::GRAPH_OP_TO_VIEW, {world - b.graph.Read("camera") * w});
    result = seen * b.graph.Constant(std::array{1.0F, 1.0F, -1.0F});
  }
  b.Out("xyz", result);
  b.Out("output", b.Apply(v1::GRAPH_OP_COMBINE, {result, w}));
}

void LowerVertexOutput(BlockContext& b) {
  const Signal& signal = b.SignalAt("vector");
  if (!signal.world || signal.value) b.Fail("its input must come straight from a projection");
  const Value position = b.graph.Read("position");
  if (*signal.world == position) return;
  if ((signal.world->uses() & graph::kPixels) != 0)
    b.Fail("it depends on something that only a pixel has");
  b.graph.SetOutput(graph::kOffset, *signal.world - position, "");
}

void LowerPerturbNormal(BlockContext& b) {
  if (b.Has("parallaxScale") || b.json["useObjectSpaceNormalMap"].Flag())
    b.Fail("parallax and maps in object space are not supported");
  Value texel = b.In("normalMapColor").Resized(3);
  // Babylon then takes red to point left, even with a TBN block.
  if (!b.Has("worldTangent")) {
    const std::array signs = {b.json["invertX"].Flag() ? 1.0F : -1.0F,
                              b.json["invertY"].Flag() ? -1.0F : 1.0F, 1.0F};
    texel = (texel - 0.5) * b.graph.Constant(signs) + 0.5;
  }
  const Value normal = b.Apply(v1::GRAPH_OP_NORMALIZE, {b.In("worldNormal").Resized(3)});
  b.Out("output",
        b.Apply(v1::GRAPH_OP_NORMAL_MAP, {texel, b.In("strength", 1.0), b.In("uv"), normal})
            .Resized(4));
}

void LowerHeightToNormal(BlockContext& b) {
  if (!b.json["generateInWorldSpace"].Flag()) b.Fail("it is supported only in world space");
  const Value normal = b.Apply(v1::GRAPH_OP_NORMALIZE, {b.In("worldNormal").Resized(3)});
  const Value bumped = b.Apply(v1::GRAPH_OP_BUMP, {b.In("input"), normal});
  b.Out("xyz", bumped);
  b.Out("output", bumped.Resized(4));
}

Value LitInGamma(const BlockContext& b) {
  return b.Apply(v1::GRAPH_OP_TO_SRGB, {b.graph.Read("lit")});
}

// Has the renderer light a surface with the block's normal and these values.
void LightSurface(BlockContext& b, Value color, Value metallic, Value roughness) {
  if (const Block* other = b.shared.lighting)
    b.Fail(fmt::format("only one block may light the surface, and {} does", other->json.path()));
  b.shared.lighting = &b.block;
  const Value normal =
      WorldVectorAt(b, b.Has("perturbedNormal") ? "perturbedNormal" : "worldNormal");
  if (normal != b.graph.Read("normal")) b.graph.SetOutput(graph::kNormal, normal, "");
  b.graph.SetOutput(graph::kColor, color, "");
  b.graph.SetOutput(graph::kMetallic, metallic, "");
  b.graph.SetOutput(graph::kRoughness, roughness, "");
}

void DiscardBelow(const BlockContext& b, Value value, Value cutoff) {
  Value cut = cutoff - value;
  if (const std::optional<Value>& earlier = b.graph.output(graph::kDiscard))
    cut = b.Apply(v1::GRAPH_OP_MAX, {*earlier, cut});
  b.graph.SetOutput(graph::kDiscard, cut, "");
}

void LowerPbr(BlockContext& b) {
  const Value color = b.In("baseColor", 1.0).Resized(3);
  const Value alpha = b.In("opacity", 1.0);
  b.Out("alpha", alpha);
  if (b.json["useAlphaTest"].Flag())
    DiscardBelow(b, alpha, b.graph.Of(b.json["alphaTestCutoff"].Number(0.5)));
  if (b.json["unlit"].Flag()) return b.Out("lighting", b.Apply(v1::GRAPH_OP_TO_SRGB, {color}));
  LightSurface(b, color, b.In("metallic"), b.In("roughness"));
  if (b.Has("ambientOcc")) b.graph.SetOutput(graph::kOcclusion, b.In("ambientOcc"), "");
  b.shared.settings.reflects_when_rough = true;
  b.Out("lighting", LitInGamma(b));
  // Many files add up the parts of the light, which are linear. The renderer has only their sum.
  if (!b.IsRead("diffuseDir")) return;
  b.Out("diffuseDir", b.graph.Read("lit"));
  for (const char* part : {"ambientClr", "specularDir", "diffuseInd", "specularInd"})
    b.Out(part, b.graph.Of(0.0).Resized(3));
}

// The renderer gives the diffuse light and the highlights as one colour, so one output has both.
void LowerLight(BlockContext& b) {
  const Value black = b.graph.Of(0.0).Resized(3);
  Value roughness = b.graph.Of(1.0);
  if (b.IsRead("specularOutput")) {
    // That of the GGX lobe that is as wide as Blinn's with this exponent.
    const Value gloss = b.In("glossiness", 1.0);
    const Value exponent = gloss * b.In("glossPower", 1024.0);
    roughness = b.Apply(v1::GRAPH_OP_SELECT,
                        {b.Apply(v1::GRAPH_OP_LENGTH, {b.In("specularColor", 1.0)}),
                         b.Apply(v1::GRAPH_OP_POWER, {exponent * 0.5 + 1.0, -0.25}), 1.0});
  }
  const bool diffuse = b.IsRead("diffuseOutput");
  const Value color =
      diffuse ? b.Apply(v1::GRAPH_OP_TO_LINEAR, {b.In("diffuseColor", 1.0)}) : black;
  LightSurface(b, color, black["x"], roughness);
  b.Out("diffuseOutput", LitInGamma(b));
  b.Out("specularOutput", diffuse ? black : LitInGamma(b));
}

void LowerLightInformation(BlockContext& b) {
  const Value sun = b.graph.Read("sunColor");
  const Value brightest =
      b.Apply(v1::GRAPH_OP_MAX, {b.Apply(v1::GRAPH_OP_MAX, {sun["r"], sun["g"]}), sun["b"]});
  b.Out("direction", b.graph.Read("sunDirection") * -1.0);
  b.Out("color", b.Apply(v1::GRAPH_OP_TO_SRGB, {sun / brightest}));
  b.Out("intensity", brightest);
}

void LowerFragmentOutput(BlockContext& b) {
  Value color = b.In(b.Has("rgba") ? "rgba" : "rgb");
  const gltf::Item root(b.shared.file.json.get(), "");
  if ((b.Has("a") || b.Has("rgba") || root["forceAlphaBlending"].Flag()) &&
      !root["ignoreAlpha"].Flag()) {
    const Value own = b.Has("rgba") && color.size() == 4 ? color["a"] : b.graph.Of(1.0);
    b.graph.SetOutput(graph::kAlpha, b.In("a", own), "");
  }
  color = color.Resized(3);
  if (b.json["convertToLinearSpace"].Flag()) color = b.WithGamma(color, kGamma);
  if (b.json["convertToGammaSpace"].Flag()) color = b.WithGamma(color, 1 / kGamma);
  if (color == LitInGamma(b)) return;
  b.shared.settings.unlit = (color.uses() & graph::kLit) == 0;
  b.graph.SetOutput(b.shared.settings.unlit ? graph::kColor : graph::kFinalColor,
                    b.Apply(v1::GRAPH_OP_TO_LINEAR, {color}), "");
}

// The camera does the tone mapping, so all that is left is to end in gamma space.
void LowerImageProcessing(BlockContext& b) {
  const gltf::Item from_gamma = b.json["convertInputToLinearSpace"];
  const Value color = b.In("color");
  Value rgb = color.Resized(3);
  if (from_gamma && !from_gamma.Flag()) rgb = b.Apply(v1::GRAPH_OP_TO_SRGB, {rgb});
  b.Out("rgb", rgb);
  b.Out("output",
        b.Apply(v1::GRAPH_OP_COMBINE, {rgb, color.size() == 4 ? color["a"] : b.graph.Of(1.0)}));
}

void LowerMorphTargets(BlockContext& b) {
  for (const std::string name : {"position", "normal", "uv", "uv2", "color"}) {
    if (b.Has(name) && b.IsRead(name + "Output")) b.outputs[name + "Output"] = b.SignalAt(name);
  }
}

void PassOnWorldMatrix(BlockContext& b) { b.outputs["output"].matrix = Matrix::kWorld; }

}  // namespace

const BlockTable& SurfaceBlocks() {
  static const BlockTable kBlocks = {
      {"TransformBlock", LowerTransform},
      {"VertexOutputBlock", LowerVertexOutput},
      {"PerturbNormalBlock", LowerPerturbNormal},
      {"HeightToNormalBlock", LowerHeightToNormal},
      {"PBRMetallicRoughnessBlock", LowerPbr},
      {"LightBlock", LowerLight},
      {"LightInformationBlock", LowerLightInformation},
      {"FragmentOutputBlock", LowerFragmentOutput},
      {"DiscardBlock",
       [](BlockContext& b) {
         if (b.Has("value") && b.Has("cutoff")) DiscardBelow(b, b.In("value"), b.In("cutoff"));
       }},
      // The renderer does the work of the rest for every material.
      {"ImageProcessingBlock", LowerImageProcessing},
      {"MorphTargetsBlock", LowerMorphTargets},
      {"BonesBlock", PassOnWorldMatrix},
      {"InstancesBlock", PassOnWorldMatrix},
      {"FogBlock", [](BlockContext& b) { b.Out("output", b.In("input").Resized(3)); }},
      {"TBNBlock", [](BlockContext&) {}},
      {"ClipPlanesBlock", [](BlockContext&) {}},
      {"ReflectionBlock", [](BlockContext&) {}},
  };
  return kBlocks;
}

}  // namespace scenecast::assets::babylon
