skipper_room(plan bases.cpp buffers.cpp lines.cpp search.cpp cpu_cost.cpp gpu_cost.cpp planner.cpp relays.cpp rules.cpp trip.cpp)
target_link_libraries(skipper_plan PUBLIC skipper_model)
