#pragma once

#include "values/errorstack.h"

// The stack of a child process that has crashed. Looking names up is not safe in such a process, so
// it only notes addresses, and its host, which has the same files, looks them up.
//
// The notes are a line for each call: its offset in hexadecimal, a space, and its module's path.

namespace Steward::Stacks {

void watchForCrash(std::span<char> notes);
QStringList stackOfWatchedThread();
std::shared_ptr<const Detail::ErrorStack> stackOfCrash(std::span<const char> notes);

} // namespace Steward::Stacks
