# Installs the library's layers and their package. Each component has a file of targets of its own, so that
# a project needs only the packages of the components that it asks for.
include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/ballast)

# ballast_install(COMPONENT TARGETS target... FOLDERS folder...) also installs ballast/COMPONENT.hpp.
function(ballast_install component)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "TARGETS;FOLDERS")
  set(headers DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ballast COMPONENT library)
  list(TRANSFORM part_FOLDERS PREPEND src/ballast/)
  install(TARGETS ${part_TARGETS} EXPORT ${component}-targets COMPONENT library)
  install(EXPORT ${component}-targets NAMESPACE ballast:: DESTINATION ${package_dir} COMPONENT library)
  install(DIRECTORY ${part_FOLDERS} ${headers} FILES_MATCHING PATTERN *.hpp)
  install(FILES src/ballast/${component}.hpp ${headers})
endfunction()

ballast_install(ballast TARGETS ballast_core ballast_context ballast_ballast FOLDERS core context library)
if(BALLAST_ASIO)
  ballast_install(asio TARGETS ballast_asio FOLDERS asio)
endif()
if(BALLAST_CURL)
  ballast_install(curl TARGETS ballast_curl FOLDERS curl)
endif()
if(BALLAST_GRPC)
  ballast_install(grpc TARGETS ballast_grpc FOLDERS grpc)
endif()
if(BALLAST_YAML)
  ballast_install(yaml TARGETS ballast_config ballast_yaml FOLDERS yaml)
endif()
if(BALLAST_ONCE)
  ballast_install(once TARGETS ballast_sql ballast_durable ballast_leases ballast_members ballast_once
    FOLDERS sql durable once)
endif()

write_basic_package_version_file(ballast-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/ballast-config.cmake ${PROJECT_BINARY_DIR}/ballast-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)
