// What the watching library does about a program's outputs when the program ends.
#pragma once

#pragma GCC visibility push(hidden)
namespace nvcc_lite::watch_log {

// Does now what exit would do a moment later, so that a failure is seen.
void flush_streams();

// Notes as closed the outputs that are still open.
void note_open_outputs();

} // namespace nvcc_lite::watch_log
#pragma GCC visibility pop
