// In-place layouts whose two sides lie differently.
#include "many.hpp"

namespace skipper::test {
namespace {

TEST(InPlace, RocfftTransformsTheInputAsItWasWhateverTheStrides) {
  for (const char* text :
       {"r2c f32 axes=4:16:12,4:4:3,4:1:1 in-place", "r2c f64 axes=8:64:64,16:4:4,4:1:1 in-place",
        "c2r f32 axes=4:12:16,4:3:4,4:1:1 loops=3:48:64 in-place", "r2c f32 axes=100:2:3 loops=5:200:160 in-place",
        "c2c f64 axes=6:9:8,8:1:1 in-place", "c2c f32 axes=64:1:64,64:64:1 loops=40:4096:4096 in-place",
        "c2c f32 axes=16:1:1 loops=3:4:16 in-place"}) {
    EXPECT_TRUE(rocfft_computes(text));
  }
}

TEST(InPlace, HipfftTransformsTheInputAsItWasWhateverTheStrides) {
  const Many unpadded{
      .n = {256}, .input = {{256}, 1, 256}, .output = {{129}, 1, 129}, .type = HIPFFT_R2C, .batch = 300};
  EXPECT_TRUE(computes(unpadded.plan(), "r2c f32 axes=256:1:1 loops=300:256:129 in-place"));
  const Many transposing{.n = {64}, .input = {{64}, 1, 64}, .output = {{64}, 500, 1}, .batch = 500};
  EXPECT_TRUE(computes(transposing.plan(), "c2c f32 axes=64:1:500 loops=500:64:1 inverse in-place"));
}

}  // namespace
}  // namespace skipper::test
