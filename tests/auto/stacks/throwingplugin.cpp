namespace {

// Not exported, so a stripped plugin has no name for it.
[[gnu::noinline]] void throwInsidePlugin()
{
    throw int(__LINE__);
}

} // namespace

extern "C" void callPlugin()
{
    throwInsidePlugin();
}
