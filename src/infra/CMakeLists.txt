skipper_room(infra fork.cpp idle.cpp shelf.cpp)
