steward_add_test(systemd LIBRARIES Steward::Systemd)

add_executable(notifyingprogram notifyingprogram.cpp)
steward_configure_target(notifyingprogram)
target_link_libraries(notifyingprogram PRIVATE Steward::Systemd)
add_dependencies(tst_systemd notifyingprogram)
target_compile_definitions(tst_systemd PRIVATE NOTIFYING_PROGRAM="$<TARGET_FILE:notifyingprogram>")
