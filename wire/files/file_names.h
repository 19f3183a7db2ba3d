// The names that a model gives to other files: their keys in Asset.files, and where to look for
// them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace scenecast::wire {

struct NamedFile {
  enum class Kind { kBuffer, kImage, kMaterials, kMesh };

  // In Asset.files.
  std::string key;
  Kind kind = Kind::kImage;
  // Where it is named, for errors. Such as "images[2]" or "line 4".
  std::string place;
  // The model cannot be opened without it.
  bool required = false;
  // The model may hold a copy of it.
  bool may_be_embedded = false;
  // A robot takes it from another package than most of its files.
  bool in_other_package = false;
  // The absolute path on its author's machine, if the key is only the end of that.
  std::string original_path{};
};

// The key of a file that the one with the key `from` names. `from` is empty for the model itself.
// It is a path from the model's folder, an absolute path, or a URL such as package://arm/hand.stl.
std::string KeyOfNamedFile(const std::string& from, std::string_view name);

// Where it may be, from the model's folder, with the likeliest first. Exporters leave the paths of
// their own machines, so the later ones have fewer of its folders. None for a URL of a host. They
// may lead anywhere, so the caller must keep to the model's root.
std::vector<std::string> SearchPathsOf(const NamedFile& file);

// Whether its extension is one of its kind's.
bool HasExtensionOfItsKind(const NamedFile& file);

// Such as "textures" or "Texture Maps". A model may read one that lies beside its own folder.
bool IsTextureFolderName(std::string_view name);

// The package of a key such as package://arm/hand.stl, or else empty.
std::string PackageOf(const std::string& key);

// The rest of such a key, as "hand.stl".
std::string PathInPackage(const std::string& key);

}  // namespace scenecast::wire
