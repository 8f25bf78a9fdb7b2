#pragma once

#include "history/timeline.h"

#include <QtQuick/QQuickPaintedItem>

namespace Steward::Qml {

// Draws a Timeline, which may have too many stretches to give each an item. The worse the level,
// the taller its bar, so that it can be read without colour.
class TimelinePainter : public QQuickPaintedItem
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QVariant timeline MEMBER m_timeline NOTIFY changed)
    // A second Timeline, of which only the restarts are drawn.
    Q_PROPERTY(QVariant restarts MEMBER m_restarts NOTIFY changed)
    Q_PROPERTY(bool mirrored MEMBER m_isMirrored NOTIFY changed)
    Q_PROPERTY(QColor healthy MEMBER m_healthy NOTIFY changed)
    Q_PROPERTY(QColor degraded MEMBER m_degraded NOTIFY changed)
    Q_PROPERTY(QColor down MEMBER m_down NOTIFY changed)
    Q_PROPERTY(QColor neutral MEMBER m_neutral NOTIFY changed)
    Q_PROPERTY(QColor ink MEMBER m_ink NOTIFY changed)
    Q_PROPERTY(QColor paper MEMBER m_paper NOTIFY changed)

public:
    explicit TimelinePainter(QQuickItem *parent = nullptr);

    void paint(QPainter *painter) override;

Q_SIGNALS:
    void changed();

private:
    QRect boxOf(Timeline::Stretch stretch, qreal shareOfHeight) const;
    void paintRestarts(QPainter *painter, const Timeline &timeline) const;

    QVariant m_timeline;
    QVariant m_restarts;
    bool m_isMirrored = false;
    QColor m_healthy;
    QColor m_degraded;
    QColor m_down;
    QColor m_neutral;
    QColor m_ink;
    QColor m_paper;
};

} // namespace Steward::Qml
