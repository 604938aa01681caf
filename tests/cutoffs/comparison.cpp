#include "tests/cutoffs/comparison.h"

namespace nvcc_lite::testing {
namespace {

// Each side is laid out as a folder of listings. Generated files lose their temporary names.
constexpr std::string_view compare_listings = R"sh(
for side in ours plain; do
  rm -rf $side && mkdir $side && mv $side.diagnostics $side/diagnostics || exit
  if [ -e $side.o ]; then
    objcopy -O binary -j .nv_fatbin $side.o $side/device-images &&
    objcopy --strip-debug $side.o object &&
    objdump --section-headers --wide object | awk '{ $1 = $6 = ""; print }' > $side/sections &&
    objdump --full-contents --reloc object > $side/object &&
    objdump --disassemble --reloc --line-numbers $side.o > $side/host-code &&
    objdump --syms $side.o | sed '/file format/d' > $side/symbols &&
    objdump --dwarf=info $side.o | sed -n -E 's/.*(DW_AT_(decl|call)_line)/\1/p' > $side/lines &&
    sed -i '/file format/d' $side/host-code || exit
  fi
  sed -i -E 's,(/[^ :"]*/)?(tmpxft_[0-9a-f_]+-[0-9]+_)?[a-z]+\.(compute_[0-9]+[af]?\.)?(cudafe1|fatbin),\4,g
    s/_sub_I_tmpxft_[0-9a-f_]+_/_sub_I_/g' \
    $(ls $side/diagnostics $side/host-code $side/symbols 2> /dev/null)
done
diff -r ours plain | head -n 40
)sh";

} // namespace

Comparison compare_with_nvcc(const Sandbox& box, const std::string& flags,
                             const std::string& source, const std::string& folder) {
  const std::string enter = "cd " + folder + " || exit\n";
  const std::string call = "nvcc " + flags + " -c " + source;
  const Ran ours =
      box.run(enter + "rm -f ours.o; nvcc-lite " + call + " -o ours.o &> ours.diagnostics");
  // nvcc-lite derives the module id from the file's name alone.
  const std::string naming = " -Xcudafe --orig_src_path_name=" + std::string(file_name(source));
  const Ran plain =
      box.run(enter + "rm -f plain.o; " + call + naming + " -o plain.o &> plain.diagnostics");
  Comparison result{plain.status, box.read(folder + "/plain.diagnostics"),
                    box.must(enter + std::string(compare_listings)).out};
  if (ours.status != plain.status) {
    result.difference += "exit status " + std::to_string(ours.status) + '\n';
  }
  return result;
}

int steps_from(const CompileRecord& record, std::string_view step, StepSource source) {
  return static_cast<int>(std::ranges::count_if(record.steps, [&](const StepRecord& each) {
    return each.name == step && each.source == source;
  }));
}

} // namespace nvcc_lite::testing
