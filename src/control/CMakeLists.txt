add_library(StewardControl
    controlsocket.cpp
    listener.cpp
    replies/order.cpp
    replies/reply.cpp
    replies/stackreader.cpp
    replies/stacks.cpp
    replies/status.cpp
    replies/target.cpp
    replies/watch.cpp
    server.cpp
    serverthread.cpp
    session.cpp)
steward_configure_library(Control)
set_target_properties(StewardControl PROPERTIES AUTOMOC OFF)
target_include_directories(StewardControl PRIVATE ..)
target_link_libraries(StewardControl PUBLIC Steward::Core PRIVATE Qt6::Network)
