#include "verify/samples.hpp"

#include <algorithm>

namespace skipper::tools {

std::vector<Case> cases_of(std::initializer_list<std::string> texts) {
  std::vector<Case> cases;
  for (const std::string& text : texts) std::ranges::copy(parse_cases(text), std::back_inserter(cases));
  return cases;
}

std::vector<Case> one_of_each() {
  return cases_of({
      "c2c f32 1024 batch=5",
      "c2c f64 360 batch=7 inverse in-place misaligned",
      "c2c f32 40000 own-work reversed",
      "c2c f32 64 batch=37 columns planar-in planar-out scale=0.1239",
      "c2c f64 1009 batch=2",
      "c2c f16 12x10x6 batch=3 offsets=5:2",
      "r2c f32 400 batch=3 load-callback store-callback",
      "r2c f64 15x21 in-place",
      "c2r f32 16x24 batch=2",
      "c2r f32 20011",
  });
}

std::vector<Case> one_of_each_extension() {
  return cases_of({
      "r2r f32 256 batch=5 bases=dct2",
      "r2r f64 15x8 bases=dst3,dct4 in-place",
      "r2r f32 9x6 batch=2 bases=dct1,r2hc in=7,0 out=0,5 misaligned",
      "rconv f32 512 batch=3 in=256 out=256@100 spectra",
      "conv f64 60 batch=4 columns planar-in",
      "r2c f32 axes=512:1:1 loops=7:160:257 in=400 from=i16 windows=1",
      "c2c bf16 100 batch=3 in=100@-50 out=31@-15 from=u8",
      "rconv f32 96 batch=3 in=40@-20/ascending spectra windows=1 out-windows=1 deferred misaligned",
  });
}

std::vector<Case> direct_sums() {
  return cases_of({"r2c f32 421 batch=370 out=12", "c2r f32 421 batch=370 in=12 windows=1",
                   "c2c f32 997 batch=200 in=7 inverse", "c2c f64 211 batch=400 columns out=5",
                   "r2c f32 101x103 batch=30 out=9@-4/ascending,6"});
}

std::vector<Case> deferred_spectra() {
  return cases_of({"rconv f32 375 batch=5 spectra deferred", "rconv f64 50625 deferred", "conv f32 67x134 deferred",
                   "rconv f32 axes=32768:1:1 loops=6:16384:16384,2:98304:98304 in=16384 out=16384 spectra deferred"});
}

std::vector<Case> methods_of_large_problems() {
  return cases_of({"c2c f32 257 batch=1000", "r2c,c2r f64 1538 batch=300", "r2c,c2r f32 1439 batch=100",
                   "c2c f16 65536 batch=250", "r2c f16 256x256 batch=500", "c2c f32 2048x2048",
                   "c2r f32 400x400 batch=100", "c2c f32 2520 batch=3859 columns", "c2c f32 2999 batch=1000",
                   "c2c f32 65536 batch=40", "c2c f32 128x128x128 batch=4"});
}

}  // namespace skipper::tools
