#include "cli/farm/self_test.hpp"

#include "base/duration_text.hpp"
#include "cli/farm/printing.hpp"

namespace proofmill::cli {

void call_own_coordinator(const CoordinatorOptions& options) {
  constexpr Seconds patience{10};
  const Authority& authority = options.ledger.authority;
  const std::string key = make_private_key();
  const rpc::Dialling dialling{
      options.listen, {authority.certificate, authority.certify(public_key_of(key), {Role::client}), key}};
  rpc::Channel(dialling, Port::bulk).close();
  rpc::Channel channel(dialling, Port::control);
  auto answer = channel.start(rpc::Order{.verb = rpc::Verb::status});
  if (answer.wait_for(patience) != std::future_status::ready)
    throw environment_error("the dispatcher or the journal has not answered in " + format_duration(patience));
  if (const auto fault = optional_json_text(channel.finish<rpc::Text>(std::move(answer)).text, "fault"))
    throw TakesNoJobs(*fault);
}

}  // namespace proofmill::cli
