# The geometry needs neither a device nor MPI.
skipper_room(distributed all_to_all.cpp decomposition.cpp explain.cpp rank_schedule.cpp route.cpp view.cpp)
target_link_libraries(skipper_distributed PUBLIC skipper_model)

target_sources(skipper PRIVATE communicator.cpp convolution.cpp plan.cpp runner.cpp)
target_link_libraries(skipper PRIVATE skipper_distributed ${CMAKE_DL_LIBS})

option(SKIPPER_MPI "Build libskipper_mpi, if MPI is found" ON)
if(SKIPPER_MPI)
  find_package(MPI COMPONENTS C GLOBAL)
endif()
if(TARGET MPI::MPI_C AND MPI_C_FOUND)
  # MPI's C interface, without the C++ bindings that its header would bring in.
  add_library(skipper_uses_mpi INTERFACE)
  target_link_libraries(skipper_uses_mpi INTERFACE MPI::MPI_C)
  target_compile_definitions(skipper_uses_mpi INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)

  # libskipper opens it when it is first given a communicator.
  add_library(skipper_mpi SHARED mpi.cpp)
  target_link_libraries(skipper_mpi PRIVATE skipper_settings skipper skipper_uses_mpi ${CMAKE_DL_LIBS})
  file(CONFIGURE OUTPUT mpi.map CONTENT "{ global: skipper_*_mpi; local: *; };\n")
  target_link_options(skipper_mpi PRIVATE LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/mpi.map)
  get_target_property(skipper_abi_version skipper VERSION)
  set_target_properties(skipper_mpi PROPERTIES VERSION ${skipper_abi_version} SOVERSION 1 INSTALL_RPATH $ORIGIN
                        INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS skipper_mpi LIBRARY NAMELINK_SKIP)
endif()
