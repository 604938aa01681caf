#include "tests/surroundings/world.h"

namespace nvcc_lite::testing {
namespace {

constexpr std::string_view unit = R"(#include <value.h>
#define NAME "named.h"
#include NAME
#define HAVE __has_include
#if HAVE("extra.h")
#include "extra.h"
#endif
#include "a/once.h"
#include "b/once.h"
#ifndef LEVEL
#define LEVEL 0
#endif
int value(long x) { return NARROW(x) + VALUE + named() + LEVEL; }
#ifdef __CUDACC__
__global__ void kernel(int* out) { *out = VALUE + LEVEL; }
#endif
)";

std::string put(const std::string& name, const std::string& text) {
  return "rm -f " + name + "; printf '%b\\n' " + testing::quoted(text) + " >" + name;
}

std::string value_header(int value) {
  return "#define VALUE " + std::to_string(value) +
         "\\n#define NARROW(x) ((int)(x) == (x) ? 1u < (x) : (int)(x) < 1u)";
}

} // namespace

World::World(const Sandbox& box, std::string compiler, std::uint32_t seed)
    : box_(box), compiler_(std::move(compiler)), program_(compiler_),
      source_(compiler_ == "nvcc"         ? "unit.cu"
              : compiler_.ends_with("++") ? "unit.cpp"
                                          : "unit.c"),
      random_(seed) {
  box.must("mkdir -p {one,two}/{a,b,c,v1,v2,build} bin && ln -s one linked");
  for (const std::string checkout : {"one/", "two/"}) {
    box.write(checkout + source_, unit);
    box.must("cd " + checkout + "; " + put("v1/value.h", value_header(1)) + "; " +
             put("v2/value.h", value_header(2)) + "; " +
             put("a/once.h", "#pragma once\\nint first = 1;") + "; touch -d 2020-01-01 a/once.h");
  }
  add_file_dials();
  add_command_dials();
  add_configuration_dial();
  add_kind_dials();
  for (Dial& dial : dials_) {
    turn(dial, 0);
  }
}

void World::add_file_dials() {
  const auto add = [&](Words choices) {
    dials_.push_back({Dial::Kind::files, std::move(choices)});
  };
  add({"ln -sfn v1 link", "ln -sfn v2 link", "ln -sfn absent link"});
  int value = 3;
  for (const std::string name : {"a/value.h", "b/value.h", "c/value.h"}) {
    add({"rm -f " + name, put(name, value_header(++value)), "ln -sf ../v2/value.h " + name,
         put(name, value_header(++value) + "\\n#warning of " + name)});
  }
  const std::string named = "static inline int named(void) { return 1; }";
  const std::string moved = "rm -f named.h */named.h; ";
  add({moved + put("v1/named.h", named) + "; cp v1/named.h v2", moved + put("named.h", named),
       moved + put("a/named.h", "\\n" + named),
       moved +
           put("named.h", "static inline int named(void) { return __LINE__ + sizeof __FILE__; }"),
       moved + put("named.h", named + "\\nstatic inline void idle(void) { int unused; }"),
       moved + put("named.h", named + "\\nstatic inline int idle(void) { return undeclared; }")});
  add({"rm -f extra.h b/extra.h", put("extra.h", "int extra = 1;"),
       "rm -f extra.h; " + put("b/extra.h", "static int extra;")});
  add({put("b/once.h", "#pragma once\\nint second = 2;"), "cp -p a/once.h b",
       "rm b/once.h; ln -s ../a/once.h b", "rm b/once.h; cp a/once.h b"});
  dials_.back().choices[1] = "rm b/once.h; " + dials_.back().choices[1];
}

void World::add_command_dials() {
  using enum Dial::Kind;
  const bool nvcc = compiler_ == "nvcc";
  const std::string host = nvcc ? "-Xcompiler " : "";
  const auto add = [&](Dial::Kind kind, Words choices) {
    dials_.push_back({kind, std::move(choices)});
  };
  add(folder,
      {"cd one; top=.", "cd two; top=.", "cd one/build; top=..", "cd one/build; top=${PWD%/*}",
       "cd two/build; top=${PWD%/*}", "cd linked/build; top=${PWD%/*}"});
  add(flags,
      {"-I$top/a -I$top/b -I$top/link", "-I$top/b -I$top/a -I$top/link",
       "-isystem $top/a -isystem $top/link", "-I$top/link", "-I$top/a -isystem $top/a -I$top/link",
       "-I$top/link " + host + "-iquote$top/b", "-I$top/absent -I$top/v1"});
  add(flags, {"-MD", "-MMD -MP", "", "-MD -MP -MT 'a b'"});
  add(flags, {"", "-DLEVEL=1", "-DIDLE", "-O2", "-g", nvcc ? "-lineinfo" : "-pipe"});
  add(flags, {"", host + "-Wall " + host + "-Wextra",
              nvcc ? "-Werror all-warnings" : "-Wall -Wextra -Werror", "-w"});
  add(variable,
      {"", "CPATH=$top/c", "C_INCLUDE_PATH=$top/c CPLUS_INCLUDE_PATH=$top/c", "PWD=/proc/self/cwd",
       "UNREAD=1", "LC_ALL=C.UTF-8", nvcc ? "NVCC_APPEND_FLAGS=-DLEVEL=3" : "SOURCE_DATE_EPOCH=1"});
}

// Calls that are cached whole, taken apart, or handed on by a wrapper.
void World::add_kind_dials() {
  box_.write("bin/launch", "#!/bin/bash\n\"$@\" $ADDED\n");
  box_.must("chmod +x bin/launch");
  dials_.push_back({Dial::Kind::wrapper, {"", box_.path("bin/launch")}});
  dials_.push_back({Dial::Kind::variable, {"", "ADDED=-O1"}});
  if (compiler_ == "nvcc") {
    return;
  }
  const bool clang = compiler_.starts_with("clang");
  dials_.push_back({Dial::Kind::action,
                    {"-c", "-shared -fPIC", "-S", "-c -g -gsplit-dwarf", "-c -fstack-usage",
                     "-c -Wp,-MMD,$out/more.d", "-c -frecord-gcc-switches",
                     clang ? "-c -fprofile-instr-generate -fcoverage-mapping"
                           : "-c --coverage -frandom-seed=1"}});
  if (!clang) {
    dials_.push_back(
        {Dial::Kind::files, {"rm -f a/value.h.gch", compiler_ + " v2/value.h -o a/value.h.gch"}});
  }
}

// A private clang reads the configuration files beside it. gcc gets a folder for a specs file, and
// an assembler that takes flags from a file.
void World::add_configuration_dial() {
  const std::string bin = box_.path("bin");
  if (compiler_.starts_with("clang")) {
    program_ = bin + '/' + std::string(trim(box_.must("clang -dumpmachine").out)) + '-' + compiler_;
    box_.must("cp $(realpath $(command -v clang)) " + program_);
    const std::string file = program_ + ".cfg";
    const auto nested = [&](const char* flag) {
      return put(file, "@inner") + "; " + put(bin + "/inner", flag);
    };
    dials_.push_back(
        {Dial::Kind::files,
         {"rm -f " + file, put(file, "-O1"), nested("-fno-ident"), nested("-ffunction-sections")}});
    return;
  }
  const std::string own =
      bin + "/gcc/" +
      std::string(trim(box_.must("echo $(gcc -dumpmachine)/$(gcc -dumpversion)").out));
  box_.must("mkdir -p " + own +
            " && ln -s $(gcc -print-prog-name=cc1) $(gcc -print-prog-name=cc1plus) " + own);
  box_.write("bin/wrapper", "#!/bin/sh\nexec /usr/bin/as $(cat " + bin + "/flags) \"$@\"\n");
  const auto wrapped = [&](const char* flag) {
    return "install " + bin + "/wrapper " + bin + "/as; " + put(bin + "/flags", flag);
  };
  dials_.push_back({Dial::Kind::files,
                    {"rm -f " + bin + "/as", wrapped("--defsym a=1"), wrapped("--defsym a=2")}});
  dials_.push_back({Dial::Kind::variable, {"PATH=" + bin + ":$PATH", ""}});
  if (compiler_ != "nvcc") {
    program_ = "env GCC_EXEC_PREFIX=" + bin + "/gcc/ LAUNCHER " + compiler_;
    dials_.push_back(
        {Dial::Kind::files,
         {"rm -f " + own + "/specs",
          "{ gcc -dumpspecs; printf '*cc1:\\n+ -fno-ident\\n\\n'; } >" + own + "/specs"}});
  }
}

std::string World::turn(Dial& dial, std::size_t choice) {
  dial.chosen = choice;
  if (dial.kind == Dial::Kind::files) {
    box_.must("set -e; for checkout in one two; do (cd $checkout; " + dial.choices[choice] +
              "); done");
  }
  return dial.choices[choice];
}

// Going back often keeps the unit compiling, and gives the cache its chance to be wrong.
std::string World::mutate() {
  if (!undo_.empty() && random_() % 5 < std::min<std::size_t>(undo_.size(), 3)) {
    const auto change = undo_.begin() + static_cast<std::ptrdiff_t>(random_() % undo_.size());
    const auto [dial, choice] = *change;
    undo_.erase(change);
    return "back to: " + turn(dials_[dial], choice);
  }
  const std::size_t index = random_() % dials_.size();
  Dial& dial = dials_[index];
  undo_.emplace_back(index, dial.chosen);
  return turn(dial,
              (dial.chosen + 1 + random_() % (dial.choices.size() - 1)) % dial.choices.size());
}

std::string World::chosen(Dial::Kind kind) const {
  std::string text;
  for (const Dial& dial : dials_) {
    text += dial.kind == kind ? dial.choices[dial.chosen] + ' ' : "";
  }
  return text;
}

std::string World::command(const std::string& launcher) const {
  using enum Dial::Kind;
  // nvcc-lite derives the module id from the file's name alone.
  const std::string extra = compiler_ != "nvcc" ? ""
                            : launcher.empty()
                                ? " -arch=sm_80 -Xcudafe --orig_src_path_name=unit.cu"
                                : " -arch=sm_80";
  const std::string front = launcher + ' ' + chosen(wrapper);
  const std::string program = contains(program_, "LAUNCHER")
                                  ? replace_all(program_, "LAUNCHER", front)
                                  : front + ' ' + program_;
  return chosen(folder) + "; env " + chosen(variable) + program + extra + ' ' + chosen(flags) +
         (compiler_ == "nvcc" ? "-c " : chosen(action)) + "$top/" + source_ + " -o $out/unit.o";
}

} // namespace nvcc_lite::testing
