skipper_room(model factors.cpp pass_text.cpp problem_text.cpp roots.cpp tuning.cpp validate.cpp)
