// Labelled SVG pictures, through gnuplot.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "linreg/core/errors.hpp"
#include "linreg/core/types.hpp"

#include "text.hpp"

namespace example {

using Values = linreg::Vector<double>;

/// Text as a gnuplot string. Between double quotes, a byte in octal is never special, whatever
/// stands beside it.
inline std::string gnuplot_string(const std::string& text) {
  std::string result = "\"";
  for (const char byte : text) {
    const auto c = static_cast<unsigned char>(byte);
    result += c < ' ' ? " " : joined("\\", c / 64, c / 8 % 8, c % 8);
  }
  return result + "\"";
}

class Plot {
 public:
  Plot(const std::string& title, const std::string& x_label, const std::string& y_label) {
    set("title " + gnuplot_string(title))
        .set("xlabel " + gnuplot_string(x_label))
        .set("ylabel " + gnuplot_string(y_label));
  }

  /// Any gnuplot setting, such as "logscale y". Never the user's text.
  Plot& set(const std::string& setting) {
    settings_ += "set " + setting + "\n";
    return *this;
  }

  Plot& points(const Values& x, const Values& y, const std::string& label) {
    return add({x, y}, label, x.size() > 500 ? "points pt 7 ps 0.2" : "points pt 7 ps 0.5");
  }
  Plot& line(const Values& x, const Values& y, const std::string& label) {
    return add({x, y}, label, "lines lw 2");
  }
  Plot& path(const Values& x, const Values& y, const std::string& label) {
    return add({x, y}, label, "linespoints pt 7 ps 0.35 lw 1.5");
  }
  Plot& bars(const Values& x, const Values& y, const std::string& label) {
    return add({x, y}, label, "boxes fs solid noborder");
  }
  Plot& band(const Values& x, const Values& lower, const Values& upper, const std::string& label) {
    return add({x, lower, upper}, label, "filledcurves fs transparent solid 0.25 noborder");
  }

  /// Contours of z(i, j) at (x(i), y(j)), each at twice the height above the lowest point of the
  /// last.
  Plot& contours(const Values& x, const Values& y, const linreg::Matrix<double>& z,
                 const std::string& label) {
    data_ += "$grid << END\n";
    for (linreg::Index i = 0; i < x.size(); ++i) {
      for (linreg::Index j = 0; j < y.size(); ++j)
        data_ += joined(x(i), " ", y(j), " ", z(i, j), "\n");
      data_ += "\n";
    }
    data_ += "END\nset contour\nunset surface\nset cntrparam levels discrete ";
    for (int k = 1; k <= 11; ++k)
      data_ += joined(k > 1 ? "," : "", z.minCoeff() + std::ldexp(z.maxCoeff() - z.minCoeff(), -k));
    data_ += "\nset table $contours\nsplot $grid\nunset table\n";
    series_.push_back("$contours with lines lc rgb '#9aa5b1' title " + gnuplot_string(label));
    return *this;
  }

  std::string script(const std::filesystem::path& file) const {
    std::string text =
        "set encoding utf8\nset terminal svg size 720,450 noenhanced font 'sans-serif,13' "
        "background 'white'\n"
        "set grid lc rgb '#dddddd'\nset border 3\nset clip two\nset tics nomirror\nset key top "
        "left reverse Left\n";
    int index = 0;
    for (const char* colour : {"0072b2", "d55e00", "009e73", "cc79a7", "e69f00", "56b4e9", "444444",
                               "882255", "999933", "332288"}) {
      text += joined("set linetype ", ++index, " lc rgb '#", colour, "'\n");
    }
    // An absolute path cannot start with the | that would make gnuplot run it.
    text += data_ + settings_ + "set output " +
            gnuplot_string(std::filesystem::absolute(file).string()) + "\nplot ";
    for (const std::string& series : series_)
      text += (&series == series_.data() ? "" : ", ") + series;
    return text + "\n";
  }

 private:
  Plot& add(const std::vector<Values>& columns, const std::string& label,
            const std::string& style) {
    const std::string name = joined("$series", series_.size());
    data_ += name + " << END\n";
    for (linreg::Index i = 0; i < columns[0].size(); ++i) {
      for (const Values& column : columns) data_ += joined(column(i), " ");
      data_ += "\n";
    }
    data_ += "END\n";
    series_.push_back(joined(name, columns.size() == 2 ? " using 1:2" : " using 1:2:3", " with ",
                             style, " lt ", ++colours_, " title ", gnuplot_string(label)));
    return *this;
  }

  std::string data_;
  std::string settings_;
  std::vector<std::string> series_;
  int colours_ = 0;
};

/// A folder of pictures. Without gnuplot it says so, once, and draws nothing.
class Gallery {
 public:
  explicit Gallery(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void draw(const std::string& name, const Plot& plot) {
    if (!has_gnuplot()) {
      if (!std::exchange(warned_, true)) std::cout << "  (no pictures: gnuplot is not installed)\n";
      return;
    }
    std::filesystem::create_directories(folder_);
    const std::filesystem::path file = folder_ / (name + ".svg");
    const std::string script = plot.script(file);
    std::FILE* const gnuplot = popen("gnuplot --default-settings", "w");
    if (gnuplot != nullptr) std::fwrite(script.data(), 1, script.size(), gnuplot);
    if (gnuplot == nullptr || pclose(gnuplot) != 0)
      throw linreg::Error("gnuplot could not draw " + file.string());
    std::cout << "  picture: " << file.string() << "\n";
  }

 private:
  static bool has_gnuplot() {
    static const bool found =
        std::system("gnuplot --version > /dev/null 2>&1") == 0;  // NOLINT(concurrency-mt-unsafe)
    return found;
  }

  std::filesystem::path folder_;
  bool warned_ = false;
};

}  // namespace example
