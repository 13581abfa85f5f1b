// A spectrogram of 16-bit samples as one plan: it reads overlapping frames straight from the recording, widens them,
// applies a window and pads them with zeros.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>
#include <cstdio>
#include <numbers>
#include <skipper/skipper.hpp>

#include "device_array.hpp"

namespace {

constexpr double pi = std::numbers::pi;
constexpr int rate = 16000;
constexpr int frame = 400;
constexpr int hop = 160;
constexpr int length = 512;
constexpr int bins = length / 2 + 1;
constexpr int frames = (rate - frame) / hop + 1;

std::vector<std::complex<float>> spectrogram(const std::vector<std::int16_t>& recording,
                                             const std::vector<double>& window) {
  const skipper::Problem problem{.kind = skipper::Kind::r2c,
                                 .axes = {{.length = length, .input = {.count = frame}}},
                                 .loops = {{.length = frames, .input_stride = hop, .output_stride = bins}},
                                 .scale = 1.0 / 32768,
                                 .input_precision = skipper::Precision::i16};
  const skipper::Plan plan(problem, {.windows = {window}});
  const DeviceArray<std::int16_t> samples(recording);
  const DeviceArray<std::complex<float>> spectra(frames * bins);
  plan.execute(samples.data(), spectra.data());
  return spectra.to_host();
}

}  // namespace

int main() try {
  // One second of a tone that rises from 500 to 6500 Hz.
  std::vector<std::int16_t> recording(rate);
  for (int i = 0; i < rate; ++i) {
    const double time = static_cast<double>(i) / rate;
    recording[i] = static_cast<std::int16_t>(30000 * std::sin(2 * pi * (500 + 3000 * time) * time));
  }
  std::vector<double> hann(frame);
  for (int j = 0; j < frame; ++j) hann[j] = std::pow(std::sin(pi * j / frame), 2);
  const std::vector<std::complex<float>> spectra = spectrogram(recording, hann);

  for (int f = 0; f < frames; f += 16) {
    const auto first = spectra.begin() + f * bins;
    const auto peak = std::ranges::max_element(first, first + bins, {}, [](auto value) { return std::abs(value); });
    std::printf("%4d ms: %4td Hz\n", (f * hop + frame / 2) * 1000 / rate, (peak - first) * rate / length);
  }

  double error = 0;
  double size = 0;
  for (int k = 0; k < bins; ++k) {
    std::vector<std::complex<double>> wave(frame);
    for (int j = 0; j < frame; ++j) wave[j] = std::polar(hann[j] / 32768, -2 * pi * j * k / length);
    for (int f = 0; f < frames; ++f) {
      std::complex<double> sum;
      for (int j = 0; j < frame; ++j) sum += wave[j] * static_cast<double>(recording[f * hop + j]);
      error += std::norm(std::complex<double>(spectra[f * bins + k]) - sum);
      size += std::norm(sum);
    }
  }
  std::printf("Relative error against direct sums: %.1e\n", std::sqrt(error / size));
  return std::sqrt(error / size) < 3e-7 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
