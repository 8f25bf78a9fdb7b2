#include "platform/sessionend.h"

#include "platform/thisprocess.h"

#include <QCoreApplication>
#include <QLibraryInfo>
#include <QThread>
#include <QVersionNumber>

#include <qt_windows.h>

#include <atomic>

namespace Steward::Platform {

namespace {

std::atomic<bool> hasQuitBegun = false;

// Before any other slot, as the session may end while one of them handles events.
void listenForQuit()
{
    keepLoaded(&hasQuitBegun);
    hasQuitBegun = false;
    QObject::connect(qApp, &QCoreApplication::aboutToQuit, [] { hasQuitBegun = true; });
}
Q_COREAPP_STARTUP_FUNCTION(listenForQuit)

// At log-off and power-off, Windows sends WM_QUERYENDSESSION to each top-level window, and then
// WM_ENDSESSION. It may kill the process as soon as that has been answered. Qt GUI answers it by
// emitting aboutToQuit. A program without windows would hear nothing, not even a console event, so
// this has a hidden window. It works whichever of the two is told first.
class SessionWatch final : public QObject // clazy:exclude=missing-qobject-macro
{
public:
    explicit SessionWatch(void (*ending)()) : QObject(qApp), m_ending(ending)
    {
        WNDCLASSW type{};
        type.lpfnWndProc = receive;
        GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, ClassName, &type.hInstance);
        type.lpszClassName = ClassName;
        RegisterClassW(&type);
        m_window = CreateWindowExW(WS_EX_TOOLWINDOW, ClassName, L"", WS_POPUP, 0, 0, 0, 0, nullptr,
                                   nullptr, type.hInstance, nullptr);
        SetWindowLongPtrW(m_window, GWLP_USERDATA, reinterpret_cast<LONG_PTR>(this));
        followOtherSlots();
    }

    ~SessionWatch() override { DestroyWindow(m_window); }
    Q_DISABLE_COPY_MOVE(SessionWatch)

private:
    static constexpr wchar_t ClassName[] = L"StewardSessionWatch";

    static LRESULT CALLBACK receive(HWND window, UINT message, WPARAM wParam, LPARAM lParam)
    {
        auto *self = reinterpret_cast<SessionWatch *>(GetWindowLongPtrW(window, GWLP_USERDATA));
        switch (message) {
        case WM_QUERYENDSESSION:
            self->prepare();
            return TRUE;
        case WM_ENDSESSION:
            self->conclude(wParam != FALSE);
            return 0;
        case WM_CLOSE: // from QProcess::terminate() or taskkill, which tell every window
            return 0;
        default:
            return DefWindowProcW(window, message, wParam, lParam);
        }
    }

    void followOtherSlots()
    {
        disconnect(qApp, &QCoreApplication::aboutToQuit, this, nullptr);
        connect(qApp, &QCoreApplication::aboutToQuit, this, &SessionWatch::hearQuit);
    }

    void prepare()
    {
        m_isEnding = true;
        followOtherSlots();
        // Without a reason to show, Windows would wait five seconds at most.
        const QString reason = QCoreApplication::translate("Steward", "Finishing its work");
        ShutdownBlockReasonCreate(m_window, qUtf16Printable(reason));
    }

    void conclude(bool doesEnd)
    {
        m_isEnding = doesEnd;
        if (doesEnd && hasQuitBegun) {
            m_ending();
        } else if (doesEnd) {
            followOtherSlots();
            QMetaObject::invokeMethod(qApp, "aboutToQuit");
            QCoreApplication::exit(0); // for an installer that only asks programs to close
        }
        ShutdownBlockReasonDestroy(m_window);
    }

    void hearQuit()
    {
        // Before Qt 6.5, any other quit is announced only after the event loop has returned.
        const bool isPremature =
            QLibraryInfo::version() < QVersionNumber(6, 5) && thread()->loopLevel() > 0;
        if (!m_isEnding && !isPremature && GetSystemMetrics(SM_SHUTTINGDOWN) == 0)
            return;
        // Qt would emit it again, for slots whose services have stopped.
        disconnect(qApp, &QCoreApplication::aboutToQuit, nullptr, nullptr);
        m_ending();
    }

    void (*const m_ending)();
    HWND m_window = nullptr;
    bool m_isEnding = false;
};

} // namespace

void callAtEndOfSession(void (*ending)())
{
    new SessionWatch(ending);
}

} // namespace Steward::Platform
