pragma Singleton
import QtQuick

QtObject {
    readonly property color page: "#eef1f5"
    readonly property color card: "#ffffff"
    readonly property color line: "#d9dfe7"
    readonly property color ink: "#17212e"
    readonly property color muted: "#5b6878"
    readonly property color bad: "#bf2b2b"
}
