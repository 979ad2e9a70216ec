#include "proofs/groth16/circom/json_document.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace proofmill::circom {
namespace {

using nlohmann::json;

// A verification key with a million public signals takes 190 MB, and nests four deep.
constexpr std::size_t max_file_bytes = std::size_t{256} << 20;
constexpr std::size_t max_values = std::size_t{8} << 20;
constexpr std::size_t max_depth = 32;

class ExactBuilder final : public json::json_sax_t {
 public:
  ExactBuilder(const std::string& path, json& root) : path_(&path), root_(&root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(std::to_string(value)); }
  bool number_unsigned(number_unsigned_t value) override { return add(std::to_string(value)); }
  bool number_float(number_float_t /*rounded*/, const string_t& digits) override { return add(digits); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& /*value*/) override { return false; }
  bool start_object(std::size_t /*size*/) override { return add(json::object()); }
  bool start_array(std::size_t /*size*/) override { return add(json::array()); }
  bool end_object() override { return end_array(); }

  bool end_array() override {
    open_.pop_back();
    return true;
  }

  bool key(string_t& name) override {
    if (open_.back()->contains(name))
      throw bad_input(fmt::format("{} has the key {} twice", *path_, excerpt(name)));
    key_ = std::move(name);
    return true;
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find("] ") + 2);  // The library's own error number.
    throw bad_input(fmt::format("{} is not valid JSON: {}", *path_,
                                cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 160))));
  }

 private:
  json& next_slot(json& parent) const { return parent.is_array() ? parent.emplace_back() : parent[key_]; }

  bool add(json value) {
    if (++values_ > max_values)
      throw bad_input(fmt::format("{} holds more than {} values", *path_, format_count(max_values)));
    json& slot = open_.empty() ? *root_ : next_slot(*open_.back());
    slot = std::move(value);
    if (slot.is_structured()) open_.push_back(&slot);
    if (open_.size() > max_depth)
      throw bad_input(fmt::format("{} nests more than {} deep", *path_, max_depth));
    return true;
  }

  const std::string* path_;
  json* root_;
  std::vector<json*> open_;
  std::string key_;
  std::size_t values_ = 0;
};

/// The code units after a UTF-16 byte-order mark, which is what PowerShell's redirection writes.
std::u16string utf16_units(std::string_view text) {
  const std::size_t low = text.starts_with("\xff\xfe") ? 0 : 1;
  std::u16string units;
  for (std::size_t i = 2; i + 1 < text.size(); i += 2) {
    units += static_cast<char16_t>(static_cast<unsigned char>(text[i + low]) |
                                   static_cast<unsigned char>(text[i + 1 - low]) << 8);
  }
  return units;
}

}  // namespace

json read_json(const std::string& path) {
  const InputFile file(path);
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  if (text.empty()) throw bad_input(path + " is empty");
  if (text.starts_with("zkey")) {
    throw bad_input(path + " is a proving key, not JSON",
                    "`proofmill key export` writes its verification key");
  }
  if (text.size() > max_file_bytes) {
    throw bad_input(fmt::format("{} has {}, and the limit for JSON is {}", path, format_bytes(text.size()),
                                format_bytes(max_file_bytes)));
  }
  json root;
  ExactBuilder builder(path, root);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
    json::sax_parse(utf16_units(text), &builder);
  } else {
    // The parser stops at a zero byte. Some versions of rapidsnark pad their files with them.
    if (text.find_first_not_of('\0', text.find('\0')) != std::string_view::npos)
      throw bad_input(path + " is not valid JSON: it holds a zero byte");
    json::sax_parse(text, &builder);
  }
  return root;
}

}  // namespace proofmill::circom
