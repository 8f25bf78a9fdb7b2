steward_add_test(chaos SOURCES chaos.cpp)
steward_add_test(exhaustion)
steward_add_test(soak)
