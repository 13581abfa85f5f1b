skipper_room(infra fork.cpp idle.cpp lru.cpp)
