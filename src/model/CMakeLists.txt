skipper_room(model roots.cpp)
