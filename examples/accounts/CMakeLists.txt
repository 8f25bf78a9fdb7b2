# A QML module in a static library, so that a test can link the client and press the buttons.
add_library(accounts_client STATIC
    account.cpp account.h syncclient.cpp syncclient.h syncserver.cpp syncserver.h)
steward_configure_target(accounts_client)
target_include_directories(accounts_client PUBLIC .)
target_link_libraries(accounts_client PUBLIC Steward::Qml Qt6::Network Qt6::Quick)

qt_add_qml_module(accounts_client URI Accounts VERSION 1.0 NO_CACHEGEN
    RESOURCE_PREFIX /qt/qml
    OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/module/Accounts
    IMPORT_PATH ${PROJECT_BINARY_DIR}/qml
    DEPENDENCIES QtQuick Steward
    QML_FILES Field.qml Main.qml PlainText.qml PushButton.qml)

add_executable(accounts main.cpp)
steward_configure_target(accounts)
target_link_libraries(accounts PRIVATE accounts_client accounts_clientplugin)
