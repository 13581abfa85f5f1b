#include "xla.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "api/idle.hpp"
#include "api/internal.hpp"
#include "xla_abi.hpp"

namespace skipper::python {
namespace {

/// The engine bounds their bytes, and this their number.
constexpr std::size_t most_plans = 4096;

std::shared_ptr<const Plan> plan_for(const std::string& problem, const Options& options) {
  using Key = std::tuple<Backend, int, std::string, std::vector<bool>, std::vector<bool>>;
  // XLA's threads may still call at exit.
  static auto& mutex = *new std::mutex;
  static auto& plans = *new std::map<Key, std::shared_ptr<const internal::CachedPlan>>;
  const Key key{options.backend, internal::runtime(options.backend).current_device(), problem, options.deferred.windows,
                options.deferred.output_windows};
  std::unique_lock lock(mutex);
  if (plans.size() >= most_plans && !plans.contains(key)) plans.clear();
  std::shared_ptr<const internal::CachedPlan>& entry = plans[key];
  if (!entry) entry = std::make_shared<internal::CachedPlan>(parse_problem(problem), options);
  const auto cached = entry;
  lock.unlock();
  return cached->plan();
}

xla::Failure* run(const xla::CallFrame& frame, Backend backend) {
  const auto& [head, count, types, arguments] = frame.arguments;
  if (count % 2 != 1 || frame.results.count != 1 || frame.attributes.count != 1 ||
      frame.attributes.types[0] != xla::Attributes::text)
    throw Error(Cause::invalid_argument, "skipperfft's handler was called with other arguments than its own");
  Options options{.backend = backend};
  Execution execution;
  for (std::int64_t w = 1; w < count; ++w) {
    const bool exists = arguments[w]->rank == 1 && arguments[w]->dimensions[0] > 0;
    const bool of_input = w <= count / 2;
    (of_input ? options.deferred.windows : options.deferred.output_windows).push_back(exists);
    (of_input ? execution.windows : execution.output_windows).push_back(exists ? arguments[w]->data : nullptr);
  }
  if (backend != Backend::cpu) {
    xla::StreamArguments asked{{sizeof asked}, frame.context, nullptr};
    if (xla::Failure* failure = frame.api->get_stream(&asked)) return failure;
    execution.stream = asked.stream;
  }
  const auto* problem = static_cast<const xla::Text*>(frame.attributes.items[0]);
  plan_for({problem->data, problem->size}, options)
      ->execute(arguments[0]->data, frame.results.items[0]->data, execution);
  return nullptr;
}

template <Backend backend>
xla::Failure* handle(xla::CallFrame* frame) noexcept {
  if (xla::Extension* extension = frame->head.extensions;
      extension != nullptr && extension->type == xla::Extension::metadata) {
    xla::Metadata& metadata = *reinterpret_cast<xla::MetadataExtension*>(extension)->metadata;
    // What is used here is alike in every minor version.
    metadata.version = {{sizeof metadata.version}, 0, frame->api->version.minor};
    metadata.traits = 0;
    return nullptr;
  }
  const auto failure = [&](xla::FailureArguments::Code code, const char* message) {
    xla::FailureArguments arguments{{sizeof arguments}, message, code};
    return frame->api->create_failure(&arguments);
  };
  try {
    return run(*frame, backend);
  } catch (const Error& error) {
    return failure(error.cause() == Cause::out_of_memory    ? xla::FailureArguments::resource_exhausted
                   : error.cause() <= Cause::invalid_layout ? xla::FailureArguments::invalid_argument
                                                            : xla::FailureArguments::internal,
                   error.what());
  } catch (const std::exception& error) {
    return failure(xla::FailureArguments::internal, error.what());
  }
}

}  // namespace

void* xla_handler(Backend backend) {
  return reinterpret_cast<void*>(backend == Backend::cpu    ? handle<Backend::cpu>
                                 : backend == Backend::cuda ? handle<Backend::cuda>
                                                            : handle<Backend::hip>);
}

}  // namespace skipper::python
