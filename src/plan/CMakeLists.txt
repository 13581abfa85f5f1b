file(GLOB rules CONFIGURE_DEPENDS rules/*.cpp)
skipper_room(plan bases.cpp buffers.cpp lines.cpp search.cpp sketch.cpp storage.cpp ${rules})
target_link_libraries(skipper_plan PUBLIC skipper_model)
