# In your own project, find_package(Steward REQUIRED COMPONENTS Test) comes first.
add_executable(tst_thermometer thermometer.h tst_thermometer.cpp)
steward_configure_target(tst_thermometer)
target_link_libraries(tst_thermometer PRIVATE Steward::Test)
