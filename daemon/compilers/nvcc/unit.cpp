#include "compilers/nvcc/unit.h"

#include "compilers/host/steps.h"

namespace nvcc_lite {

const std::string_view empty_stub = R"(#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wcast-qual"
#define __NV_CUBIN_HANDLE_STORAGE__ static
#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__
#include "crt/host_runtime.h"
#pragma GCC diagnostic pop
)";

namespace {

Result<Digest> digest_of_headers_in(const std::string& text, Prober& prober, const Plan& plan,
                                    const Toolkit& toolkit) {
  Step step = preprocess_step(toolkit.host, plan.host->compile.flags, prober.call());
  step.locality = Locality::question;
  append(step.arguments, {"-w", in_step_folder("runtime.cpp")});
  append(step.arguments, keyed(precompiled_header_flags(toolkit.host)));
  append(step.variables, unkeyed(toolkit.variables));
  step.inputs["runtime.cpp"].contents = [&] {
    return Result<Blob>(prober.scratch().new_blob(text));
  };
  return prober.remembered<Digest>(
      Key("runtime headers").add("compiler", toolkit.host.tool.identity).add("text", text), step,
      [&](const StepResult& result) -> Result<Digest> {
        return prober.digest_of_files(result.accesses);
      });
}

} // namespace

Result<Digest> digest_runtime_headers(Prober& prober, const Plan& plan, const Toolkit& toolkit) {
  if (!plan.host) {
    return Digest();
  }
  // The header has two parts. cudafe++'s output takes the first, amid a system header, and the stub
  // the second.
  const std::string first_part = "# 1 \"stddef.h\" 3\n"
                                 "#define __CUDA_INCLUDE_COMPILER_INTERNAL_HEADERS__\n"
                                 "#include \"crt/host_runtime.h\"\n"
                                 "# 1 \"stub.c\"\n";
  const std::string second_part = std::string(empty_stub) + "#include \"fatbinary_section.h\"\n";
  TRY_LET(whole, digest_of_headers_in(first_part + second_part, prober, plan, toolkit));
  // gcc spells their paths in another way if the first part lies in a precompiled header.
  TRY_LET(rest, digest_of_headers_in("#define __CUDA_INTERNAL_COMPILATION__\n" + second_part,
                                     prober, plan, toolkit));
  return Key("runtime headers").add("whole", whole).add("rest", rest).digest();
}

} // namespace nvcc_lite
