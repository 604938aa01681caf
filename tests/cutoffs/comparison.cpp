#include "tests/cutoffs/comparison.h"

namespace nvcc_lite::testing {
namespace {

// Each side is laid out as a folder of listings. Generated files lose their temporary names.
// The two variables of the generated fatbin.c are left out: their lines depend on its size.
// Symbols, sections and unwind tables are sorted, since dropped code may have been the first to
// name an instance.
constexpr std::string_view compare_listings = R"sh(
by_section() { awk '/^(Contents of|Disassembly of|RELOCATION)/ { name = $4 } NF { print name, $0 }' | sort -s -k1,1; }
for side in ours plain; do
  rm -rf $side && mkdir $side && mv $side.diagnostics $side/diagnostics || exit
  if [ -e $side.o ]; then
    objcopy -O binary -j .nv_fatbin $side.o $side/device-images &&
    objcopy --strip-debug -R .eh_frame -R .rela.eh_frame $side.o object &&
    objdump --section-headers --wide object | awk '{ $1 = $6 = ""; print }' | sort > $side/sections &&
    objdump --full-contents --reloc object | by_section | grep -v '^.group' > $side/object &&
    objdump --dwarf=frames $side.o | sed -n '/DW_CFA/ { s/ to .*//; p }' | sort > $side/unwinding &&
    objdump --disassemble --reloc --line-numbers $side.o | by_section > $side/host-code &&
    objdump --syms $side.o | sed '/file format/d' | sort > $side/symbols &&
    objdump --dwarf=info $side.o |
      sed -n -E '/: (fatbinData|__fatDeviceText)$/,/Abbrev/d; s/.*(DW_AT_(decl|call)_line)/\1/p' \
      > $side/lines &&
    sed -i '/file format/d' $side/host-code || exit
  fi
  sed -i -E 's,(/[^ :"]*/)?(tmpxft_[0-9a-f_]+-[0-9]+_)?([a-z]+\.)(compute_[0-9]+[af]?\.)?(cudafe1|fatbin),\3\5,g
    s/_sub_I_tmpxft_[0-9a-f_]+_/_sub_I_/g' \
    $(ls $side/diagnostics $side/host-code $side/symbols 2> /dev/null)
done
# Pruning leaves unused declarations out of the debug information.
[ -e plain/lines -a -e ours/lines ] && comm -23 <(sort ours/lines) <(sort plain/lines) | head -n 5
diff -r -x lines ours plain | head -n 40
)sh";

} // namespace

Comparison compare_with_nvcc(const Sandbox& box, const std::string& flags,
                             const std::string& source, const std::string& folder) {
  const std::string enter = "cd " + folder + " || exit\n";
  const std::string call = "nvcc " + flags + " -c " + source;
  const Ran ours =
      box.run(enter + "rm -f ours.o; nvcc-lite " + call + " -o ours.o &> ours.diagnostics");
  // nvcc-lite derives the module id from the file's name alone.
  const Ran plain = box.run(enter + "rm -f plain.o; " + call + " -Xcudafe --orig_src_path_name=" +
                            std::string(file_name(source)) + " -o plain.o &> plain.diagnostics");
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
