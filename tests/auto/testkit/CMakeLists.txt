steward_add_test(manualclock)
steward_add_test(testkit)
