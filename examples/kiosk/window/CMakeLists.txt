# A QML module in a static library, so that a test can press the buttons.
add_library(kiosk_window STATIC kioskview.cpp kioskview.h)
steward_configure_target(kiosk_window)
target_link_libraries(kiosk_window PUBLIC kiosk_parts Steward::Qml Qt6::Quick)

set_source_files_properties(Theme.qml PROPERTIES QT_QML_SINGLETON_TYPE ON)
qt_add_qml_module(kiosk_window URI Kiosk VERSION 1.0 NO_CACHEGEN
    RESOURCE_PREFIX /qt/qml
    OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/Kiosk
    IMPORT_PATH ${PROJECT_BINARY_DIR}/qml
    DEPENDENCIES QtQuick Steward
    QML_FILES
        Card.qml Checkout.qml FaultButton.qml HeaderButton.qml LatestRows.qml Main.qml
        PlainText.qml Theme.qml)
