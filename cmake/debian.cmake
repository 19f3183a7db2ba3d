# The Debian packages, for the release that builds them. cpack writes them to packages/.

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Scenecast project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Scenecast render service")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)

# The packages of one group of packages.txt, as a field of a control file.
function(scenecast_package_group variable group)
  file(READ ${PROJECT_SOURCE_DIR}/packages.txt text)
  string(REGEX MATCH "\\[${group}\\][^[]*" text "${text}")
  string(REGEX MATCHALL "\n[a-z][^\n]*" names "${text}")
  list(TRANSFORM names STRIP)
  list(JOIN names ", " field)
  set(${variable} "${field}" PARENT_SCOPE)
endfunction()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS packages.txt)

set(CPACK_DEBIAN_SERVER_PACKAGE_NAME scenecast-server)
set(CPACK_DEBIAN_SERVER_DESCRIPTION "The server, which holds 3D scenes and renders them.")
scenecast_package_group(mesa mesa)
scenecast_package_group(fonts fonts)
set(CPACK_DEBIAN_SERVER_PACKAGE_DEPENDS "${mesa}, ${fonts}")
set(CPACK_DEBIAN_SERVER_PACKAGE_SUGGESTS scenecast-step)
set(CPACK_DEBIAN_STEP_PACKAGE_NAME scenecast-step)
set(CPACK_DEBIAN_STEP_DESCRIPTION "Lets the server open STEP files.")
set(CPACK_DEBIAN_STEP_PACKAGE_DEPENDS "scenecast-server (= ${PROJECT_VERSION})")

set(CPACK_DEBIAN_TOOLS_PACKAGE_NAME scenecast-tools)
set(CPACK_DEBIAN_TOOLS_DESCRIPTION "The command line.")

set(CPACK_DEBIAN_VIEWER_PACKAGE_NAME scenecast-viewer)
set(CPACK_DEBIAN_VIEWER_DESCRIPTION "A window that shows a scene.")

set(CPACK_DEBIAN_SDK_PACKAGE_NAME libscenecast-dev)
set(CPACK_DEBIAN_SDK_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_SDK_DESCRIPTION "The C++ SDK and the test kit.")
scenecast_package_group(CPACK_DEBIAN_SDK_PACKAGE_DEPENDS client)
scenecast_package_group(CPACK_DEBIAN_SDK_PACKAGE_RECOMMENDS decode)

include(CPack)
