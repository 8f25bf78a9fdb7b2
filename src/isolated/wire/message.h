#pragma once

#include <QByteArray>

namespace Steward::Isolation {

// Both sides are the same build, so nothing here has a version.
struct Message
{
    // The comments say what `number`, `function`, `value` and the payload hold.
    enum class Kind : quint32 {
        // From the host to the Worker's thread.
        Call, // ticket, function, the end of its timeout; arguments
        Setting, // ticket, function, Request::setting; arguments
        CancelCall, // ticket
        Resume, // how many failures the host has heard of

        // From the host, for whichever of the child's threads is free.
        Hello, // the service's name, and what the host's application object says of itself
        FirstSetting, // -, function, Request::setting; arguments
        HearSignal, // subscription, function, the signal's index
        WatchGetter, // the same; arguments
        Unsubscribe, // subscription
        Start, // -, function; arguments
        Probe, // its kind
        WatchProperties, // whether to; a repeat asks for a reading
        TellStack,
        Drain,
        Cancel, // reason, whether the run is sound, deadline; a repeat changes the last two
        Stop,
        WaitIsOver, // whether the run is cancelled; error

        // From the child.
        Started,
        Suspended, // ticket
        Finished, // ticket; result
        Unfinished, // ticket; error
        Signal, // subscription; arguments
        Reading, // subscription, whether there is one; value
        Properties, // the bytes of each, by name
        ProbeAnswer, // its kind, health; message, error
        Stack, // frames
        Repeat, // RepeatNews, -, key
        Failed, // error
        Completed,
        HealthChanged,
        Progress, // text, fraction
        Warning, // what, error
        Log, // line, type; category, file, function, text
        WaitFor, // service
        OwnWorkBegan, // its number, -, time limit
        OwnWorkEnded, // its number
        Done, // the error of the stop
    };

    struct Header
    {
        Kind kind;
        quint32 number = 0;
        quint32 function = 0;
        quint32 size = 0; // of the payload
        qint64 value = 0;
    };

    Header header;
    QByteArray payload{};
};

} // namespace Steward::Isolation
