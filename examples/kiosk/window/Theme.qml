pragma Singleton
import QtQuick

QtObject {
    property bool dark: false

    readonly property color page: dark ? "#1d2026" : "#eef1f5"
    readonly property color card: dark ? "#2b2d33" : "#ffffff"
    readonly property color line: dark ? "#474a50" : "#d9dfe7"
    readonly property color ink: dark ? "#eceff3" : "#17212e"
    readonly property color muted: dark ? "#b0b6bf" : "#5b6878"
    readonly property color bad: dark ? "#ffa099" : "#bf2b2b"
    readonly property color header: dark ? "#0d1015" : "#17212e"
    readonly property color headerInk: "#ffffff"
}
