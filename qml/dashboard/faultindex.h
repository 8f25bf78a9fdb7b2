#pragma once

#include <QtCore/QAbstractItemModel>
#include <QtCore/QPointer>
#include <QtCore/QTimer>
#include <QtQml/qqmlregistration.h>

#include <span>
#include <vector>

namespace Steward::Qml {

// Knows which rows of a list of services are at fault. It reads a row only when that changes, so
// its answers stay quick with thousands of rows.
class FaultIndex : public QObject
{
    Q_OBJECT
    QML_ELEMENT
    Q_PROPERTY(QAbstractItemModel *model READ model WRITE setModel NOTIFY changed)

public:
    explicit FaultIndex(QObject *parent = nullptr);

    QAbstractItemModel *model() const { return m_model; }
    void setModel(QAbstractItemModel *model);

    // Each takes a range of rows, both ends included, and ignores what is beyond the model.
    Q_INVOKABLE int count(int first, int last) const;
    // Goes from `from` towards `to`, in either direction. -1 if there is none.
    Q_INVOKABLE int nearest(int from, int to) const;
    // The first of the worst rows. -1 if there is none, or if one as bad is within the range.
    Q_INVOKABLE int worstOutside(int first, int last) const;

Q_SIGNALS:
    // Both come from the event loop, once for many changes.
    void changed();
    void worsened();

private:
    enum class Fault : quint8 { None, Minor, Major };

    Fault read(int row) const;
    std::span<const Fault> within(int first, int last) const;
    void readAll();
    void insert(int first, int last);
    void update(int first, int last);
    void announceSoon();

    QPointer<QAbstractItemModel> m_model;
    std::vector<Fault> m_faults; // by row
    bool m_hasWorsened = false;
    QTimer m_announcement{this};
};

} // namespace Steward::Qml
