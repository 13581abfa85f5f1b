skipper_room(model factors.cpp inverse.cpp overlap.cpp pass_text.cpp problem_text.cpp roots.cpp schedule.cpp table.cpp tuning.cpp validate.cpp)
