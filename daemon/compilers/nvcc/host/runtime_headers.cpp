#include "compilers/nvcc/host/runtime_headers.h"

#include "compilers/host/steps.h"
#include "compilers/shared/probe.h"
#include "source/generated.h"

namespace nvcc_lite {

const std::string_view empty_stub = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wcast-qual"
#define __NV_CUBIN_HANDLE_STORAGE__ static
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include "crt/host_runtime.h"
#pragma GCC diagnostic pop
)";

Result<RuntimeHeaders> find_runtime_headers(const Unit& unit) {
  const Workshop& shop = unit.shop;
  Step step = preprocess_step(unit.toolkit.host, unit.plan.host->compile.flags, shop.use.call);
  step.locality = Locality::question;
  append(step.arguments, {"-w", "-dD", in_step_folder("runtime.cpp")});
  append(step.arguments, keyed(precompiled_header_flags(unit.toolkit.host)));
  append(step.variables, unkeyed(unit.toolkit.variables));
  // The header has two parts. cudafe++'s output takes the first, amid a system header, and the stub
  // the second.
  step.inputs["runtime.cpp"].contents = [&]() -> Result<Blob> {
    return shop.steps.blob(
        "# 1 \"stddef.h\" 3\n#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n#include "
        "\"crt/host_runtime.h\"\n# 1 \"stub.c\"\n" +
        std::string(empty_stub) + "#include \"fatbinary_section.h\"\n");
  };
  return probe<RuntimeHeaders>(
      shop, Key("runtime headers"), step, [&](const StepResult& result) -> Result<RuntimeHeaders> {
        return RuntimeHeaders{digest_of_files(result.accesses, shop.use),
                              identifiers_in(result.output("text.ii").map().text())};
      });
}

} // namespace nvcc_lite
