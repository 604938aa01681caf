#include "tests/cutoffs/mutator.h"

namespace nvcc_lite::testing {
namespace {

// @name@ is a slot, which holds one of a few choices. A line of "~" is a gap at namespace scope,
// and one of "^" a gap in a function; gaps fill up with comments, lines and declarations.
constexpr std::string_view header_pattern = R"(#pragma once
~
#define SCALE @scale@
constexpr int tile = @tile@;
using real = @real@;
using count = @count@;
enum class Mode : @mode_type@ { first = @mode_first@, second };
~
@pack@
struct @align@ Params {
  char tag;
  @members@
  @host_member@
};
#pragma pack()
~
struct Options { int verbosity = @verbosity@; };
inline int host_helper(int x) { return @host_helper@; }
~
static __device__ @inlining@ real shape(real x) {
^
  @header_warning@
  return @shape@;
}
__host__ __device__ inline int both(int x) {
#ifdef __CUDA_ARCH__
  return x + @both_device@;
#else
  return x + @both_host@;
#endif
}
@where@
~
template <typename T, int N>
__global__ void fill(T* out, T value) {
^
  for (int i = 0; i < N; ++i) out[i * blockDim.x + threadIdx.x] = value + T(@fill_term@);
}
template <typename F>
__global__ void apply(int* out, F f) { out[threadIdx.x] = f(threadIdx.x); }
int note(int);
template <int N> struct Counted { static int number; int get_number() { return number; } };
template <int N> int Counted<N>::number = note(N);
template <class T> void start(T* out) { fill<T, 5><<<1, 1>>>(out, T()); }
template <class T> __device__ __noinline__ T twice(T x) { return 2 * x; }
template <class T> __device__ __noinline__ T thrice(T x) { return 3 * x; }
@unnamed@
@unused@
)";

constexpr std::string_view source_pattern = R"(#include "unit.h"
int first_symbol() { return @first_symbol@; }
#ifndef __maxnreg__
#define __maxnreg__(count)
#endif
extern "C" int printf(const char*, ...);
~
__constant__ int table[4] = {@table@};
@variable@ int counter = @counter@;
~
__global__ void @bounds@ saxpy(real* @restrict@ y, const real* @restrict@ x, count n) {
^
  @assume@
  @unroll@
  for (count i = threadIdx.x; i < n; i += tile) y[i] = @saxpy@;
  @device_position@
}
~
__global__ void @cluster@ reduce(int* out, @grid_constant@ Params params) {
  __shared__ @shared_align@ int partial[@shared_size@];
^
  @device_warning@
  partial[threadIdx.x] = both(params.a) + table[threadIdx.x & 3] + int(Mode::second);
  @barrier@
  @accumulate@
}
~
namespace @space@ {
__global__ void @registers@ report(@volatile@ int* out) {
  @report@
^
  out[1] = twice(out[0]) + thrice(out[2]) + @device_line@ + int(sizeof(Options));
}
void launch_report(int* out) { report<<<1, 1>>>(out); }
}
~
int launch(real* y, int* out, Params params) {
^
  @host_warning@
  saxpy<<<@grid@, 64>>>(y, y + 64, 64);
  reduce<<<2, 32>>>(out, params);
  @space@::launch_report(out);
  fill<@fill_type@, @fill_count@><<<1, 32>>>(nullptr, @fill_value@);
  @instance@
^
  @capture_type@ offset = @capture_value@;
  @earlier_lambda@
  apply<<<1, 32>>>(out, [=] @lambda_space@(int i) { return int(@lambda@); });
  auto on_host = [&](int i) { return @host_lambda@; };
  printf(@message@);
  @error@
  return on_host(host_helper(Options().verbosity)) + both(@host_line@) + @host_position@;
}
~
)";

bool is_gap(std::string_view line) {
  return line == "~" || line == "^";
}

Words gaps_in(std::string_view pattern) {
  Words gaps = split(pattern, "\n");
  std::erase_if(gaps, [](const std::string& line) { return !is_gap(line); });
  return gaps;
}

} // namespace

enum class Mutator::Kind : std::uint8_t {
  kernel,
  attribute,
  launch_attribute, // Those that cicc's device code as C leaves out.
  pragma,
  constant,
  type,
  instance,
  lambda,
  host,
  unnamed, // Declarations that act though nothing names them.
  line_macro,
  passing, // Warnings, errors, and positions that the compiler itself fills in.
  declaration,
  lines,
};

struct Mutator::Slot {
  Kind kind;
  std::string_view name;
  std::vector<std::string_view> choices;
};

const std::vector<Mutator::Slot>& Mutator::slots() {
  using enum Kind;
  static const std::vector<Slot> table{
      {kernel, "shape", {"x * x", "x * x + 1", "x / 3", "x > 0 ? x : -x", "__expf(x)"}},
      {kernel, "saxpy", {"shape(x[i]) * SCALE + y[i]", "shape(x[i]) - x[0]", "shape(y[i] + x[i])"}},
      {kernel, "barrier", {"__syncthreads();", "__syncwarp();", "__threadfence();", ""}},
      {kernel,
       "accumulate",
       {"atomicAdd(out, partial[0]);", "atomicMax(&counter, *out + partial[1]);",
        "*out = __shfl_xor_sync(~0u, partial[2], 1);", "*out = partial[3] + params.b;"}},
      {kernel,
       "report",
       {"", R"(printf("a b %d", *out);)", R"(printf("a  b %d", *out);)",
        R"(asm volatile("membar.gl;");)", R"(asm volatile("membar.cta;");)"}},
      {kernel, "both_device", {"1", "2", "__CUDA_ARCH__"}},
      {kernel, "fill_term", {"i", "i * 2", "N"}},
      {attribute,
       "bounds",
       {"", "__launch_bounds__(64)", "__launch_bounds__(128)", "__launch_bounds__(128, 4)"}},
      {attribute, "restrict", {"", "__restrict__"}},
      {attribute, "inlining", {"inline", "__noinline__", "__forceinline__"}},
      {attribute, "align", {"", "__align__(16)", "alignas(32)"}},
      {attribute, "shared_align", {"", "__align__(16)", "__align__(128)"}},
      {attribute, "grid_constant", {"const", "const __grid_constant__"}},
      {attribute, "variable", {"__device__", "__managed__", "static __device__"}},
      {attribute, "volatile", {"", "volatile"}},
      {attribute, "assume", {"", "__builtin_assume(n > 32);", "__builtin_assume(n < 8);"}},
      {launch_attribute,
       "cluster",
       {"__cluster_dims__(2, 1, 1)", "__cluster_dims__(1, 2, 1)", "__cluster_dims__(4, 1, 1)", ""}},
      {launch_attribute, "registers", {"__maxnreg__(32)", "__maxnreg__(40)", "__maxnreg__(64)"}},
      {pragma,
       "unroll",
       {"", "#pragma unroll 1", "#pragma unroll 2", "#pragma unroll 8", "_Pragma(\"unroll 3\")"}},
      {pragma, "pack", {"", "#pragma pack(1)", "#pragma pack(2)"}},
      {constant, "scale", {"2", "3", "2.5f", "0.1"}},
      {constant, "tile", {"32", "64", "1"}},
      {constant, "table", {"1, 2, 3, 4", "1, 2, 3, 5", "0"}},
      {constant, "counter", {"0", "7", "-1"}},
      {constant, "shared_size", {"32", "64", "tile + 32"}},
      {constant, "mode_first", {"0", "5"}},
      {type, "real", {"float", "double"}},
      {type, "count", {"int", "unsigned", "long"}},
      {type, "mode_type", {"int", "char"}},
      {type, "members", {"int a, b;", "int b, a;", "short a; int b;", "int a : 5, b : 9;"}},
      {type, "space", {"first_space", "second_space"}},
      {instance, "fill_type", {"int", "float", "unsigned char", "real"}},
      {instance, "fill_count", {"2", "3", "tile / 16 + 1", "sizeof(Params)"}},
      {instance,
       "instance",
       {"", "fill<long, 1><<<1, 1>>>(nullptr, 0);", "if (false) fill<short, 1><<<1, 1>>>(0, 0);"}},
      {lambda, "lambda", {"i + offset", "i * offset", "offset - i + params.a"}},
      {lambda, "lambda_space", {"__device__", "__host__ __device__"}},
      {lambda, "capture_type", {"int", "const int", "double"}},
      {lambda, "capture_value", {"3", "4"}},
      {lambda,
       "earlier_lambda",
       {"", "[] {}();", "auto idle = [] __device__() {}; (void)idle;",
        "apply<<<1, 1>>>(out, [] __device__(int i) { return -i; });"}},
      {host, "first_symbol", {"1", "2", "3"}},
      {host, "verbosity", {"0", "1", "2"}},
      {host, "host_helper", {"x", "x + 1", "x * x"}},
      {host, "host_member", {"", "int sum() const { return a + b; }", "static int made;"}},
      {host, "both_host", {"1", "2", "3"}},
      {host, "grid", {"1", "2", "dim3(2, 2)"}},
      {host, "fill_value", {"1", "2", "3"}},
      {host, "host_lambda", {"i", "i + params.b", "i - *out"}},
      {host, "message", {R"("a b")", R"("a  b")", R"("a /* b */")", "\"%s\", __FILE__"}},
      {unnamed,
       "unnamed",
       {"", "inline void idle() { fill<short, 7><<<1, 1>>>(nullptr, 0); }",
        "struct Idle { void run(char* out) { start(out); } };",
        "inline int idle() { return Counted<1>().get_number(); }", "template struct Counted<2>;",
        "constexpr __constant__ int padding[3] = {1, 2, 3};", "static int registered = note(0);",
        "__attribute__((constructor)) inline void early() { note(1); }",
        "__attribute__((used)) inline int kept() { return 1; }",
        "inline int host_helper(long) { return 9; }", "static void idle(char* out) { start(out); }",
        "static __device__ int idle() { return thrice(2); }",
        "inline __device__ int idle() { return thrice(1); }",
        "template <> __global__ void fill<bool, 1>(bool*, bool) {}"}},
      {passing, "unused", {"", "inline int lax(int a, unsigned b) { int spare; return a < b; }"}},
      {line_macro, "device_line", {"0", "__LINE__"}},
      {line_macro, "host_line", {"0", "__LINE__", "__COUNTER__"}},
      {passing, "device_position", {"", "y[0] = __builtin_LINE();"}},
      {passing, "host_position", {"0", "__builtin_LINE()"}},
      {passing,
       "where",
       {"", "inline __device__ int at(int line = __builtin_LINE()) { return line; }\n"
            "__global__ void locate(int* out) { *out = at(); }"}},
      {passing, "device_warning", {"", "int unused_here;", "int unset; *out = unset;"}},
      {passing, "header_warning", {"", "x == 1;", "#warning take care"}},
      {passing,
       "host_warning",
       {"", "int unused_there;", R"(printf("%d", 1.5);)", "if (*out < sizeof(int)) return 0;",
        "#pragma message(\"note\")"}},
      {passing, "error", {"", "undeclared();"}},
  };
  return table;
}

Mutator::Mutator(std::uint32_t seed)
    : random_(seed), choices_(slots().size()),
      gaps_(gaps_in(header_pattern).size() + gaps_in(source_pattern).size()) {}

// Kinds come from a shuffled deck, so that a short series has nearly all of them.
Mutator::Kind Mutator::draw_kind() {
  if (deck_.empty()) {
    for (std::uint8_t kind = 0; Kind{kind} <= Kind::lines; ++kind) {
      deck_.push_back(Kind{kind});
    }
    append(deck_, {Kind::attribute, Kind::host, Kind::unnamed, Kind::unnamed, Kind::lines});
  }
  const auto card = deck_.begin() + static_cast<std::ptrdiff_t>(pick(deck_.size()));
  const Kind kind = *card;
  deck_.erase(card);
  return kind;
}

std::string Mutator::mutate() {
  if (passing_slot_ && edits_while_passing_.empty()) {
    const std::size_t slot = *passing_slot_;
    passing_slot_.reset();
    return set_slot(slot, 0);
  }
  Kind kind = Kind::lines;
  if (passing_slot_) {
    kind = edits_while_passing_.back();
    edits_while_passing_.pop_back();
  } else {
    kind = draw_kind();
  }
  return kind == Kind::lines || kind == Kind::declaration ? change_gap(kind) : change_slot(kind);
}

std::string Mutator::change_slot(Kind kind) {
  std::size_t slot = pick(slots().size());
  while (slots()[slot].kind != kind) {
    slot = pick(slots().size());
  }
  if (kind == Kind::passing) {
    passing_slot_ = slot;
    edits_while_passing_ = {Kind::lines};
    if (pick(2) == 0) {
      edits_while_passing_.push_back(pick(2) == 0 ? Kind::declaration : Kind::kernel);
    }
  }
  const std::size_t count = slots()[slot].choices.size();
  return set_slot(slot, (choices_[slot] + 1 + pick(count - 1)) % count);
}

std::string Mutator::set_slot(std::size_t slot, std::size_t choice) {
  choices_[slot] = choice;
  return std::string(slots()[slot].name) + " = " + std::string(slots()[slot].choices[choice]);
}

std::string Mutator::change_gap(Kind kind) {
  static const Words lines{"\n",
                           "// NAME\n",
                           "/* NAME\n */\n",
                           "#if 0\nNAME\n#endif\n",
                           "#define NAME 1\n",
                           std::string(12, '\n')};
  static const Words outer{"inline int NAME(int x) { return x + 1; }\n",
                           "struct NAME { int x; };\n",
                           "inline __device__ int NAME() { return 1; }\n", "extern int NAME;\n",
                           "template <int N> __global__ void NAME(int* out) { *out = N; }\n"};
  static const Words inner{"static_assert(sizeof(int) == 4, \"NAME\");\n", "{}\n",
                           "{ int NAME = 0; (void)NAME; }\n"};
  Words scopes = gaps_in(header_pattern);
  append(scopes, gaps_in(source_pattern));
  const std::size_t gap = pick(gaps_.size());
  const std::string place = "gap " + std::to_string(gap);
  if (!gaps_[gap].empty() && pick(3) == 0) {
    gaps_[gap].clear();
    return place + " emptied";
  }
  const Words& texts = kind == Kind::lines ? lines : scopes[gap] == "~" ? outer : inner;
  const std::string text =
      replace_all(texts[pick(texts.size())], "NAME", "added_" + std::to_string(++serial_));
  gaps_[gap] += text;
  return place + " += " + replace_all(text, "\n", "\\n");
}

std::string Mutator::render(std::string_view pattern, std::size_t first_gap) const {
  std::string text;
  for (const std::string& line : split(pattern, "\n")) {
    text += is_gap(line) ? gaps_[first_gap++] : line + '\n';
  }
  for (std::size_t slot = 0; slot < slots().size(); ++slot) {
    text = replace_all(text, '@' + std::string(slots()[slot].name) + '@',
                       slots()[slot].choices[choices_[slot]]);
  }
  return text;
}

std::string Mutator::header() const {
  return render(header_pattern, 0);
}

std::string Mutator::source() const {
  return render(source_pattern, gaps_in(header_pattern).size());
}

bool Mutator::compiles() const {
  return !passing_slot_ || slots()[*passing_slot_].name != "error";
}

} // namespace nvcc_lite::testing
