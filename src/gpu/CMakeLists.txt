add_subdirectory(driver)

skipper_room(gpu arguments.cpp choice.cpp draft.cpp executor.cpp launcher.cpp launches.cpp layout.cpp lowering.cpp source.cpp)
target_link_libraries(skipper_gpu PUBLIC skipper_model)
