// The files of FFTW's functions. Failures throw std::system_error.
#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace skipper::fftw {

using File = std::unique_ptr<FILE, int (*)(FILE*)>;

File open_file(const char* name, const char* mode);

void write_text(const std::string& text, FILE* file);

/// If it fails, the file holds what it did.
void replace_file(const char* name, const std::string& text);

}  // namespace skipper::fftw
