# The web SDK and the viewer, built by npm into one source file of the server.

set(root ${PROJECT_SOURCE_DIR})
set(installed ${root}/node_modules/.package-lock.json)
add_custom_command(OUTPUT ${installed}
  COMMAND ${SCENECAST_NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${root}/package-lock.json
  WORKING_DIRECTORY ${root})

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  src/* ${root}/client-sdk/web/src/* ${root}/client-sdk/looks/* ${root}/proto/scenecast/*.proto)
set(SCENECAST_PAGE_SOURCE ${CMAKE_CURRENT_BINARY_DIR}/page_files.cc)
set(SCENECAST_PAGE_SOURCE ${SCENECAST_PAGE_SOURCE} PARENT_SCOPE)
add_custom_command(OUTPUT ${SCENECAST_PAGE_SOURCE}
  COMMAND ${SCENECAST_NPM} run --silent build -- ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS ${installed} ${sources} build.mjs ${root}/client-sdk/web/generate.mjs
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(scenecast_web_files DEPENDS ${SCENECAST_PAGE_SOURCE})
