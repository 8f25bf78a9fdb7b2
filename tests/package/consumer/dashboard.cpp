#include <Steward/Steward>

#include <QGuiApplication>
#include <QImage>
#include <QQmlApplicationEngine>
#include <QQuickItem>
#include <QQuickWindow>
#include <QTimer>

#include <algorithm>
#include <cstdio>

namespace {

constexpr auto screen = R"(
import QtQuick
import Steward

Window {
    id: window
    required property Controller services
    width: 480; height: 320; visible: true

    HealthDashboard { anchors.fill: parent; controller: window.services }
})";

bool shows(const QQuickItem *item, const QString &text)
{
    if (!item->isVisible())
        return false;
    return item->property("text").toString().contains(text)
           || std::ranges::any_of(item->childItems(),
                                  [&](const QQuickItem *child) { return shows(child, text); });
}

bool isBlank(const QImage &image)
{
    QImage blank = image;
    blank.fill(image.pixelColor(0, 0));
    return image == blank;
}

} // namespace

// Its one service fails, and the program ends once the dashboard shows the name and the error.
int main(int argc, char *argv[])
{
    const QGuiApplication application(argc, argv);
    const QString name = QStringLiteral("printer");
    const QString error = QStringLiteral("out of paper");

    Steward::Controller controller;
    if (controller.addService({
            .name = name,
            .run = [&](const Steward::Context &) { return Steward::Error(error); },
        })) {
        return 1;
    }

    QQmlApplicationEngine engine;
    QObject::connect(&engine, &QQmlEngine::warnings, &engine, [](const QList<QQmlError> &warnings) {
        qFatal("%s", qPrintable(warnings.first().toString()));
    });
    engine.setInitialProperties({{QStringLiteral("services"), QVariant::fromValue(&controller)}});
    engine.loadData(screen);
    auto *window = qobject_cast<QQuickWindow *>(engine.rootObjects().value(0));
    if (!window)
        return 1;

    const QDeadlineTimer patience(std::chrono::minutes(1));
    QTimer poll;
    poll.callOnTimeout(window, [&] {
        if (!isBlank(window->grabWindow()) && shows(window->contentItem(), name)
            && shows(window->contentItem(), error)) {
            std::puts("the dashboard shows the service");
        } else if (!patience.hasExpired()) {
            return;
        }
        poll.stop();
        controller.stop();
    });
    poll.start(20);
    return Steward::exec(controller);
}
