#include "tests/nvcc/comparison.h"

#include "common/util/files.h"

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view blank_names =
    R"( | sed -E 's/_[0-9a-f]{8}(_[0-9]+_)/_ID\1/g; s/tmpxft_[0-9a-f_]+(-[0-9]+)?/TEMP/g;)"
    R"( /Compile time =/d')";

std::string read_blanked(const Sandbox& box, const std::string& command) {
  return box.must("set -o pipefail; " + command + std::string(blank_names)).out;
}

std::string blanked(const Sandbox& box, const std::string& text) {
  box.write("../said", text);
  return read_blanked(box, "cat ../said");
}

std::vector<Built::Image> split_images(std::string_view dump) {
  std::vector<Built::Image> images;
  std::string kind;
  while (!dump.empty()) {
    const std::string_view line = take_line(dump);
    if (line.starts_with("Fatbin ")) {
      kind = line.starts_with("Fatbin ptx") ? "compute_" : "sm_";
      images.emplace_back();
    } else if (!trim(line).empty()) {
      if (images.empty()) {
        images.push_back({"cubin", ""});
      }
      if (line.starts_with("arch = sm_")) {
        images.back().name = kind + std::string(line.substr(line.find('_') + 1));
      }
      images.back().text.append(line).push_back('\n');
    }
  }
  return images;
}

std::string variable_or(const char* name, const char* otherwise) {
  const std::string value = Environment::current().get(name);
  return value.empty() ? otherwise : value;
}

} // namespace

const std::string_view kernel_source = R"(#include "name.h"
namespace {
__device__ int calls;
__global__ void hidden(int* p) { *p = ++calls; }
}
__global__ void scale(float* p) {
#if __CUDA_ARCH__ >= 900
  *p *= 9.5f;
#else
  *p /= 8.5f;
#endif
}
const char* start(int* p) {
  hidden<<<1, 1>>>(p);
  return NAME;
}
)";

const std::string two_archs =
    " -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90 ";

Words Built::image_names() const {
  Words names;
  for (const Image& image : images) {
    names.push_back(image.name);
  }
  std::ranges::sort(names);
  return names;
}

void Comparison::SetUp() {
  nvcc = variable_or("NVCC_LITE_TEST_NVCC", "nvcc");
  host = variable_or("NVCC_LITE_TEST_HOST", "gcc");
  ASSERT_EQ(box.run("command -v cuobjdump && command -v nvdisasm").status, 0)
      << "these tests need the toolkit's cuobjdump and nvdisasm on PATH";
  box.write("u.cu", kernel_source);
  box.write("name.h", "#define NAME \"first name\"\n");
}

void Slow::SetUp() {
  if (variable_or("NVCC_LITE_SLOW_TESTS", "") != "1") {
    GTEST_SKIP() << "set NVCC_LITE_SLOW_TESTS=1";
  }
  Comparison::SetUp();
}

std::string Comparison::compiler() const {
  return testing::quoted(nvcc) + (host.empty() ? "" : " -ccbin " + testing::quoted(host)) + ' ';
}

std::string Comparison::profile_variable(const std::string& name) const {
  const Ran ran = box.must(compiler() + "--dryrun -c u.cu 2>&1 | sed -n 's/^#. " + name + "=//p'");
  return testing::quoted(trim(ran.out));
}

Built Comparison::build(const Call& call, const std::string& launcher) const {
  box.must("rm -f " + testing::quoted(call.output) + ' ' + testing::quoted(call.depfile));
  Ran ran = box.run(call.variables + ' ' + launcher + ' ' + compiler() + call.arguments);
  return {{ran.status, blanked(box, ran.out), blanked(box, ran.err)},
          read_file(box.path(call.output)),
          read_file(box.path(call.depfile))};
}

Built Comparison::build_counted(const Call& call) {
  const Counters before = box.counters();
  Built built = build(call, "nvcc-lite");
  record = box.last();
  const Counters after = box.counters();
  EXPECT_EQ(after.get(record.outcome), before.get(record.outcome) + 1);
  if (record.bypass) {
    EXPECT_EQ(after.get(*record.bypass), before.get(*record.bypass) + 1);
  }
  return built;
}

void Comparison::inspect(const Call& call, Built& built) const {
  if (!built.bytes) {
    return;
  }
  std::string file = testing::quoted(call.output);
  const std::string_view kind = extension_of(call.output);
  if (kind == ".o") {
    built.symbols = read_blanked(box, "nm -g -P " + file + " | cut -d' ' -f1,2");
    built.symbols = box.must("sort <<< " + testing::quoted(built.symbols)).out;
    // A sanitizer puts nvcc's temporary names into .rodata, and their length moves what follows.
    const bool moved = contains(call.arguments, "-fsanitize");
    built.host_code = read_blanked(
        box, "objdump -dr " + file + (moved ? R"( | sed -E 's/(\.rodata)[-+]0x.*/\1/')" : ""));
  }
  // Without this library, which some packagings leave out, nvlink cannot link LTO IR.
  if (!call.device_link.empty() &&
      box.run("test -f " + profile_variable("TOP") + "/nvvm/lib64/libnvvm.so").status == 0) {
    box.must(compiler() + "-dlink -cubin -o linked.cubin " + call.device_link + ' ' + file);
    file = "linked.cubin";
  }
  if (kind == ".ptx") {
    built.images = {{"ptx", read_blanked(box, "cat " + file)}};
  } else if (kind == ".optixir" || kind == ".ltoir") {
    built.images = {{"ir", box.must("sha256sum " + file).out}};
  } else {
    built.images = split_images(read_blanked(box, "cuobjdump -sass -ptx -res-usage " + file));
  }
  EXPECT_FALSE(built.images.empty());
}

void Comparison::build_plain(const Call& call) {
  plain = build(call, "");
  inspect(call, plain);
}

void Comparison::compare(const Call& call) {
  ours = build_counted(call);
  inspect(call, ours);
  EXPECT_EQ(ours.ran.status, plain.ran.status);
  EXPECT_EQ(ours.ran.out, plain.ran.out);
  EXPECT_EQ(ours.ran.err, plain.ran.err);
  EXPECT_EQ(ours.bytes.has_value(), plain.bytes.has_value());
  EXPECT_EQ(ours.depfile.value_or("none"), plain.depfile.value_or("none"));
  EXPECT_EQ(ours.symbols, plain.symbols);
  EXPECT_EQ(ours.host_code, plain.host_code);
  std::vector<Built::Image> expected = plain.images;
  if (!call.kept.empty()) {
    std::erase_if(expected, [&](const Built::Image& image) { return !has(call.kept, image.name); });
    EXPECT_EQ(ours.image_names(), call.kept);
  }
  ASSERT_EQ(ours.images.size(), expected.size());
  for (std::size_t index = 0; index < expected.size(); ++index) {
    EXPECT_EQ(ours.images[index].text, expected[index].text);
  }
}

void Comparison::compiles_like_plain(const Call& call) {
  SCOPED_TRACE(call.variables + ' ' + call.arguments);
  EXPECT_TRUE(plain.bytes) << plain.ran.err;
  compare(call);
  EXPECT_FALSE(record.bypass) << record.detail;
  EXPECT_NE(name_of(record.outcome), "hit");
}

void Comparison::compiles(const Call& call) {
  build_plain(call);
  compiles_like_plain(call);
}

void Comparison::bypasses(const Call& call, Bypass reason) {
  SCOPED_TRACE(call.variables + ' ' + call.arguments);
  build_plain(call);
  compare(call);
  EXPECT_EQ(record.bypass ? name_of(*record.bypass) : "", name_of(reason)) << record.detail;
}

void Comparison::hits(const Call& call) {
  SCOPED_TRACE("again: " + call.variables + ' ' + call.arguments);
  const Built again = build_counted(call);
  EXPECT_EQ(name_of(record.outcome), "hit") << record.detail << join(record.causes, "\n");
  EXPECT_TRUE(record.steps.empty());
  EXPECT_EQ(again.ran.status, 0);
  EXPECT_EQ(again.ran.out, ours.ran.out);
  EXPECT_EQ(again.ran.err, ours.ran.err);
  EXPECT_EQ(again.depfile, ours.depfile);
  EXPECT_TRUE(again.bytes && again.bytes == ours.bytes);
}

void Comparison::compiles_then_hits(const Call& call) {
  compiles(call);
  hits(call);
}

void Comparison::launch(const std::string& arguments, const std::string& variables) {
  ours = build_counted({.arguments = arguments, .variables = variables});
  EXPECT_EQ(ours.ran.status, 0) << arguments << '\n' << ours.ran.err;
  EXPECT_FALSE(record.bypass) << arguments << '\n' << record.detail;
}

std::string Comparison::link_and_run(const std::string& objects) const {
  return box.must(compiler() + objects + " -lstdc++ -lm -o program && ./program").out;
}

void Comparison::use_toolkit_of_links() {
  box.must("set -e; bin=" + profile_variable("_HERE_") + R"(
    mkdir toolkit && ln -s "$bin"/../* toolkit && rm toolkit/bin
    mkdir toolkit/bin && ln -s "$bin"/* toolkit/bin
    cp --remove-destination "$bin"/nvcc "$bin"/nvcc.profile toolkit/bin)");
  nvcc = box.path("toolkit/bin/nvcc");
}

} // namespace nvcc_lite::testing
