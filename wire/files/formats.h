// Tells formats apart by a file's content, since an upload has no name.
#pragma once

#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::wire {

enum class ModelFormat { kGltf, kObj, kCollada, kFbx, kPly, kStep, kStl, kUrdf, kZip };

// A 3MF file is a ZIP. What is nothing else counts as glTF, whose reader says that it is not.
// INVALID_ASSET, with advice, for a format that is known and cannot be opened.
absl::StatusOr<ModelFormat> ModelFormatOf(std::string_view file);

// The length of a binary STL, which some exporters pad. 0 if the file is none.
size_t BinaryStlLength(std::string_view file);

enum class ImageFormat { kNone, kBuiltIn, kAvif, kBmp, kExr, kTga, kWebp };

// The server reads the built-in ones itself, and has its converter read the others. The first 64
// bytes are enough.
ImageFormat ImageFormatOf(std::string_view file);

// Both go by the extension.
bool IsModelName(std::string_view name);
bool IsImageName(std::string_view name);

// In lower case, with its dot.
std::string ExtensionOfName(std::string_view name);

// For messages.
inline constexpr char kModelFormatNames[] =
    "glTF, GLB, OBJ, STL, PLY, 3MF, COLLADA, FBX, STEP, URDF or ZIP";

}  // namespace scenecast::wire
