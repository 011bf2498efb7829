# What find_package(SubutaiVP) finds: each folder's library, as subutai::<folder>.
include(CMakePackageConfigHelpers)

foreach(library ${subutai_folders} riscv linux program)
  install(TARGETS subutai_${library} EXPORT SubutaiVP
    ARCHIVE DESTINATION lib/subutai-vp
    INCLUDES DESTINATION include/subutai-vp)
endforeach()
foreach(folder ${subutai_folders})
  install(DIRECTORY ${folder} DESTINATION include/subutai-vp FILES_MATCHING PATTERN *.hpp
    REGEX "/(platform/cli|sw_stack/emit|traces/data|traces/recorder)$" EXCLUDE)
endforeach()

install(EXPORT SubutaiVP NAMESPACE subutai:: FILE SubutaiVPTargets.cmake
  DESTINATION lib/cmake/SubutaiVP)
write_basic_package_version_file(SubutaiVPConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

string(REGEX MATCH "^([0-9]+\\.[0-9]+)\\.([0-9]+)" systemc_release ${SUBUTAI_SYSTEMC_VERSION})
math(EXPR systemc_next_patch "${CMAKE_MATCH_2} + 1")
set(systemc_next_release ${CMAKE_MATCH_1}.${systemc_next_patch})
if(SystemCLanguage_DIR)
  set(systemc_hint ${SystemCLanguage_DIR})
endif()
# The file goes into a subfolder, so that find_package does not take the build for an installation.
configure_file(cmake/SubutaiVPConfig.cmake package/SubutaiVPConfig.cmake @ONLY)
install(FILES cmake/SystemC.cmake ${PROJECT_BINARY_DIR}/package/SubutaiVPConfig.cmake
  ${PROJECT_BINARY_DIR}/SubutaiVPConfigVersion.cmake
  DESTINATION lib/cmake/SubutaiVP)
install(DIRECTORY examples DESTINATION share/doc/subutai-vp PATTERN subutai_roi.h EXCLUDE)
install(FILES ${region_header} DESTINATION share/doc/subutai-vp/examples/programs)
