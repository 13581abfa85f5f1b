# Linked statically, so that test programs can be carried to a machine that lacks it.
find_path(BOOST_CONTEXT_INCLUDE_DIR boost/context/detail/fcontext.hpp REQUIRED)
find_library(BOOST_CONTEXT_LIBRARY NAMES libboost_context.a boost_context REQUIRED)

add_library(skipper_emulator STATIC cluster.cpp emulator.cpp host_compiler.cpp scheduler.cpp)
target_include_directories(skipper_emulator PUBLIC ..)
target_include_directories(skipper_emulator SYSTEM PRIVATE ${BOOST_CONTEXT_INCLUDE_DIR})
target_link_libraries(skipper_emulator PUBLIC skipper_settings PRIVATE skipper_driver ${BOOST_CONTEXT_LIBRARY})
skipper_embed(skipper_emulator emulator_headers ${CMAKE_CURRENT_SOURCE_DIR}/port kernel/portability.hpp language.hpp thread.hpp)
# A fault escapes from a fiber's stack, which a fortified siglongjmp takes for a jump into a dead frame.
set_source_files_properties(scheduler.cpp PROPERTIES COMPILE_OPTIONS -U_FORTIFY_SOURCE)
