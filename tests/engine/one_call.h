// The parts of one call around any executor, with no daemon.
#pragma once

#include "compilers/shared/driver.h"
#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {

// What outlasts a call.
struct Lasting {
  Sandbox box;
  PendingCounters counters;
  LocalStore store{box.cache(), counters};
  FileTable files;
  KeyLocks in_flight;
  RecentResults recent;
};

struct OneCall {
  OneCall(Lasting& lasting, Executor& executor, Invocation invocation = {})
      : call(with_folder(std::move(invocation), lasting.box)),
        cache(lasting.store, nullptr, lasting.counters, call.settings), use{call, cache,
                                                                            lasting.files,
                                                                            lasting.in_flight},
        scratch([&] { return lasting.box.root() + "/tmp"; }), inputs(call.folder),
        steps(use, executor, scratch, inputs, history, trace) {}

  static Invocation with_folder(Invocation call, const Sandbox& box) {
    call.folder = call.folder.empty() ? box.work() : call.folder;
    return call;
  }

  Invocation call;
  Trace trace{"tool"};
  Cache cache;
  CacheUse use;
  ScratchFolder scratch;
  History history;
  InputLog inputs;
  StepRunner steps;
};

} // namespace nvcc_lite::testing
