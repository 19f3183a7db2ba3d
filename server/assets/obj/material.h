// MTL files into Surfaces.
#pragma once

#include "server/assets/importing.h"
#include "wire/files/obj_text.h"

namespace scenecast::assets::obj {

// What is missing or cannot be read gives a warning in `model`.
class Materials {
 public:
  Materials(const ModelSource& source, const ImportServices& services, Model& model)
      : source_(source), services_(services), model_(model) {}

  absl::Status AddLibrary(std::string_view name);
  // An empty name gives the default.
  absl::StatusOr<SurfaceRef> Get(const std::string& name);

 private:
  struct Map {
    // In the model's files.
    std::string key;
    UvMapping mapping;
    bool clamp = false;
    float bump = 1;
  };
  // Both are by keyword.
  struct Written {
    std::map<std::string, glm::vec3> values;
    std::map<std::string, Map> maps;
  };

  // `key` is the library's.
  void Read(const std::string& key, const wire::Statement& statement, Written& material);
  // Puts what `make` makes of two images in a slot of the surface. It runs once for each pair.
  absl::Status Derive(const ImageRef& first, const ImageRef& second, MapSlot slot, Surface& surface,
                      const std::function<absl::StatusOr<ImageRef>()>& make);
  absl::StatusOr<Surface> Convert(const Written& written);
  absl::Status ConvertMaps(const Written& written, Surface& surface);
  // Puts the map, if there is one, in that slot of the surface, and returns its image.
  absl::StatusOr<ImageRef> Load(const Written& written, const std::string& keyword, MapSlot slot,
                                Surface& surface);

  const ModelSource& source_;
  const ImportServices& services_;
  Model& model_;
  std::set<std::string> libraries_;
  bool all_found_ = true;
  std::map<std::string, Written> written_;
  std::map<std::string, SurfaceRef> surfaces_;
  // By key. Null for one that is left out.
  std::map<std::string, ImageRef> images_;
  std::map<std::tuple<MapSlot, ImageRef, ImageRef>, ImageRef> derived_;
};

}  // namespace scenecast::assets::obj
