"""Which SystemC the build and the installed package choose, given a CMake package beside the
system's systemc.pc. The package here only wraps the system's library."""

import subprocess

import pytest

from helpers import ROOT

PACKAGE = """
add_library(SystemC::systemc INTERFACE IMPORTED)
target_link_libraries(SystemC::systemc INTERFACE systemc)
"""
REPORT = """
get_target_property(chosen subutai::systemc INTERFACE_LINK_LIBRARIES)
file(WRITE ${CMAKE_SOURCE_DIR}/chosen ${chosen})
"""


def run(*command):
    return subprocess.check_output(command, text=True, timeout=120).strip()


def chosen_systemc(folder, finding, version):
    package = folder / "prefix/lib/cmake/SystemCLanguage"
    package.mkdir(parents=True)
    (package / "SystemCLanguageConfig.cmake").write_text(PACKAGE)
    (folder / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.25)
        project(User LANGUAGES CXX)
        include(CMakePackageConfigHelpers)
        write_basic_package_version_file({package}/SystemCLanguageConfigVersion.cmake
          VERSION {version} COMPATIBILITY AnyNewerVersion)
        {finding}
        {REPORT}""")
    run("cmake", "-S", folder, "-B", folder / "build", f"-DCMAKE_PREFIX_PATH={folder}/prefix")
    return (folder / "chosen").read_text()


def test_the_build_prefers_a_cmake_package(tmp_path):
    finding = f"include({ROOT}/cmake/Dependencies.cmake)"
    assert chosen_systemc(tmp_path, finding, "3.0.1") == "SystemC::systemc"


@pytest.mark.parametrize("same_release", [True, False])
def test_the_installed_package_prefers_one_of_the_release_that_it_was_built_with(
    simulator, tmp_path, same_release
):
    cache = simulator.parent / "CMakeCache.txt"
    if not cache.exists() or "SystemCLanguage_DIR-NOTFOUND" not in cache.read_text():
        pytest.skip("the simulator is not in a build folder that uses systemc.pc")
    run("cmake", "--install", simulator.parent, "--prefix", tmp_path / "prefix")
    version = run("pkg-config", "--modversion", "systemc") if same_release else "99.0.0"
    chosen = chosen_systemc(tmp_path, "find_package(SubutaiVP REQUIRED)", version)
    assert chosen == ("SystemC::systemc" if same_release else "PkgConfig::SystemC")
