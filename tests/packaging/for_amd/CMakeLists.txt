# Someone else's project in the form that AMD's manuals give, for hipcc as the C++ compiler.
cmake_minimum_required(VERSION 3.21)
project(for_amd LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(hip REQUIRED)
find_package(hipfft REQUIRED)
find_path(runtime_header hip/hip_runtime.h PATHS ${hip_INCLUDE_DIRS} NO_DEFAULT_PATH REQUIRED)

add_executable(tone tone.cpp)
target_compile_options(tone PRIVATE -Wall)
target_link_libraries(tone PRIVATE hip::device hip::hipfft)
