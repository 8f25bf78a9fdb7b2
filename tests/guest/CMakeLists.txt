# These need the guest that scripts/build-guest makes, so CTest does not know them. The `systemd`
# stage of .ci/run runs tst_guest with the guest's directory in STEWARD_GUEST.
add_executable(patient EXCLUDE_FROM_ALL patient.cpp)
steward_configure_target(patient)
target_link_libraries(patient PRIVATE Steward::Systemd)

add_executable(tst_guest EXCLUDE_FROM_ALL guest.cpp tst_guest.cpp)
steward_configure_target(tst_guest)
target_link_libraries(tst_guest PRIVATE Qt6::Test)
add_dependencies(tst_guest kiosk patient)
