#include "compilers/compile.h"

#include "common/util/files.h"
#include "compilers/host/driver.h"
#include "compilers/nvcc/driver.h"
#include "compilers/shared/identify.h"
#include "compilers/shared/whole_call.h"

#include <spdlog/spdlog.h>

#include <fcntl.h>

namespace nvcc_lite {
namespace {

// ccache looks for its comment in the first 4096 bytes.
Status check_not_disabled(const std::string& source) {
  std::string start(4096, '\0');
  const UniqueFd file(open(source.c_str(), O_RDONLY | O_CLOEXEC));
  return read(file.get(), start.data(), start.size()) > 0 && contains(start, "ccache:disable")
             ? Failure{Bypass::disabled_in_source}
             : Status(Done());
}

class Compile {
public:
  Compile(const Workshop& shop, RecentResults& recent, History& history)
      : shop_(shop), call_(shop.use.call), recent_(recent), history_(history) {}

  Result<Reply> run() {
    const CompilerKind kind = identify(call_.arguments.at(0));
    if (kind == CompilerKind::other) {
      return Failure{Bypass::other_compiler, std::string(file_name(call_.arguments[0]))};
    }
    driver_ = kind == CompilerKind::nvcc ? make_nvcc_driver(shop_) : make_gcc_driver(shop_);
    Result<Reply> reply = drive();
    if (reply) {
      return reply;
    }
    const Bypass reason = reply.failure().reason;
    // A configure script's trials are too small to gain, and many are meant to fail.
    if ((reason == Bypass::linking || reason == Bypass::multiple_sources) &&
        !file_name(likely_source(call_.arguments, call_.folder)).starts_with("conftest.")) {
      auto parts = driver_->as_parts();
      return parts ? Reply{.action = Reply::Action::run_parts, .parts = std::move(*parts)} : reply;
    }
    constexpr std::array not_understood{Bypass::unknown_flag, Bypass::unsupported_language,
                                        Bypass::precompiled_header, Bypass::unknown_plan};
    auto whole = has(not_understood, reason) ? driver_->as_whole_call(reason) : std::nullopt;
    if (!whole) {
      return reply;
    }
    driver_ = make_whole_call_driver(shop_, std::move(*whole), reply.failure());
    return drive();
  }

  Reply reply_to(const Failure& failure) const {
    if (const auto& rejection = failure.rejection) {
      Reply reply{Reply::Action::finish, rejection->exit_status, rejection->diagnostics.out,
                  rejection->diagnostics.err};
      // Whoever verifies wants the compiler's own word on errors too.
      if (call_.settings.verify == 0 && driver_->complete_rejection(reply)) {
        return reply;
      }
    }
    const std::string source = likely_source(call_.arguments, call_.folder);
    if (shop_.trace.unit().source.empty()) {
      shop_.trace.add(UnitNames{source, ""});
    }
    const bool may_wrap =
        !source.empty() || std::ranges::any_of(call_.arguments, [](const auto& word) {
          return word.starts_with('@');
        });
    Reply reply = driver_
                      ? driver_->way_out()
                      : Reply{may_wrap ? Reply::Action::run_wrapper : Reply::Action::run_compiler};
    if (failure.reason == Bypass::internal_error) {
      reply.err += fmt::format("nvcc-lite: {}; compiling without the cache\n", failure.detail);
    } else if (failure.reason == Bypass::verify_differed) {
      reply.err += fmt::format(
          "nvcc-lite: *** VERIFY FAILED for {}: {}. The plain compiler's result is used, "
          "and ours is withdrawn. Please report this. ***\n",
          shop_.trace.unit().source, failure.detail);
    }
    return reply;
  }

private:
  Result<Reply> drive() {
    TRY_LET(files, driver_->parse());
    const UnitNames unit{normal_path(call_.folder, files.source),
                         normal_path(call_.folder, files.outputs.file)};
    shop_.trace.add(unit);
    TRY(check_unit_files(call_, files));
    TRY_LET(command, driver_->key());
    ResultCache results(shop_.use, recent_, std::move(command), unit, shop_.trace);
    std::optional<Product> found = results.find();
    TRY(found ? Done() : check_not_disabled(absolute_in(call_.folder, files.source)));
    TRY_LET(product, found ? Result<Product>(std::move(*found)) : build(results, unit));
    shop_.trace.add(product.makeup);
    TRY(verify_if_chosen(product, results));

    Reply reply{Reply::Action::finish, 0, std::move(product.diagnostics.out),
                std::move(product.diagnostics.err)};
    TRY(driver_->deliver(std::move(product), reply));
    return reply;
  }

  Result<Product> build(ResultCache& results, const UnitNames& unit) {
    history_.load(shop_.use.cache, results.command().key.digest(), file_name(unit.source));
    shop_.inputs.begin();
    TRY_LET(built, driver_->build(results));
    built.product.parts = shop_.steps.used();
    if (const Status stored = store(built, results); !stored) {
      shop_.trace.add(event::Missed{"the whole result is not stored: " + stored.failure().detail});
    }
    return std::move(built.product);
  }

  Status store(const Built& built, ResultCache& results) {
    if (built.doubt) {
      return Failure{Bypass::hidden_input, *built.doubt};
    }
    TRY_LET(pins, pins_for(built.evidence, results.command().roots, shop_.use));
    TRY_LET(inputs, capture_inputs(shop_.inputs.all(), shop_.inputs.started(), results.place(),
                                   shop_.use.files));
    inputs.state.pins = std::move(pins);
    driver_->note_stored(results.store(std::move(inputs), built.product, built.binding));
    return Done();
  }

  Status verify_if_chosen(const Product& product, const ResultCache& results) {
    const auto plain =
        chosen_for_verifying(call_.settings) ? driver_->plain_run(product) : std::nullopt;
    if (!plain) {
      return Done();
    }
    TRY_LET(difference,
            find_difference(shop_.steps, {shop_.stop}, call_.arguments[0], product, *plain));
    shop_.trace.add(event::Verified());
    if (!difference) {
      return Done();
    }
    results.withdraw(product);
    return Failure{Bypass::verify_differed, *difference};
  }

  const Workshop& shop_;
  const Invocation& call_;
  RecentResults& recent_;
  History& history_;
  std::unique_ptr<Driver> driver_;
};

Result<Reply> attempt(Compile& compile) {
  try {
    return compile.run();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::exception& error) {
    return Failure{Bypass::internal_error, error.what()};
  }
}

} // namespace

Reply compile(const Workshop& shop, RecentResults& recent, History& history) {
  Compile compile(shop, recent, history);
  Result<Reply> result = attempt(compile);
  history.save(shop.use.cache);
  if (result) {
    return std::move(*result);
  }
  const Failure& failure = result.failure();
  if (failure.reason == Bypass::verify_differed || failure.reason == Bypass::internal_error) {
    spdlog::error("{}: {}: {}", name_of(failure.reason), shop.trace.unit().source, failure.detail);
  }
  shop.trace.add(failure);
  return compile.reply_to(failure);
}

} // namespace nvcc_lite
