# find_package(scenecast [COMPONENTS client decode testing]) gives scenecast::client, and each of the
# other two whose libraries are installed.

set(scenecast_need QUIET)
include(${CMAKE_CURRENT_LIST_DIR}/sdk_dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/client.cmake)
if(SCENECAST_HAS_DECODE)
  include(${CMAKE_CURRENT_LIST_DIR}/decode.cmake OPTIONAL)
endif()
if(SCENECAST_HAS_TESTING)
  include(${CMAKE_CURRENT_LIST_DIR}/testing.cmake OPTIONAL)
endif()

foreach(scenecast_part IN LISTS scenecast_FIND_COMPONENTS)
  if(TARGET scenecast::${scenecast_part})
    set(scenecast_${scenecast_part}_FOUND TRUE)
  elseif(scenecast_FIND_REQUIRED_${scenecast_part})
    set(scenecast_FOUND FALSE)
    string(CONCAT scenecast_NOT_FOUND_MESSAGE
      "There is no scenecast::${scenecast_part}. The components are client, decode and testing. "
      "decode needs libavcodec, libavformat, libspng, libturbojpeg and libyuv, and testing needs "
      "GoogleMock too, both here and where the SDK was built.")
  endif()
endforeach()
