#pragma once

// The refusal of a job whose id another job has. An Error keeps only its kind and its text on the way from
// the ledger.

#include <string>
#include <string_view>

#include "base/error.hpp"
#include "base/text.hpp"

namespace proofmill {

inline constexpr std::string_view id_conflict_text = "the id ";

/// `other` says how the job that has the id differs.
[[nodiscard]] inline Error id_conflict(const std::string& id, const std::string& other) {
  return bad_input(std::string(id_conflict_text) + excerpt(id) + " belongs to a job " + other,
                   "give this one another --id");
}

[[nodiscard]] inline bool is_id_conflict(const Error& error) {
  return error.kind() == ErrorKind::bad_input && std::string_view(error.what()).starts_with(id_conflict_text);
}

}  // namespace proofmill
