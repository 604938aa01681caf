// A question that a tool answers alike for many calls. The answer is remembered for as long as all
// that the tool read and looked for stays as it was.
#pragma once

#include "compilers/shared/driver.h"

namespace nvcc_lite {

// Of the files that were read, by their names without folders.
Digest digest_of_files(const Accesses& accesses, const CacheUse& use);

// `read` makes the value from the result of `step`. All else that it depends on is in `key`.
template <typename Value, typename Read>
Result<Value> probe(const Workshop& shop, Key key, const Step& step, Read read) {
  struct Answer {
    Value value;
    Accesses accesses;
    FileTime asked;
  };
  static Memo<Answer> known(256);
  const Invocation& call = shop.use.call;
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    key.add(name, call.environment.get(name));
  }
  const Digest address = key.add("tool", step.tool.path)
                             .add("argument", text_of(step.arguments))
                             .add("variable", text_of(step.variables))
                             .digest();
  const KeyLocks::Held only_one(shop.use.in_flight, address, shop.stop);
  if (const auto answer = known.find(address);
      answer && answer->accesses.still_true(call.folder, answer->asked)) {
    shop.inputs.add_discovered(answer->accesses);
    return answer->value;
  }
  const Result<StepResult> result = shop.steps.run(step, {shop.stop, at_once});
  if (!result) {
    return Failure{result.failure().reason, result.failure().detail};
  }
  TRY_LET(value, read(*result));
  return known.put(address, {std::move(value), result->accesses, shop.inputs.started()})->value;
}

} // namespace nvcc_lite
