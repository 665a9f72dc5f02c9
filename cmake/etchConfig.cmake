# Gives etch::etch, the shared library, and etch::static.
include(CMakeFindDependencyMacro)
find_dependency(Threads)
include("${CMAKE_CURRENT_LIST_DIR}/etchTargets.cmake")
