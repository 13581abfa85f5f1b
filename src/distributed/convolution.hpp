// A distributed convolution: a transform to where the spectrum lies, a product there, and a transform back.
#pragma once

#include "model/runtime.hpp"
#include "skipper/distributed.hpp"

namespace skipper::distributed {

/// Making and executing are collective. For one thread at a time.
class Convolution {
 public:
  Convolution(const Problem& problem, const Distribution& distribution, const Options& options);

  void execute(const std::vector<Arrays<const void>>& input, const std::vector<Arrays<void>>& output,
               const DistributedExecution& execution);

  [[nodiscard]] int exchanges() const { return there_.exchanges() + back_.exchanges(); }
  [[nodiscard]] const std::map<int, std::size_t>& work_bytes() const { return work_bytes_; }
  [[nodiscard]] std::string explain() const;

  /// As skipper::work_bytes().
  static std::map<int, std::size_t> work_bytes(const Problem& problem, const Distribution& distribution,
                                               const Options& options);

 private:
  struct Parts;
  /// The transformed data of one of the spectrum's bricks, at the start of its device's work memory.
  struct Product {
    int device;
    std::size_t offset;
    /// Empty if the brick is.
    std::optional<Plan> plan;
  };

  explicit Convolution(const Parts& parts);

  Communicator communicator_;
  Runtime& runtime_;
  DistributedPlan there_;
  DistributedPlan back_;
  std::vector<Product> products_;
  std::map<int, std::size_t> product_bytes_;
  std::map<int, std::size_t> work_bytes_;
  std::map<int, std::shared_ptr<void>> own_work_;
};

}  // namespace skipper::distributed
