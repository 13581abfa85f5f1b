find_package(GTest REQUIRED)
add_subdirectory(cpu)
add_subdirectory(emulator)
add_subdirectory(driver)
