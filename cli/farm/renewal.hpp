#pragma once

// A client's certificate is renewed in its config: by each command that uses it, and by the coordinator for
// the copy that operators hand out. Its key stays.

#include "protocol/rpc/channel.hpp"

namespace proofmill::cli {

/// Asks for a new certificate, takes it into `credentials`, and keeps it in the config at `path` if there is
/// one that can be written. It never fails the command that it is part of.
void renew_client(Credentials& credentials, const std::string& path, rpc::Channel& channel);

/// Renews the certificate in a client's config if it is this authority's and is due, or has expired.
void renew_client_config(const std::string& path, const Authority& authority);

}  // namespace proofmill::cli
