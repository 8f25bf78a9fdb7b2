steward_add_test(values)
