# What cmake --install puts where. Each component is one Debian package.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/scenecast)

# scenecast::PART, with the libraries that only it and the later parts need.
function(scenecast_install_part part)
  if(NOT TARGET scenecast_${part})
    return()
  endif()
  set_target_properties(scenecast_${part} PROPERTIES EXPORT_NAME ${part})
  install(TARGETS scenecast_${part} ${ARGN} EXPORT ${part}
    ARCHIVE COMPONENT sdk INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${part} NAMESPACE scenecast:: DESTINATION ${package_dir} COMPONENT sdk)
endfunction()

scenecast_install_part(client scenecast_wire scenecast_service scenecast_messages)
scenecast_install_part(decode scenecast_image)
scenecast_install_part(testing scenecast_test_server)
install(DIRECTORY client-sdk/include/ client-sdk/testing/include/ TYPE INCLUDE COMPONENT sdk)
install(FILES ${PROJECT_BINARY_DIR}/client-sdk/generated/scenecast/types.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/scenecast COMPONENT sdk)
write_basic_package_version_file(scenecast-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/scenecast-config.cmake cmake/sdk_dependencies.cmake
              ${PROJECT_BINARY_DIR}/scenecast-config-version.cmake
  DESTINATION ${package_dir} COMPONENT sdk)
install(DIRECTORY proto/scenecast DESTINATION ${CMAKE_INSTALL_DATADIR}/scenecast/proto COMPONENT sdk)

# The notices of the libraries that are compiled into the programs.
foreach(component server step tools viewer)
  foreach(package fonts-dejavu-core libboost-dev libcli11-dev libglm-dev libimgui-dev
          nlohmann-json3-dev)
    install(FILES /usr/share/doc/${package}/copyright RENAME ${package} OPTIONAL
      DESTINATION ${CMAKE_INSTALL_DATADIR}/scenecast/licenses/${component} COMPONENT ${component})
  endforeach()
endforeach()

if(TARGET scenecast)
  install(TARGETS scenecast COMPONENT tools)
endif()
if(TARGET scenecast-viewer)
  install(TARGETS scenecast-viewer COMPONENT viewer)
endif()
if(TARGET scenecast-server)
  install(TARGETS scenecast-server COMPONENT server)
  install(TARGETS scenecast-convert scenecast-convert-solid COMPONENT server)
  install(FILES /usr/share/doc/libcgal-dev/copyright RENAME libcgal-dev OPTIONAL
    DESTINATION ${CMAKE_INSTALL_DATADIR}/scenecast/licenses/server COMPONENT server)
  install(TARGETS scenecast-convert-step COMPONENT step)
  install(FILES deploy/scenecast.service DESTINATION lib/systemd/system COMPONENT server)
endif()
