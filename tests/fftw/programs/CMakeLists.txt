# A project that knows only FFTW, and finds it in each of the usual ways.
cmake_minimum_required(VERSION 3.25)
project(FftwCaller LANGUAGES C CXX)
enable_testing()

find_package(FFTW3 3.3 REQUIRED)
add_executable(by_package names.c)
target_link_libraries(by_package FFTW3::fftw3 FFTW3::fftw3_omp fftw3l)

find_path(headers fftw3.h REQUIRED)
find_library(library fftw3 REQUIRED)
add_executable(by_library names.c)
target_include_directories(by_library PRIVATE ${headers})
target_link_libraries(by_library ${library} fftw3l)

find_package(PkgConfig REQUIRED)
find_package(Eigen3 REQUIRED)
pkg_check_modules(single REQUIRED IMPORTED_TARGET fftw3f)
add_executable(eigen eigen.cpp)
target_link_libraries(eigen Eigen3::Eigen PkgConfig::single)

foreach(program by_package by_library eigen)
  add_test(NAME ${program} COMMAND ${program})
endforeach()
