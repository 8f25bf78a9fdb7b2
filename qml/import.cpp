// Linked into every user of Steward::Qml. A program names none of the library's symbols, so without
// this reference the linker would drop it.

void qml_register_types_Steward();

namespace {

[[gnu::used]] void (*const volatile keepModule)() = &qml_register_types_Steward;

} // namespace
