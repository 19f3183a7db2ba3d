# What the SDK's libraries link. The build and the installed package both use this. Those of
# scenecast::decode and scenecast::testing are looked for with ${scenecast_need}, REQUIRED or QUIET.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(Protobuf REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(scenecast_grpc REQUIRED IMPORTED_TARGET grpc++)
pkg_check_modules(scenecast_icu REQUIRED IMPORTED_TARGET icu-uc)
pkg_check_modules(scenecast_pugixml REQUIRED IMPORTED_TARGET pugixml)

pkg_check_modules(scenecast_spng ${scenecast_need} IMPORTED_TARGET spng)
pkg_check_modules(scenecast_turbojpeg ${scenecast_need} IMPORTED_TARGET libturbojpeg)
pkg_check_modules(scenecast_avcodec ${scenecast_need} IMPORTED_TARGET libavcodec libavutil)
pkg_check_modules(scenecast_avformat ${scenecast_need} IMPORTED_TARGET libavformat)
find_library(SCENECAST_YUV yuv)
set(SCENECAST_HAS_DECODE OFF)
if(scenecast_spng_FOUND AND scenecast_turbojpeg_FOUND AND scenecast_avcodec_FOUND AND
   scenecast_avformat_FOUND AND SCENECAST_YUV)
  set(SCENECAST_HAS_DECODE ON)
endif()

if(NOT TARGET GTest::gmock)
  find_package(GTest ${scenecast_need})
endif()
set(SCENECAST_HAS_TESTING OFF)
if(SCENECAST_HAS_DECODE AND TARGET GTest::gmock)
  set(SCENECAST_HAS_TESTING ON)
endif()
