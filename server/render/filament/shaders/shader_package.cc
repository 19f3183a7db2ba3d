#include "server/render/filament/shaders/shader_package.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include <absl/strings/str_split.h>
#include <filament/MaterialChunkType.h>
#include <fmt/core.h>

#include "server/render/filament/shaders/material_table.h"
#include "wire/status/status_macros.h"

// A package is a run of chunks, each after its type and size. One has a count and then the lines of
// all the shaders. Another lists the shaders, each as a size and the numbers of its lines.

namespace scenecast::render {
namespace {

template <typename Number>
Number Read(std::string_view bytes, size_t offset) {
  Number number{};
  std::memcpy(&number, &bytes[offset], sizeof(number));
  return number;
}

void Add(size_t amount, size_t offset, std::string& bytes) {
  const auto sum = static_cast<uint32_t>(Read<uint32_t>(bytes, offset) + amount);
  std::memcpy(&bytes[offset], &sum, sizeof(sum));
}

// Where its content starts.
size_t ChunkOf(std::string_view package, filamat::ChunkType type) {
  size_t offset = 0;
  while (Read<uint64_t>(package, offset) != type)
    offset += 12 + Read<uint32_t>(package, offset + 8);
  return offset + 12;
}

struct Listed {
  uint8_t variant;
  bool fragment;
  size_t offset;
};

std::vector<Listed> ShadersOf(std::string_view package) {
  const size_t chunk = ChunkOf(package, filamat::MaterialGlsl);
  std::vector<Listed> shaders;
  for (size_t i = 0; i < Read<uint64_t>(package, chunk); ++i) {
    const size_t entry = chunk + 8 + 7 * i;
    shaders.push_back({Read<uint8_t>(package, entry + 1), Read<uint8_t>(package, entry + 2) == 1,
                       chunk + Read<uint32_t>(package, entry + 3)});
  }
  return shaders;
}

std::vector<std::string> LinesOf(std::string_view package) {
  const size_t chunk = ChunkOf(package, filamat::DictionaryText);
  return absl::StrSplit(
      absl::string_view(&package[chunk + 4], Read<uint32_t>(package, chunk - 4) - 4), '\0');
}

// Lines of Filament's lighting, and ours for them. reflectance.glsl and surroundings.glsl have the
// functions. Where Filament tests a uniform, a software rasteriser would take the samples of both
// sides, such as thirteen texels of an ambient occlusion that is off.
constexpr std::pair<const char*, const char*> kLightingLines[] = {
    {"float ssao = evaluateSSAO();",
     "float ssao = has(kAmbientOcclusion) && !has(kTraced) && !has(kRefracts) ? evaluateSSAO() : "
     "1.0;"},
    {"float specularAO = computeSpecularAO(",
     "float specularAO = diffuseAO < 1.0 ? computeSpecularAO(shading_NoV, diffuseAO, "
     "pixel.roughness) : 1.0;"},
    {"pixel.dfg = prefilteredDFG(",
     "pixel.dfg = has(kMatte) ? vec3(1.0) : prefilteredDFG(pixel.perceptualRoughness, "
     "shading_NoV) * vec3(light_grazingShare, 1.0, 1.0);"},
    {"pixel.energyCompensation = 1.0 + ",
     "pixel.energyCompensation = 1.0 + light_scatteredF0(pixel.f0) * (1.0 / pixel.dfg.y - 1.0);"},
    {"return mix(pixel.dfg.xxx, pixel.dfg.yyy, pixel.f0);",
     "return light_specularAlbedo(pixel.f0, pixel.dfg);"},
    {"return decodeDataForIBL(textureLod(light_iblSpecular, r, lod));",
     "return light_prefiltered(r, perceptualRoughness);"},
    {"Fr = E * prefilteredRadiance(r, pixel.perceptualRoughness);",
     "Fr = E * light_reflection(r, pixel.perceptualRoughness, pixel.dfg);"},
    {"vec3 diffuseIrradiance = diffuseIrradiance(", "vec3 diffuseIrradiance = vec3(0.0);"},
    {"vec3 Fd = pixel.diffuseColor * diffuseIrradiance",
     "vec3 Fd = light_diffuse(pixel.diffuseColor, pixel.dfg) * diffuseBRDF;"},
    {"vec3 Fr = specularLobe(pixel, light, h, ",
     "vec3 Fr = has(kAnisotropic) ? light_anisotropicLobe(pixel.roughness, light.l, h) * "
     "fresnel(pixel.f0, LoH) : specularLobe(pixel, light, h, NoV, NoL, NoH, LoH);"},
    {"if (light.NoL <= 0.0) {",
     "if (light.NoL <= 0.0) { color += light_fromBehind(light.l, light.colorIntensity.rgb * "
     "light.colorIntensity.w * light.attenuation);"},
};

// These write what identity.mat.in would to a second attachment.
constexpr std::pair<const char*, const char*> kIdentityLines[] = {
    {"void light_passIdentity(",
     "flat out uint light_slot; out vec3 light_normal;"
     "void light_passIdentity(uint slot, vec3 normal) { light_slot = slot; light_normal = normal; "
     "}"},
    {"void light_writeIdentity(",
     "flat in uint light_slot; in vec3 light_normal; layout(location = 1) out vec4 light_identity;"
     "void light_writeIdentity() { light_identity = identityOf(light_slot, getWorldPosition(), "
     "gl_FrontFacing ? light_normal : -light_normal); }"},
};

}  // namespace

absl::Status AddIdentityOutput(std::string_view name, std::string& package) {
  if (name.starts_with("sky_"))
    return ReplaceLine("void light_writeNoIdentity(",
                       "layout(location = 1) out vec4 light_identity;"
                       "void light_writeNoIdentity() { light_identity = vec4(0.0); }",
                       package);
  for (const auto& [start, text] : kIdentityLines)
    RETURN_IF_ERROR(ReplaceLine(start, text, package));
  return absl::OkStatus();
}

absl::Status ReplaceLine(std::string_view start, const std::string& text, std::string& package) {
  const size_t lines = ChunkOf(package, filamat::DictionaryText);
  const size_t before = package.find('\0' + std::string(start), lines);
  if (before == std::string::npos)
    return absl::InternalError(fmt::format("a material has no line that starts with {}", start));
  const size_t length = std::strlen(&package[before + 1]);
  package.replace(before + 1, length, text);
  Add(text.size() - length, lines - 4, package);
  std::set<size_t> offsets;
  for (const Listed& shader : ShadersOf(package)) offsets.insert(shader.offset);
  // A shader's size need only be enough.
  for (const size_t offset : offsets) Add(text.size(), offset, package);
  return absl::OkStatus();
}

absl::StatusOr<std::string> TailoredPackage(std::string_view name, uint64_t features,
                                            const assets::ShaderCode* code) {
  std::string package = PackageNamed(name).text();
  if (PackageNamed(name).tailored && name != "effect") {
    RETURN_IF_ERROR(
        ReplaceLine("const uint kFeatures = ",
                    fmt::format("const uint kFeatures = {}u; const uint light_kMoreFeatures = {}u;",
                                features & UINT32_MAX, features >> 32),
                    package));
  }
  if (name.find("_lit_") != std::string_view::npos) {
    for (const auto& [start, text] : kLightingLines)
      RETURN_IF_ERROR(ReplaceLine(start, text, package));
  }
  if (code != nullptr && code->counts_loops) {
    RETURN_IF_ERROR(ReplaceLine(
        "#version ", "#version 410 core\n#extension GL_ARB_shader_storage_buffer_object : require",
        package));
  }
  if (code != nullptr) {
    RETURN_IF_ERROR(ReplaceLine("void loadParameters() {}",
                                fmt::format("#line 1\n{}#line {}", code->glsl, kLastLineOfCode + 1),
                                package));
  }
  return package;
}

std::vector<ProgramText> ProgramsOf(std::string_view package) {
  const std::vector<std::string> lines = LinesOf(package);
  std::map<uint8_t, ProgramText> variants;
  for (const Listed& shader : ShadersOf(package)) {
    ProgramText& program = variants[shader.variant];
    for (size_t i = 0; i < Read<uint32_t>(package, shader.offset + 4); ++i)
      (shader.fragment ? program.fragment : program.vertex) +=
          lines[Read<uint16_t>(package, shader.offset + 8 + 2 * i)] + "\n";
  }
  std::vector<ProgramText> programs;
  for (auto& [variant, program] : variants) {
    // One that differs only in its fragments has no vertex shader of its own.
    if (program.vertex.empty()) program.vertex = programs.front().vertex;
    if (!program.fragment.empty()) programs.push_back(std::move(program));
  }
  return programs;
}

std::set<std::string> MacrosAroundHooks() {
  std::set<std::string> names;
  for (const MaterialPackage& package : MaterialPackages()) {
    if (!package.name.starts_with("hooked_")) continue;
    for (const std::string& line : LinesOf(package.text())) {
      if (line.starts_with("#define "))
        names.insert(line.substr(8, line.find_first_of(" (", 8) - 8));
    }
  }
  return names;
}

}  // namespace scenecast::render
