// pluginhost PLUGIN knows nothing of Steward. It loads the plugin, uses it and unloads it.

#include <QCoreApplication>
#include <QLibrary>

#include <cstdio>

int main(int argc, char *argv[])
{
    const QCoreApplication application(argc, argv);
    QLibrary plugin(QCoreApplication::arguments().value(1));
    const auto supervise = reinterpret_cast<bool (*)()>(plugin.resolve("supervise"));
    if (!supervise)
        qFatal("%s", qPrintable(plugin.errorString()));
    std::puts(supervise() ? "used" : "failed");
    std::puts(plugin.unload() ? "unloaded" : "still loaded");
    return 0;
}
