#include "platform/journalstream.h"

#include <QByteArray>

#include <sys/stat.h>
#include <unistd.h>

namespace Steward::Platform {

// The variable alone may have been inherited by a program whose output goes elsewhere.
bool isErrorOutputJournal()
{
    struct stat stream = {};
    return fstat(STDERR_FILENO, &stream) == 0
           && qgetenv("JOURNAL_STREAM")
                  == QByteArray::number(quint64(stream.st_dev)) + ':'
                         + QByteArray::number(quint64(stream.st_ino));
}

} // namespace Steward::Platform
