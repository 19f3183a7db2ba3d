// Tailors the compiled materials that keep their text: compile.cmake's TAILORED ones. So one
// package serves every set of features and every client's shader, with no compiler but the
// driver's.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "server/assets/shaders/shader_code.h"

namespace scenecast::render {

// The lines of `code`, which may be null, keep their numbers. Ours come after this one.
inline constexpr size_t kLastLineOfCode = 2'000'000;

// Puts `text` in place of the line of the package's shaders that starts so.
absl::Status ReplaceLine(std::string_view start, const std::string& text, std::string& package);

// `name` is in the material table. One that keeps no text is given as it is.
absl::StatusOr<std::string> TailoredPackage(std::string_view name, uint64_t features,
                                            const assets::ShaderCode* code);

// For a surface's material or the sky's, in a colour pass that writes identities too.
absl::Status AddIdentityOutput(std::string_view name, std::string& package);

struct ProgramText {
  std::string vertex;
  std::string fragment;
};

// One for each of Filament's variants.
std::vector<ProgramText> ProgramsOf(std::string_view package);

// The names of the macros in any package that takes a client's code.
std::set<std::string> MacrosAroundHooks();

}  // namespace scenecast::render
