# CGAL is under the GPL, so it stays in a program of its own.
scenecast_program(scenecast-convert-solid
  SOURCES bevel.cc cleaning.cc coplanar.cc evaluation.cc main.cc outline.cc polyhedron.cc
    raw_faces.cc shapes.cc sweeps.cc tree.cc vertices.cc
  PRIVATE scenecast_convert scenecast_cgal)

set(CGAL_DO_NOT_WARN_ABOUT_CMAKE_BUILD_TYPE ON)
set(CGAL_DATA_DIR unused)
find_package(CGAL REQUIRED)
# CGAL sets options of its own, which the precompiled header lacks.
set(scenecast_precompiled "")
scenecast_library(scenecast_cgal
  SOURCES arrangement.cc exact_solid.cc simplification.cc triangulation.cc
  PRIVATE CGAL::CGAL glm::glm)
# Its time goes on GMP's arithmetic, and more optimisation only slows the build.
target_compile_options(scenecast_cgal PRIVATE -O1)
# GCC takes the empty functors that CGAL copies for uninitialised.
target_compile_options(scenecast_cgal PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
