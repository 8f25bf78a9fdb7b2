add_subdirectory(api)
add_subdirectory(machine)
add_subdirectory(model)
add_subdirectory(values)
