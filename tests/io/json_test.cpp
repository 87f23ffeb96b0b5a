#include "linreg/io/json.hpp"

#include "linreg/linreg.hpp"
#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/scratch.hpp"

namespace linreg::test::json_tests {

namespace fs = std::filesystem;

const Mat X = columns({ramp(12) / 3, vec({0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2})});
const Vec y = vec({1, 3, 2, 5, 4, 6, 9, 7, 8, 12, 10, 15});

/// Calls `visit(name, value, outputs)` for one of each kind, where `outputs(value)` is all it can
/// tell.
void for_each_kind(const auto& visit) {
  const auto predictions = [](const auto& model) {
    return Mat(model.predict(X).template cast<double>());
  };
  const auto intervals = [](const Mat& rows) {
    return [rows](const auto& model) {
      return columns({model.predict(rows), prediction_interval(model, rows).upper,
                      Vec::Constant(12, summarize(model).aic)});
    };
  };
  const Features features(
      X,
      {spline(0, 2), hinge(0, 1.5, Side::below), one_hot(1, {"a", "\"b\"\n", "ç"}),
       interaction(polynomial(0, 1), fourier(0, 7, 1))},
      {"t", "k"});
  Moments<double> moments(2);
  moments.add(X, y);
  visit("linear", fit(X, y), intervals(X));
  visit("linear_float", fit(X.cast<float>(), y.cast<float>()), predictions);
  visit("targets", fit(X, columns({y, y.reverse()})), predictions);
  visit("minimum_norm", fit(X.topRows(2), y.head(2)), predictions);
  visit("polynomial", fit_polynomial(X.col(0), y, 3), intervals(X.col(0)));
  visit("local", fit_local(X.col(0), y),
        [](const auto& model) { return Mat(model.predict(X.col(0))); });
  visit("penalized", fit_lasso(X, y, {.path_length = 3}), [](const auto& model) {
    return columns({model.predict(X), X * model.path().coefficients});
  });
  visit("function", fit_quantile(X, y, 0.7), predictions);
  visit("huber", fit_huber(X, y),
        [](const auto& model) { return columns({model.predict(X), model.weights()}); });
  visit("iterative", fit_iterative(X, y), predictions);
  visit("scaler", StandardScaler(X), [](const auto& scaler) { return Mat(scaler.transform(X)); });
  visit("features", features, [](const Features& loaded) { return loaded.transform(X); });
  visit("pipeline", Pipeline(features, fit(features.transform(X), y)), intervals(X));
  visit("moments", moments, [](Moments<double> loaded) {
    loaded.add({9, 1}, 20);
    return Mat(parameters(fit(loaded)));
  });
}

TEST_CASE("whatever is saved loads bit for bit") {
  const ScratchFolder folder;
  for_each_kind([&]<class T>(const std::string& name, const T& value, const auto& outputs) {
    CAPTURE(name);
    save(value, folder.path / name);
    CHECK(outputs(load<T>(folder.path / name)) == outputs(value));
  });
  const auto precise = fit(X.cast<long double>() / 7, y.cast<long double>());
  save(precise, folder.path / "long");
  CHECK(
      (load<LinearModel<long double>>(folder.path / "long").coefficients() - precise.coefficients())
          .norm() < 1e-30L);
}

TEST_CASE("a smooth and several quantiles load bit for bit") {
  const ScratchFolder folder;
  const auto curve = fit_smooth(X.col(0), y, {.period = 3});
  save(curve, folder.path / "smooth");
  CHECK(prediction_interval(load<decltype(curve)>(folder.path / "smooth"), y).upper ==
        prediction_interval(curve, y).upper);
  const auto quantiles = fit_quantiles(X, y, {0.7, 0.2});
  save(quantiles, folder.path / "quantiles");
  CHECK(load<decltype(quantiles)>(folder.path / "quantiles").predict(X) == quantiles.predict(X));
}

TEST_CASE("a saved model remembers that it was refined") {
  const ScratchFolder folder;
  save(fit(columns({X.col(0), X.col(0) + X.col(1) / 100}), y), folder.path / "model");
  CHECK(load<LinearModel<double>>(folder.path / "model").report().method == Method::refined);
}

TEST_CASE("what a model knows of rounding and of redundant columns is saved too") {
  const ScratchFolder folder;
  const auto reloaded = [&]<class T>(const T& value) {
    save(value, folder.path / "model");
    return load<T>(folder.path / "model");
  };
  const Vec tied = vec({0.3, 0.1 + 0.2, 0.6, 0.2 * 3, 0.9, 0.3 * 3});
  const Features features(
      tied, {one_hot(0), polynomial(0, 4), spline(0, 2), hinge(0, 0.6), fourier(0, 1.2, 3)});
  CHECK(reloaded(features).transform(tied) == features.transform(tied));
  CHECK(reloaded(StandardScaler(tied.head(2))).transform(tied.head(2)).isZero(0));
  CHECK(confidence_interval(reloaded(fit_polynomial(tied, small_y, 4)), {0.5}).upper(0) == inf);
  CHECK(confidence_interval(reloaded(fit(columns({tied, 2 * tied}), small_y)), {1, 1}).upper(0) ==
        inf);

  Moments<double> moments(3);
  moments.add(columns({ramp(6, 2015), ramp(6, 2015).cwiseAbs2(), small_y / 7}).cast<float>(), tied);
  CHECK(fit(reloaded(moments)).report().rank == 3);
}

TEST_CASE("the files of format version 1 still open") {
  for_each_kind([&]<class T>(const std::string& name, const T& value, const auto& outputs) {
    CAPTURE(name);
    const fs::path path = project_file("tests/io/saved/version1/" + name + ".json");
    CHECK(distance(outputs(load<T>(path)), outputs(value)) < 1e-9);
  });
}

TEST_CASE("a truncated, inconsistent, foreign or newer file gets a clear error") {
  const ScratchFolder folder;
  const fs::path path = folder.path / "model.json";
  save(fit(X, y), path);
  const std::string text = text_of(path);
  const auto refused = [&](const std::string& changed,
                           std::initializer_list<std::string_view> parts) {
    std::ofstream(path) << changed;
    check_throws([&] { load<LinearModel<double>>(path); }, parts);
  };
  const auto with = [&](const char* pointer, const nlohmann::json& value) {
    auto json = nlohmann::json::parse(text);
    json[nlohmann::json::json_pointer(pointer)] = value;
    return json.dump();
  };
  check_throws([&] { load<Moments<double>>(path); }, {"holds a LinearModel<double>"});
  refused(text.substr(0, text.size() / 2), {"model.json", "cut short"});
  refused("[1]", {"not a file that linreg saved"});
  refused(with("/version", 2), {"version 2", "newer"});
  refused(with("/content/centre/2", 1), {"content.centre has 3 items"});
  refused(with("/content/intercept", 99), {"content.level"});
  refused(with("/content/design/dropped/0", 7), {"content.design.dropped"});
  refused(with("/content/design/inverse_root/0/0", "x"), {"inverse_root should be a number"});
}

TEST_CASE("a failed save leaves the old file whole, and nothing else") {
  const ScratchFolder folder;
  const fs::path path = folder.path / "model.json";
  save(fit(X, y), path);
  const std::string before = text_of(path);
  check_throws([&] { save(Features(X, {column(0)}, {"\xFF", "b"}), path); }, {"UTF-8"});
  check_throws<Error>([&] { save(fit(X, y), folder.path / "missing" / "model.json"); },
                      {"cannot save"});
  check_throws<Error>([&] { save(fit(X, y), folder.path); }, {"not a regular file"});
  CHECK(text_of(path) == before);
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

#if defined(LINREG_POSIX)
TEST_CASE("saving over a file keeps its owner and permissions, and respects a read-only one") {
  const ScratchFolder folder;
  const fs::path path = folder.path / std::string(250, 'm');
  save(fit(X, y), path);
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  const uid_t owner = geteuid() == 0 ? 1234 : geteuid();
  REQUIRE(chown(path.c_str(), owner, getegid()) == 0);

  save(fit(X, 2 * y), path);
  struct stat status = {};
  REQUIRE(stat(path.c_str(), &status) == 0);
  CHECK(status.st_uid == owner);
  CHECK((status.st_mode & 0777) == 0600);

  fs::permissions(path, fs::perms::owner_read);
  check_throws<Error>([&] { save(fit(X, y), path); }, {"read-only"});
  CHECK(load<LinearModel<double>>(path).coefficients() == fit(X, 2 * y).coefficients());
  CHECK(std::distance(fs::directory_iterator(folder.path), {}) == 1);
}

#endif

}  // namespace linreg::test::json_tests
