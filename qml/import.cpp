// Linked into every user of Steward::Qml. A program names none of the library's symbols, so without
// this reference the linker would drop it.

void qml_register_types_Steward();

namespace {

// No compiler may leave out a volatile read, and no linker an initialiser that has to run.
[[maybe_unused]] const bool isModuleKept = [] {
    void (*const volatile reference)() = &qml_register_types_Steward;
    return reference != nullptr;
}();

} // namespace
