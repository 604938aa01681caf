#include "compilers/nvcc/gpus.h"

#include <dlfcn.h>

namespace nvcc_lite {
namespace {

// Every NVML function returns 0 for success.
template <typename... Arguments>
bool call(void* library, const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name));
  return function != nullptr && function(arguments...) == 0;
}

std::vector<Arch> list_gpus(void* library) {
  unsigned count = 0;
  std::vector<Arch> gpus;
  call(library, "nvmlDeviceGetCount_v2", &count);
  for (unsigned index = 0; index < count; ++index) {
    void* device = nullptr;
    int major = 0;
    int minor = 0;
    if (!call(library, "nvmlDeviceGetHandleByIndex_v2", index, &device) ||
        !call(library, "nvmlDeviceGetCudaComputeCapability", device, &major, &minor)) {
      return {};
    }
    gpus.push_back({static_cast<unsigned>(major * 10 + minor)});
  }
  return gpus;
}

std::vector<Arch> detect() {
  void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr || !call(library, "nvmlInit_v2")) {
    return {};
  }
  std::vector<Arch> gpus = list_gpus(library);
  call(library, "nvmlShutdown");
  return gpus;
}

} // namespace

const std::vector<Arch>& detected_gpus() {
  static const std::vector<Arch> gpus = detect();
  return gpus;
}

} // namespace nvcc_lite
