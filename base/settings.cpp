#include "base/settings.hpp"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <numeric>

#include "base/duration_text.hpp"
#include "base/input_file.hpp"
#include "base/text.hpp"

namespace proofmill {
namespace {

constexpr std::size_t max_file_bytes = 1 << 20;

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == to[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replaced, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

struct Settings::Table {
  std::shared_ptr<const toml::table> document;
  const toml::table* table;
  std::string path;

  [[nodiscard]] const toml::node* find(std::string_view key) const { return table->get(key); }
  [[nodiscard]] Settings inner(const toml::table& other) const {
    return Settings(std::make_shared<const Table>(Table{document, &other, path}));
  }
};

Settings Settings::read(const std::string& path) {
  const InputFile file(path);
  const std::string_view text(reinterpret_cast<const char*>(file.bytes().data()), file.bytes().size());
  if (text.size() > max_file_bytes)
    throw bad_input(
        fmt::format("{} is larger than {}, so it holds no settings", path, format_bytes(max_file_bytes)));
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff"))
    throw bad_input(path + " is in UTF-16, and TOML must be in UTF-8", "save it as UTF-8");
  try {
    const auto document = std::make_shared<const toml::table>(toml::parse(text));
    return Settings(std::make_shared<const Table>(Table{document, document.get(), path}));
  } catch (const toml::parse_error& error) {
    throw bad_input(fmt::format("{}, line {}: {}", path, error.source().begin.line, error.description()));
  }
}

Error Settings::wrong(std::string_view key, std::string_view problem, std::string hint) const {
  const toml::node* node = table_->find(key);
  const auto line = (node != nullptr ? node : table_->table)->source().begin.line;
  return bad_input(fmt::format("{}, line {}: {} {}", table_->path, line, excerpt(key), problem),
                   std::move(hint));
}

void Settings::allow(std::initializer_list<std::string_view> keys) const {
  for (const std::string& key : this->keys()) {
    if (std::ranges::find(keys, key) != keys.end()) continue;
    const std::string_view nearest =
        std::ranges::min(keys, {}, [&](std::string_view valid) { return edit_distance(key, valid); });
    throw wrong(key, "is not a known key", fmt::format("the nearest is \"{}\"", nearest));
  }
}

void Settings::require(std::initializer_list<std::string_view> keys) const {
  for (const std::string_view key : keys) {
    if (table_->find(key) == nullptr) throw wrong(key, "is missing");
  }
}

std::optional<std::string> Settings::text(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) throw wrong(key, "must be a text in quotes");
  return node->value<std::string>();
}

bool Settings::is_text(std::string_view key, std::string_view value) const {
  const toml::node* node = table_->find(key);
  return node != nullptr && node->value<std::string_view>() == value;
}

std::optional<bool> Settings::flag(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_boolean()) throw wrong(key, "must be true or false");
  return node->value<bool>();
}

std::optional<std::int64_t> Settings::integer(std::string_view key, std::int64_t least,
                                              std::int64_t most) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  const auto value = node->value_exact<std::int64_t>();
  if (!value || *value < least || *value > most)
    throw wrong(key, fmt::format("must be a whole number from {} to {}", least, most));
  return value;
}

std::optional<double> Settings::number(std::string_view key, double least, double most) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  const auto value = node->value<double>();
  if (node->is_number() && value && *value >= least && *value <= most) return value;
  throw wrong(key, fmt::format("must be a number from {} to {}", least, most));
}

std::optional<std::uint64_t> Settings::size(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) return integer(key, 0, INT64_MAX);
  try {
    return parse_bytes(node->as_string()->get());
  } catch (const Error& error) {
    throw wrong(key, std::string("is wrong: ") + error.what(), error.hint());
  }
}

std::optional<Seconds> Settings::duration(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_string()) return Seconds(number(key, 0, longest_duration.count()).value_or(0));
  try {
    return parse_duration(node->as_string()->get());
  } catch (const Error& error) {
    throw wrong(key, std::string("is wrong: ") + error.what(), error.hint());
  }
}

std::vector<std::string> Settings::texts(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return {};
  if (node->is_string()) return {node->as_string()->get()};
  const toml::array* list = node->as_array();
  if (list == nullptr || (!list->empty() && !list->is_homogeneous(toml::node_type::string)))
    throw wrong(key, "must be a list of texts in quotes");
  std::vector<std::string> values;
  for (const toml::node& item : *list) values.push_back(item.as_string()->get());
  return values;
}

std::optional<Settings> Settings::table(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return std::nullopt;
  if (!node->is_table()) throw wrong(key, "must be a table");
  return table_->inner(*node->as_table());
}

std::vector<Settings> Settings::tables(std::string_view key) const {
  const toml::node* node = table_->find(key);
  if (node == nullptr) return {};
  if (!node->is_array_of_tables()) throw wrong(key, fmt::format("must be written as [[{}]]", key));
  std::vector<Settings> inner;
  for (const toml::node& item : *node->as_array()) inner.push_back(table_->inner(*item.as_table()));
  return inner;
}

std::vector<std::string> Settings::keys() const {
  std::vector<std::string> names;
  for (const auto& [key, value] : *table_->table) names.emplace_back(key.str());
  return names;
}

}  // namespace proofmill
