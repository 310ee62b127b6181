from pathlib import Path
from typing import List

from spack.package import *


class DartLocality(CMakePackage):
    """The locality tree of a whole MPI job, with launch planning, binding,
    diagnosis of bad placements, and mapping of Cartesian meshes."""

    # The clone that holds this recipe. In a copy, put the URL of your own.
    git = (Path(__file__).resolve().parent / "../../../..").resolve().as_uri()

    license("BSD-3-Clause")

    version("main", branch="main")

    variant("mpi", default=True, description="Build the libraries and programs that need MPI")
    variant("papi", default=True, description="Use PAPI for clock rates and counters")
    variant("fortran", default=False, when="+mpi", description="Compile the Fortran module")
    variant("man", default=True, description="Build the man pages")
    variant("shared", default=True, description="Build shared libraries")

    depends_on("c", type="build")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("cmake@3.18:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("scdoc", type="build", when="+man")
    depends_on("hwloc@2.4:")
    depends_on("jansson@2.13:")
    depends_on("libyaml")
    depends_on("mpi@3:", when="+mpi")
    depends_on("papi", when="+papi")

    def cmake_args(self) -> List[str]:
        args = [
            self.define("BUILD_TESTING", False),
            self.define("DART_WITH_FORTRAN", self.spec.satisfies("+fortran")),
            self.define_from_variant("DART_WITH_MPI", "mpi"),
            self.define_from_variant("DART_WITH_PAPI", "papi"),
            self.define_from_variant("DART_WITH_MAN", "man"),
            self.define_from_variant("BUILD_SHARED_LIBS", "shared"),
        ]
        if self.spec.satisfies("+mpi"):
            args.append(self.define("MPI_C_COMPILER", self.spec["mpi"].mpicc))
        if self.spec.satisfies("+fortran"):
            args.append(self.define("MPI_Fortran_COMPILER", self.spec["mpi"].mpifc))
        return args
