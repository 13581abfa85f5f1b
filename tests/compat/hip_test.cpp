// The stand-in for the HIP runtime.
#include "harness.hpp"

namespace skipper::test {
namespace {

TEST(Hip, CopiesAndFillsMemoryOfEveryKind) {
  const DeviceArray<short> device({1, 2, 3, 4, 5, 6});
  short *pinned = nullptr, *managed = nullptr;
  ASSERT_OK(hipHostMalloc(&pinned, 12));
  ASSERT_OK(hipMallocManaged(&managed, 8));
  ASSERT_OK(hipMemset(device.data() + 1, 0xff, 2));
  ASSERT_OK(hipMemcpy(pinned, device.data(), 12, hipMemcpyDefault));
  ASSERT_OK(hipMemcpy2D(managed, 4, pinned, 6, 4, 2, hipMemcpyHostToDevice));
  EXPECT_EQ(std::vector(managed, managed + 4), std::vector<short>({1, -1, 4, 5}));
  EXPECT_TRUE(gives(hipErrorInvalidValue, hipMemcpy2D(managed, 2, pinned, 6, 4, 2, hipMemcpyDefault), "pitch"));
  EXPECT_OK(hipHostFree(pinned));
  EXPECT_OK(hipFree(managed));
}

TEST(Hip, CopiesRowsInAStreamFromMemoryThatItHasPinned) {
  alignas(4096) static short rows[2048]{1, 2, 3, 4, 5, 6};
  const DeviceArray<short> device(4);
  const Stream stream = new_stream();
  ASSERT_OK(hipHostRegister(rows, sizeof rows, hipHostRegisterDefault));
  EXPECT_EQ(hipHostRegister(rows + 1, 2, hipHostRegisterPortable), hipErrorHostMemoryAlreadyRegistered);
  ASSERT_OK(hipMemcpy2DAsync(device.data(), 4, rows, 6, 4, 2, hipMemcpyHostToDevice, stream));
  EXPECT_EQ(device.read(), std::vector<short>({1, 2, 4, 5}));
  EXPECT_OK(hipHostUnregister(rows));
  EXPECT_EQ(hipHostUnregister(rows), hipErrorHostMemoryNotRegistered);
}

TEST(Hip, SaysWhereAPointerLeads) {
  const auto type_of = [](const void* pointer) {
    hipPointerAttribute_t attributes;
    EXPECT_OK(hipPointerGetAttributes(&attributes, pointer));
    EXPECT_EQ(attributes.device, attributes.type == hipMemoryTypeUnregistered ? hipInvalidDeviceId : 0);
    EXPECT_EQ(attributes.isManaged != 0, attributes.type == hipMemoryTypeManaged);
    return attributes.type;
  };
  const DeviceArray<char> device(100);
  char *pinned = nullptr, *managed = nullptr;
  ASSERT_OK(hipHostMalloc(&pinned, 100));
  ASSERT_OK(hipMallocManaged(&managed, 100));
  EXPECT_EQ(type_of(device.data() + 99), hipMemoryTypeDevice);
  EXPECT_EQ(type_of(pinned + 1), hipMemoryTypeHost);
  EXPECT_EQ(type_of(managed), hipMemoryTypeManaged);
  EXPECT_EQ(type_of(&pinned), hipMemoryTypeUnregistered);
  // As on AMD, either function frees either kind.
  EXPECT_OK(hipFree(pinned));
  EXPECT_OK(hipFree(managed));
  EXPECT_EQ(type_of(pinned), hipMemoryTypeUnregistered);
}

TEST(Hip, RefusesToDestroyAnythingTwice) {
  for (int round = 0; round < 3; ++round) {
    hipStream_t stream = nullptr;
    hipEvent_t event = nullptr;
    void* memory = nullptr;
    ASSERT_OK(hipStreamCreate(&stream));
    ASSERT_OK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
    ASSERT_OK(hipMalloc(&memory, 8));
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    if (backend() != Backend::cpu) {
      ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
      ASSERT_OK(hipStreamEndCapture(stream, &graph));
      ASSERT_OK(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
      EXPECT_OK(hipGraphDestroy(graph) + hipGraphExecDestroy(executable));
    }
    EXPECT_OK(hipStreamDestroy(stream) + hipEventDestroy(event) + hipFree(memory));
    EXPECT_TRUE(gives(hipErrorInvalidHandle, hipStreamDestroy(stream), "destroyed"));
    for (const hipError_t error :
         {hipEventDestroy(event), hipEventRecord(event), hipGraphDestroy(graph), hipGraphExecDestroy(executable)})
      EXPECT_EQ(error, hipErrorInvalidHandle);
    EXPECT_NE(hipFree(memory), hipSuccess);
    EXPECT_NE(hipGetLastError(), hipSuccess);
  }
}

TEST(Hip, CopiesWithinASymbol) {
  static __device__ int table[3];
  const int values[] = {7, 8};
  int last = 0;
  ASSERT_OK(hipMemcpyToSymbol(HIP_SYMBOL(table), values, sizeof values, sizeof(int)));
  ASSERT_OK(hipMemcpyFromSymbol(&last, HIP_SYMBOL(table), sizeof last, 2 * sizeof(int)));
  EXPECT_EQ(last, 8);
  EXPECT_EQ(hipMemcpyToSymbol(HIP_SYMBOL(table), values, sizeof values, 2 * sizeof(int)), hipErrorInvalidValue);
}

TEST(Hip, OrdersAndTimesStreamsByEvents) {
  Stream first;
  ASSERT_OK(hipStreamCreate(&first));
  const Stream second = new_stream();
  Owned<hipEvent_t, hipEventDestroy> start, stop;
  ASSERT_OK(hipEventCreate(&start));
  ASSERT_OK(hipEventCreate(&stop));
  const DeviceArray<char> from(1 << 20, 0), to(1 << 20, 0);
  ASSERT_OK(hipEventRecord(start, first));
  ASSERT_OK(hipMemsetAsync(from.data(), 5, 1 << 20, first));
  ASSERT_OK(hipEventRecord(stop, first));
  ASSERT_OK(hipStreamWaitEvent(second, stop));
  ASSERT_OK(hipMemcpyAsync(to.data(), from.data(), 1 << 20, hipMemcpyDeviceToDevice, second));
  ASSERT_OK(hipEventSynchronize(stop));
  float milliseconds = -1;
  ASSERT_OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT_GT(milliseconds, 0);
  EXPECT_EQ(to.read(), std::vector<char>(1 << 20, 5));
}

TEST(Hip, DescribesTheDevice) {
  hipDeviceProp_t properties;
  size_t free_bytes = 0, total_bytes = 0;
  ASSERT_OK(hipGetDeviceProperties(&properties, 0));
  ASSERT_OK(hipMemGetInfo(&free_bytes, &total_bytes));
  EXPECT_STRNE(properties.name, "");
  EXPECT_STRNE(properties.gcnArchName, "");
  EXPECT_GE(properties.maxThreadsPerBlock, properties.warpSize);
  EXPECT_EQ(properties.totalGlobalMem, total_bytes);
  EXPECT_LE(free_bytes, total_bytes);
}

TEST(Hip, ReportsEachErrorOnce) {
  void* memory = &memory;
  EXPECT_OK(hipMalloc(&memory, 0));
  EXPECT_EQ(memory, nullptr);
  EXPECT_OK(hipFree(nullptr));
  EXPECT_EQ(hipMalloc(nullptr, 8), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(nullptr, 0, 8), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(&memory, nullptr, 8, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(&memory, &memory, 8, static_cast<hipMemcpyKind>(5)), hipErrorInvalidMemcpyDirection);
  EXPECT_EQ(hipEventRecord(nullptr), hipErrorInvalidHandle);
  EXPECT_EQ(hipStreamDestroy(hipStreamPerThread), hipErrorInvalidHandle);
  EXPECT_TRUE(gives(hipErrorInvalidDevice, hipSetDevice(99), "no device 99"));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_STREQ(hipGetErrorName(hipGetLastError()), "hipErrorInvalidDevice");
  EXPECT_STREQ(hipGetErrorString(hipGetLastError()), "no error");
  if (backend() == Backend::cpu) {
    EXPECT_EQ(hipStreamBeginCapture(new_stream(), hipStreamCaptureModeGlobal), hipErrorNotSupported);
  } else {
    EXPECT_EQ(hipMalloc(&memory, size_t{1} << 50), hipErrorOutOfMemory);
  }
}

TEST(Hip, ComputesWithPairsAndComplexNumbers) {
  const hipDoubleComplex a = make_hipDoubleComplex(3, 4), b(1, -2);
  EXPECT_TRUE(hipCmul(a, b) == double2(11, -2));
  EXPECT_TRUE(hipCdiv(hipConj(a), make_double2(0, 2)) == double2(-2, -1.5));
  EXPECT_EQ(hipCabs(hipCsub(hipCadd(a, b), b)), 5);
  float2 pair(1);
  pair += 2 * make_hipComplex(1, 2) * float2(3, 4) / 2;
  EXPECT_TRUE(-pair == make_float2(-4, -9));
}

}  // namespace
}  // namespace skipper::test
