"""CMake names a dependency that cannot work."""

import re
import subprocess
from pathlib import Path

import pytest
from launch import OPEN_MPI, ROOT, write

CHECK = f"""cmake_minimum_required(VERSION 3.22)
project(check C CXX)
include({ROOT}/cmake/dependencies.cmake)
"""


def configure(before):
    write("CMakeLists.txt", CHECK.replace("include(", before + "\ninclude("))
    result = subprocess.run(["cmake", "-B", "build", "-G", "Ninja"], capture_output=True, text=True)
    assert result.returncode == 1
    return re.sub(r"\s+", " ", result.stderr)


def hdf5_as(version, library):
    """Stands in for CMake's own search."""
    write("FindHDF5.cmake", f"set(HDF5_VERSION {version})\nset(HDF5_C_LIBRARIES {library})\n")
    return f"set(CMAKE_MODULE_PATH {Path.cwd()})"


@pytest.fixture
def foreign(in_empty_directory):
    """A library that needs the other family of MPI."""
    soname = f"libmpi.so.{12 if OPEN_MPI else 40}"
    shared = ["cc", "-shared", "-nostdlib", write("empty.c", "")]
    subprocess.run([*shared, f"-Wl,-soname,{soname}", "-o", soname], check=True)
    subprocess.run([*shared, "-Wl,--no-as-needed", soname, "-o", "lib.so"], check=True)
    return Path("lib.so").resolve()


def test_hdf5_of_another_mpi(foreign):
    assert "HDF5 was built for another MPI" in configure(hdf5_as("1.14.0", foreign))


def test_boost_of_another_mpi(foreign):
    assert "Boost.MPI was built for another MPI" in configure(
        "find_package(MPI REQUIRED)\nfind_package(Boost CONFIG REQUIRED COMPONENTS mpi)\n"
        f"set_target_properties(Boost::mpi PROPERTIES IMPORTED_LOCATION_RELEASE {foreign})")


def test_hdf5_1_12_0():
    assert "HDF5 1.12.0 lacks" in configure(hdf5_as("1.12.0", ""))
