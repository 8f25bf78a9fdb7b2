add_library(StewardTest manualclock.cpp scriptedservice.cpp transitionrecorder.cpp)
steward_configure_library(Test)
target_link_libraries(StewardTest PUBLIC Steward::Core Qt6::Test)
