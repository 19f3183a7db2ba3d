// SHA-256 digests, written as the protocol does: 64 lower-case hexadecimal digits.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct evp_md_ctx_st;

namespace scenecast::wire {

class Hasher {
 public:
  Hasher();
  void Add(std::string_view bytes);
  // Call it once.
  std::string Finish();

 private:
  std::unique_ptr<evp_md_ctx_st, void (*)(evp_md_ctx_st*)> context_;
};

std::string DigestOf(std::string_view bytes);
bool IsDigest(std::string_view text);

// Bytes that nobody can guess, in hexadecimal.
std::string RandomHex(size_t bytes);

}  // namespace scenecast::wire
