#include "compilers/nvcc/kernel_changes.h"

#include "common/stats/wording.h"
#include "common/util/codec.h"
#include "compilers/nvcc/images/cubin.h"
#include "compilers/nvcc/images/fatbin.h"
#include "store/table.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <functional>
#include <set>

namespace nvcc_lite {
namespace {

// A unit may have thousands of kernels, with names of kilobytes. These keep its line of the journal
// below 12 kB.
constexpr std::size_t max_changed = 12;
constexpr std::size_t max_largest = 8;
constexpr std::size_t max_name_bytes = 400;

struct Kernel {
  KernelRecord record;
  Digest digest; // Of its name, arch and machine code.
};

struct KnownKernels {
  Words archs{};
  std::vector<Digest> digests{}; // Sorted.

  bool operator==(const KnownKernels&) const = default;
  static auto fields(auto& s) { return std::tie(s.archs, s.digests); }
};

void add_kernels(std::string_view cubin, const std::string& arch, std::vector<Kernel>& kernels) {
  for (const CubinKernel& found : kernels_in(cubin)) {
    const std::string name(found.name);
    // An anonymous namespace is named after the module id, which an edit elsewhere can change.
    const std::string steady_name = contains(name, "_GLOBAL__N_") ? demangled(name) : name;
    kernels.push_back({{name, arch, found.code.size(), found.registers, found.frame_bytes},
                       Key("kernel")
                           .add("name", steady_name)
                           .add("arch", arch)
                           .add("code", Digest::of(found.code))
                           .digest()});
  }
}

std::vector<Kernel> kernels_of(std::string_view output, const Makeup& makeup) {
  std::vector<Kernel> kernels;
  if (ElfObject::recognizes(output)) {
    if (const auto fatbin = fatbin_in(output)) {
      output = *fatbin;
    } else if (!makeup.archs.empty()) {
      add_kernels(output, makeup.archs[0], kernels);
    }
  }
  if (is_fatbin(output)) {
    for (const PackedImage& image : images_in(output)) {
      if (image.is_cubin()) {
        add_kernels(image.unpack(), image.arch_label(), kernels);
      }
    }
  }
  return kernels;
}

KnownKernels summary_of(const std::vector<Kernel>& kernels) {
  KnownKernels known;
  for (const Kernel& kernel : kernels) {
    append_new(known.archs, kernel.record.arch);
    known.digests.push_back(kernel.digest);
  }
  std::sort(known.digests.begin(), known.digests.end());
  return known;
}

// An arch that the last build did not have shows no change.
KernelCounts mark_changes(std::vector<Kernel>& kernels, const KnownKernels& last) {
  KernelCounts counts{.all = static_cast<unsigned>(kernels.size())};
  for (auto& [record, digest] : kernels) {
    if (has(last.archs, record.arch)) {
      record.changed = !std::binary_search(last.digests.begin(), last.digests.end(), digest);
      counts.changed += record.changed ? 1 : 0;
      counts.compared = true;
    }
  }
  return counts;
}

void note_some(std::vector<Kernel> kernels, Trace& trace) {
  std::ranges::stable_sort(kernels, std::greater(),
                           [](const Kernel& kernel) { return kernel.record.code_bytes; });
  std::size_t changed = 0;
  std::set<std::string> largest;
  for (Kernel& kernel : kernels) {
    KernelRecord& record = kernel.record;
    const bool is_large = largest.size() < max_largest && largest.insert(record.name).second;
    const bool is_news = record.changed && ++changed <= max_changed;
    if (is_large || is_news) {
      if (record.name.size() > max_name_bytes) {
        record.name = kernel_title(record.name); // A part of a mangled name could not be read.
      }
      trace.add(std::move(record));
    }
  }
}

} // namespace

void note_kernels(std::string_view output, const Makeup& makeup, const Cache& cache, Trace& trace) {
  const UnitNames unit = trace.unit();
  std::vector<Kernel> kernels;
  try {
    kernels = kernels_of(output, makeup);
  } catch (const FormatError& error) {
    spdlog::debug("{}: its kernels cannot be listed: {}", unit.source, error.what());
  }
  const Table<KnownKernels> table(cache, "kernels", Reach::local);
  const Digest row = Key("unit").add("source", unit.source).add("output", unit.output).digest();
  const KnownKernels last = table.find(row).value_or(KnownKernels());
  if (const KnownKernels now = summary_of(kernels); now != last) {
    table.put(row, now);
  }
  trace.add(mark_changes(kernels, last));
  note_some(std::move(kernels), trace);
}

} // namespace nvcc_lite
