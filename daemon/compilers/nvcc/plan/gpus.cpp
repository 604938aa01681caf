#include "compilers/nvcc/plan/gpus.h"

#include "base/key.h"
#include "process/process.h"

#include <dlfcn.h>

namespace nvcc_lite {
namespace {

using Clock = std::chrono::steady_clock;

// Every NVML function returns 0 for success.
template <typename... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr && function(arguments...) == 0;
}

Detection detect(const Invocation& caller) {
  const Clock::time_point started = Clock::now();
  const auto is_late = [&] { return Clock::now() - started > std::chrono::seconds(30); };
  const ProcessResult result = run_process(
      {caller.daemon_program, {std::string(list_gpus_flag)}, caller.environment, caller.folder},
      {.must_yield = is_late}, {});
  Detection found{{},
                  Clock::now() + std::max<Clock::duration>(std::chrono::seconds(1),
                                                           10 * (Clock::now() - started))};
  for (const std::string& name : split(result.succeeded() ? result.diagnostics.out : "")) {
    if (const auto gpu = Arch::parse(name)) {
      found.gpus.push_back(*gpu);
    }
  }
  return found;
}

} // namespace

std::vector<Arch> list_gpus() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr || !call(library, "nvmlInit_v2")) {
    return {};
  }
  unsigned count = 0;
  std::vector<Arch> gpus;
  call(library, "nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (call(library, "nvmlDeviceGetHandleByIndex_v2", index, &device) &&
        call(library, "nvmlDeviceGetCudaComputeCapability", device, &major, &minor)) {
      gpus.push_back({static_cast<unsigned>(major * 10 + minor)});
    }
  }
  call(library, "nvmlShutdown");
  return gpus;
}

std::vector<Arch> detected_gpus(const Invocation& call, Memo<Detection>& known) {
  Key key("GPUs");
  for (const char* name : {"LD_LIBRARY_PATH", "LD_PRELOAD", "CUDA_VISIBLE_DEVICES",
                           "NVIDIA_VISIBLE_DEVICES", "SLURM_JOB_ID"}) {
    key.add(name, call.environment.get(name));
  }
  const auto last = known.find(key.digest());
  return (last && Clock::now() < last->expires ? last : known.put(key.digest(), detect(call)))
      ->gpus;
}

} // namespace nvcc_lite
