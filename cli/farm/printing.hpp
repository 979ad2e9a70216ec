#pragma once

// The coordinator's JSON, as tables and sentences for people.

#include <optional>
#include <string>

namespace proofmill::cli {

void print_json(const std::string& json);

void print_status(const std::string& json);
void print_circuits(const std::string& json);
void print_jobs(const std::string& json);
void print_job(const std::string& json);

/// What a circuit that was just added took the place of, if anything.
void print_replacement(const std::string& json);

/// A text at the top of an object.
[[nodiscard]] std::string json_text(const std::string& json, const char* key);

/// The same, for one that may be null, or that an earlier release's coordinator does not send.
[[nodiscard]] std::optional<std::string> optional_json_text(const std::string& json, const char* key);

}  // namespace proofmill::cli
