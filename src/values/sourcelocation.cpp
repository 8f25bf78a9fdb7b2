#include <Steward/detail/sourcelocation.h>

#include <QFileInfo>

namespace Steward::Detail {

QString SourceLocation::describe(QStringView what, const QString &service) const
{
    if (*m_file == '\0')
        return QStringView(u"%1 '%2'").arg(what, service);
    if (m_line == 0)
        return QStringView(u"%1 '%2' (%3)").arg(what, service, QString::fromUtf8(m_file));
    const QString file = QFileInfo(QString::fromUtf8(m_file)).fileName();
    return QStringView(u"%1 '%2' (%3:%4)").arg(what, service, file, QString::number(m_line));
}

} // namespace Steward::Detail
