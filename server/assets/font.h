// Fonts, and FreeType's handles on them.
#pragma once

#include <memory>
#include <string_view>

#include <absl/status/statusor.h>

struct FT_FaceRec_;

namespace scenecast::assets {

struct Font {
  // A TrueType or OpenType file.
  std::string_view bytes;
  // Keeps them.
  std::shared_ptr<const void> owner;
};

using FontRef = std::shared_ptr<const Font>;

// DejaVu Sans, which is built into the program.
const FontRef& DefaultFont();

// For one thread at a time. It keeps the font.
absl::StatusOr<std::shared_ptr<FT_FaceRec_>> OpenFace(const FontRef& font);

}  // namespace scenecast::assets
