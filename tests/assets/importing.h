// The fixture of the importers' tests.
#pragma once

#include "tests/support/local_scene.h"
#include "tests/support/samples.h"

namespace scenecast::test {

class Import : public LocalSceneTest {
 protected:
  absl::StatusOr<std::shared_ptr<const assets::Model>> Load(
      const std::string& file, const std::map<std::string, std::string>& files = {}) {
    v1::Asset asset = AssetOf(file);
    for (const auto& [name, bytes] : files) (*asset.mutable_files())[name] = Store(bytes);
    ASSIGN_OR_RETURN(const assets::LoadedAsset made, cache.ConvertModel(asset));
    ASSIGN_OR_RETURN(const assets::LoadedAsset loaded,
                     cache.LoadModel(made.converted == nullptr ? asset : made.converted->asset));
    return loaded.model;
  }

  absl::StatusOr<assets::LoadedAsset> LoadImage(const std::string& file) {
    ASSIGN_OR_RETURN(const assets::LoadedAsset made, cache.ConvertImage(AssetOf(file)));
    return cache.LoadImage(made.converted == nullptr ? AssetOf(file) : made.converted->asset);
  }

  v1::Asset AssetOf(const std::string& file) {
    v1::Asset asset;
    asset.set_sha256(Store(file));
    return asset;
  }

  SampleGltf sample;
};

}  // namespace scenecast::test
