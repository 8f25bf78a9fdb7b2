#include "isolated/wire/program.h"

#include "platform/thisprogram.h"

#include <QCoreApplication>
#include <QCryptographicHash>
#include <QFileInfo>

using namespace Qt::StringLiterals;

namespace Steward::Isolation {

// Never destroyed, as a service may outlive main().
Program &Program::instance()
{
    static auto *const program = new Program;
    return *program;
}

quint32 Program::enrol(const Detail::ChildFunction &function)
{
    if (m_isComplete)
        return 0;
    m_functions.push_back(function);
    return quint32(m_functions.size());
}

void Program::complete(std::initializer_list<const std::type_info *> workers)
{
    if (m_isComplete)
        return;
    m_workers = workers;
    m_wasLate = QCoreApplication::instance() != nullptr;

    QCryptographicHash hash(QCryptographicHash::Sha1);
    QStringList files{Platform::replaceableFileAt(ChildFlag.data()),
                      Platform::replaceableFileAt(Worker::staticMetaObject.className())};
    for (const std::type_info *worker : workers)
        files.append(Platform::replaceableFileAt(worker->name()));
    for (const Detail::ChildFunction &function : m_functions) {
        hash.addData(function.signature);
        files.append(Platform::replaceableFileAt(function.signature));
    }
    files.removeDuplicates();
    files.removeAll(QString());
    for (const QString &file : std::as_const(files)) {
        const QFileInfo info(file);
        hash.addData(Detail::encoded(info.size(), info.lastModified().toMSecsSinceEpoch()));
    }
    m_build = QString::fromLatin1(hash.result().toHex().left(8));
    m_isComplete = true;
}

Error Program::refusalOf(const Detail::IsolatedWorker &worker) const
{
    const auto isThatWorker = [&](const std::type_info *type) { return *type == *worker.type; };
    if (!m_isComplete) {
        return {Error::Kind::Permanent,
                u"main() does not call Steward::serveIsolated(); begin it with that call, and "
                u"return the code that it gives"_s};
    }
    if (m_wasLate) {
        return {Error::Kind::Permanent,
                u"main() calls Steward::serveIsolated() too late; call it before the application "
                u"object is made"_s};
    }
    if (std::ranges::none_of(m_workers, isThatWorker)) {
        return {Error::Kind::Permanent,
                u"main() does not name this Worker; add its class to Steward::serveIsolated<>()"_s};
    }
    const Error &refusal = worker.factory.refusal;
    return refusal ? Error(Error::Kind::Permanent, u"the factory was not sent"_s, refusal)
                   : Error();
}

// GCC and Clang write "Member = &Pinpad::charge]", and MSVC the member's whole declaration.
QByteArray Program::nameOf(quint32 number) const
{
    const QByteArray signature = m_functions.at(number - 1).signature;
    const QByteArray mark = "Member = ";
    const qsizetype begin = signature.indexOf(mark);
    if (begin == -1)
        return signature;
    QByteArray name = signature.mid(begin + mark.size()).chopped(1);
    return name.replace('&', "")
        .replace("{anonymous}::", "")
        .replace("(anonymous namespace)::", "");
}

} // namespace Steward::Isolation
