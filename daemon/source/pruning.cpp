#include "source/pruning.h"

#include "common/util/paths.h"
#include "source/blinding.h"
#include "source/instance_order.h"
#include "source/needs.h"

namespace nvcc_lite {
namespace {

using Shape = Declaration::Shape;

bool needs_check(const Program& program, const PruningRules& rules, DeclarationIndex index) {
  const Origin origin = program.origins[index];
  const Declaration& it = program[index];
  return it.shape != Shape::block &&
         (origin == Origin::user ||
          (origin == Origin::toolkit && rules.checks_toolkit && !program.system[index]));
}

// A parameter or a local gets a warning for what it hides, though nothing uses that.
void use_names_that_may_shadow(const Program& program, Selection& selection) {
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (program.origins[index] > Origin::user) {
      continue;
    }
    const NameUses uses(program, index);
    program.declarations.for_own_tokens(index, [&](TokenIndex at) {
      if (is_name(program.tokens[at]) && uses.at(at) == 0) {
        selection.use(program.tokens.spelling(at), types | values);
      }
    });
  }
}

void use_implied_names(const Program& program, const PruningRules& rules, Selection& selection) {
  selection.use(join(implied_names(), " "));
  selection.use("std", types);
  if (!program.declaring[program.tokens.find("strong_ordering")].empty()) {
    selection.use("less equal equivalent greater unordered", members);
  }
  selection.use(rules.used, types | values);
  bool warns_of_shadows = rules.warns_of_shadows;
  for (const TokenText::Line& line : program.tokens.lines()) {
    const std::string_view text = program.tokens.text_of(line);
    if (line.directive && kind_of_pragma(text) == Pragma::unknown) {
      selection.use(text);
    }
    warns_of_shadows |= line.directive && contains(text, "-Wshadow") && !contains(text, "ignored");
  }
  if (warns_of_shadows && rules.side == Side::host) {
    use_names_that_may_shadow(program, selection);
  }
}

class Writer {
public:
  Writer(const Program& program, const Selection& selection, const Replacements& replacements)
      : tokens_(program.tokens), kept_(tokens_.size() + 1), replacements_(replacements) {
    for (DeclarationIndex index = 0; index < program.size(); ++index) {
      if (selection.holds(index)) {
        program.declarations.for_own_tokens(
            index, [&](TokenIndex at) { kept_[at] = selection.is_blank(at) ? 0 : 1; });
      }
    }
  }

  void blank(const TokenRange& range) { std::fill(&kept_[range.begin], &kept_[range.end], 0); }

  PrunedText write() {
    const auto& lines = tokens_.lines();
    std::size_t done = 0;
    result_.text.reserve(tokens_.text().size() / 2);
    for (std::size_t index = 0; index < lines.size(); ++index) {
      result_.text += tokens_.text().substr(done, lines[index].begin - done);
      write_line(lines[index], index + 1 < lines.size() ? lines[index + 1].first : tokens_.size());
      done = lines[index].end;
    }
    result_.text += tokens_.text().substr(done);
    return std::exchange(result_, {});
  }

private:
  void write_line(const TokenText::Line& line, TokenIndex past) {
    const std::string_view whole = tokens_.text_of(line);
    std::string& text = result_.text;
    if (line.directive) {
      text += kept_[line.first] != 0 || kind_of_pragma(whole) != Pragma::attached ? whole : "";
      return;
    }
    const auto count = static_cast<TokenIndex>(std::count(&kept_[line.first], &kept_[past], 1));
    auto replaced = replacements_.lower_bound(line.first);
    result_.kept_tokens += count;
    if (count == past - line.first &&
        (replaced == replacements_.end() || replaced->first >= past)) {
      text += whole;
      return;
    }
    // A raw string may span lines. Only what stands before a kept token has to keep its width.
    const char* done = whole.data();
    for (TokenIndex at = line.first; count > 0 && at < past; ++at) {
      if (kept_[at] != 0) {
        const std::string_view token = tokens_.spelling(at);
        std::transform(done, token.begin(), std::back_inserter(text),
                       [](char c) { return c == '\n' || c == '\t' ? c : ' '; });
        while (replaced != replacements_.end() && replaced->first < at) {
          ++replaced;
        }
        text += replaced != replacements_.end() && replaced->first == at ? replaced->second : token;
        done = token.data() + token.size();
      }
    }
    text.append(std::count(done, whole.data() + whole.size(), '\n'), '\n');
    if (count > 0) {
      result_.altered.add(tokens_.files()[line.file], line.number,
                          line.number + std::ranges::count(whole, '\n'));
    }
  }

  const TokenText& tokens_;
  std::vector<std::uint8_t> kept_;
  const Replacements& replacements_;
  PrunedText result_;
};

// One template leads to most of the others, so they stay out where none can matter.
bool is_plain_code(const std::vector<Need>& needs, const std::vector<DeclarationIndex>& chosen) {
  return std::ranges::all_of(
      chosen, [&](DeclarationIndex index) { return needs[index] == Need::builtin_types; });
}

// `chosen` is in order.
Selection select_for_check(const Program& program, const PruningRules& rules,
                           const PruningRoots& roots, const std::vector<Need>& needs,
                           const std::vector<DeclarationIndex>& chosen, bool is_plain) {
  // Of what follows, a mark covers only the user's and the libraries' headers. So the text ends
  // with the last of those, and leaves out the rest of the source.
  const DeclarationIndex last_chosen = chosen.empty() ? 0 : chosen.back();
  DeclarationIndex last = last_chosen;
  for (DeclarationIndex index = last; index < program.size(); ++index) {
    const Origin origin = program.origins[index];
    last = origin == Origin::user || origin == Origin::library ? index : last;
  }
  std::vector<bool> allowed(program.size());
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    const bool is_in_reach =
        it.member ? allowed[*it.parent]
                  : it.shape == Shape::block ||
                        index <= (program.origins[index] == Origin::source ? last_chosen : last);
    // The front ends need some of the toolkit's classes, whatever the text.
    const bool may_matter_to_plain_code =
        needs[index] == Need::builtin_types ||
        (needs[index] == Need::classes && program.origins[index] >= Origin::toolkit &&
         (it.name_count > 0 || it.shape != Shape::function));
    allowed[index] = is_in_reach && (!is_plain || may_matter_to_plain_code);
  }
  // At this mark, cudafe++ writes its own templates for lambdas, and they need the library's.
  for (const DeclarationIndex index :
       program.declaring[program.tokens.find("__nv_lambda_preheader_injection")]) {
    allowed[index] = allowed[index] && !is_plain;
  }
  Selection selection(program, [allowed](DeclarationIndex index) { return allowed[index]; });
  use_implied_names(program, rules, selection);
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const bool is_predefined = program.origins[index] == Origin::toolkit &&
                               program[index].is_extern && program[index].shape == Shape::variable;
    if (roots.of_declaration[index] == Root::structure || is_predefined) {
      selection.add(index);
    }
  }
  std::ranges::for_each(chosen, [&](DeclarationIndex index) { selection.add(index); });
  return selection;
}

double share_of(const Program& program, const Selection& selection) {
  double held = 0;
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (selection.holds(index)) {
      program.declarations.for_own_tokens(index, [&](TokenIndex) { ++held; });
    }
  }
  return held / program.tokens.size();
}

// Where the compile reads half of a large text and the check a quarter, the check costs more than
// pruning saves. Then the user's code stays, but for what is quick to check.
// Tells whether that is so, and notes in `added` what it has kept.
bool keep_what_is_slow_to_check(const Program& program, const PruningRules& rules,
                                const PruningRoots& roots, std::vector<DeclarationIndex>& added,
                                Selection& selection) {
  if (program.tokens.size() < rules.large_text || share_of(program, selection) < 0.5) {
    return false;
  }
  std::vector<DeclarationIndex> dropped;
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (!selection.holds(index) && needs_check(program, rules, index)) {
      dropped.push_back(index);
    }
  }
  const std::vector<Need> needs = needs_of(program);
  if (share_of(program, select_for_check(program, rules, roots, needs, dropped,
                                         is_plain_code(needs, dropped))) < 0.25) {
    return false;
  }
  for (const DeclarationIndex index : dropped) {
    if (needs[index] != Need::builtin_types) {
      selection.add(added.emplace_back(index));
    }
  }
  return true;
}

std::string name_for_people(const Program& program, DeclarationIndex index) {
  const Declaration& it = program[index];
  for (TokenIndex at = it.begin; it.name_count > 0 && at < it.end; ++at) {
    if (program.tokens[at] == program.names_of(index)[0]) {
      return std::string(program.tokens.spelling(at));
    }
  }
  return "an unnamed declaration";
}

void add_roots(const Program& program, const PruningRules& rules, const PruningRoots& roots,
               const std::vector<DeclarationIndex>& more, Selection& selection) {
  use_implied_names(program, rules, selection);
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    const Declaration& it = program[index];
    // Instantiating a class checks its members' declarations. One side has to keep them for that.
    const bool is_checked_here = it.member && rules.side == Side::host &&
                                 program[*it.parent].templated &&
                                 program.origins[index] == Origin::user;
    if (roots.of_declaration[index] != Root::none) {
      selection.add(index);
    } else if (is_checked_here) {
      selection.add_with_class(index);
    }
  }
  std::ranges::for_each(more, [&](DeclarationIndex index) { selection.add(index); });
}

// A header's host function that instantiates nothing of note matters to a device pass as little as
// an unused one. Its declaration has to stay, but not its body, nor all that the body names.
std::vector<IdleBody> idle_bodies(const Program& program, const PruningRules& rules,
                                  const PruningRoots& roots, const HostFunctions& host,
                                  const Selection& kept, const ByName<bool>& orders_instances) {
  std::vector<IdleBody> bodies;
  for (const HostFunctions::Function& function : host.all()) {
    const Origin origin = program.origins[function.holder];
    const bool may_be_idle =
        kept.holds(function.holder) && !function.declaration->templated &&
        (origin == Origin::library || (origin == Origin::user && !rules.warns_of_statics));
    const std::optional<TokenRange> body = may_be_idle ? host.closed_body(function) : std::nullopt;
    bool idle = body && body->begin < body->end;
    for (TokenIndex at = idle ? body->begin : 0; idle && at < body->end; ++at) {
      const Symbol name = program.tokens[at];
      idle = !roots.has_side_effects[name] && !orders_instances[name] &&
             !(origin == Origin::user && roots.warns_if_unused[name]);
    }
    if (idle) {
      bodies.push_back({*body, function.holder});
    }
  }
  return bodies;
}

// `noisy` is in order. Those declarations stay whole.
Selection select(const Program& program, const PruningRules& rules, const PruningRoots& roots,
                 const std::optional<HostFunctions>& host,
                 const std::vector<DeclarationIndex>& noisy) {
  std::vector<DeclarationIndex> wanted = noisy;
  const auto select_without = [&](std::vector<IdleBody> idle) {
    Selection selection(
        program, [](DeclarationIndex) { return true; }, std::move(idle));
    add_roots(program, rules, roots, wanted, selection);
    return selection;
  };
  Selection whole = select_without({});
  if (host) {
    const Users::Instantiators ordering = find_what_orders_instances(program, roots, whole);
    std::ranges::for_each(ordering.plain, [&](DeclarationIndex index) { whole.add(index); });
    append(wanted, ordering.plain);
    std::vector<IdleBody> idle = idle_bodies(program, rules, roots, *host, whole, ordering.names);
    const bool checks_little = keep_what_is_slow_to_check(program, rules, roots, wanted, whole);
    std::erase_if(idle, [&](const IdleBody& body) {
      return std::ranges::binary_search(noisy, body.holder) ||
             (checks_little && needs_check(program, rules, body.holder));
    });
    return idle.empty() ? std::move(whole) : select_without(std::move(idle));
  }
  keep_what_is_slow_to_check(program, rules, roots, wanted, whole);
  return whole;
}

PrunedText write_for_device(const Program& program, const PruningRules& rules,
                            const PruningRoots& roots, const HostFunctions& host,
                            const Selection& selection) {
  Replacements replacements = blind_host_places(program, roots, host, selection);
  if (rules.blinds_defaults) {
    blind_default_places(program, selection, replacements);
  }
  // Without a statement, a function that returns a value would get a warning.
  for (const IdleBody& body : selection.idle_bodies()) {
    replacements[body.tokens.begin - 1] = "{for(;;);";
  }
  Writer writer(program, selection, replacements);
  PrunedText pruned = writer.write();
  for (const HostFunctions::Function& function : host.all()) {
    if (const auto body =
            selection.holds(function.holder) ? host.closed_body(function) : std::nullopt) {
      writer.blank({body->begin, body->end + 1}); // The brace's column is the body's doing.
    }
  }
  pruned.outside_host_bodies = summarize(writer.write().text, TextKind::preprocessed).tokens;
  return pruned;
}

} // namespace

PrunedText prune(const Program& program, const PruningRules& rules,
                 const std::vector<Mark>& wanted) {
  const PruningRoots roots(program, rules);
  const std::vector<Mark> marks = marks_of(program, roots, rules);
  std::vector<DeclarationIndex> with_wanted_mark;
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (std::ranges::binary_search(wanted, marks[index])) {
      with_wanted_mark.push_back(index);
    }
  }
  const std::optional<HostFunctions> host =
      rules.side == Side::device ? std::make_optional<HostFunctions>(program) : std::nullopt;
  const Selection selection = select(program, rules, roots, host, with_wanted_mark);
  PrunedText pruned = host ? write_for_device(program, rules, roots, *host, selection)
                           : Writer(program, selection, {}).write();

  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (!selection.holds_whole(index) && needs_check(program, rules, index)) {
      pruned.unchecked.push_back(marks[index]);
    } else if (needs_check(program, rules, index)) {
      const auto file = program.tokens.line_of(program[index].begin).file;
      if (file == program.tokens.line_of(program[index].end - 1).file) {
        pruned.compiled[std::string(file_name(program.tokens.files()[file]))].push_back(
            marks[index]);
      }
    }
    if (selection.holds(index) && program.origins[index] <= Origin::user &&
        program[index].shape != Shape::block && rules.side == Side::host) {
      pruned.kept.push_back({name_for_people(program, index), digest_of_tokens(program, index)});
    }
  }
  std::ranges::sort(pruned.unchecked);
  pruned.unchecked.erase(std::unique(pruned.unchecked.begin(), pruned.unchecked.end()),
                         pruned.unchecked.end());
  return pruned;
}

CheckText text_to_check(const Program& program, const PruningRules& rules,
                        const std::vector<Mark>& marks, Templates templates) {
  const PruningRoots roots(program, rules);
  const std::vector<Mark> all = marks_of(program, roots, rules);
  std::vector<DeclarationIndex> chosen;
  CheckText check;
  for (DeclarationIndex index = 0; index < program.size(); ++index) {
    if (needs_check(program, rules, index) && std::ranges::binary_search(marks, all[index])) {
      chosen.push_back(index);
      const TokenText::Line& first = program.tokens.line_of(program[index].begin);
      const TokenText::Line& last = program.tokens.line_of(program[index].end - 1);
      check.checked.spans.push_back({std::string(file_name(program.tokens.files()[first.file])),
                                     first.number,
                                     last.file == first.file ? last.number : UINT32_MAX});
      check.marks.push_back(all[index]);
    }
  }
  const std::vector<Need> needs = needs_of(program);
  check.lacks_templates = templates == Templates::if_needed && is_plain_code(needs, chosen);
  const Selection selection =
      select_for_check(program, rules, roots, needs, chosen, check.lacks_templates);
  check.text = Writer(program, selection, {}).write().text;
  return check;
}

} // namespace nvcc_lite
