// Peers as contestants. Those in Python and R run in processes of their own, which wait for
// requests on their standard input, read the data from files beforehand, and time themselves.
#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <sstream>

#include "harness.hpp"
#include "native_peers.hpp"

namespace bench {

template <class Matrix>
peers::Data data_of(const Matrix& X, const Vec& y) {
  return {X.data(), X.rows(), X.cols(), Matrix::IsRowMajor, X.outerStride(), y.data()};
}

inline Contestant compiled(std::string name, peers::Data data,
                           const std::function<void(peers::Data, double*)>& solve) {
  Contestant peer = native(
      std::move(name),
      [=] {
        Vec slopes(data.cols);
        solve(data, slopes.data());
        return slopes;
      },
      [](const Vec& slopes) { return slopes; });
  peer.is_peer = true;
  return peer;
}

/// A folder for the run's files, removed at its end.
inline const std::filesystem::path& scratch_folder() {
  struct Folder {
    std::filesystem::path path =
        std::filesystem::temp_directory_path() / concat("linreg-bench-", getpid());
    Folder() { std::filesystem::create_directory(path); }
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder() { std::filesystem::remove_all(path); }
  };
  static const Folder folder;
  return folder.path;
}

class Interpreter {
 public:
  Interpreter(const std::string& program, const std::string& script) {
    const std::filesystem::path answers =
        scratch_folder() / concat(std::hash<std::string>()(program) / 2, ".answers");
    if (mkfifo(answers.c_str(), 0600) != 0) throw linreg::Error("cannot make " + answers.string());
    const std::string command =
        concat("cd '", scratch_folder().string(), "' && exec '", program, "' '", LINREG_SOURCE_DIR,
               "/benchmarks/", script, "' > '", answers.string(), "'");
    requests_ = popen(command.c_str(), "we");
    answers_.open(answers);
  }
  Interpreter(const Interpreter&) = delete;
  Interpreter& operator=(const Interpreter&) = delete;
  ~Interpreter() { pclose(requests_); }

  /// Makes a matrix known to the peers under `name`, in its own storage order.
  template <class Matrix>
  void share(const std::string& name, const Matrix& values) {
    std::ofstream(scratch_folder() / name, std::ios::binary)
        .write(reinterpret_cast<const char*>(values.data()), values.size() * Index{sizeof(double)});
    ask(concat("load ", name, " ", values.rows(), " ", values.cols(),
               Matrix::IsRowMajor ? " C" : " F"));
    std::filesystem::remove(scratch_folder() / name);
  }
  template <class Matrix>
  Interpreter& with(const Matrix& X, const Vec& y) {
    share("X", X);
    share("y", y);
    return *this;
  }

  /// `call` is the name of a function in the script, and its arguments.
  Contestant peer(std::string name, const std::string& call) {
    return {std::move(name), [this, call] { return ask("time " + call); }, true};
  }

  Timing ask(const std::string& request) {
    std::fputs((request + "\n").c_str(), requests_);
    std::fflush(requests_);
    std::string line;
    if (!std::getline(answers_, line)) throw linreg::Error("a peer failed on: " + request);
    std::istringstream words(line);
    std::vector<double> values;
    for (double value = 0; words >> value;) values.push_back(value);
    return {values.at(0), Eigen::Map<Vec>(values.data() + 1, std::ssize(values) - 1)};
  }

 private:
  std::FILE* requests_;
  std::ifstream answers_;
};

inline Interpreter& python() {
  static Interpreter interpreter(LINREG_PEERS_PREFIX "/bin/python", "peers.py");
  return interpreter;
}

/// oneDAL's bindings need an older scikit-learn, so they have an environment of their own.
inline Interpreter& onedal() {
  static Interpreter interpreter(LINREG_PEERS_PREFIX "-onedal/bin/python", "peers.py");
  return interpreter;
}

/// And tabmat needs an older Python.
inline Interpreter& tabmat() {
  static Interpreter interpreter(LINREG_PEERS_PREFIX "-tabmat/bin/python", "peers.py");
  return interpreter;
}

inline Interpreter& r() {
  static Interpreter interpreter(LINREG_PEERS_PREFIX "/bin/Rscript", "peers.R");
  return interpreter;
}

}  // namespace bench
