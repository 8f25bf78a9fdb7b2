#include "stacks/crashstack.h"

#include "stacks/frames.h"

#include <algorithm>

using namespace Qt::StringLiterals;

namespace Steward::Stacks {

namespace {

class CrashStack final : public Detail::ErrorStack
{
public:
    explicit CrashStack(QByteArray notes) : m_notes(std::move(notes)) { }

    QStringList frames() const override
    {
        const std::shared_ptr<const Modules> modules = loadedModules();
        QStringList frames;
        for (const QByteArray &line : m_notes.split('\n')) {
            const qsizetype space = line.indexOf(' ');
            if (space == -1)
                continue;
            const auto offset = Address(line.left(space).toULongLong(nullptr, 16));
            const QByteArray path = line.mid(space + 1);
            const auto module = std::ranges::find(*modules, path.toStdString(), &Module::path);
            // A library that only the child has loaded keeps what addr2line needs.
            if (module != modules->end() && module->contains(module->base + offset))
                frames += framesOf(std::array{module->base + offset}, *modules);
            else
                frames +=
                    u"%1+0x%2"_s.arg(QString::fromLocal8Bit(path), QString::number(offset, 16));
        }
        return frames;
    }

private:
    const QByteArray m_notes;
};

} // namespace

std::shared_ptr<const Detail::ErrorStack> stackOfCrash(std::span<const char> notes)
{
    QByteArray text(notes.data(), std::ranges::find(notes, '\0') - notes.begin());
    return text.isEmpty() ? nullptr : std::make_shared<CrashStack>(std::move(text));
}

} // namespace Steward::Stacks
