#pragma once

// The coordinator's JSON, as tables and sentences for people.

#include <string>

namespace proofmill::cli {

void print_json(const std::string& json);

void print_status(const std::string& json);
void print_circuits(const std::string& json);
void print_jobs(const std::string& json);
void print_job(const std::string& json);

/// A text at the top of an object.
[[nodiscard]] std::string json_text(const std::string& json, const char* key);

}  // namespace proofmill::cli
