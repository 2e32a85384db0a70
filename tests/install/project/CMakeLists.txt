# A user's project. check-prefix builds it against an installation.
cmake_minimum_required(VERSION 3.19)
project(user C CXX)

foreach(version 99 0.0.1...0.1 0.1...<0.2)
  find_package(kfdrt ${version} QUIET)
  if(kfdrt_FOUND)
    message(FATAL_ERROR "kfdrt ${kfdrt_VERSION} was taken for ${version}")
  endif()
endforeach()
find_package(kfdrt 0.1 REQUIRED)
find_package(kfdrt ${kfdrt_VERSION} EXACT REQUIRED)

add_compile_options(-Wall -Wextra -Werror)

add_executable(native ../../../examples/first.c)
target_link_libraries(native kfdrt::kfdrt)

add_executable(host_c host.c)
target_link_libraries(host_c kfdrt::hip)

configure_file(host.c host.cpp COPYONLY)
add_executable(host_cpp host.cpp)
target_link_libraries(host_cpp kfdrt::hip)

if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  set_source_files_properties(kernels.hip PROPERTIES LANGUAGE CXX)
  add_executable(kernels kernels.hip)
  target_link_libraries(kernels kfdrt::hip_device)
endif()
