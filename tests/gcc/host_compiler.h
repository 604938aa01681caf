// Runs a call with gcc or clang, plain and through nvcc-lite, and compares.
#pragma once

#include "tests/support/sandbox.h"

namespace nvcc_lite::testing {

class HostCompiler : public ::testing::TestWithParam<const char*> {
protected:
  HostCompiler() {
    box.write("include/value.h", "#define VALUE 1\n");
    box.write("unit.c", "#include \"value.h\"\nint value(void) { return VALUE; }\n");
  }

  bool is_clang() const { return compiler == "clang"; }

  // Runs the call both ways in `folder`, and expects the same status, messages and files.
  CompileRecord compare(const std::string& arguments, const Words& outputs = {"unit.o"},
                        const std::string& folder = ".") {
    SCOPED_TRACE(arguments);
    const auto call = [&](const std::string& launcher) {
      const Ran ran = box.run("cd " + folder + " && rm -f " + join(outputs, " ") + " && " +
                              launcher + compiler + ' ' + arguments);
      Words seen{std::to_string(ran.status), ran.out, ran.err};
      for (const std::string& name : outputs) {
        const std::string path = join({folder, name}, "/");
        seen.push_back(box.exists(path) ? box.read(path) : "absent");
      }
      return seen;
    };
    const Words plain = call("");
    const Words ours = call("nvcc-lite ");
    for (std::size_t index = 0; index < plain.size(); ++index) {
      if (contains(plain[index], std::string(1, '\0'))) {
        EXPECT_TRUE(ours[index] == plain[index]) << "the objects differ";
      } else {
        EXPECT_EQ(ours[index], plain[index]);
      }
    }
    return box.last();
  }

  Outcome outcome(const std::string& flags = "") {
    return compare(flags + " -Iinclude -c unit.c").outcome;
  }

  CompileRecord compile(const std::string& arguments, const std::string& folder = ".") {
    box.must("cd " + folder + " && nvcc-lite " + compiler + ' ' + arguments);
    return box.last();
  }

  // Makes a checkout, and returns the arguments that CMake would give in its build folder.
  std::string checkout(const std::string& name) {
    box.must("mkdir -p " + name + "/build && cp -r include unit.c " + name);
    return " -I" + box.path(name + "/include") + " -c " + box.path(name + "/unit.c");
  }

  const std::string compiler = GetParam();
  Sandbox box;
};

} // namespace nvcc_lite::testing
