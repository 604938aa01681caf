#include "compilers/shared/prober.h"

#include "base/assert.h"
#include "common/util/paths.h"

namespace nvcc_lite {

Result<StepResult> Prober::ask(const Step& step) {
  ASSERT(step.locality == Locality::question);
  inputs_.begin();
  inputs_.wait_until_writes_show();
  return steps_.run(step, {steps_.stop(), at_once});
}

Result<std::any>
Prober::recall_or_ask(Key key, const Step& step,
                      const std::function<Result<std::any>(const StepResult&)>& read) {
  for (const char* name : {"PATH", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    key.add(name, call().environment.get(name));
  }
  const Digest address = key.add("tool", step.tool.path)
                             .add("argument", text_of(step.arguments))
                             .add("variable", text_of(step.variables))
                             .digest();
  const KeyLocks::Held only_one(use_.in_flight, address, steps_.stop());
  if (const auto answer = known_.find(address);
      answer && answer->accesses.still_true(call().folder, answer->asked)) {
    inputs_.add_discovered(answer->accesses);
    return answer->value;
  }
  const Result<StepResult> result = ask(step);
  if (!result) {
    // Its words are about our question, and not about the user's code.
    return Failure{result.failure().reason, result.failure().detail};
  }
  TRY_LET(value, read(*result));
  return known_.put(address, {std::move(value), result->accesses, inputs_.started()})->value;
}

Result<Digest> Prober::contents_of(const std::string& path) {
  inputs_.add_discovered(path, reading);
  if (const FileTable::File file = use_.files.file(absolute_in(call().folder, path))) {
    return file->contents;
  }
  return Failure{Bypass::hidden_input, path + " cannot be read"};
}

Digest Prober::digest_of_files(const Accesses& accesses) const {
  std::vector<std::pair<std::string_view, Digest>> files;
  for (const auto& [path, access] : accesses.looked) {
    if (!access.looks.contents) {
      continue;
    }
    if (const FileTable::File file = use_.files.file(absolute_in(call().folder, path))) {
      files.emplace_back(file_name(path), file->contents);
    }
  }
  std::ranges::sort(files);
  Key key("files");
  for (const auto& [name, contents] : files) {
    key.add(name, contents);
  }
  return key.digest();
}

} // namespace nvcc_lite
