// What we use of XLA's foreign function interface, version 0.1 and later, so that the build needs no jaxlib.
// Its structs only ever grow at their ends.
#pragma once

#include <cstddef>
#include <cstdint>

namespace skipper::python::xla {

struct Extension {
  std::size_t struct_size;
  enum Type : int { metadata = 1 } type;
  Extension* next;
};

/// Every other struct starts with this.
struct Head {
  std::size_t struct_size;
  Extension* extensions = nullptr;
};

struct Version {
  Head head;
  int major;
  int minor;
};

struct Metadata {
  std::size_t struct_size;
  Version version;
  std::uint32_t traits;
};

struct MetadataExtension {
  Extension base;
  Metadata* metadata;
};

struct Failure;
struct Context;

struct FailureArguments {
  Head head;
  const char* message;
  enum Code : int { invalid_argument = 3, resource_exhausted = 8, internal = 13 } code;
};

struct StreamArguments {
  Head head;
  Context* context;
  void* stream;
};

struct Api {
  Head head;
  Version version;
  const void* internal;
  Failure* (*create_failure)(FailureArguments*);
  void* unused[3];
  Failure* (*get_stream)(StreamArguments*);
};

struct Buffer {
  Head head;
  int type;
  void* data;
  std::int64_t rank;
  const std::int64_t* dimensions;
};

struct Buffers {
  Head head;
  std::int64_t count;
  const int* types;
  const Buffer* const* items;
};

struct Text {
  const char* data;
  std::size_t size;
};

struct Attributes {
  Head head;
  std::int64_t count;
  enum Type : int { text = 4 };
  const Type* types;
  const Text* const* names;
  const void* const* items;
};

struct CallFrame {
  Head head;
  const Api* api;
  Context* context;
  int stage;
  Buffers arguments;
  Buffers results;
  Attributes attributes;
};

}  // namespace skipper::python::xla
