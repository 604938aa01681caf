#include "compilers/compile.h"

#include "compilers/gcc/compile.h"
#include "compilers/nvcc/compile.h"
#include "compilers/shared/identify.h"

#include <spdlog/spdlog.h>

namespace nvcc_lite {
namespace {

Expected<Reply> dispatch(Job& job, Reply& otherwise) {
  switch (identify(job.request.arguments.at(0))) {
  case CompilerKind::nvcc:
    return compile_with_nvcc(job, otherwise);
  case CompilerKind::gcc_like:
    return compile_with_gcc(job, otherwise);
  default:
    return Refusal{Bypass::other_compiler, std::string(file_name(job.request.arguments[0]))};
  }
}

Expected<Reply> attempt(Job& job, Reply& otherwise) {
  try {
    try {
      return dispatch(job, otherwise);
    } catch (const Cancelled&) {
      job.rethrow_failure(); // One step's failure cancels the others.
      throw;
    }
  } catch (const Cancelled&) {
    throw;
  } catch (const Abandoned& abandoned) {
    return abandoned.refusal;
  } catch (const std::exception& error) {
    spdlog::error("{}: {}", job.record.source, error.what());
    otherwise.err += fmt::format("nvcc-lite: {}; compiling without the cache\n", error.what());
    return Refusal{Bypass::internal_error, error.what()};
  }
}

} // namespace

Reply compile(Job& job) {
  job.record.compiler = job.request.arguments.empty() ? "" : job.request.arguments[0];
  Reply otherwise{Reply::Action::run_compiler};
  Expected<Reply> result = attempt(job, otherwise);
  if (!result) {
    job.record.bypass = result.refusal().reason;
    job.record.detail = result.refusal().detail;
  }
  job.history.save(job.cache);
  job.close_record();
  return result ? std::move(*result) : otherwise;
}

} // namespace nvcc_lite
