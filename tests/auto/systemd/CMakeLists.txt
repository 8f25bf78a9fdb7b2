steward_add_test(systemd LIBRARIES Steward::Systemd)
