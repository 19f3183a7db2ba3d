scenecast_library(scenecast_processes
  SOURCES support/proxy.cc
  PUBLIC scenecast_test_server Threads::Threads)

find_package(ZLIB REQUIRED)
scenecast_library(scenecast_samples
  SOURCES support/heavy_loads.cc support/heavy_models.cc support/model_files.cc support/samples.cc
  PUBLIC glm::glm
  PRIVATE scenecast::client scenecast_image nlohmann_json::nlohmann_json ZLIB::ZLIB)
target_compile_definitions(scenecast_samples PRIVATE SCENECAST_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

file(READ ${PROJECT_SOURCE_DIR}/deploy/chart/haproxy.cfg HAPROXY_CFG)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/deploy/chart/haproxy.cfg)
configure_file(support/haproxy_cfg.cc.in haproxy_cfg.cc @ONLY)
scenecast_library(scenecast_local_fleet
  SOURCES support/local_fleet.cc support/postgres.cc ${CMAKE_CURRENT_BINARY_DIR}/haproxy_cfg.cc
  PUBLIC scenecast_processes scenecast_samples)

scenecast_library(scenecast_fuzzing
  SOURCES fuzz/exercise.cc fuzz/exercise_asset.cc fuzz/exercise_web.cc fuzz/random_message.cc
          fuzz/worker_copy.cc
  PUBLIC scenecast_ipc scenecast_render scenecast_batch scenecast_encode scenecast::client
         scenecast_access scenecast_web_routes)
if(SCENECAST_SANITIZE STREQUAL "fuzz")
  foreach(input asset commit live_state scene_file shader sps web)
    scenecast_program(scenecast-fuzz-${input} SOURCES fuzz/${input}_fuzzer.cc PRIVATE scenecast_fuzzing)
    target_link_options(scenecast-fuzz-${input} PRIVATE -fsanitize=fuzzer)
  endforeach()
  scenecast_program(scenecast-fuzz-convert SOURCES fuzz/convert_fuzzer.cc
    PRIVATE scenecast_convert_formats scenecast_samples)
  target_link_options(scenecast-fuzz-convert PRIVATE -fsanitize=fuzzer)
else()
  # So that they are compiled and linted with the rest.
  add_library(scenecast_fuzzers OBJECT
    fuzz/asset_fuzzer.cc fuzz/commit_fuzzer.cc fuzz/convert_fuzzer.cc
    fuzz/live_state_fuzzer.cc fuzz/scene_file_fuzzer.cc fuzz/shader_fuzzer.cc
    fuzz/sps_fuzzer.cc fuzz/web_fuzzer.cc)
  scenecast_configure(scenecast_fuzzers)
  target_link_libraries(scenecast_fuzzers PRIVATE scenecast_convert)
  set_target_properties(scenecast_fuzzers PROPERTIES UNITY_BUILD OFF)
endif()

# The benchmark times the vector kernels against it, so it is compiled just as they are.
scenecast_library(scenecast_plain_particles SOURCES support/plain_particles.cc PUBLIC scenecast_sim)
target_compile_options(scenecast_plain_particles PRIVATE -ffp-contract=off)

file(READ ${PROJECT_SOURCE_DIR}/client-sdk/examples/scenes/boxes.json BOXES_JSON)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/client-sdk/examples/scenes/boxes.json)
configure_file(bench/boxes_json.cc.in boxes_json.cc @ONLY)
find_package(OpenGL REQUIRED COMPONENTS OpenGL)
pkg_check_modules(x11 REQUIRED IMPORTED_TARGET x11 xext xtst)
scenecast_program(scenecast-bench
  SOURCES bench/main.cc bench/latency.cc bench/local_scene.cc bench/particles.cc bench/scale.cc
          bench/assets.cc bench/commits.cc bench/effects.cc bench/physics.cc bench/viewers.cc
          bench/boxes.cc bench/peers.cc bench/screen_capture.cc bench/soak.cc bench/stalls.cc
          bench/failover.cc bench/table.cc bench/x_window.cc bench/exact_peers.cc
          bench/history.cc bench/particle_steps.cc bench/sound.cc
          bench/gl_points.cc bench/orbit.cc bench/orbiter.cc bench/pipeline.cc bench/formats.cc bench/neighbours.cc
          bench/fidelity.cc bench/review.cc bench/sensors.cc bench/studio_orbit.cc bench/web.cc bench/x_screen.cc
          ${CMAKE_CURRENT_BINARY_DIR}/boxes_json.cc
  PRIVATE scenecast::decode scenecast_render scenecast_encode scenecast_local_fleet CLI11::CLI11
          scenecast_plain_particles scenecast_samples scenecast_service PkgConfig::bullet
          PkgConfig::x11 OpenGL::OpenGL yuv nlohmann_json::nlohmann_json)
add_dependencies(scenecast-bench scenecast-server)
# X11's and GL's headers define macros with everyday names.
set_source_files_properties(bench/gl_points.cc bench/x_screen.cc bench/x_window.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

include(GoogleTest)

# Tests spend their time in the code under test, so they are built for a quick compile.
add_compile_options(-O0)
scenecast_precompile(scenecast_test_headers
  HEADERS ${scenecast_common_headers} gmock/gmock.h gtest/gtest.h
  PRIVATE GTest::gmock)

scenecast_library(scenecast_test_support
  SOURCES support/live_server.cc support/local_scene.cc support/optics.cc
          support/stored_scenes.cc support/web_socket.cc
  PUBLIC scenecast::testing scenecast_scene scenecast_replica scenecast_local_fleet GTest::gtest_main
  PRIVATE Boost::headers)
set_source_files_properties(support/web_socket.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB unit_tests CONFIGURE_DEPENDS */*_test.cc)
list(FILTER unit_tests EXCLUDE REGEX "/integration/[^/]*$")
scenecast_program(scenecast-unit-tests
  SOURCES ${unit_tests} support/unit_main.cc
  PRIVATE scenecast_test_support scenecast_batch scenecast_stream scenecast_worker scenecast_viewer
          scenecast_plain_particles scenecast_access scenecast_fuzzing ${SCENECAST_DRACO}
          meshoptimizer::meshoptimizer scenecast_postgres scenecast_convert nlohmann_json::nlohmann_json)
add_dependencies(scenecast-unit-tests scenecast-convert scenecast-convert-solid scenecast-convert-step)
gtest_discover_tests(scenecast-unit-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

# A user's tests, many of which fail on purpose. integration/kit_test.cc runs them.
scenecast_program(scenecast-kit-subjects
  SOURCES support/kit_subjects.cc
  PRIVATE scenecast::testing GTest::gtest_main)

file(GLOB integration_tests CONFIGURE_DEPENDS integration/*_test.cc)
scenecast_program(scenecast-integration-tests
  SOURCES ${integration_tests} fuzz/random_message.cc
  PRIVATE scenecast_test_support scenecast_service scenecast_fleet_service scenecast_viewer
          nlohmann_json::nlohmann_json)
add_dependencies(scenecast-integration-tests
  scenecast-server scenecast scenecast-viewer scenecast-bench scenecast-hello scenecast-tour
  scenecast-demo scenecast-forest scenecast-together scenecast-kit-subjects scenecast-sandbox
  scenecast-voxels)
gtest_discover_tests(scenecast-integration-tests DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300 LABELS integration)

# A GPU's code path, on whatever device there is.
gtest_discover_tests(scenecast-integration-tests DISCOVERY_MODE PRE_TEST TEST_PREFIX GpuPath.
  TEST_FILTER Picture.*:Views.*:Cameras.*:Effects.*:Billboards.*:Picking.*:Reduced.*:Sections.*:Styles.*:Sensors.*
  PROPERTIES TIMEOUT 300 LABELS integration ENVIRONMENT SCENECAST_FRAME_PATH=gpu)

add_test(NAME Protocol.HasNoBreakingChange
  COMMAND /usr/bin/python3 ${PROJECT_SOURCE_DIR}/proto/breaking.py
          ${PROJECT_SOURCE_DIR}/proto/released.desc ${SCENECAST_DESCRIPTORS})

# scenecast_python_test(NAME FILE)
function(scenecast_python_test name file)
  add_test(NAME ${name} COMMAND /usr/bin/python3 -B -m unittest tests/${file}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES TIMEOUT 300
    ENVIRONMENT SCENECAST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endfunction()
scenecast_python_test(Protocol.EachKindOfBreakIsFound proto/breaking_test.py)
scenecast_python_test(Layers.NoIncludePointsUp layers_test.py)
scenecast_python_test(Docs.LinksResolve docs/links_test.py)
scenecast_python_test(Docs.TheReferenceGeneratorWorks docs/reference_test.py)
scenecast_python_test(Docs.Tutorials docs/tutorials_test.py)
set_tests_properties(Docs.Tutorials PROPERTIES LABELS integration)
add_test(NAME Docs.TheReferenceIsUpToDate
  COMMAND /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/docs/generate_reference.py
          ${SCENECAST_DESCRIPTORS} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} --check)

add_test(NAME Python.GeneratedFilesAreUpToDate
  COMMAND /usr/bin/python3 -B ${PROJECT_SOURCE_DIR}/client-sdk/python/generate.py ${SCENECAST_DESCRIPTORS} --check)
# Each file is a test, under pytest. tests/packages.sh tries the package as it is installed.
file(GLOB python_tests CONFIGURE_DEPENDS python/*_test.py)
foreach(file IN LISTS python_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE _test "" name ${name})
  add_test(NAME Python.${name}
    COMMAND /usr/bin/python3 -B -m pytest -p scenecast.pytest_plugin -p no:cacheprovider ${file})
  set(environment PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 PYTHONPATH=${PROJECT_SOURCE_DIR}/client-sdk/python/src
    SCENECAST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
    SCENECAST_TEST_SERVER=process:${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/scenecast-server)
  set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()

# Each file is a test, in Chromium.
file(GLOB web_tests CONFIGURE_DEPENDS web/*.test.mjs)
foreach(file IN LISTS web_tests)
  get_filename_component(name ${file} NAME_WE)
  add_test(NAME Web.${name} COMMAND node ${file})
  set_tests_properties(Web.${name} PROPERTIES TIMEOUT 600
    ENVIRONMENT SCENECAST_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
