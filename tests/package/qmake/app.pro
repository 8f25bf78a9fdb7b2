# A project that knows Steward only through pkg-config. COMPONENTS names those besides Core.
QT = core
SOURCES = app.cpp

libraries = $$[QT_INSTALL_LIBS]
write_file($$OUT_PWD/qt-libraries, libraries)

# As in docs/installing.md.
CONFIG += c++20 link_pkgconfig
PKGCONFIG += StewardCore
QMAKE_RPATHDIR += $$system(pkg-config --variable=libdir StewardCore)

for(component, COMPONENTS) {
    PKGCONFIG += Steward$$component
    DEFINES += WITH_$$upper($$component)
}
contains(COMPONENTS, Control): QT += network
contains(COMPONENTS, Test): QT += testlib
contains(COMPONENTS, Qml): QT += qml quick
contains(COMPONENTS, Stacks): QMAKE_LFLAGS += -Wl,--as-needed
