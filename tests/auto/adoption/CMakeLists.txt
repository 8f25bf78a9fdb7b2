steward_add_test(adopt)
steward_add_test(bindings)
