#pragma once

#include <Steward/ServiceModel>

#include <QtCore/QPointer>
#include <QtCore/QSet>

#include <vector>

namespace Steward::Qml {

// The rows of one ServiceModel in the dashboard's flat list. An open supervisor's row is followed
// by a branch of its own. A "row" counts within the model, and a "place" within the whole list.
class Branch
{
public:
    struct Position
    {
        Branch *branch = nullptr;
        int row = 0;
    };

    explicit Branch(ServiceModel *model = nullptr) : m_model(model) { }
    ~Branch();
    Q_DISABLE_COPY_MOVE(Branch)

    ServiceModel *model() const { return m_model; }
    int depth() const { return m_parent ? m_parent->depth() + 1 : 0; }
    // How many places it takes, with its open branches.
    int size() const;
    // One past the last row gives the place after the branch.
    int placeOf(int row) const;
    // What is `offset` places after its first.
    Position find(int offset);

    // The branch under this row, or null.
    Branch *under(int row) const;
    // The new branch deletes `children`.
    Branch &open(int row, ServiceModel *children);
    void close(int row);

    // To be called when the model has changed.
    void rowsInserted(int first, int last);
    void rowsRemoved(int first, int last);

    QSet<QString> expanded; // the names of the rows that show their details

private:
    const QPointer<ServiceModel> m_model;
    Branch *m_parent = nullptr;
    int m_row = 0; // in the parent
    std::vector<std::unique_ptr<Branch>> m_open; // by row
};

} // namespace Steward::Qml
