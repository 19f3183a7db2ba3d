# PNG and JPEG, for the server's textures and frames and for the SDK's decoder.
scenecast_library(scenecast_image
  SOURCES bitmap.cc jpeg.cc netpbm.cc png.cc
  PUBLIC absl::status absl::statusor
  PRIVATE PkgConfig::scenecast_spng PkgConfig::scenecast_turbojpeg fmt::fmt)
