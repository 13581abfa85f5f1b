#include "gpu/driver/captures.hpp"

#include <atomic>
#include <utility>

namespace skipper::gpu {
namespace {

/// What a user object points to.
struct Owner {
  std::shared_ptr<GraphResources> resources;
  Owner* next_ended = nullptr;
};

std::atomic<Owner*> ended = nullptr;

void note_end(void* pointer) {
  auto* owner = static_cast<Owner*>(pointer);
  owner->next_ended = ended;
  while (!ended.compare_exchange_weak(owner->next_ended, owner)) {
  }
}

void give_to_graph(const Vendor& vendor, void* graph, const std::shared_ptr<GraphResources>& resources) {
  auto owner = std::make_unique<Owner>(Owner{resources});
  if (!vendor.executable_graphs_keep_user_objects()) {
    static_cast<void>(owner.release());  // Nothing will tell when the last launch is over.
    return;
  }
  const BesideCapture beside(vendor);
  void* object = nullptr;
  vendor.create_user_object(&object, owner.get(), note_end, 1, Vendor::unsynchronised_destructor);
  static_cast<void>(owner.release());
  const auto let_go = [&](void* own) { vendor.release_user_object.status(own, 1); };
  const std::unique_ptr<void, decltype(let_go)> first_reference(object, let_go);
  vendor.retain_user_object(graph, object, 1, 0);
}

}  // namespace

void GraphResources::hold(const std::shared_ptr<const void>& resource) {
  const std::lock_guard lock(mutex_);
  held_.insert(resource);
}

std::shared_ptr<GraphResources> Captures::resources_of(void* stream) {
  int status = 0;
  unsigned long long capture = 0;
  void* graph = nullptr;
  vendor_.get_capture_info(stream, &status, &capture, &graph, nullptr, nullptr);
  if (status != Vendor::capturing) return nullptr;

  const std::lock_guard lock(mutex_);
  if (auto resources = known_[capture].lock()) return resources;
  release_ended_graphs();
  std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
  auto resources = std::make_shared<GraphResources>(vendor_);
  give_to_graph(vendor_, graph, resources);
  known_[capture] = resources;
  return resources;
}

void release_ended_graphs() noexcept {
  for (Owner* owner = ended.exchange(nullptr); owner != nullptr;) delete std::exchange(owner, owner->next_ended);
}

}  // namespace skipper::gpu
