# Compiler settings, and the functions that declare every target of ours.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

find_program(CCACHE ccache)
if(CCACHE)
  # With relative paths, checkouts in different folders share one cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()
find_program(MOLD mold)
if(MOLD AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  add_link_options(-fuse-ld=mold)
endif()
add_link_options(LINKER:--as-needed)
# Position-independent code can then still inline its own functions.
add_compile_options(-fno-semantic-interposition)
# Some libraries add it, and a precompiled header fits only the options that it was built with.
add_compile_options(-pthread)

# Most of a file's time goes on its headers, and on the templates that its neighbours instantiate too.
# So the files of a target are compiled several at a time, and their private names must differ.
option(SCENECAST_UNITY_BUILD "Compile several source files at a time" ON)
set(CMAKE_UNITY_BUILD ${SCENECAST_UNITY_BUILD})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

set(SCENECAST_SANITIZE "" CACHE STRING "thread, or fuzz for Clang's libFuzzer with ASan and UBSan")
if(SCENECAST_SANITIZE STREQUAL "thread")
  add_compile_options(-O1 -g1 -fsanitize=thread -DSCENECAST_THREAD_SANITIZER)
  # A test counts allocations with its own operator new.
  add_link_options(-fsanitize=thread LINKER:--allow-multiple-definition)
elseif(SCENECAST_SANITIZE STREQUAL "fuzz")
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

function(scenecast_configure target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(${target} PRIVATE SCENECAST_VERSION="${PROJECT_VERSION}")
  # Designated initialisers leave out fields on purpose.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror> -Wno-missing-field-initializers)
  # It takes the files of a unity build for headers.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(scenecast_precompiled)
    target_precompile_headers(${target} REUSE_FROM ${scenecast_precompiled})
  endif()
endfunction()

# scenecast_precompile(NAME HEADERS ... PRIVATE libraries...) precompiles other people's headers, for
# the targets that are declared after it in this folder and below. Those must have the same options.
function(scenecast_precompile name)
  cmake_parse_arguments(ARG "" "" "HEADERS;PRIVATE" ${ARGN})
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_link_libraries(${name} PRIVATE ${ARG_PRIVATE})
  set(scenecast_precompiled "")
  scenecast_configure(${name})
  list(TRANSFORM ARG_HEADERS REPLACE ".+" "<\\0>")
  target_precompile_headers(${name} PRIVATE ${ARG_HEADERS})
  set(scenecast_precompiled ${name} PARENT_SCOPE)
endfunction()

# What most files include, directly or not.
set(scenecast_common_headers
  algorithm array atomic chrono cmath condition_variable deque filesystem functional list map memory
  mutex optional set span string thread unordered_map variant vector absl/status/statusor.h
  glm/glm.hpp glm/gtc/matrix_transform.hpp glm/gtc/quaternion.hpp)

# scenecast_library(NAME [SOURCES ...] [PUBLIC libraries...] [PRIVATE libraries...]). With no SOURCES it
# has every .cc file in this folder and below.
function(scenecast_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  if(NOT ARG_SOURCES)
    file(GLOB_RECURSE ARG_SOURCES CONFIGURE_DEPENDS *.cc)
  endif()
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  scenecast_configure(${name})
endfunction()

# scenecast_program(NAME SOURCES ... PRIVATE libraries...)
function(scenecast_program name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PRIVATE" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_PRIVATE})
  scenecast_configure(${name})
endfunction()
