skipper_room(device device/cards.cpp device/library.cpp)
target_link_libraries(skipper_device PUBLIC skipper_infra ${CMAKE_DL_LIBS})

add_subdirectory(compiler)

skipper_room(driver driver/blocks.cpp driver/captures.cpp driver/context_device.cpp driver/cuda.cpp driver/driver.cpp
             driver/hip.cpp driver/presence.cpp)
target_link_libraries(skipper_driver PUBLIC skipper_device skipper_general_code PRIVATE skipper_compiler)

skipper_room(gpu plan/cache_use.cpp plan/choice.cpp plan/cost_model.cpp plan/draft.cpp plan/general_choice.cpp plan/lowering.cpp
             plan/packing.cpp plan/padding.cpp plan/plan.cpp plan/rader.cpp plan/relays.cpp plan/tiles.cpp launch/arguments.cpp launch/executor.cpp
             launch/general_program.cpp launch/general_terms.cpp launch/launcher.cpp launch/program_text.cpp
             launch/source.cpp launch/takeover.cpp)
target_link_libraries(skipper_gpu PUBLIC skipper_plan skipper_infra)
