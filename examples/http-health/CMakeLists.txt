add_executable(http-health
    healthserver.cpp healthserver.h inbox.cpp inbox.h main.cpp metrics.cpp metrics.h
    options.cpp options.h)
steward_configure_target(http-health)
target_link_libraries(http-health PRIVATE Steward::Core Qt6::HttpServer Qt6::Network)
