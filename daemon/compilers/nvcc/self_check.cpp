#include "compilers/nvcc/self_check.h"

#include "compilers/nvcc/fingerprint.h"

#include <fmt/core.h>

namespace nvcc_lite {
namespace {

constexpr std::string_view sample = R"(# 1 "sample.cu"
namespace { struct Item { int value; }; }
template <class T> __attribute__((global)) void add(T* __restrict__ to, const int* from, int n) {
  __attribute__((shared)) int kept[4];
  kept[n] = [&] { return *from; }();
#pragma unroll 2
  for (int i = 0; i < n; ++i) to[i].value += kept[i] + from[i];
}
template __attribute__((global)) void add<Item>(Item*, const int*, int);
)";

class Trial {
public:
  Trial(Job& job, const Toolkit& toolkit, const Plan& plan)
      : job_(job), toolkit_(toolkit), arch_(plan.devices[0].arch.name()) {}

  bool run(SelfCheck check) {
    switch (check) {
    case SelfCheck::positions: {
      const StepResult first = job_.run(cicc(sample));
      const StepResult moved = job_.run(cicc(replace_all(sample, "1 \"sample", "70 \"far/sample")));
      return ptx_of(first) == ptx_of(moved) && contains(ptx_of(first), ".entry") &&
             cubin_of(first) == cubin_of(moved);
    }
    case SelfCheck::front_end:
      return job_.run(cicc(sample)).output(names_.stub()).read() ==
             job_.run(as_front_end(cicc(sample), "self-check")).output(names_.stub()).read();
    case SelfCheck::fingerprint: {
      const Digest first = fingerprint(sample);
      return first == fingerprint(
                          replace_all(sample, "namespace", "int f() { return 1; }\n namespace")) &&
             first != fingerprint(replace_all(sample, "__restrict__", "")) &&
             first != fingerprint(replace_all(sample, "unroll 2", "unroll 4"));
    }
    default: {
      Step step = cicc(sample);
      append(step.arguments, {"--frandom-seed", "1"});
      return job_.run(step).process.diagnostics.empty();
    }
    }
  }

private:
  Step cicc(std::string_view text) {
    Step step = toolkit_.step(
        {"self-check"}, toolkit_.cicc,
        split(fmt::format("--c++17 --gnu_version=90000 --orig_src_file_name sample.cu "
                          "--orig_src_path_name sample.cu -arch compute_{1} -m64 -tused "
                          "--include_file_name sample.fatbin.c --module_id_file_name {0}.module_id "
                          "--gen_c_file_name {0}.cudafe1.c --stub_file_name {0}.cudafe1.stub.c "
                          "--gen_device_file_name {0}.cudafe1.gpu {0}.cpp1.ii -o {0}.ptx",
                          in_step_folder(names_.stem), arch_)));
    step.inputs = {{names_.device_text(), job_.scratch().new_blob(text)},
                   {names_.module_id(), job_.scratch().new_blob("_0_9_sample_cu_0")}};
    step.outputs = {names_.ptx(), names_.stub(), names_.device_c()};
    step.seconds_after = 1e6; // Whole units wait for the answer.
    return step;
  }

  std::string ptx_of(const StepResult& result) const { return result.output(names_.ptx()).read(); }

  std::string cubin_of(const StepResult& result) {
    Step step = toolkit_.step(
        {"self-check"}, toolkit_.ptxas,
        {"-arch=sm_" + arch_, in_step_folder(names_.ptx()), "-o", in_step_folder(names_.cubin())});
    step.inputs = {{names_.ptx(), result.output(names_.ptx())}};
    step.outputs = {names_.cubin()};
    step.seconds_after = 1e6;
    return job_.run(step).output(names_.cubin()).read();
  }

  Digest fingerprint(std::string_view text) {
    return digest_of_fingerprint(job_.run(as_fingerprint(cicc(pin_lines(text)), "self-check")),
                                 names_);
  }

  Job& job_;
  const Toolkit& toolkit_;
  std::string arch_;
  PlanNames names_{"sample"};
};

} // namespace

bool passes(SelfCheck check, Job& job, const Toolkit& toolkit, const Plan& plan) {
  static Memo<bool> known(256);
  const Digest key = Key("self-check")
                         .add("check", encode(check))
                         .add("cicc", toolkit.cicc.identity)
                         .add("ptxas", toolkit.ptxas.identity)
                         .digest();
  const KeyLocks::Held only_one(job.engine.in_flight, key, job.stop_token());
  if (const auto stored = job.cache.get<bool>(key)) {
    return *stored;
  }
  auto result = known.find(key);
  try {
    result = result ? result : known.put(key, Trial(job, toolkit, plan).run(check));
  } catch (const Abandoned&) {
    // The toolkit may lack the flag, or the machine disk or memory, so a failure is not stored.
    result = known.put(key, false);
  }
  if (*result) {
    job.cache.put(key, true);
  }
  return *result;
}

} // namespace nvcc_lite
