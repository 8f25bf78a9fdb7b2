import QtQuick
import Steward

// The roles of one row, with types and defaults. A check has only a few of the roles, and a row
// that is being removed has none.
QtObject {
    property var model

    readonly property bool isCheck: model?.isCheck ?? false
    readonly property bool isPending: model?.isPending ?? false
    readonly property int depth: model?.depth ?? 0
    readonly property string name: model?.name ?? ""
    readonly property int state: model?.state ?? ServiceState.Pending
    readonly property string stateText: model?.stateText ?? ""
    readonly property int health: model?.health ?? Health.Ok
    readonly property bool ready: model?.ready ?? true
    readonly property string healthMessage: model?.healthMessage ?? ""
    readonly property string errorText: model?.errorText ?? ""
    readonly property var errorChain: model?.errorChain ?? []
    readonly property string stopErrorText: model?.stopErrorText ?? ""
    readonly property int restartCount: model?.restartCount ?? 0
    readonly property int totalRestarts: model?.totalRestarts ?? 0
    readonly property bool canRestart: model?.canRestart ?? false
    readonly property var history: model?.history ?? []
    readonly property date lastStarted: model?.lastStarted ?? new Date(NaN)
    readonly property date lastStopped: model?.lastStopped ?? new Date(NaN)
    readonly property var restartDeadline: model?.restartDeadline
    readonly property var dependsOn: model?.dependsOn ?? []
    readonly property bool switchedOff: model?.switchedOff ?? false
    readonly property bool canSwitch: model?.canSwitch ?? false
    readonly property string progressText: model?.progressText ?? ""
    readonly property real progress: model?.progress ?? -1
    readonly property real progressReports: model?.progressReports ?? 0

    readonly property bool hasProgress: progressText !== "" || progress >= 0
    // As in "40% · migrating". The number comes first, because a long line is cut at its end.
    readonly property string progressLine: HealthWords.join([
        progress >= 0 ? qsTr("%1%").arg(Math.round(progress * 100)) : "", progressText])
}
