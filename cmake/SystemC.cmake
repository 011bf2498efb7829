# subutai_find_systemc(<version or range> [HINTS <folder>]) defines the target subutai::systemc and
# sets SUBUTAI_SYSTEMC_VERSION, if there is a SystemC. The build and the installed package use it.
#
# A SystemC that was installed with CMake has a CMake package, which is preferred. One from
# autotools, as in Debian, has only systemc.pc.
function(subutai_find_systemc wanted)
  find_package(SystemCLanguage ${wanted} CONFIG QUIET ${ARGN})
  if(SystemCLanguage_FOUND)
    set(library SystemC::systemc)
    set(version ${SystemCLanguage_VERSION})
  else()
    pkg_check_modules(SystemC QUIET IMPORTED_TARGET systemc>=2.3.4)
    if(NOT SystemC_FOUND)
      return()
    endif()
    set(library PkgConfig::SystemC)
    set(version ${SystemC_VERSION})
  endif()
  if(NOT TARGET subutai::systemc)
    add_library(subutai::systemc INTERFACE IMPORTED)
    target_link_libraries(subutai::systemc INTERFACE ${library})
  endif()
  set(SUBUTAI_SYSTEMC_VERSION ${version} PARENT_SCOPE)
endfunction()
