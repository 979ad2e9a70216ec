#include "coordinator/http/wire/tls_identity.hpp"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/pem.h>

#include <memory>

#include "base/disk.hpp"
#include "base/error.hpp"
#include "base/scope_exit.hpp"

namespace proofmill::http {
namespace {

/// Null if the text holds no such thing. No password is asked for.
template <class T>
std::shared_ptr<T> from_pem(const std::string& text, T* (*read)(BIO*, T**, pem_password_cb*, void*),
                            void (*release)(T*)) {
  const std::shared_ptr<BIO> stream(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
  return {read(stream.get(), nullptr, [](char*, int, int, void*) { return -1; }, nullptr), release};
}

}  // namespace

TlsIdentity TlsIdentity::read(const std::string& chain_path, const std::string& key_path) {
  TlsIdentity identity{read_text_file(chain_path), read_text_file(key_path)};
  const ScopeExit tidy([] { ERR_clear_error(); });
  const auto certificate = from_pem(identity.chain, PEM_read_bio_X509, X509_free);
  const auto secret = from_pem(identity.key, PEM_read_bio_PrivateKey, EVP_PKEY_free);
  if (!certificate) throw bad_input(chain_path + " holds no certificate in PEM");
  if (!secret) throw bad_input(key_path + " holds no private key in PEM", "it must have no password");
  if (X509_check_private_key(certificate.get(), secret.get()) != 1)
    throw bad_input(
        fmt::format("the key in {} does not belong to the certificate in {}", key_path, chain_path),
        "the server's own certificate must come first in its file");
  return identity;
}

}  // namespace proofmill::http
