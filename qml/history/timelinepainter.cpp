#include "history/timelinepainter.h"

#include <QtGui/QPainter>

namespace Steward::Qml {

namespace {

// The rest of the height, above the bars, is for the marks of restarts.
constexpr qreal TallestBar = 0.72;

} // namespace

TimelinePainter::TimelinePainter(QQuickItem *parent) : QQuickPaintedItem(parent)
{
    connect(this, &TimelinePainter::changed, this, [this] { update(); });
}

void TimelinePainter::paint(QPainter *painter)
{
    using Level = Timeline::Level;
    if (m_isMirrored)
        painter->setTransform(QTransform(-1, 0, 0, 1, width(), 0), true);

    // What no bar covers is unknown.
    QColor faint = m_neutral;
    faint.setAlphaF(0.45f);
    painter->fillRect(boxOf({0, Timeline::SlotCount - 1}, 0.36), QBrush(faint, Qt::BDiagPattern));

    const auto timeline = m_timeline.value<Timeline>();
    const auto paintLevel = [&](Level level, const QBrush &brush, qreal shareOfHeight) {
        for (const Timeline::Stretch stretch : timeline.stretches(level)) {
            painter->fillRect(boxOf(stretch, TallestBar), m_paper);
            painter->fillRect(boxOf(stretch, shareOfHeight), brush);
        }
    };
    paintLevel(Level::Off, m_neutral, 0.12);
    paintLevel(Level::Healthy, m_healthy, 0.36);
    paintLevel(Level::Waiting, QBrush(m_degraded, Qt::Dense4Pattern), 0.54);
    paintLevel(Level::Starting, m_neutral, 0.45);
    paintLevel(Level::Degraded, m_degraded, 0.54);
    paintLevel(Level::Unstable, QBrush(m_down, Qt::Dense4Pattern), TallestBar);
    paintLevel(Level::Down, m_down, TallestBar);
    paintRestarts(painter, timeline);
    paintRestarts(painter, m_restarts.value<Timeline>());
}

// The briefest outage is still wide enough to see.
QRect TimelinePainter::boxOf(Timeline::Stretch stretch, qreal shareOfHeight) const
{
    const int narrowest = std::max(2, qRound(height() / 10));
    const int right = qRound(width() * (stretch.last + 1) / Timeline::SlotCount);
    const int left = qRound(width() * stretch.first / Timeline::SlotCount);
    const int boxWidth = std::max(right - left, narrowest);
    const int boxHeight = qRound(height() * shareOfHeight);
    return {std::max(0, right - boxWidth), int(height()) - boxHeight, boxWidth, boxHeight};
}

// Each is a triangle that points down at the bars.
void TimelinePainter::paintRestarts(QPainter *painter, const Timeline &timeline) const
{
    const qreal size = height() * (1 - TallestBar) - 1;
    const qreal half = size * 0.7;
    const auto placeOf = [&](int slot) {
        const qreal centre = width() * (slot + 0.5) / Timeline::SlotCount;
        return std::max(half, std::min(centre, width() - half));
    };
    painter->save();
    painter->setRenderHint(QPainter::Antialiasing);
    painter->setPen(Qt::NoPen);
    painter->setBrush(m_ink);
    for (const Timeline::Stretch stretch : timeline.stretches(Timeline::Level::Restart)) {
        const qreal left = placeOf(stretch.first);
        const qreal right = placeOf(stretch.last);
        const std::array<QPointF, 4> corners{
            {{left - half, 0}, {right + half, 0}, {right, size}, {left, size}}};
        painter->drawConvexPolygon(corners.data(), int(corners.size()));
    }
    painter->restore();
}

} // namespace Steward::Qml
