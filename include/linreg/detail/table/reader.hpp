// Reads text a chunk at a time, finds its format, and hands out whole rows.
#pragma once

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <istream>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "linreg/detail/data/checks.hpp"
#include "linreg/detail/table/cells.hpp"
#include "linreg/detail/table/totals.hpp"

namespace linreg::detail {

class ChunkReader {
 public:
  explicit ChunkReader(const std::filesystem::path& path, TableOptions options)
      : file_(std::make_unique<std::ifstream>(path, std::ios::binary)), in_(file_.get()) {
    std::error_code no_size;
    if (std::filesystem::is_directory(path, no_size))
      fail(path.string(), " is a folder, not a file");
    if (!*in_)
      fail("cannot open ", path.string(),
           std::filesystem::exists(path, no_size) ? "" : ": there is no such file");
    const auto size = std::filesystem::file_size(path, no_size);
    expected_bytes_ = no_size ? 0 : static_cast<Index>(size);
    start(path.string() + ": ", std::move(options));
  }
  explicit ChunkReader(std::istream& in, TableOptions options) : in_(&in) {
    if (!in) fail("the stream cannot be read");
    start("", std::move(options));
  }

  const std::vector<std::string>& names() const { return format_->names; }
  Index bytes_read() const { return bytes_read_; }

  std::optional<Cells> next(Index bytes) {
    check_at_least(bytes, 1, "bytes");
    if (finished_) return std::nullopt;
    for (fill(bytes);; fill(2 * std::ssize(text_))) {
      if (std::optional<Cells> table = take_rows()) return table;
      check_line_length();
    }
  }

  /// Whether `rewind` will work: not on a pipe, nor once rows have been handed out.
  bool can_rewind() const { return beginning_ != std::streampos(-1) && !started_; }
  void rewind() {
    if (in_->rdbuf()->pubseekpos(beginning_, std::ios::in) != beginning_)
      fail(format_->source, "cannot go back to the start");
    text_ = {};
    totals_ = {};
    line_ = 1;
    bytes_read_ = 0;
    at_end_ = finished_ = started_ = false;
    start(format_->source, format_->options);
  }
  bool finished() const { return finished_; }

  Cells rest() {
    if (finished_) fail("the table has been read to its end");
    fill(expected_bytes_ + 1);
    while (!at_end_) {
      check_line_length();
      fill(2 * std::ssize(text_) + 1);
    }
    return *take_rows();  // there is one at the end
  }

 private:
  /// Reads until `bytes` are at hand.
  void fill(Index bytes) {
    if (at_end_ || bytes <= std::ssize(text_)) return;
    constexpr Index page = 4096;
    auto grown = std::make_unique_for_overwrite<char[]>(static_cast<std::size_t>(bytes));
    advise_huge_pages(grown.get(), static_cast<std::size_t>(bytes));
    // Getting fresh pages takes longer than filling them, and unlike reading it can be shared out.
    for_rows(default_execution(), std::min(bytes, expected_bytes_ - bytes_read_) / page, page / 8,
             [&](Index first, Index count) {
               for (Index k = first; k < first + count; ++k) grown.get()[k * page] = 0;
             });
    char* const free = std::ranges::copy(text_, grown.get()).out;
    const Index wanted = bytes - std::ssize(text_);
    const Index found = read(free, wanted);
    at_end_ = found < wanted;
    bytes_read_ += found;
    text_ = {grown.get(), free + found};
    bytes_ = std::move(grown);
  }

  /// From the stream's buffer, since the stream itself may be set to throw at its end.
  Index read(char* to, Index count) const {
    try {
      return in_->rdbuf()->sgetn(to, count);
    } catch (const std::exception& cause) {
      fail(format_->source, "reading failed after ", bytes_read_, " bytes: ", cause.what());
    }
  }

  void advance_to(const char* place) {
    line_ += count_lines({text_.data(), place});
    text_ = {place, text_.data() + text_.size()};
  }

  void check_line_length() const {
    const auto limit = static_cast<std::size_t>(most_line_bytes);
    if (text_.size() <= limit) return;
    const std::string_view tail = text_.substr(text_.size() - limit);
    if (tail.find('\n') != tail.npos || tail.find('\r') != tail.npos) return;
    fail_on_length(line_ + count_lines(text_));
  }
  [[noreturn]] void fail_on_length(Index line) const {
    fail(format_->source, "line ", line, " is longer than the limit of ", most_line_bytes,
         " bytes");
  }

  static void check_options(const TableOptions& options) {
    check_at_least(options.skip_lines, 0, "skip_lines");
    check_at_least(options.skip_rows, 0, "skip_rows");
    check_at_least(options.skip_last_rows, 0, "skip_last_rows");
    check_at_least(options.first_year, 0, "first_year");
    if (options.first_year > 9900) fail("first_year must be at most 9900");
    if (options.decimal && options.decimal != '.' && options.decimal != ',')
      fail("decimal must be '.' or ','");
    if (options.separator && std::string_view("\"\r\n#.+-eE0123456789").find(*options.separator) !=
                                 std::string_view::npos) {
      fail("the separator cannot be a quote, a line end, # or a part of a number");
    }
  }

  void start(std::string source, TableOptions options) {
    check_options(options);
    beginning_ = in_->rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in);
    rows_to_skip_ = options.skip_rows;
    format_ = std::make_shared<TableFormat>(TableFormat{std::move(source), std::move(options)});
    constexpr Index head = Index{1} << 16;
    constexpr Index enough_records = 30;
    fill(head);
    if (text_.find('\0') != text_.npos)
      fail(format_->source,
           "this is not UTF-8 text: it holds a zero byte. Save it as CSV in UTF-8");
    if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
    for (;; fill(4 * std::ssize(text_))) {
      Scanner skipper{text_.data(), text_.data() + text_.size(), ' '};
      for (Index i = 0; i < format_->options.skip_lines && skipper.at != skipper.end; ++i)
        skipper.skip_line();
      const std::string_view rest(skipper.at, skipper.end);
      const bool last_try = at_end_ || std::ssize(text_) >= most_line_bytes;
      if (!last_try && count_lines(rest) < 3) continue;
      const std::optional<char> given = format_->options.separator;
      const bool comments = format_->options.comments != false;
      const Sample sample = given ? Sample(rest, at_end_, *given, comments)
                                  : sample_with_best_separator(rest, at_end_, comments);
      if (!last_try && sample.size() < (std::ssize(text_) > 16 * head ? 3 : enough_records))
        continue;
      if (sample.size() > 0) return advance_to(FormatDetector(rest, sample, *format_).run());
      if (!at_end_) fail_on_length(1 + count_lines(text_));
      fail(format_->source,
           rest.find('"') == rest.npos
               ? "there is no table: the text is empty, or only comments and skipped lines"
               : "there is no table: it is empty, or its first quote never closes");
    }
  }

  /// Nothing if more text is needed first.
  std::optional<Cells> take_rows() {
    auto storage = std::make_shared<TableStorage>(
        TableStorage{format_, nullptr, text_, line_, parse_rows(text_, *format_)});
    for (const ParsedPart& part : storage->parts) {
      if (part.open_quote != nullptr &&
          (at_end_ || text_.data() + text_.size() - part.open_quote > most_line_bytes)) {
        fail(format_->source, "line ", storage->line_of(part.open_quote),
             ": a quote opens here and never closes properly");
      }
      if (part.long_row != nullptr && part.open_quote == nullptr)
        fail_on_length(storage->line_of(part.long_row));
    }
    std::vector<TableRow> rows = join_rows(storage->parts, format_->columns());

    // The last rows may be cut short, or be totals or notes, so they wait for the next chunk.
    const Index waiting = std::min(format_->options.skip_last_rows, std::ssize(rows)) +
                          (at_end_ ? 0 : TotalsCheck::last_rows + 1);
    if (!at_end_ && std::ssize(rows) <= waiting) return std::nullopt;
    const char* const held = at_end_ ? text_.data() + text_.size() : (rows.end() - waiting)->text;
    for (const ParsedPart& part : storage->parts) {
      if (part.row_in_comment == nullptr || part.row_in_comment >= held) continue;
      const TableRow row(part.row_in_comment);
      fail(storage->place(row, 0),
           "this line starts with #, but has the form of a row; set the "
           "option comments to true to leave such lines out, or to false to read them");
    }
    rows.erase(rows.end() - waiting, rows.end());
    const Index skipped = std::min(rows_to_skip_, std::ssize(rows));
    rows.erase(rows.begin(), rows.begin() + skipped);
    totals_.apply(*storage, rows, at_end_);

    rows_to_skip_ -= skipped;
    storage->bytes = std::move(bytes_);
    started_ = true;
    finished_ = at_end_;
    if (!at_end_) {
      advance_to(held);
      bytes_ = std::make_unique_for_overwrite<char[]>(text_.size());
      text_ = {bytes_.get(), std::ranges::copy(text_, bytes_.get()).out};
    }
    return Cells(std::move(storage), std::move(rows));
  }

  std::unique_ptr<std::ifstream> file_;
  std::istream* in_;
  std::shared_ptr<TableFormat> format_;
  std::unique_ptr<char[]> bytes_;
  std::string_view text_;  ///< what has been read and not yet handed out
  TotalsCheck totals_;
  Index line_ = 1;  ///< on which `text_` starts
  Index rows_to_skip_ = 0;
  Index expected_bytes_ = 0;
  Index bytes_read_ = 0;
  bool at_end_ = false;
  bool started_ = false;
  bool finished_ = false;
  std::streampos beginning_;
};

}  // namespace linreg::detail
